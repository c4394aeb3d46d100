#pragma once

#include <bit>
#include <graft/expr/guards.hpp>
#include <graft/expr/prove.hpp>
#include <numeric>
#include <vector>

namespace graft {

namespace detail {

inline constexpr std::size_t most_neighbours = 24;

/// How many conditions on either side each is checked against. It keeps the reduction linear, and quick for a long
/// list.
[[nodiscard]] constexpr std::size_t count_neighbours(std::size_t conditions) {
  constexpr std::size_t least = 2, in_all = 20'000;
  return std::clamp(in_all / (conditions + 1), least, most_neighbours);
}

/// A condition with more operands of min, max and select is left as it is.
inline constexpr std::size_t most_reduced_branches = 48;

/// Whether `goal` holds in every case of some disjunction among `others`, all of which are already assumed.
[[nodiscard]] inline bool follows_by_cases(condition goal, std::span<const condition> others, int depth) {
  arena& symbols = *goal.form().node()->owner;
  for (std::size_t k = 0; k < others.size(); ++k) {
    const expr_node* cases = match(others[k].form(), expr_kind::any);
    if (cases == nullptr || (cases->symbols & ~goal.form().node()->symbols) != 0) continue;
    const auto settles = [&](expr one_case) {
      const arena::scope scope(symbols);
      if (!assume(condition(one_case))) return true;
      const condition rest = simplified(goal);
      return proved(rest) ||
             (depth > 0 && rest.form().node() != nullptr && follows_by_cases(rest, others.subspan(k + 1), depth - 1));
    };
    if (std::ranges::all_of(cases->operands, settles)) return true;
  }
  return false;
}

/// What is left of `goal` where the others hold.
[[nodiscard]] inline condition given(condition goal, std::span<const condition> others) {
  const arena::scope scope(*goal.form().node()->owner);
  if (!std::ranges::all_of(others, [](condition other) { return assume(other); })) return goal;
  const condition reduced = simplified(goal);
  return reduced.form().node() != nullptr && follows_by_cases(reduced, others, 1) ? true : reduced;
}

/// The prover takes longer than all else here, so it sees only a list that is short by now.
inline void drop_provable(std::span<condition> conditions) {
  constexpr std::size_t most_conditions = 16, steps = limits::proof_steps / 100;
  const auto is_open = [](condition c) { return c.form().node() != nullptr; };
  const auto open = to_index(std::ranges::count_if(conditions, is_open));
  if (open < 2 || open > most_conditions) return;
  for (std::size_t at = conditions.size(); at-- > 0;) {
    condition& goal = conditions[at];
    if (!is_open(goal) || goal.form().node()->branches > most_reduced_branches) continue;
    const arena::scope scope(*goal.form().node()->owner);
    const auto holds = [&](const condition& other) { return &other == &goal || assume(other); };
    if (std::ranges::all_of(conditions, holds) && provable(goal, steps)) goal = true;
  }
}

/// A model with many windows repeats a bound on one formula, each time a little tighter.
inline void keep_tightest_bounds(std::span<condition> conditions) {
  std::map<std::uint32_t, std::size_t> tightest;
  for (std::size_t k = 0; k < conditions.size(); ++k) {
    const expr_node* test = match(conditions[k].form(), expr_kind::non_negative);
    if (test == nullptr) continue;
    const auto [entry, first] = tightest.emplace(test->operands[0].node()->id, k);
    if (first) continue;
    const bool tighter = test->operands[0].offset() < conditions[entry->second].form().node()->operands[0].offset();
    conditions[tighter ? std::exchange(entry->second, k) : k] = true;
  }
}

/// Puts in place of `goal` what is left of it where the others hold, and says whether that is shorter.
inline bool reduce_by(condition& goal, const std::vector<condition>& others) {
  condition reduced = given(goal, others);
  // With `h` a multiple of 8, `h >= 9` has become `h // 8 >= 2`, which opens to `h >= 16`.
  if (const expr_node* bound = match(reduced.form(), expr_kind::non_negative)) reduced = bound->operands[0] >= 0;
  const expr_node *node = reduced.form().node(), *before = goal.form().node();
  const bool is_shorter = proved(reduced) || (node != nullptr && node->size < before->size);
  const bool is_tighter = node != nullptr && node->kind == expr_kind::non_negative && before->kind == node->kind &&
                          node->operands[0].node() == before->operands[0].node();
  if (is_shorter || is_tighter) goal = reduced;
  return is_shorter;
}

/// Reduces each condition by those near it that share a symbol with it. A long list has the same few conditions for
/// each layer, on that layer's own sizes, so there only a bound, or a condition on the same symbols, is worth its time.
inline void reduce_by_neighbours(std::span<condition> conditions) {
  const auto symbols_in = [&](std::size_t k) {
    const expr_node* node = conditions[k].form().node();
    return node != nullptr ? node->symbols : 0;
  };
  std::vector<std::size_t> live;
  for (std::size_t k = 0; k < conditions.size(); ++k)
    if (symbols_in(k) != 0 && conditions[k].form().node()->branches <= most_reduced_branches) live.push_back(k);
  const std::size_t neighbours = count_neighbours(live.size());
  const auto helps = [&, is_long = live.size() > 2 * most_neighbours](std::size_t other, std::size_t goal) {
    return (symbols_in(other) & symbols_in(goal)) != 0 &&
           (!is_long || symbols_in(other) == symbols_in(goal) || std::has_single_bit(symbols_in(other)));
  };
  // Twice, since a condition that has just become simpler may now imply an earlier one.
  bool changed = live.size() > 1;
  for (int round = 0; round < 2 && std::exchange(changed, false); ++round) {
    for (std::size_t at = live.size(); at-- > 0;) {
      std::vector<condition> others;
      for (std::size_t k = at - std::min(at, neighbours); k < std::min(live.size(), at + neighbours); ++k)
        if (k != at && helps(live[k], live[at])) others.push_back(conditions[live[k]]);
      if (!others.empty() && reduce_by(conditions[live[at]], others)) changed = true;
    }
  }
}

}  // namespace detail

GRAFT_INLINE void reduce_conditions(std::span<condition> conditions) {
  detail::keep_tightest_bounds(conditions);
  detail::reduce_by_neighbours(conditions);
  detail::drop_provable(conditions);
}

}  // namespace graft
