#pragma once

#include <charconv>
#include <graft/define/parts.hpp>
#include <graft/define/print.hpp>
#include <graft/expr/print.hpp>

namespace graft {

namespace detail {

class definition_printer {
 public:
  definition_printer(const defined_tensor& defined, std::string_view output, std::span<const std::string> inputs)
      : defined_(defined), output_(output), inputs_(inputs) {
    for (const tensor_stage& one : defined.stages)
      for (const scalar_parts* parts : parts_of(one.element))
        for (const scalar& operand : parts->operands) ++uses_[&decompose(operand)];
  }

  [[nodiscard]] std::string run() && {
    std::string out;
    for (std::size_t number = 0; number < defined_.stages.size(); ++number) {
      const tensor_stage& one = defined_.stages[number];
      out +=
          concat({number == 0 ? "" : "\n  ", indexed(stage_name(number), one.indices), " = ", text(one.element).text});
      for (const std::string& line : std::exchange(shared_lines_, {})) out += "\n  " + line;
    }
    return out;
  }

 private:
  [[nodiscard]] std::string stage_name(std::size_t number) const {
    return number == 0 ? std::string(output_) : concat({"stage", number});
  }

  [[nodiscard]] static std::string indexed(const std::string& name, const std::vector<expr>& indices) {
    return indices.empty() ? name : concat({name, "[", join(indices), "]"});
  }

  [[nodiscard]] static printed literal(const scalar_parts& parts) {
    std::array<char, 32> digits{};
    char* const first = digits.data();
    // The shortest text that gives the same number of its type.
    const bool is_wide = parts.type == dtype::float64 || std::abs(parts.number) > largest_finite(dtype::float32);
    char* const last = is_wide ? std::to_chars(first, first + digits.size(), parts.number).ptr
                               : std::to_chars(first, first + digits.size(), static_cast<float>(parts.number)).ptr;
    return {std::string(first, last), parts.number < 0 ? binding::product : binding::atom};
  }

  [[nodiscard]] printed text(const scalar& value) {
    const scalar_parts& parts = decompose(value);
    if (uses_[&parts] < 2 || decompose(uncast(value)).operands.empty()) return spelled(parts);
    if (!names_.contains(&parts)) {
      const std::string own = spelled(parts).text, name = concat({"part", names_.size() + 1});
      shared_lines_.push_back(concat({name, " = ", own}));
      names_.emplace(&parts, name);
    }
    return {names_.at(&parts)};
  }

  [[nodiscard]] printed spelled(const scalar_parts& parts) {
    std::vector<printed> operands;
    operands.reserve(parts.operands.size());
    for (const scalar& operand : parts.operands) operands.push_back(text(operand));
    switch (parts.kind) {
      case scalar_kind::number: return literal(parts);
      case scalar_kind::formula:
        if (parts.type == dtype::boolean && parts.formula.is_constant())
          return {parts.formula.offset() != 0 ? "True" : "False"};
        return print(parts.formula, floats::named);
      case scalar_kind::load:
        return {indexed(parts.source < inputs_.size() ? inputs_[parts.source] : concat({"input", parts.source}),
                        parts.indices)};
      case scalar_kind::recall: return {indexed(stage_name(parts.source), parts.indices)};
      case scalar_kind::operation: return operation(parts, operands);
      case scalar_kind::cast: return {concat({parts.type, "(", operands[0].text, ")"})};
      case scalar_kind::choice:
        return {concat({operands[1].within(binding::any), " if ", operands[0].within(binding::any), " else ",
                        operands[2].text}),
                binding::choice};
      case scalar_kind::reduction: return reduction(parts, operands[0]);
      case scalar_kind::lookup:
        return {concat({"(", operands[1].text, " with ", parts.indices[0], " = ", operands[0].text, ")"})};
      default: return {"?"};
    }
  }

  [[nodiscard]] static printed reduction(const scalar_parts& parts, const printed& term) {
    constexpr std::array names{"sum", "product", "mean", "max", "min", "argmax", "argmin"};
    std::vector<std::string> loops;
    loops.reserve(parts.indices.size());
    for (const expr index : parts.indices) loops.push_back(concat({index, " < ", extent_of(index)}));
    return {concat({names[static_cast<std::size_t>(parts.how)], "(", term.text, loops.empty() ? "" : " for ",
                    join(loops), proved(parts.when) ? "" : concat({" if ", parts.when}), ")"})};
  }

  [[nodiscard]] static printed operation(const scalar_parts& parts, const std::vector<printed>& operands) {
    const auto infix = [&](const char* sign, binding strength, binding left, binding right) {
      return printed{concat({operands[0].within(left), sign, operands[1].within(right)}), strength};
    };
    const auto compared = [&](const char* sign) {
      return infix(sign, binding::comparison, binding::sum, binding::sum);
    };
    const bool is_logic = parts.type == dtype::boolean;
    switch (parts.function) {
      case scalar_function::negate: return {"-" + operands[0].within(binding::atom), binding::product};
      case scalar_function::add: return infix(" + ", binding::sum, binding::sum, binding::quotient);
      case scalar_function::subtract: return infix(" - ", binding::sum, binding::sum, binding::quotient);
      case scalar_function::multiply: return infix(" * ", binding::quotient, binding::quotient, binding::atom);
      case scalar_function::divide: return infix(" / ", binding::quotient, binding::quotient, binding::atom);
      case scalar_function::equal: return compared(" == ");
      case scalar_function::less: return compared(" < ");
      case scalar_function::at_most: return compared(" <= ");
      default: break;
    }
    if (is_logic && parts.function == scalar_function::invert)
      return {"not " + operands[0].within(binding::atom), binding::all};
    if (is_logic && parts.function == scalar_function::both)
      return infix(" and ", binding::all, binding::all, binding::all);
    if (is_logic && parts.function == scalar_function::either)
      return infix(" or ", binding::any, binding::any, binding::any);
    return {concat({parts.function, "(", operands[0].text, operands.size() > 1 ? ", " + operands[1].text : "", ")"})};
  }

  const defined_tensor& defined_;
  std::string_view output_;
  std::span<const std::string> inputs_;
  std::unordered_map<const scalar_parts*, std::size_t> uses_;
  std::unordered_map<const scalar_parts*, std::string> names_;
  std::vector<std::string> shared_lines_;
};

}  // namespace detail

GRAFT_INLINE std::string to_string(const defined_tensor& defined, std::string_view output,
                                   std::span<const std::string> inputs) {
  return detail::definition_printer(defined, output, inputs).run();
}

}  // namespace graft
