// Formulas in the spelling that GE's attribute groups use.
#pragma once

#include <graft/expr/float32.hpp>
#include <graft/expr/walk.hpp>
#include <graft/support/text.hpp>

namespace graft {

namespace detail {
/// A name that is a word of GE's grammar gets an underscore. So does one that has some already, to stay distinct.
[[nodiscard]] inline std::string ge_name(std::string_view name) {
  constexpr auto words = std::to_array<std::string_view>({"Abs", "Ceiling", "ExpectEq", "ExpectLe", "ExpectLt",
                                                          "ExpectNe", "False", "Floor", "Log", "LogicAnd", "LogicOr",
                                                          "Max", "Min", "Mod", "Pow", "Rational", "True"});
  const std::string_view stem = name.substr(0, name.find_last_not_of('_') + 1);
  return concat({name, std::ranges::find(words, stem) != words.end() ? "_" : ""});
}
}  // namespace detail

/// Nothing for a formula that GE's grammar cannot say, such as a select.
[[nodiscard]] inline std::optional<std::string> to_ge_string(expr e) {
  const expr_parts parts = decompose(e);
  if (parts.kind == expr_kind::select || detail::is_condition_kind(parts.kind) || detail::is_float_kind(parts.kind) ||
      detail::is_among(parts.kind, {expr_kind::float_floor, expr_kind::float_ceil}))
    return std::nullopt;
  std::vector<std::string> operands;
  for (const expr operand : parts.operands) {
    const std::optional<std::string> text = to_ge_string(operand);
    if (!text) return std::nullopt;
    operands.push_back(*text);
  }
  const auto nested = [&](const char* name) {
    std::string out = operands[0];
    for (std::size_t k = 1; k < operands.size(); ++k) out = concat({name, "(", out, ", ", operands[k], ")"});
    return out;
  };
  switch (parts.kind) {
    case expr_kind::constant: return std::to_string(parts.value);
    case expr_kind::symbol: return detail::ge_name(parts.name);
    case expr_kind::sum:
    case expr_kind::product:
      std::sort(operands.begin(), operands.end());
      return "(" + join(operands, parts.kind == expr_kind::sum ? " + " : " * ") + ")";
    case expr_kind::floor_div: return concat({"Floor((", operands[0], " / (", operands[1], ")))"});
    case expr_kind::mod: return nested("Mod");
    case expr_kind::min: return nested("Min");
    default: return nested("Max");
  }
}

}  // namespace graft
