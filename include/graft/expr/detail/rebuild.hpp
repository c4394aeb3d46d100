// Making an expression again from changed parts.
#pragma once

#include <graft/expr/detail/float_algebra.hpp>

namespace graft {
namespace detail {

/// `node` with `change` applied to each of its parts. A condition comes back as its form.
[[nodiscard]] inline expr rebuild(const expr_node& node, function_ref<expr(expr)> change) {
  const std::span<const expr> operands = node.operands;
  const auto fold = [&](expr (*combine)(expr, expr)) {
    expr out = change(operands[0]);
    for (const expr operand : operands.subspan(1)) out = combine(out, change(operand));
    return out;
  };
  switch (node.kind) {
    case expr_kind::sum: {
      expr sum = 0;
      for (const summand part : node.terms) sum = add_multiple(sum, part.coefficient, change(whole(part.factor)));
      return sum;
    }
    case expr_kind::product: return fold([](expr a, expr b) { return a * b; });
    case expr_kind::floor_div: return fold(floor_div);
    case expr_kind::mod: return fold(floor_mod);
    case expr_kind::min: return fold(min);
    case expr_kind::max: return fold(max);
    case expr_kind::select: return select(condition(change(operands[0])), change(operands[1]), change(operands[2]));
    case expr_kind::zero: return equal(change(operands[0]), 0).form();
    case expr_kind::non_zero: return (!equal(change(operands[0]), 0)).form();
    case expr_kind::non_negative: return (change(operands[0]) >= 0).form();
    case expr_kind::all: return fold([](expr a, expr b) { return (condition(a) && condition(b)).form(); });
    case expr_kind::any: return fold([](expr a, expr b) { return (condition(a) || condition(b)).form(); });
    case expr_kind::float_floor:
    case expr_kind::float_ceil: return to_integer(node.kind, rebuild(float32(operands[0]), change));
    default: return whole(&node);
  }
}

[[nodiscard]] inline bool is_stale(const expr_node& node) { return node.simplified_revision != node.owner->revision(); }

inline void find_replaced_symbols(const expr_node* node, std::vector<const expr_node*>& found) {
  if (node == nullptr || !is_stale(*node) || node->exact) return;
  if (node->replacement.known()) found.push_back(node);
  for (const expr operand : node->operands) find_replaced_symbols(operand.node(), found);
  for (const summand part : node->terms) find_replaced_symbols(part.factor, found);
}

/// A replacement may hold symbols that were replaced later, in a chain as long as the model. So the chain is walked
/// with a stack of its own, and shortened for the next time. `symbol` is already marked as fresh.
[[nodiscard]] inline expr resolve_replacement(const expr_node& symbol) {
  std::vector<const expr_node*> pending, open;
  find_replaced_symbols(symbol.replacement.node(), pending);
  while (!pending.empty()) {
    const expr_node& next = *pending.back();
    if (is_stale(next)) {
      next.simplified_revision = next.owner->revision();
      next.cached_simplified = whole(&next);
      open.push_back(&next);
      find_replaced_symbols(next.replacement.node(), pending);
      continue;
    }
    pending.pop_back();
    if (open.empty() || open.back() != &next) continue;
    open.pop_back();
    const interval range = bounds(whole(&next));
    next.cached_simplified = range.is_point() ? range.lo : simplified(next.replacement);
    if (!identical(next.cached_simplified, next.replacement)) next.owner->shorten(next, next.cached_simplified);
  }
  return simplified(symbol.replacement);
}

[[gnu::noinline]] inline void refresh_simplified(const expr_node& node) {
  // Marked first, so that a replacement which leads back to this node ends here.
  node.simplified_revision = node.owner->revision();
  node.cached_simplified = whole(&node);
  expr out = whole(&node);
  if (const interval range = bounds(out); range.is_point()) {
    out = range.lo;
  } else if (node.replacement.known()) {
    out = resolve_replacement(node);
  } else if (!node.exact) {
    out = rebuild(node, [](expr part) { return simplified(part); });
  }
  if (out.known()) node.cached_simplified = out;
}

}  // namespace detail

GRAFT_INLINE expr simplified(expr e) {
  const detail::expr_node* node = e.node();
  if (node == nullptr) return e;
  if (detail::is_stale(*node)) detail::refresh_simplified(*node);
  if (e.offset() == 0) return node->cached_simplified;
  const expr out = node->cached_simplified + e.offset();
  return out.known() ? out : e;
}

}  // namespace graft
