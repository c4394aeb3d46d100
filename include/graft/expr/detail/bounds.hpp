// Interval analysis. Adding up the terms' ranges forgets that terms move together, so a sum is also bounded after
// opening one of its atoms: that is what shows `2*((h + 1) // 2) - h` to be 0 or 1.
#pragma once

#include <graft/expr/detail/float_algebra.hpp>

namespace graft {
namespace detail {

inline constexpr std::size_t largest_opened_sum = 60;
inline constexpr std::size_t most_opened_branches = 10;

/// The range of `rest + k*atom`, through the definition of `atom`.
[[nodiscard]] inline interval bounds_by_opening(expr rest, summand part) {
  const std::span<const expr> operands = part.factor->operands;
  const std::int64_t k = part.coefficient;
  if (const std::int64_t divisor = constant_divisor(part.factor); divisor != 0) {
    // x // c is (x - r) / c for some r in [0, c).
    const interval remainder = scale({0, part.factor->exact ? 0 : divisor - 1}, -k);
    return unscale(add(bounds(add_multiple(rest * divisor, k, operands[0])), remainder), divisor);
  }
  const auto branch = [&](expr operand) { return bounds(add_multiple(rest, k, operand)); };
  if (part.factor->kind == expr_kind::select) return hull(branch(operands[1]), branch(operands[2]));
  const bool least = (part.factor->kind == expr_kind::min) == (k > 0);
  interval range = branch(operands[0]);
  for (const expr operand : operands.subspan(1)) {
    const interval next = branch(operand);
    range = least ? interval{std::min(range.lo, next.lo), std::min(range.hi, next.hi)}
                  : interval{std::max(range.lo, next.lo), std::max(range.hi, next.hi)};
  }
  return range;
}

/// The range of a sum through the extent of an index: a term that has it as a factor lies between 0 and its value at
/// the last position. The latest index comes first, since its extent may hold an earlier one.
[[nodiscard]] inline interval bounds_by_extent(const expr_node& sum) {
  const expr_node* index = nullptr;
  for (const summand part : sum.terms)
    for (const expr factor : factors_of(part.factor))
      if (is_index(factor.node()) && (index == nullptr || factor.node()->level > index->level)) index = factor.node();
  if (index == nullptr) return {};
  expr slope = 0;
  for (const summand part : sum.terms)
    if (const expr own = divide_terms(part, {index, 1}); own.known()) slope = slope + own;
  if (slope.node() != nullptr && slope.node()->indexed) return {};
  const expr first = whole(&sum) - slope * whole(index);
  return hull(bounds(first), bounds(first + slope * (index->operands[0] - 1)));
}

[[nodiscard]] inline interval bounds_of_sum(const expr_node& sum) {
  if (sum.primitive.factor != &sum) return scale(bounds(whole(sum.primitive.factor)), sum.primitive.coefficient);
  interval range{0, 0};
  std::uint64_t seen = 0;
  std::uint64_t shared = 0;
  for (const summand part : sum.terms) {
    range = add(range, scale(bounds(whole(part.factor)), part.coefficient));
    shared |= seen & part.factor->symbols;
    seen |= part.factor->symbols;
  }
  if (shared == 0 || sum.size > largest_opened_sum || sum.branches > most_opened_branches) return range;

  constexpr std::size_t most_opened_terms = 10;  // each index doubles the work
  if (sum.indexed && sum.terms.size() <= most_opened_terms) range = intersect(range, bounds_by_extent(sum));
  if (const expr common = make_monomial(common_factors(whole(&sum))); !identical(common, 1)) {
    return intersect(range, multiply(bounds(common), bounds(divide_exactly(whole(&sum), common))));
  }
  const summand* deepest = nullptr;
  for (const summand& part : sum.terms) {
    const bool opens = constant_divisor(part.factor) != 0 || is_piecewise(part.factor);
    if (!opens || (part.factor->symbols & shared) == 0) continue;
    // Which side of a min or max is opened first decides what can be shown, so each gets its turn.
    if (is_piecewise(part.factor)) {
      range = intersect(range, bounds_by_opening(without(whole(&sum), part), part));
    } else if (deepest == nullptr || part.factor->depth > deepest->factor->depth) {
      deepest = &part;
    }
  }
  return deepest != nullptr ? intersect(range, bounds_by_opening(without(whole(&sum), *deepest), *deepest)) : range;
}

[[nodiscard]] inline interval bounds_of_quotient(interval above, interval below) {
  if (below.lo >= 0)
    return divide_by_positive(above, {std::max<std::int64_t>(below.lo, 1), std::max<std::int64_t>(below.hi, 1)});
  if (below.hi <= 0) return bounds_of_quotient(scale(above, -1), scale(below, -1));
  return hull(above, scale(above, -1));
}

[[nodiscard]] inline interval bounds_of_remainder(interval above, interval below) {
  const interval range = hull({0, 0}, add(below, {1, -1}));
  return above.lo >= 0 && below.lo >= 0 ? intersect(range, {0, above.hi}) : range;
}

[[nodiscard]] inline interval derive_bounds(const expr_node& node) {
  const std::span<const expr> operands = node.operands;
  const auto fold = [&](auto combine) {
    interval range = bounds(operands[0]);
    for (const expr operand : operands.subspan(1)) range = combine(range, bounds(operand));
    return range;
  };
  switch (node.kind) {
    case expr_kind::symbol:
      return node.indexed ? hull(interval{0, 0}, {0, add(bounds(operands[0]), {-1, -1}).hi}) : node.declared;
    case expr_kind::sum: return bounds_of_sum(node);
    case expr_kind::product: return fold(multiply);
    case expr_kind::floor_div: return fold(bounds_of_quotient);
    case expr_kind::mod: return fold(bounds_of_remainder);
    case expr_kind::min:
      return fold([](interval a, interval b) { return interval{std::min(a.lo, b.lo), std::min(a.hi, b.hi)}; });
    case expr_kind::max:
      return fold([](interval a, interval b) { return interval{std::max(a.lo, b.lo), std::max(a.hi, b.hi)}; });
    case expr_kind::select: return hull(bounds(operands[1]), bounds(operands[2]));
    case expr_kind::float_floor:
    case expr_kind::float_ceil: return bounds_of_rounded(node);
    default: return {0, 1};
  }
}

}  // namespace detail

[[gnu::noinline]] GRAFT_INLINE interval bounds(expr e) {
  const detail::expr_node* node = e.node();
  if (node == nullptr) return e.known() ? interval{e.offset(), e.offset()} : interval{};
  if (node->bounds_revision != node->owner->revision()) {
    node->cached_bounds = intersect(detail::derive_bounds(*node), node->assumed);
    node->bounds_revision = node->owner->revision();
  }
  return e.offset() == 0 ? node->cached_bounds : detail::add(node->cached_bounds, {e.offset(), e.offset()});
}

}  // namespace graft
