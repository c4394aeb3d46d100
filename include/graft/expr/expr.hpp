// Symbolic integers and conditions. detail/handle.hpp declares the types and the basic operations.
#pragma once

#include <graft/expr/arena.hpp>
#include <graft/expr/detail/bounds.hpp>
#include <graft/expr/detail/division.hpp>
#include <graft/expr/detail/logic.hpp>
#include <graft/expr/detail/piecewise.hpp>
#include <graft/expr/detail/rebuild.hpp>

namespace graft {

inline expr& operator+=(expr& a, expr b) { return a = a + b; }
inline expr& operator*=(expr& a, expr b) { return a = a * b; }

[[nodiscard]] inline condition operator<=(expr a, expr b) { return b >= a; }
[[nodiscard]] inline condition operator>(expr a, expr b) { return !(b >= a); }
[[nodiscard]] inline condition operator<(expr a, expr b) { return !(a >= b); }
[[nodiscard]] inline condition not_equal(expr a, expr b) { return !equal(a, b); }
[[nodiscard]] inline condition simplified(condition c) { return condition(simplified(c.form())); }

/// 1 where `c` holds, and 0 elsewhere.
[[nodiscard]] inline expr as_integer(condition c) { return select(c, 1, 0); }

[[nodiscard]] inline expr abs(expr a) { return max(a, -a); }
[[nodiscard]] inline expr clamp(expr a, expr least, expr most) { return min(max(a, least), most); }

[[nodiscard]] inline expr ceil_div(expr a, expr b) {
  if (a.is_constant() && b.is_constant() && b.offset() > 0) return detail::divide_up(a.offset(), b.offset());
  return bounds(b).lo >= 1 ? floor_div(a + b - 1, b) : -floor_div(-a, b);
}

/// C's `/` and `%`: the quotient rounds towards zero, and the remainder has the dividend's sign.
[[nodiscard]] inline expr trunc_div(expr a, expr b) {
  const condition same_sign = bounds(b).lo >= 0 ? a >= 0 : (a >= 0 && b >= 0) || (a <= 0 && b <= 0);
  if (proved(same_sign)) return floor_div(a, b);
  return bounds(b).lo >= 0 && proved(a <= 0) ? -floor_div(-a, b) : select(same_sign, floor_div(a, b), ceil_div(a, b));
}

[[nodiscard]] inline expr trunc_mod(expr a, expr b) {
  return select(a >= 0, floor_mod(a, abs(b)), -floor_mod(-a, abs(b)));
}

[[nodiscard]] inline expr product(std::span<const expr> factors) {
  if (std::find(factors.begin(), factors.end(), expr(0)) != factors.end()) return 0;
  expr out = 1;
  for (const expr factor : factors) out *= factor;
  return out;
}

/// The least certain origin among the symbols of `e`. A constant counts as `input`, an unknown as `lost`.
[[nodiscard]] inline symbol_origin origin_of(expr e) {
  return e.node() != nullptr ? e.node()->origin : e.known() ? symbol_origin::input : symbol_origin::lost;
}

}  // namespace graft
