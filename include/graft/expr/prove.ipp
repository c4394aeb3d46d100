#pragma once

#include <graft/expr/detail/refutation.hpp>
#include <graft/expr/prove.hpp>

namespace graft {

namespace detail {

/// The nodes with assumptions that bear on these symbols: first directly, and then through other assumptions.
[[nodiscard]] inline std::vector<const expr_node*> relevant_assumptions(const arena& symbols, std::uint64_t reached) {
  constexpr std::size_t most = 64;
  std::vector<const expr_node*> found;
  for (std::size_t before = most; std::exchange(before, found.size()) != found.size();) {
    const std::uint64_t wanted = reached;
    for (std::size_t at = symbols.mark(); at-- > 0 && found.size() < most;) {
      const expr_node& node = symbols.changed_at(at);
      const std::uint64_t involved =
          node.symbols | (node.replacement.node() != nullptr ? node.replacement.node()->symbols : 0);
      if ((involved & wanted) == 0 || std::ranges::find(found, &node) != found.end()) continue;
      found.push_back(&node);
      reached |= involved;
    }
  }
  return found;
}

[[nodiscard]] inline statement assumed_of(const expr_node& node) {
  if (is_condition_kind(node.kind))
    return node.assumed.is_point() ? statement::of(condition(whole(&node)), node.assumed.lo != 0) : statement::all({});
  return statement::all(
      {statement::within(whole(&node), node.assumed), statement::same(whole(&node), node.replacement)});
}

}  // namespace detail

GRAFT_INLINE bool provable(condition goal, std::size_t steps) {
  const detail::expr_node* node = goal.form().node();
  if (node == nullptr) return proved(goal);
  if (proved(simplified(goal))) return true;
  detail::proof_budget budget(steps);
  detail::refutation opposite(budget);
  opposite.add(detail::statement::of(goal, false));
  for (const detail::expr_node* assumed : detail::relevant_assumptions(*node->owner, node->symbols))
    opposite.add(detail::assumed_of(*assumed));
  return std::move(opposite).succeeds();
}

}  // namespace graft
