#pragma once

#include <graft/expr/detail/bounds.hpp>
#include <graft/expr/detail/division.hpp>
#include <graft/expr/detail/logic.hpp>
#include <graft/expr/detail/piecewise.hpp>
#include <graft/expr/detail/rebuild.hpp>
#include <graft/expr/expr.hpp>

namespace graft {

GRAFT_INLINE expr ceil_div(expr a, expr b) {
  if (a.is_constant() && b.is_constant() && b.offset() > 0) return detail::divide_up(a.offset(), b.offset());
  return bounds(b).lo >= 1 ? floor_div(a + b - 1, b) : -floor_div(-a, b);
}

GRAFT_INLINE expr trunc_div(expr a, expr b) {
  const condition same_sign = bounds(b).lo >= 0 ? a >= 0 : (a >= 0 && b >= 0) || (a <= 0 && b <= 0);
  if (proved(same_sign)) return floor_div(a, b);
  return bounds(b).lo >= 0 && proved(a <= 0) ? -floor_div(-a, b) : select(same_sign, floor_div(a, b), ceil_div(a, b));
}

GRAFT_INLINE expr trunc_mod(expr a, expr b) { return select(a >= 0, floor_mod(a, abs(b)), -floor_mod(-a, abs(b))); }

GRAFT_INLINE expr product(std::span<const expr> factors) {
  if (std::ranges::find_if(factors, is_formula(expr(0))) != factors.end()) return 0;
  expr out = 1;
  for (const expr factor : factors) out *= factor;
  return out;
}

GRAFT_INLINE symbol_origin origin_of(expr e) {
  return e.node() != nullptr ? e.node()->origin : e.known() ? symbol_origin::input : symbol_origin::lost;
}

}  // namespace graft
