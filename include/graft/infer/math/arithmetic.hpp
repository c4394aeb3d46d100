// Arithmetic on elements, as a runtime does it in the given type. Where the rounding cannot be followed, the result is
// unknown. Where it can be followed only up to some size, that size becomes a presumption.
#pragma once

#include <cmath>
#include <graft/infer/element.hpp>

namespace graft::math {

/// `e` if the type can hold it; wrapping around is not followed.
[[nodiscard]] element fit(expr e, dtype type);

[[nodiscard]] element rounded(double value, dtype type);

namespace detail {

/// An expression with the sign of `a - b`.
[[nodiscard]] expr difference(element a, element b);
}  // namespace detail

[[nodiscard]] element add(element a, element b, dtype type);

[[nodiscard]] element multiply(element a, element b, dtype type);

[[nodiscard]] inline element negate(element a, dtype type) { return multiply(a, -1, type); }
[[nodiscard]] element subtract(element a, element b, dtype type);

/// Integers round towards zero.
[[nodiscard]] element divide(element a, element b, dtype type);

/// With the sign of the divisor, and with that of the dividend.
[[nodiscard]] element modulo(element a, element b, dtype type);
[[nodiscard]] element remainder(element a, element b, dtype type);

[[nodiscard]] element power(element a, element b, dtype type);

[[nodiscard]] condition truth(element a);

[[nodiscard]] element choose(condition when, element a, element b);

[[nodiscard]] element is_equal(element a, element b, dtype);
[[nodiscard]] inline element is_less(element a, element b, dtype) { return as_integer(detail::difference(a, b) < 0); }
[[nodiscard]] element is_at_most(element a, element b, dtype);
[[nodiscard]] inline element is_greater(element a, element b, dtype type) { return is_less(b, a, type); }
[[nodiscard]] inline element is_at_least(element a, element b, dtype type) { return is_at_most(b, a, type); }
[[nodiscard]] inline element both(element a, element b, dtype) { return as_integer(truth(a) && truth(b)); }
[[nodiscard]] inline element at_least_one(element a, element b, dtype) { return as_integer(truth(a) || truth(b)); }
[[nodiscard]] element exactly_one(element a, element b, dtype);
[[nodiscard]] inline element is_false(element a, dtype) { return as_integer(!truth(a)); }

[[nodiscard]] element smaller(element a, element b, dtype type);
[[nodiscard]] element larger(element a, element b, dtype type);

[[nodiscard]] element magnitude(element a, dtype type);
[[nodiscard]] inline element sign(element a, dtype) { return clamp(detail::difference(a, 0), -1, 1); }
[[nodiscard]] inline element rectify(element a, dtype type) { return larger(a, 0, type); }
[[nodiscard]] inline element reciprocal(element a, dtype type) { return divide(1, a, type); }
[[nodiscard]] element square_root(element a, dtype type);

[[nodiscard]] element round_down(element a, dtype);
[[nodiscard]] element round_up(element a, dtype);
/// Halves go to the even neighbour.
[[nodiscard]] element round_nearest(element a, dtype);

[[nodiscard]] element shift_left(element a, element b, dtype type);
[[nodiscard]] element shift_right(element a, element b, dtype);

[[nodiscard]] element cast(element a, dtype from, dtype to);

/// `size * scale`, multiplied in float32 and rounded down, as runtimes resize.
[[nodiscard]] expr scaled_size(expr size, double scale);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/arithmetic.ipp>
#endif
