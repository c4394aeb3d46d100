#include <array>
#include <cstdio>
#include <graft/expr/walk.hpp>
#include <graft/support/text.hpp>
#include "program.hpp"

namespace host {
// [walk]
std::string to_c(graft::expr formula) {
  using kind = graft::expr_kind;
  const graft::expr_parts parts = graft::decompose(formula);
  std::vector<std::string> operands;
  for (const graft::expr operand : parts.operands) operands.push_back(to_c(operand));
  const auto infix = [&](const char* sign) { return "(" + graft::join(operands, sign) + ")"; };
  const auto folded = [&](const char* function) {
    std::string out = operands[0];
    for (std::size_t k = 1; k < operands.size(); ++k) out = graft::concat({function, "(", out, ", ", operands[k], ")"});
    return out;
  };
  switch (parts.kind) {
    case kind::constant: return std::to_string(parts.value);
    case kind::symbol: return "size_" + std::string(parts.name);
    case kind::sum: return infix(" + ");
    case kind::product: return infix(" * ");
    case kind::all: return infix(" && ");
    case kind::any: return infix(" || ");
    case kind::floor_div: return folded("floor_div");
    case kind::mod: return folded("floor_mod");
    case kind::min: return folded("least");
    case kind::max: return folded("most");
    case kind::select: return graft::concat({"(", operands[0], " ? ", operands[1], " : ", operands[2], ")"});
    case kind::zero: return "(" + operands[0] + " == 0)";
    case kind::non_zero: return "(" + operands[0] + " != 0)";
    case kind::non_negative: return "(" + operands[0] + " >= 0)";
    default: return "unknown_size";  // this host has no operator that computes a size in float32
  }
}
// [end]

namespace {
constexpr const char* prelude = R"(#include <stdlib.h>
static inline long floor_mod(long a, long b) { return (a % b + b) % b; }
static inline long floor_div(long a, long b) { return (a - floor_mod(a, b)) / b; }
static inline long least(long a, long b) { return a < b ? a : b; }
static inline long most(long a, long b) { return a > b ? a : b; }
static inline float dot(const float* a, const float* b, long count, long stride) {
  float sum = 0;
  for (long k = 0; k < count; ++k) sum += a[k] * b[k * stride];
  return sum;
}
)";

std::string declare(const program& compiled, std::size_t index) {
  const buffer& own = compiled.buffers[index];
  if (index == compiled.input) return graft::concat({"  const float* b", index, " = input;\n"});
  if (index == compiled.output) return graft::concat({"  float* b", index, " = output;\n"});
  if (own.data.empty())
    return graft::concat({"  float* b", index, " = malloc(sizeof(float) * ", to_c(own.rows * own.columns), ");\n"});
  std::string numbers;
  for (const float number : own.data) {
    std::array<char, 32> text{};
    (void)std::snprintf(text.data(), text.size(), "%a, ", static_cast<double>(number));
    numbers += text.data();
  }
  return graft::concat({"  static const float b", index, "[] = {", numbers, "};\n"});
}
}  // namespace

std::string to_c(const program& compiled) {
  std::string out = graft::concat({prelude, "/* operations: ", to_c(compiled.work), " */\nlong run("});
  for (const std::string& name : compiled.sizes) out += "long size_" + name + ", ";
  out += "const float* input, float* output) {\n";
  for (const graft::condition guard : compiled.guards) out += "  if (!" + to_c(guard.form()) + ") return -1;\n";
  for (std::size_t k = 0; k < compiled.buffers.size(); ++k) out += declare(compiled, k);
  for (const step& next : compiled.steps) {
    const buffer& result = compiled.buffers[next.result];
    out += graft::concat({"  for (long r = 0; r < ", to_c(result.rows), "; ++r)\n    for (long c = 0; c < ",
                          to_c(result.columns), "; ++c) b", next.result, "[r * ", to_c(result.columns),
                          " + c] = ", next.element, ";\n"});
  }
  for (const step& done : compiled.steps)
    if (done.result != compiled.output) out += graft::concat({"  free(b", done.result, ");\n"});
  const buffer& result = compiled.buffers[compiled.output];
  return out + "  return " + to_c(result.rows * result.columns) + ";\n}\n";
}
}  // namespace host
