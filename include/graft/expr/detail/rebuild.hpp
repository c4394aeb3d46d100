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

[[gnu::noinline]] inline void refresh_simplified(const expr_node& node) {
  // Marked first, so that a replacement which leads back to this node ends here.
  node.simplified_revision = node.owner->revision();
  node.cached_simplified = whole(&node);
  expr out = whole(&node);
  if (const interval range = bounds(out); range.is_point()) {
    out = range.lo;
  } else if (node.replacement.known()) {
    out = simplified(node.replacement);
  } else if (!node.exact) {
    out = rebuild(node, [](expr part) { return simplified(part); });
  }
  if (out.known()) node.cached_simplified = out;
}

}  // namespace detail

GRAFT_INLINE expr simplified(expr e) {
  const detail::expr_node* node = e.node();
  if (node == nullptr) return e;
  if (node->simplified_revision != node->owner->revision()) detail::refresh_simplified(*node);
  if (e.offset() == 0) return node->cached_simplified;
  const expr out = node->cached_simplified + e.offset();
  return out.known() ? out : e;
}

}  // namespace graft
