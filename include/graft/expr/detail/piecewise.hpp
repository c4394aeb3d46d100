// min, max and select.
#pragma once

#include <graft/expr/detail/polynomial.hpp>

namespace graft {
namespace detail {

/// Past this many operands, a min or max compares only their ranges. Comparing each pair would take cubic time.
inline constexpr std::size_t most_compared_operands = 12;

[[nodiscard]] inline bool is_out_of_reach(expr a, expr b) {
  if (identical(a, b)) return true;
  const interval left = bounds(a);
  const interval right = bounds(b);
  return right.bounded_above() && left.lo >= right.hi;
}

[[nodiscard]] inline bool never_below(expr a, expr b) {
  return is_out_of_reach(a, b) || (!a.is_constant() && !b.is_constant() && bounds(a - b).lo >= 0);
}

[[nodiscard]] inline std::size_t count_operands(expr e) {
  const std::span<const summand> terms = terms_of(e);
  return terms.size() == 1 && is_piecewise(terms[0].factor) ? terms[0].factor->operands.size() : 1;
}

/// min or max: flat, without the operands that can never win, and sorted.
[[nodiscard, gnu::noinline]] inline expr extremum(expr_kind kind, expr a, expr b) {
  if (!can_combine(a, b)) return unknown_from(a, b);
  const bool least = kind == expr_kind::min;
  if (a.is_constant() && b.is_constant()) return (a.offset() < b.offset()) == least ? a : b;
  const auto at_least = count_operands(a) + count_operands(b) <= most_compared_operands ? never_below : is_out_of_reach;
  const auto beats = [&](expr x, expr y) { return least ? at_least(y, x) : at_least(x, y); };
  if (beats(a, b)) return a;
  if (beats(b, a)) return b;

  factor_list kept;
  const auto offer = [&](expr next) {
    if (std::ranges::any_of(kept, [&](expr old) { return beats(old, next); })) return;
    for (std::size_t k = kept.size(); k-- > 0;) {
      if (beats(next, kept[k])) kept.erase(k);
    }
    kept.push_back(next);
  };
  const expr_kind opposite = least ? expr_kind::max : expr_kind::min;
  for (const expr side : {a, b}) {
    const std::span<const summand> terms = terms_of(side);
    if (terms.size() == 1 && terms[0].factor->kind == (terms[0].coefficient > 0 ? kind : opposite)) {
      for (const expr operand : terms[0].factor->operands)
        offer(add_multiple(side.offset(), terms[0].coefficient, operand));
    } else {
      offer(side);
    }
  }
  if (kept.overflowed()) return {};
  std::sort(kept.begin(), kept.end(), created_before);
  return kept.size() == 1 ? kept[0] : make_atom(kind, kept);
}

}  // namespace detail

GRAFT_INLINE expr min(expr a, expr b) { return detail::extremum(expr_kind::min, a, b); }
GRAFT_INLINE expr max(expr a, expr b) { return detail::extremum(expr_kind::max, a, b); }

[[gnu::noinline]] GRAFT_INLINE expr select(condition c, expr if_true, expr if_false) {
  if (c.form().is_constant()) return proved(c) ? if_true : if_false;
  if (identical(if_true, if_false)) return if_true;
  if (!detail::can_combine(if_true, if_false) || !detail::can_combine(c.form(), if_true) ||
      !detail::can_combine(c.form(), if_false))
    return detail::unknown_from(c.form(), detail::unknown_from(if_true, if_false));
  const detail::expr_node* test = c.form().node();
  if (test->kind == expr_kind::non_zero) return select(!c, if_false, if_true);
  if (const auto* inner = detail::match(if_true, expr_kind::select);
      inner != nullptr && identical(inner->operands[0], c.form())) {
    return select(c, inner->operands[1], if_false);
  }
  if (const auto* inner = detail::match(if_false, expr_kind::select);
      inner != nullptr && identical(inner->operands[0], c.form())) {
    return select(c, if_true, inner->operands[2]);
  }
  const bool comparison = test->kind == expr_kind::zero || test->kind == expr_kind::non_negative;
  if (comparison && !detail::is_partial(if_true) && !detail::is_partial(if_false)) {
    const expr tested = test->operands[0];
    const expr gap = if_true - if_false;
    // Where `c` holds only at `tested == 0`, branches that differ by a multiple of `tested` agree.
    if ((test->kind == expr_kind::zero || bounds(tested).hi == 0) && detail::divide_exactly(gap, tested).known())
      return if_false;
    if (test->kind == expr_kind::non_negative) {
      if (bounds(tested).lo == -1 && detail::divide_exactly(gap, tested + 1).known()) return if_true;
      for (const expr boundary : {tested, tested + 1}) {
        if (const auto slope = detail::divide_exactly(gap, boundary).constant()) {
          return *slope > 0 ? max(if_true, if_false) : min(if_true, if_false);
        }
      }
    }
  }
  return detail::make_atom(expr_kind::select, {c.form(), if_true, if_false});
}

}  // namespace graft
