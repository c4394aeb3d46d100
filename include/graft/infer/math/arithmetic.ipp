#pragma once

#include <graft/infer/math/arithmetic.hpp>

namespace graft::math {

GRAFT_INLINE element fit(expr e, dtype type) {
  if (type == dtype::int64 || (type == dtype::int32 && !e.is_constant())) return e;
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

[[nodiscard]] inline element ratio(expr top, expr bottom) {
  if (!proved(bottom > 0)) return {};
  return floor_mod(top, bottom) == 0 ? floor_div(top, bottom) : element::quotient(top, bottom);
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
    return a.integer().offset() < b.integer().offset() ? -1 : a == b ? 0 : 1;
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
  if (!is_real(type)) return fit(a.integer() + b.integer(), type);
  if (a.literal() && b.literal()) return rounded(*a.literal() + *b.literal(), type);
  const detail::fraction x(a), y(b);
  return detail::ratio(x.top * y.bottom + y.top * x.bottom, x.bottom * y.bottom);
}

GRAFT_INLINE element multiply(element a, element b, dtype type) {
  if (!is_real(type)) return fit(a.integer() * b.integer(), type);
  if (a.literal() && b.literal()) return rounded(*a.literal() * *b.literal(), type);
  const detail::fraction x(a), y(b);
  const auto modest = [](expr factor) {
    return factor.is_constant() &&
           (std::abs(factor.offset()) <= 64 || std::has_single_bit(static_cast<std::uint64_t>(factor.offset())));
  };
  const bool exact = type == dtype::float64 || modest(x.top) || modest(y.top);
  return detail::or_in_float32(exact ? detail::ratio(x.top * y.top, x.bottom * y.bottom) : element(),
                               expr_kind::float_product, a, b, type);
}

GRAFT_INLINE element subtract(element a, element b, dtype type) {
  return is_real(type) ? add(a, negate(b, type), type) : fit(a.integer() - b.integer(), type);
}

GRAFT_INLINE element divide(element a, element b, dtype type) {
  if (!is_real(type)) return fit(trunc_div(a.integer(), b.integer()), type);
  if (a.literal() && b.literal()) return *b.literal() != 0 ? rounded(*a.literal() / *b.literal(), type) : element();
  const detail::fraction x(a), y(b);
  return detail::or_in_float32(detail::ratio(x.top * y.bottom, x.bottom * y.top), expr_kind::float_quotient, a, b,
                               type);
}

GRAFT_INLINE element modulo(element a, element b, dtype type) { return fit(floor_mod(a.integer(), b.integer()), type); }

GRAFT_INLINE element remainder(element a, element b, dtype type) {
  if (is_real(type) && a.literal() && b.literal()) return rounded(std::fmod(*a.literal(), *b.literal()), type);
  return is_real(type) ? trunc_mod(a.integer(), b.integer()) : fit(trunc_mod(a.integer(), b.integer()), type);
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
  // Runtimes compute integer powers in floating point.
  return std::abs(out.literal().value_or(0)) < 0x1p53 ? out : element();
}

GRAFT_INLINE condition truth(element a) {
  return a.literal() ? condition(*a.literal() != 0) : not_equal(a.numerator(), 0);
}

GRAFT_INLINE element choose(condition when, element a, element b) {
  if (proved(when) || a == b) return a;
  return refuted(when) ? b : select(when, a.integer(), b.integer());
}

GRAFT_INLINE element is_equal(element a, element b, dtype) { return as_integer(equal(detail::difference(a, b), 0)); }

GRAFT_INLINE element is_at_most(element a, element b, dtype) { return as_integer(detail::difference(a, b) <= 0); }

GRAFT_INLINE element exactly_one(element a, element b, dtype) {
  return as_integer((truth(a) && !truth(b)) || (!truth(a) && truth(b)));
}

GRAFT_INLINE element smaller(element a, element b, dtype type) {
  if (a.integer().known() && b.integer().known()) return min(a.integer(), b.integer());
  return detail::or_in_float32(choose(detail::difference(a, b) <= 0, a, b), expr_kind::float_min, a, b, type);
}

GRAFT_INLINE element larger(element a, element b, dtype type) {
  if (a.integer().known() && b.integer().known()) return max(a.integer(), b.integer());
  return detail::or_in_float32(choose(detail::difference(a, b) >= 0, a, b), expr_kind::float_max, a, b, type);
}

GRAFT_INLINE element magnitude(element a, dtype type) {
  return is_real(type) && a.literal() ? element::real(std::abs(*a.literal())) : larger(a, negate(a, type), type);
}

GRAFT_INLINE element square_root(element a, dtype type) {
  return a.literal() >= 0.0 && is_real(type) ? rounded(std::sqrt(*a.literal()), type) : element();
}

GRAFT_INLINE element round_down(element a, dtype) {
  if (a.computation().known()) return floor32(a.computation());
  return a.numerator().known() || !a.literal() ? floor_div(a.numerator(), a.denominator())
                                               : element::real(std::floor(*a.literal()));
}

GRAFT_INLINE element round_up(element a, dtype) {
  if (a.computation().known()) return ceil32(a.computation());
  return a.numerator().known() || !a.literal() ? ceil_div(a.numerator(), a.denominator())
                                               : element::real(std::ceil(*a.literal()));
}

GRAFT_INLINE element round_nearest(element a, dtype) {
  if (a.integer().known()) return a;
  if (a.literal()) return element::real(std::nearbyint(*a.literal()));
  if (a.computation().known()) {
    // A half rounds up only to an even number, so the steps to even and to odd numbers are counted apart.
    const float32 twice = a.computation() * float32::of(2.0F);
    return floor_div(floor32(twice) + 1, 4) + floor_div(ceil32(twice) + 2, 4);
  }
  const expr raised = 2 * a.numerator() + a.denominator(), unit = 2 * a.denominator(), up = floor_div(raised, unit);
  return select(equal(floor_mod(raised, unit), 0), up - floor_mod(up, 2), up);
}

GRAFT_INLINE element shift_left(element a, element b, dtype type) {
  return multiply(a, power(2, b, dtype::int64), type);
}

GRAFT_INLINE element shift_right(element a, element b, dtype) {
  return floor_div(a.integer(), power(2, b, dtype::int64).integer());
}

GRAFT_INLINE element cast(element a, dtype from, dtype to) {
  if (!has_elements(to) || !a.known()) return {};
  if (to == dtype::boolean) return as_integer(truth(a));
  if (is_real(to)) {
    if (a.integer().is_constant() && to == dtype::float32)
      return element::real(static_cast<double>(static_cast<float>(a.integer().offset())));
    if (a.literal()) return rounded(*a.literal(), to);
    if (from == to || detail::fraction(a).top.known() || a.computation().known()) return a;
    return from == dtype::float32 ? element::computed(detail::as_float32(a)) : element();
  }
  if (a.computation().known()) return fit(floor32(a.computation()), to);
  if (a.numerator().known()) return fit(trunc_div(a.numerator(), a.denominator()), to);
  return std::abs(*a.literal()) < 0x1p62 ? fit(static_cast<std::int64_t>(*a.literal()), to) : element();
}

GRAFT_INLINE expr scaled_size(expr size, double scale) {
  if (!(scale > 0 && scale < 0x1p30)) return {};
  if (size.is_constant())
    return cast(rounded(static_cast<double>(static_cast<float>(size.offset())) * scale, dtype::float32), dtype::float32,
                dtype::int64)
        .integer();
  // A float32 near top/bottom behaves as that ratio, unless it falls so far short of it that a whole product rounds
  // down.
  for (std::int64_t bottom = 1; bottom <= 1024; bottom += bottom < 32 ? 1 : bottom) {
    const double top = std::round(scale * static_cast<double>(bottom));
    const double excess = top > 0 ? scale * static_cast<double>(bottom) / top - 1 : 1;
    if (excess >= -0x1p-25 && excess <= 0x1p-24) return floor_div(size * static_cast<std::int64_t>(top), bottom);
  }
  return static_cast<double>(static_cast<float>(scale)) == scale
             ? floor32(float32::of(size) * float32::of(static_cast<float>(scale)))
             : expr();
}

}  // namespace graft::math
