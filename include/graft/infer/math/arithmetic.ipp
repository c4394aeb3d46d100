#pragma once

#include <graft/expr/presume.hpp>
#include <graft/expr/walk.hpp>
#include <graft/infer/math/arithmetic.hpp>

namespace graft::math {

GRAFT_INLINE element fit(expr e, dtype type) {
  // The margin lets the algebra compare with the bound and not overflow itself.
  constexpr interval in_int64{-(std::int64_t{1} << 62), std::int64_t{1} << 62};
  if (type == dtype::int64) return e.is_constant() || presume(e, in_int64, presumption_kind::no_wrap) ? e : expr();
  if (type == dtype::int32) return presume(e, int32_range, presumption_kind::no_wrap) ? e : expr();
  if (!is_integer(type)) return {};
  const int bits = info(type).bits - (is_unsigned(type) ? 0 : 1);
  const std::int64_t most = bits > 62 ? int64_max : (std::int64_t{1} << bits) - 1;
  return bounds(e).lo >= (is_unsigned(type) ? 0 : -most - 1) && bounds(e).hi <= most ? e : expr();
}

GRAFT_INLINE element rounded(double value, dtype type) {
  if (type == dtype::float32 && std::isfinite(value) &&
      std::abs(value) > static_cast<double>(std::numeric_limits<float>::max()))
    return {};
  return element::real(type == dtype::float32 ? static_cast<double>(static_cast<float>(value)) : value);
}

namespace detail {

/// As `fit`, but an int32 that even small inputs make overflow wraps around, as it does in every runtime.
[[nodiscard]] inline element wrapped(expr e, dtype type) {
  const element plain = fit(e, type);
  if (plain.known() || type != dtype::int32 || e.is_constant()) return plain;
  return floor_mod(e - int32_range.lo, int32_range.hi - int32_range.lo + 1) + int32_range.lo;
}

/// Whether `e` may be taken to leave `spare` bits of the type's significand unused.
[[nodiscard]] inline bool fits_significand(expr e, dtype type, int spare = 0) {
  const std::int64_t most = std::int64_t{1} << ((type == dtype::float32 ? 24 : 53) - spare);
  return presume(e, {-most, most}, presumption_kind::no_rounding);
}

/// Whether the type holds the integer `e`. Its factors of two go into the exponent.
[[nodiscard]] inline bool holds_exactly(expr e, dtype type) {
  constexpr int most_twos = 30;
  for (int twos = 0; twos < most_twos && identical(floor_mod(e, 2), 0); ++twos) e = floor_div(e, 2);
  return fits_significand(e, type);
}

/// A real number that floating point holds exactly: its denominator is a power of two.
struct fraction {
  expr top, bottom;

  explicit fraction(element e) {
    constexpr double largest_top = 64;
    if (const expr below = e.denominator();
        below.is_constant() && std::has_single_bit(static_cast<std::uint64_t>(below.offset()))) {
      top = e.numerator();
      bottom = below;
    }
    for (std::int64_t scale = 2; !top.known() && e.literal() && scale <= 1024; scale *= 2) {
      const double scaled = *e.literal() * static_cast<double>(scale);
      if (scaled != std::floor(scaled) || std::abs(scaled) > largest_top || scaled == 0) continue;
      top = static_cast<std::int64_t>(scaled);
      bottom = scale;
    }
    if (top.is_constant() && (top.offset() > 1 << 24 || top.offset() < -(1 << 24))) top = {};
  }
};

/// `top / bottom` in a real type, unless the rounding may change the integers that it lies between.
[[nodiscard]] inline element ratio(expr top, expr bottom, dtype type) {
  if (!proved(bottom > 0)) return {};
  if (identical(floor_mod(top, bottom), 0))
    return holds_exactly(floor_div(top, bottom), type) ? floor_div(top, bottom) : expr();
  // Two spare bits keep a rounded quotient off the whole and half numbers that the true one misses.
  const bool shifts = std::has_single_bit(static_cast<std::uint64_t>(bottom.constant().value_or(0)));
  return (shifts ? holds_exactly(top, type) : fits_significand(top, type, 2)) ? element::quotient(top, bottom)
                                                                              : element();
}

/// A rounded quotient plus an integer. With two bits to spare, both roundings together stay within one part of it.
[[nodiscard]] inline element shifted(element quotient, element amount, dtype type) {
  const expr bottom = quotient.denominator(), top = quotient.numerator() + amount.integer() * bottom;
  const bool is_safe = bottom.is_constant() && top.known() && fits_significand(quotient.numerator(), type, 2) &&
                       fits_significand(top, type, 2);
  return is_safe ? element::close_to(top, bottom.offset()) : element();
}

/// A formula has no -0.0, which is what a real zero is if it comes from a negative number.
[[nodiscard]] inline element unless_negative_zero(element out, element a, element b = 1) {
  const auto is_positive = [](element e) {
    return e.computation().known() || e.literal() > 0.0 || bounds(e.numerator()).lo >= 0;
  };
  return identical(out, 0) && !(is_positive(a) && is_positive(b)) ? element() : out;
}

/// Runtimes differ in which of 0.0 and -0.0 they take for the larger.
[[nodiscard]] inline bool are_opposite_zeros(element a, element b) {
  return a.literal() == 0.0 && b.literal() == 0.0 && !identical(a, b);
}

/// Whether `bound`, times `sign`, is past all that a formula can be.
[[nodiscard]] inline bool is_beyond(element bound, double sign, element formula) {
  return formula.known() && !formula.literal() && sign * bound.literal().value_or(0) >= largest_finite(dtype::float32);
}

/// Whether the sizes in `x` may be taken to reach it without rounding.
[[nodiscard]] inline bool has_exact_sizes(float32 x) {
  if (x.operation() != expr_kind::unknown) return has_exact_sizes(x.left()) && has_exact_sizes(x.right());
  return x.literal() || fits_significand(x.form(), dtype::float32);
}

/// `rounding` is `floor32` or `ceil32`.
[[nodiscard]] inline expr to_size(expr (*rounding)(float32), float32 x) {
  if (graft::detail::is_float_choice(x.operation())) {
    const expr a = to_size(rounding, x.left()), b = to_size(rounding, x.right());
    return x.operation() == expr_kind::float_min ? min(a, b) : max(a, b);
  }
  const expr out = rounding(x);
  if (!out.known() || !has_exact_sizes(x)) return {};
  if (out.is_constant() || decompose(out).kind < expr_kind::float_floor) return out;
  // The printer chooses the short spelling by the same test.
  const bool is_short = graft::detail::fits_small_inputs(out, graft::detail::largest_short_result);
  return !is_short || presume(out, {0, graft::detail::largest_short_result}, presumption_kind::no_rounding)
             ? fit(out, dtype::int64).integer()
             : expr();
}

/// Whether a type of 16 bits holds this number.
[[nodiscard]] inline bool is_exact_half(double number, dtype type) {
  constexpr double least_normal = 0x1p-14, largest = largest_finite(dtype::float16);  // of float16
  int exponent = 0;
  const double significand = std::ldexp(std::frexp(number, &exponent), type == dtype::float16 ? 11 : 8);
  return number == 0 ||
         (significand == std::floor(significand) && std::abs(number) >= least_normal && std::abs(number) <= largest);
}

/// An element of type float32, to compute on with all its roundings.
[[nodiscard]] inline float32 as_float32(element e) {
  if (e.literal()) return float32::of(static_cast<float>(*e.literal()));
  return e.numerator().known() ? float32::of(e.numerator()) / float32::of(e.denominator()) : e.computation();
}

/// `plain` if there is such an answer; otherwise the operation as float32 does it.
[[nodiscard]] inline element or_in_float32(element plain, expr_kind operation, element a, element b, dtype type) {
  if (plain.known() || type != dtype::float32) return plain;
  return element::computed(graft::detail::make_float(operation, as_float32(a), as_float32(b)));
}

GRAFT_INLINE expr difference(element a, element b) {
  if (a.integer().is_constant() && b.integer().is_constant())
    return a.integer().offset() < b.integer().offset() ? -1 : identical(a, b) ? 0 : 1;
  if (a.literal() && b.literal())
    return *a.literal() < *b.literal()    ? -1
           : *a.literal() > *b.literal()  ? 1
           : *a.literal() == *b.literal() ? 0
                                          : expr();
  if (a.integer().known() && b.integer().known()) return a.integer() - b.integer();
  const fraction x(a), y(b);
  return x.top * y.bottom - y.top * x.bottom;
}

}  // namespace detail

GRAFT_INLINE element add(element a, element b, dtype type) {
  if (!is_real(type)) return detail::wrapped(a.integer() + b.integer(), type);
  if (a.literal() && b.literal()) return rounded(*a.literal() + *b.literal(), type);
  if (b.literal() == 0.0 && a.numerator().known()) return a;
  const detail::fraction x(a), y(b);
  if (!x.top.known() || !y.top.known())
    return x.top.known() ? detail::shifted(b, a, type) : detail::shifted(a, b, type);
  return detail::ratio(x.top * y.bottom + y.top * x.bottom, x.bottom * y.bottom, type);
}

GRAFT_INLINE element multiply(element a, element b, dtype type) {
  if (!is_real(type)) return detail::wrapped(a.integer() * b.integer(), type);
  if (a.literal() && b.literal()) return rounded(*a.literal() * *b.literal(), type);
  const detail::fraction x(a), y(b);
  const auto modest = [](expr factor) {
    return factor.is_constant() &&
           (std::abs(factor.offset()) <= 64 || std::has_single_bit(static_cast<std::uint64_t>(factor.offset())));
  };
  const bool exact = type == dtype::float64 || modest(x.top) || modest(y.top);
  const element plain = exact ? detail::ratio(x.top * y.top, x.bottom * y.bottom, type) : element();
  return detail::unless_negative_zero(detail::or_in_float32(plain, expr_kind::float_product, a, b, type), a, b);
}

GRAFT_INLINE element subtract(element a, element b, dtype type) {
  return is_real(type) ? add(a, negate(b, type), type) : detail::wrapped(a.integer() - b.integer(), type);
}

GRAFT_INLINE element divide(element a, element b, dtype type) {
  if (!is_real(type)) return fit(trunc_div(a.integer(), b.integer()), type);
  if (a.literal() && b.literal()) return *b.literal() != 0 ? rounded(*a.literal() / *b.literal(), type) : element();
  const detail::fraction x(a), y(b);
  const element plain = detail::ratio(x.top * y.bottom, x.bottom * y.top, type);
  return detail::unless_negative_zero(detail::or_in_float32(plain, expr_kind::float_quotient, a, b, type), a, b);
}

GRAFT_INLINE element modulo(element a, element b, dtype type) { return fit(floor_mod(a.integer(), b.integer()), type); }

GRAFT_INLINE element remainder(element a, element b, dtype type) {
  if (is_real(type) && a.literal() && b.literal()) return rounded(std::fmod(*a.literal(), *b.literal()), type);
  const expr rest = trunc_mod(a.integer(), b.integer());
  return is_real(type) ? detail::unless_negative_zero(rest, a) : fit(rest, type);
}

GRAFT_INLINE element power(element a, element b, dtype type) {
  if (b.literal() == 0.5 && a.literal() >= 0.0) {
    // Only a whole root is the same in every runtime.
    const double root = std::round(std::sqrt(*a.literal()));
    return root * root == *a.literal() ? element::real(root) : element();
  }
  const std::optional<std::int64_t> exponent = b.integer().constant();
  if (!exponent || *exponent < 0 || *exponent > (is_real(type) ? 2 : 62)) return {};
  element out = 1;
  for (std::int64_t k = 0; k < *exponent; ++k) out = multiply(out, a, type);
  // Runtimes compute squares and cubes of integers as products, and higher powers in floating point.
  if (!out.literal() && *exponent > 3 && !detail::fits_significand(out.integer(), dtype::float64)) return {};
  return std::abs(out.literal().value_or(0)) < 0x1p53 ? out : element();
}

GRAFT_INLINE condition truth(element a) {
  return a.literal() ? condition(*a.literal() != 0) : not_equal(a.numerator(), 0);
}

GRAFT_INLINE element choose(condition when, element a, element b) {
  if (proved(when) || identical(a, b)) return a;
  return refuted(when) ? b : select(when, a.integer(), b.integer());
}

GRAFT_INLINE element is_equal(element a, element b, dtype) { return as_integer(equal(detail::difference(a, b), 0)); }

GRAFT_INLINE element is_at_most(element a, element b, dtype) { return as_integer(detail::difference(a, b) <= 0); }

GRAFT_INLINE element exactly_one(element a, element b, dtype) {
  return as_integer((truth(a) && !truth(b)) || (!truth(a) && truth(b)));
}

GRAFT_INLINE element smaller(element a, element b, dtype type) {
  if (a.integer().known() && b.integer().known()) return min(a.integer(), b.integer());
  if (detail::are_opposite_zeros(a, b)) return {};
  if (detail::is_beyond(b, 1, a)) return a;
  return detail::or_in_float32(choose(detail::difference(a, b) <= 0, a, b), expr_kind::float_min, a, b, type);
}

GRAFT_INLINE element larger(element a, element b, dtype type) {
  if (a.integer().known() && b.integer().known()) return max(a.integer(), b.integer());
  if (detail::are_opposite_zeros(a, b)) return {};
  if (detail::is_beyond(b, -1, a)) return a;
  return detail::or_in_float32(choose(detail::difference(a, b) >= 0, a, b), expr_kind::float_max, a, b, type);
}

GRAFT_INLINE element magnitude(element a, dtype type) {
  return is_real(type) && a.literal() ? element::real(std::abs(*a.literal())) : larger(a, negate(a, type), type);
}

GRAFT_INLINE element square_root(element a, dtype type) {
  return a.literal() >= 0.0 && is_real(type) ? rounded(std::sqrt(*a.literal()), type) : element();
}

GRAFT_INLINE element round_down(element a, dtype) {
  a = a.for_rounding();
  if (a.computation().known()) return detail::to_size(floor32, a.computation());
  return a.numerator().known() || !a.literal() ? floor_div(a.numerator(), a.denominator())
                                               : element::real(std::floor(*a.literal()));
}

GRAFT_INLINE element round_up(element a, dtype) {
  a = a.for_rounding();
  if (a.computation().known()) return detail::to_size(ceil32, a.computation());
  if (!a.integer().known() && a.literal()) return element::real(std::ceil(*a.literal()));
  return detail::unless_negative_zero(ceil_div(a.numerator(), a.denominator()), a);
}

GRAFT_INLINE element round_nearest(element a, dtype) {
  if (a.integer().known()) return a;
  if (a.literal()) return element::real(std::nearbyint(*a.literal()));
  if (a.computation().known()) {
    // A half rounds up only to an even number, so the steps to even and to odd numbers are counted apart.
    const float32 twice = a.computation() * float32::of(2.0F);
    return floor_div(detail::to_size(floor32, twice) + 1, 4) + floor_div(detail::to_size(ceil32, twice) + 2, 4);
  }
  const expr raised = 2 * a.numerator() + a.denominator(), unit = 2 * a.denominator(), up = floor_div(raised, unit);
  return detail::unless_negative_zero(select(equal(floor_mod(raised, unit), 0), up - floor_mod(up, 2), up), a);
}

GRAFT_INLINE element shift_left(element a, element b, dtype type) {
  return multiply(a, power(2, b, dtype::int64), type);
}

GRAFT_INLINE element shift_right(element a, element b, dtype) {
  return floor_div(a.integer(), power(2, b, dtype::int64).integer());
}

GRAFT_INLINE element cast(element a, dtype from, dtype to) {
  if (is_half(to)) return a.literal() && detail::is_exact_half(*a.literal(), to) ? a : element();
  if (!has_elements(to) || !a.known()) return {};
  if (to == dtype::boolean) return as_integer(truth(a));
  if (is_real(to)) {
    if (a.integer().is_constant() && to == dtype::float32)
      return element::real(static_cast<double>(static_cast<float>(a.integer().offset())));
    if (a.literal()) return rounded(*a.literal(), to);
    if (from == to || a.computation().known()) return a;
    if (const expr top = detail::fraction(a).top; top.known())
      return from == dtype::float32 || detail::holds_exactly(top, to) ? a : element();
    return from == dtype::float32 ? element::computed(detail::as_float32(a)) : element();
  }
  if (!is_real(from) && a.integer().known()) return detail::wrapped(a.integer(), to);
  a = a.for_rounding();
  if (a.computation().known()) return fit(detail::to_size(floor32, a.computation()), to);
  if (a.numerator().known()) return fit(trunc_div(a.numerator(), a.denominator()), to);
  return std::abs(*a.literal()) < 0x1p62 ? fit(static_cast<std::int64_t>(*a.literal()), to) : element();
}

GRAFT_INLINE expr scaled_size(expr size, double scale) {
  if (!(scale > 0 && scale < 0x1p30)) return {};
  if (size.is_constant())
    return cast(rounded(static_cast<double>(static_cast<float>(size.offset())) * scale, dtype::float32), dtype::float32,
                dtype::int64)
        .integer();
  if (!detail::holds_exactly(size, dtype::float32)) return {};
  // A float32 near top/bottom behaves as that ratio, unless it falls so far short of it that a whole product rounds
  // down, or the product is so large that its rounding spans a step of the ratio.
  for (std::int64_t bottom = 1; bottom <= 1024; bottom += bottom < 32 ? 1 : bottom) {
    const double top = std::round(scale * static_cast<double>(bottom));
    const double excess = top > 0 ? scale * static_cast<double>(bottom) / top - 1 : 1;
    if (excess < -0x1p-25 || excess > 0x1p-24) continue;
    const expr scaled = size * static_cast<std::int64_t>(top);
    if (excess == 0 ? detail::holds_exactly(scaled, dtype::float32)
                    : detail::fits_significand(scaled + bottom, dtype::float32, 1))
      return floor_div(scaled, bottom);
    break;
  }
  if (static_cast<double>(static_cast<float>(scale)) != scale) return {};
  return detail::to_size(floor32, float32::of(size) * float32::of(static_cast<float>(scale)));
}

}  // namespace graft::math
