// Symbolic integers and conditions. handle.hpp declares the types and the basic operations.
#pragma once

#include <graft/expr/arena.hpp>
#include <graft/expr/float32.hpp>
#include <graft/support/fixed_vector.hpp>
#include <graft/support/function_ref.hpp>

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

[[nodiscard]] expr ceil_div(expr a, expr b);

/// C's `/` and `%`: the quotient rounds towards zero, and the remainder has the dividend's sign.
[[nodiscard]] expr trunc_div(expr a, expr b);

[[nodiscard]] expr trunc_mod(expr a, expr b);

[[nodiscard]] expr product(std::span<const expr> factors);

/// The least certain origin among the symbols of `e`. A constant counts as `input`, an unknown as `lost`.
[[nodiscard]] symbol_origin origin_of(expr e);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/expr/expr.ipp>
#endif
