#pragma once

#include <graft/expr/ge_spelling.hpp>

namespace graft {

GRAFT_INLINE std::optional<std::string> to_ge_string(expr e) {
  const expr_parts parts = decompose(e);
  if (parts.kind > expr_kind::max) return std::nullopt;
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
    case expr_kind::symbol: return std::string(parts.name);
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
