#include "c_file.hpp"
#include <cctype>
#include "runtime.hpp"
#include "spelling.hpp"

namespace host {
using graft::buffer_id, graft::concat, graft::expr, graft::size_slot;

namespace {

std::string prefix_of(std::string stem) {
  for (char& letter : stem)
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  return std::isalpha(static_cast<unsigned char>(stem[0])) != 0 ? stem : "model" + stem;
}

class file_writer {
 public:
  file_writer(const std::string& stem, const graft::loop_program& program, const graft::buffer_plan& plan,
              graft::size_program sizes)
      : stem_(stem), prefix_(prefix_of(stem)), program_(program), plan_(plan), sizes_(std::move(sizes)) {}

  graft::result<c_files> run(const std::vector<c_call>& calls, std::size_t weight_bytes) {
    sizes_.add(program_, plan_);
    reasons_ = sizes_.reasons();
    std::string run, plan;
    for (const c_call& call : calls) run += call_of(call);
    for (std::size_t k = 0; k < program_.outputs.size(); ++k)
      for (std::size_t dim = 0; const expr size : program_[program_.outputs[k]].dims)
        plan += concat({"  output_dims[", k, "][", dim++, "] = ", size_of(size), ";\n"});
    plan += "  *arena_bytes = (size_t)" + size_of(plan_.arena_bytes) + ";\n";
    if (const graft::result<> verdict = sizes_.verdict(); !verdict) return verdict.error();
    const std::string start =
        concat({" {\n  int64_t s[", sizes_.steps().size(), "];\n",
                "  const int refusal = find_sizes(input_dims, s);\n  if (refusal != 0) return refusal;\n"});
    std::string source =
        concat({"/* Written by graft-cc. It needs GCC or clang, for their vector types. */\n#include \"", stem_,
                ".h\"\n", c_integers, c_vectors, c_functions, c_product, functions_, size_function()});
    source += concat({"\n", plan_head(), start, "  (void)output_dims;\n", plan, "  return 0;\n}\n"});
    source += concat({"\n", run_head(), start, "  (void)inputs, (void)outputs, (void)weights, (void)arena;\n", run,
                      "  return 0;\n}\n"});
    return c_files{source + reason_function(), header(weight_bytes), numbers_.size()};
  }

 private:
  [[nodiscard]] std::string plan_head() const {
    return concat(
        {"int ", prefix_, "_plan(const int64_t* const* input_dims, int64_t* const* output_dims, size_t* arena_bytes)"});
  }
  [[nodiscard]] std::string run_head() const {
    return concat({"int ", prefix_,
                   "_run(const int64_t* const* input_dims, const void* const* inputs, void* const* outputs,\n",
                   "    const void* weights, void* arena)"});
  }

  [[nodiscard]] std::string slot(size_slot which) const {
    const graft::size_step& step = sizes_.steps()[to_index(which)];
    return step.operation == graft::size_operation::constant ? c_integer(step.number)
                                                             : concat({"s[", to_index(which), "]"});
  }
  [[nodiscard]] std::string size_of(expr formula) { return slot(sizes_.add(formula)); }

  [[nodiscard]] std::string address_of(const pointer_argument& wanted) {
    if (wanted.buffer == buffer_id::none)
      return concat({"(const void*)((const char*)weights + ", wanted.weights_offset, ")"});
    const graft::buffer_place& place = plan_[wanted.buffer];
    for (const auto& [name, list] : {std::pair("inputs[", &program_.inputs), std::pair("outputs[", &program_.outputs)})
      if (const auto found = std::ranges::find(*list, place.owner); found != list->end())
        return concat({name, found - list->begin(), "]"});
    return "(void*)((char*)arena + " + size_of(place.offset) + ")";
  }

  [[nodiscard]] std::string call_of(const c_call& call) {
    const c_function& function = call.function;
    const auto [found, is_new] = numbers_.try_emplace(
        concat({"(", function.parameters(), ") {\n", function.body, "  return 0;\n}\n"}), numbers_.size());
    if (is_new)
      functions_ += concat({"\n/* ", c_string(call.subject), " */\nOUTLINE int nest", found->second, found->first});
    std::vector<std::string> arguments;
    arguments.reserve(function.pointers.size() + function.sizes.size());
    for (const pointer_argument& pointer : function.pointers) arguments.push_back(address_of(pointer));
    for (const expr size : function.sizes) arguments.push_back(size_of(size));
    const std::string text = concat({"nest", found->second, "(", graft::join(arguments), ")"});
    if (!function.may_fail) return "  " + text + ";\n";
    reasons_.push_back("an index is out of range, or an integer divisor is 0, in " + call.subject);
    return concat({"  if (", text, ") return ", reasons_.size(), ";\n"});
  }

  [[nodiscard]] std::string statement(const graft::size_step& step, const std::string& result) const {
    using op = graft::size_operation;
    std::array<std::string, 3> in;
    std::ranges::transform(step.operands, in.begin(), [&](size_slot one) { return slot(one); });
    const std::string both = in[0] + ", " + in[1], x = "float_of(" + in[0] + ")", y = "float_of(" + in[1] + ")";
    const auto is = [&](graft::text_parts value) { return result + " = " + concat(value) + ";"; };
    const auto rounded = [&](const char* function) {
      return concat({"over |= !(fabsf(", x, ") < 0x1p62f); ", is({"(int64_t)whole_part(", function, "(", x, "))"})});
    };
    switch (step.operation) {
      case op::constant: return "";
      case op::dim: return is({"dims[", step.input, "][", step.number, "]"});
      case op::check: return concat({"if (!", in[0], ") return over ? 1 : ", step.number + 1, ";"});
      case op::add: return concat({"over |= __builtin_add_overflow(", both, ", &", result, ");"});
      case op::multiply: return concat({"over |= __builtin_mul_overflow(", both, ", &", result, ");"});
      case op::floor_div: return concat({"over |= ", in[0], " == INT64_MIN; ", is({"floor_div(", both, ")"})});
      case op::floor_mod: return is({"floor_mod(", both, ")"});
      case op::min: return is({"least(", both, ")"});
      case op::max: return is({"most(", both, ")"});
      case op::select: return is({in[0], " ? ", in[1], " : ", in[2]});
      case op::equal: return is({in[0], " == ", in[1]});
      case op::at_most: return is({in[0], " <= ", in[1]});
      case op::to_float: return is({"bits_of((float)", in[0], ")"});
      case op::float_multiply: return is({"bits_of(", x, " * ", y, ")"});
      case op::float_divide: return is({"bits_of(", x, " / ", y, ")"});
      case op::float_min: return is({"bits_of(fminf(", x, ", ", y, "))"});
      case op::float_max: return is({"bits_of(fmaxf(", x, ", ", y, "))"});
      case op::float_floor: return rounded("floorf");
      default: return rounded("ceilf");
    }
  }

  /// A C compiler takes long over one long function, so the steps come in stretches.
  [[nodiscard]] std::string size_function() {
    constexpr std::size_t stretch = 100;
    const std::vector<graft::size_step>& steps = sizes_.steps();
    std::string out, calls;
    for (std::size_t first = 0; first < steps.size(); first += stretch) {
      out += concat({"\nOUTLINE int sizes", first,
                     "(UNUSED const int64_t* const* dims, UNUSED int64_t* s) {\n  int over = 0;\n"});
      for (std::size_t k = first; k < std::min(first + stretch, steps.size()); ++k)
        if (const std::string text = statement(steps[k], concat({"s[", k, "]"})); !text.empty())
          out += "  " + text + "\n";
      out += "  return over;\n}\n";
      calls += concat({"  if (refusal == 0) refusal = sizes", first, "(dims, s);\n"});
    }
    return concat({out, "\nstatic int find_sizes(const int64_t* const* dims, int64_t* s) {\n  int refusal = 0;\n",
                   calls, "  return refusal == 0 && (uint64_t)", size_of(plan_.arena_bytes),
                   " > SIZE_MAX / 2 ? 1 : refusal;\n}\n"});
  }

  [[nodiscard]] std::string reason_function() const {
    std::string out = concat({"\nconst char* ", prefix_, "_reason(int code) {\n  switch (code) {\n"});
    for (std::size_t k = 0; k < reasons_.size(); ++k)
      out += concat({"    case ", k + 1, ": return ", c_string(reasons_[k]), ";\n"});
    return out + "    default: return \"\";\n  }\n}\n";
  }

  [[nodiscard]] std::string header(std::size_t weight_bytes) const {
    std::string capitals = prefix_,
                out = "/* Written by graft-cc. Tensors are dense and row-major, and come in this order.\n";
    for (char& letter : capitals) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    for (const auto& [kind, list] : {std::pair("input ", &program_.inputs), std::pair("output ", &program_.outputs)})
      for (std::size_t k = 0; const buffer_id id : *list)
        out += concat({"     ", kind, k++, ": ", c_string(program_[id].name), ", ", program_[id].type, ", ",
                       c_string("[" + graft::join(program_[id].dims) + "]"), "\n"});
    out += concat({" */\n#ifndef ", capitals, "_GRAFT_H\n#define ", capitals, "_GRAFT_H\n\n"});
    out += "#include <stddef.h>\n#include <stdint.h>\n\n";
    for (const auto& [name, count] : {std::pair("_INPUTS ", program_.inputs.size()),
                                      {"_OUTPUTS ", program_.outputs.size()},
                                      {"_WEIGHT_BYTES ", weight_bytes}})
      out += concat({"#define ", capitals, name, count, "\n"});
    out += "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
    out += "/* Gives the dims of each output, and the bytes of the arena. It returns 0, or the code of a reason. */\n";
    out += plan_head() + ";\n\n";
    out += "/* `weights` is the content of the file of weights. It and the arena are aligned to 64 bytes, and no\n";
    out += "   output overlaps anything else. Threads may run at once, each with its own arena. */\n";
    out += run_head() + ";\n\nconst char* " + prefix_ + "_reason(int code);\n\n";
    return out + "#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
  }

  const std::string& stem_;
  std::string prefix_;
  const graft::loop_program& program_;
  const graft::buffer_plan& plan_;
  graft::size_program sizes_;
  std::vector<std::string> reasons_;
  std::map<std::string, std::size_t> numbers_;  // of the functions, by their text
  std::string functions_;
};

}  // namespace

graft::result<c_files> write_c(const std::string& stem, const graft::loop_program& program,
                               const graft::buffer_plan& plan, graft::size_program sizes,
                               const std::vector<c_call>& calls, std::size_t weight_bytes) {
  return file_writer(stem, program, plan, std::move(sizes)).run(calls, weight_bytes);
}

}  // namespace host
