#pragma once

#include <algorithm>
#include <graft/support/checked.hpp>

namespace graft {

/// The closed range that an expression stays in. `int64_min` as `lo` and `int64_max` as `hi` mean "no bound".
struct interval {
  std::int64_t lo = int64_min;
  std::int64_t hi = int64_max;

  [[nodiscard]] constexpr bool bounded_below() const { return lo != int64_min; }
  [[nodiscard]] constexpr bool bounded_above() const { return hi != int64_max; }
  [[nodiscard]] constexpr bool is_point() const { return lo == hi && bounded_below() && bounded_above(); }
  [[nodiscard]] constexpr bool empty() const { return lo > hi; }
  [[nodiscard]] constexpr bool contains(std::int64_t value) const { return lo <= value && value <= hi; }
  friend constexpr bool operator==(interval, interval) = default;
};

inline constexpr interval int32_range{std::numeric_limits<std::int32_t>::min(),
                                      std::numeric_limits<std::int32_t>::max()};

[[nodiscard]] constexpr interval intersect(interval a, interval b) {
  return {std::max(a.lo, b.lo), std::min(a.hi, b.hi)};
}
[[nodiscard]] constexpr interval hull(interval a, interval b) { return {std::min(a.lo, b.lo), std::max(a.hi, b.hi)}; }

}  // namespace graft
