#pragma once

#include <graft/expr/assume.hpp>
#include <graft/expr/detail/polynomial.hpp>
#include <graft/expr/walk.hpp>

namespace graft {

namespace detail {

[[nodiscard]] inline bool narrow(const expr_node& node, interval range) {
  const interval before = bounds(whole(&node));
  if (intersect(before, range) == before) return true;
  if (intersect(before, range).empty()) return false;
  node.owner->remember(node);
  node.assumed = intersect(node.assumed, range);
  // A product of sizes is positive only if each of them is.
  if (node.kind == expr_kind::product && range.lo > 0)
    for (const expr factor : node.operands)
      if (bounds(factor).lo == 0 && !narrow(*factor.node(), {1, int64_max})) return false;
  return true;
}

/// Narrows the node that `e` is an affine function of, so that `e` lies in `range`.
[[nodiscard]] inline bool narrow(expr e, interval range) {
  if (e.node() == nullptr) return !e.known() || range.contains(e.offset());
  if (e.offset() == int64_min) return true;
  const summand base = e.node()->primitive;
  range = scale(add(range, {-e.offset(), -e.offset()}), base.coefficient < 0 ? -1 : 1);
  return narrow(*base.factor, unscale(range, std::abs(base.coefficient)));
}

[[nodiscard]] inline bool replace_symbol(const expr_node& symbol, expr replacement) {
  const interval range = bounds(whole(&symbol));
  symbol.owner->remember(symbol);
  symbol.replacement = replacement;
  return narrow(replacement, range);
}

/// Solves `e == 0` for the symbol that a reader would most like to be rid of.
[[nodiscard]] inline bool solve(expr e) {
  const expr_node* best = nullptr;
  expr best_value;
  for (const summand part : terms_of(e)) {
    const expr_node* symbol = part.factor;
    if (symbol->kind != expr_kind::symbol || std::abs(part.coefficient) != 1 || symbol->replacement.known()) continue;
    const expr value = without(e, part) * -part.coefficient;
    if (const std::span<const summand> rest = terms_of(value); rest.size() == 1 && value.offset() == 0) {
      // s == c*(s // c): from now on `s // c` stands as a symbol of its own.
      const expr_node* quotient = rest[0].factor;
      if (constant_divisor(quotient) == rest[0].coefficient && identical(quotient->operands[0], whole(symbol))) {
        quotient->owner->remember(*quotient);
        quotient->exact = true;
        return replace_symbol(*symbol, value);
      }
    }
    if (!value.known() || origin_of(value) > symbol->origin || mentions(value, whole(symbol))) continue;
    const auto subtracts = [](summand other) { return other.coefficient < 0; };
    const bool plain = std::none_of(terms_of(value).begin(), terms_of(value).end(), subtracts) && !is_partial(value);
    if (!plain && origin_of(value) == symbol->origin) continue;
    if (best == nullptr || std::pair(symbol->origin, symbol->id) > std::pair(best->origin, best->id)) {
      best = symbol;
      best_value = value;
    }
  }
  return best == nullptr || replace_symbol(*best, best_value);
}

[[nodiscard]] inline bool assume_parts(condition c) {
  c = simplified(c);
  const expr_node* node = c.form().node();
  if (node == nullptr) return !refuted(c);
  const expr tested = node->operands[0];
  switch (node->kind) {
    case expr_kind::all:
      return std::ranges::all_of(node->operands, [](expr part) { return assume_parts(condition(part)); });
    case expr_kind::zero: return narrow(tested, {0, 0}) && solve(tested);
    case expr_kind::non_negative:
      if (bounds(tested).hi == 0) return narrow(tested, {0, 0}) && solve(tested);
      return narrow(tested, {0, int64_max});
    case expr_kind::non_zero:
      if (const interval range = bounds(tested); range.lo == 0 || range.hi == 0) {
        return narrow(range.lo == 0 ? tested : -tested, {1, int64_max});
      }
      [[fallthrough]];
    default: return narrow((!c).form(), {0, 0}) && narrow(c.form(), {1, 1});
  }
}

}  // namespace detail

[[gnu::noinline]] GRAFT_INLINE bool assume(condition c) {
  if (c.form().node() == nullptr) return !refuted(c);
  arena& symbols = *c.form().node()->owner;
  const std::size_t before = symbols.mark();
  if (detail::assume_parts(c)) return true;
  symbols.roll_back(before);
  return false;
}

}  // namespace graft
