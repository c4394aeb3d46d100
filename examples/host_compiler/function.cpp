#include "function.hpp"
#include "spelling.hpp"

namespace host {
using graft::concat, graft::expr;

std::string c_function::index(expr which) {
  return indices_.try_emplace(which, concat({"i", indices_.size()})).first->second;
}

std::string c_function::pointer(const pointer_argument& wanted) {
  auto found = std::ranges::find_if(pointers, [&](const pointer_argument& one) {
    return one.buffer == wanted.buffer && one.weights_offset == wanted.weights_offset && one.type == wanted.type;
  });
  if (found == pointers.end()) found = pointers.insert(found, wanted);
  found->is_written = found->is_written || wanted.is_written;
  return concat({"p", found - pointers.begin()});
}

std::string c_function::size(expr wanted) {
  if (wanted.is_constant()) return c_integer(wanted.offset());
  auto found = std::ranges::find_if(sizes, graft::is_formula(wanted));
  if (found == sizes.end()) found = sizes.insert(found, wanted);
  return concat({"n", found - sizes.begin()});
}

std::string c_function::formula(expr wanted) { return has_index(wanted) ? formula(linear_form(wanted)) : size(wanted); }

std::string c_function::formula(const linear_form& wanted) {
  std::vector<std::string> terms;
  for (const auto& [part, factor] : wanted.terms())
    terms.push_back(identical(factor, 1) ? compound(part) : concat({compound(part), " * ", size(factor)}));
  if (terms.empty() || !identical(wanted.rest(), 0)) terms.push_back(size(wanted.rest()));
  return terms.size() == 1 && terms[0].find(' ') == std::string::npos ? terms[0]
                                                                      : "(" + graft::join(terms, " + ") + ")";
}

std::string c_function::compound(expr wanted) {
  using kind = graft::expr_kind;
  const graft::expr_parts parts = decompose(wanted);
  if (parts.kind == kind::symbol) return index(wanted);
  std::vector<std::string> operands(parts.operands.size());
  std::ranges::transform(parts.operands, operands.begin(), [&](expr operand) { return formula(operand); });
  const auto infix = [&](const char* sign) { return "(" + graft::join(operands, sign) + ")"; };
  const auto folded = [&](const char* function) {
    std::string out = operands[0];
    for (std::size_t k = 1; k < operands.size(); ++k) out = concat({function, "(", out, ", ", operands[k], ")"});
    return out;
  };
  // C rounds a quotient towards zero, and graft rounds it down.
  const auto is_positive = [&] { return proved(parts.operands[0] >= 0 && parts.operands[1] >= 1); };
  switch (parts.kind) {
    case kind::product: return infix(" * ");
    case kind::all: return infix(" && ");
    case kind::any: return infix(" || ");
    case kind::floor_div: return is_positive() ? infix(" / ") : folded("floor_div");
    case kind::mod: return is_positive() ? infix(" % ") : folded("floor_mod");
    case kind::min: return folded("least");
    case kind::max: return folded("most");
    case kind::select: return concat({"(", operands[0], " ? ", operands[1], " : ", operands[2], ")"});
    case kind::zero: return "(" + operands[0] + " == 0)";
    case kind::non_zero: return "(" + operands[0] + " != 0)";
    case kind::non_negative: return "(" + operands[0] + " >= 0)";
    default: return size(expr());  // the size program reports what is unknown
  }
}

std::string c_function::parameters() const {
  std::vector<std::string> all;
  all.reserve(pointers.size() + sizes.size());
  for (const pointer_argument& one : pointers)
    all.push_back(concat({one.is_written ? "" : "const ", c_type(one.type), "* p", all.size()}));
  for (std::size_t k = 0; k < sizes.size(); ++k) all.push_back(concat({"int64_t n", k}));
  return graft::join(all);
}

}  // namespace host
