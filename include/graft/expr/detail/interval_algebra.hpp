// Arithmetic on ranges, which saturates in place of overflowing.
#pragma once

#include <graft/expr/interval.hpp>

namespace graft::detail {

[[nodiscard]] constexpr interval add(interval a, interval b) {
  return {a.bounded_below() && b.bounded_below() ? saturate(wide{a.lo} + b.lo) : int64_min,
          a.bounded_above() && b.bounded_above() ? saturate(wide{a.hi} + b.hi) : int64_max};
}

[[nodiscard]] constexpr interval multiply(interval a, interval b) {
  const auto corner = [](std::int64_t x, bool x_finite, std::int64_t y, bool y_finite) {
    if (x == 0 || y == 0 || (x_finite && y_finite)) return saturate(wide{x} * y);
    return (x < 0) == (y < 0) ? int64_max : int64_min;
  };
  const auto [lo, hi] = std::minmax({corner(a.lo, a.bounded_below(), b.lo, b.bounded_below()),
                                     corner(a.lo, a.bounded_below(), b.hi, b.bounded_above()),
                                     corner(a.hi, a.bounded_above(), b.lo, b.bounded_below()),
                                     corner(a.hi, a.bounded_above(), b.hi, b.bounded_above())});
  return {lo, hi};
}

[[nodiscard]] constexpr interval scale(interval a, std::int64_t factor) {
  return factor == 1 ? a : multiply(a, {factor, factor});
}

/// The range of `x // y` for `x` in `a` and `y` in `b`, where `b.lo >= 1`.
[[nodiscard]] constexpr interval divide_by_positive(interval a, interval b) {
  const std::int64_t farthest_lo = b.bounded_above() ? divide_down(a.lo, b.hi) : 0;
  const std::int64_t farthest_hi = b.bounded_above() ? divide_down(a.hi, b.hi) : -1;
  return {!a.bounded_below() ? int64_min
          : a.lo < 0         ? divide_down(a.lo, b.lo)
                             : farthest_lo,
          !a.bounded_above() ? int64_max
          : a.hi < 0         ? farthest_hi
                             : divide_down(a.hi, b.lo)};
}

/// The integers `x` for which `x * factor` lies in `a`, where `factor >= 1`.
[[nodiscard]] constexpr interval unscale(interval a, std::int64_t factor) {
  return {a.bounded_below() ? divide_up(a.lo, factor) : int64_min,
          a.bounded_above() ? divide_down(a.hi, factor) : int64_max};
}

}  // namespace graft::detail
