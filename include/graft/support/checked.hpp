// Integer arithmetic that reports overflow, and division that rounds down.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <graft/support/config.hpp>
#include <limits>
#include <optional>
#include <span>

namespace graft {

inline constexpr std::int64_t int64_min = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t int64_max = std::numeric_limits<std::int64_t>::max();

[[nodiscard]] constexpr std::optional<std::int64_t> checked_add(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? std::nullopt : std::optional(sum);
}

[[nodiscard]] constexpr std::optional<std::int64_t> checked_multiply(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::nullopt : std::optional(product);
}

/// The number of elements in a tensor of these extents; nothing if one is negative or the product overflows.
[[nodiscard]] constexpr std::optional<std::int64_t> checked_product(std::span<const std::int64_t> extents) {
  std::optional<std::int64_t> product = 1;
  bool empty = false;
  for (const std::int64_t extent : extents) {
    if (extent < 0) return std::nullopt;
    empty = empty || extent == 0;
    if (product) product = checked_multiply(*product, extent);
  }
  return empty ? 0 : product;
}

namespace detail {

__extension__ using wide = __int128;

[[nodiscard]] constexpr std::int64_t saturate(wide value) {
  return static_cast<std::int64_t>(std::clamp<wide>(value, int64_min, int64_max));
}

/// Requires `b != 0` and a quotient that fits.
template <class Int> [[nodiscard]] constexpr Int divide_down(Int a, Int b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

template <class Int> [[nodiscard]] constexpr Int divide_up(Int a, Int b) {
  return a / b + (a % b != 0 && (a < 0) == (b < 0) ? 1 : 0);
}

[[nodiscard]] constexpr std::int64_t remainder_down(std::int64_t a, std::int64_t b) {
  const std::int64_t remainder = b == -1 ? 0 : a % b;
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

}  // namespace detail

/// Shapes count in signed integers and containers in unsigned ones; these two are the crossing points.
[[nodiscard]] constexpr std::size_t to_index(std::int64_t value) { return static_cast<std::size_t>(value); }
[[nodiscard]] constexpr std::int64_t to_signed(std::size_t value) { return static_cast<std::int64_t>(value); }

}  // namespace graft
