// Formulas in indices. `arena::index` makes one, and the algebra knows that it stays below its extent.
#pragma once

#include <graft/expr/assume.hpp>
#include <graft/expr/walk.hpp>
#include <numeric>

namespace graft {

/// Whether `e` is just one index.
[[nodiscard]] inline bool is_index(expr e) {
  return e.node() != nullptr && e.offset() == 0 && detail::is_index(e.node());
}

/// Whether some index occurs in `e`.
[[nodiscard]] inline bool has_index(expr e) { return e.node() != nullptr && e.node()->indexed; }

/// These two require `is_index(index)`.
[[nodiscard]] inline expr extent_of(expr index) { return index.node()->operands[0]; }
[[nodiscard]] inline std::size_t level_of(expr index) { return index.node()->level; }

/// The indices in `e`, each once.
[[nodiscard]] inline std::vector<expr> indices_in(expr e) {
  std::vector<expr> found = has_index(e) ? symbols_of(e) : std::vector<expr>();
  std::erase_if(found, [](expr symbol) { return !is_index(symbol); });
  return found;
}

/// `e`, simplified for the sizes at which a dim of `extent` has a position at all.
[[nodiscard]] inline expr unless_empty(expr e, expr extent) {
  if (e.node() == nullptr || e.node()->branches == 0 || extent.node() == nullptr) return e;
  const arena::scope supposed(*extent.node()->owner);
  return assume(extent >= 1) ? simplified(e) : e;
}

/// The least common multiple of the numbers by which `e` divides something that depends on `symbol`. It is at most
/// `longest + 1`.
[[nodiscard]] inline std::int64_t period_in(expr e, expr symbol, std::int64_t longest) {
  if (!mentions(e, symbol) || !symbol_name(e).empty()) return 1;
  const expr_parts parts = decompose(e);
  const std::int64_t divisor = parts.kind == expr_kind::floor_div ? parts.operands[1].constant().value_or(1) : 1;
  std::int64_t period = std::clamp<std::int64_t>(divisor, 1, longest + 1);
  for (const expr operand : parts.operands)
    period = std::min(std::lcm(period, period_in(operand, symbol, longest)), longest + 1);
  return period;
}

/// The conditions that all have to hold for `c`.
[[nodiscard]] inline std::vector<condition> conjuncts_of(condition c) {
  const detail::expr_node* all = detail::match(c.form(), expr_kind::all);
  if (all == nullptr) return proved(c) ? std::vector<condition>() : std::vector{c};
  return {all->operands.begin(), all->operands.end()};
}

}  // namespace graft
