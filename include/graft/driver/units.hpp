// Amounts of memory as people write them.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <graft/support/config.hpp>
#include <graft/support/text.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace graft::driver {

namespace detail {
/// With three digits, in the largest of the units that leaves at least 1.
[[nodiscard]] inline std::string in_units(std::int64_t amount, std::int64_t step,
                                          const std::array<const char*, 7>& units) {
  auto scaled = static_cast<double>(amount);
  std::size_t unit = 0;
  for (; scaled >= static_cast<double>(step); ++unit) scaled /= static_cast<double>(step);
  const int decimals = unit == 0 || scaled >= 100 ? 0 : scaled >= 10 ? 1 : 2;
  std::array<char, 32> digits{};
  char* end =
      std::to_chars(digits.data(), digits.data() + digits.size(), scaled, std::chars_format::fixed, decimals).ptr;
  return std::string(digits.data(), end) + units[unit];
}
}  // namespace detail

/// Reads `4096`, `512KiB` or `1.5 GB`. A letter alone counts in 1024s, as `ls` and `docker` have it.
[[nodiscard]] inline std::optional<std::int64_t> parse_bytes(std::string_view text) {
  const char* const end = text.data() + text.size();
  std::int64_t count = 0;
  if (const auto whole = std::from_chars(text.data(), end, count); whole.ec == std::errc() && whole.ptr == end)
    return count >= 0 ? std::optional(count) : std::nullopt;
  double amount = 0;
  const auto parsed = std::from_chars(text.data(), end, amount, std::chars_format::fixed);
  std::string unit = lower_case({parsed.ptr, end});
  std::erase(unit, ' ');
  if (const std::size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1; power > 0) {
    unit.erase(0, 1);
    amount *= std::pow(unit == "b" ? 1000 : 1024, static_cast<double>(power));
    if (unit.empty() || unit == "i" || unit == "ib") unit = "b";
  }
  if (parsed.ec != std::errc() || unit != "b" || !(amount >= 0 && amount < 0x1p63)) return std::nullopt;
  return static_cast<std::int64_t>(amount);
}

/// `512 B` or `1.50 MiB`.
[[nodiscard]] inline std::string human_bytes(std::int64_t bytes) {
  return detail::in_units(bytes, 1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"});
}
/// `512` or `1.50 M`, in thousands.
[[nodiscard]] inline std::string human_count(std::int64_t count) {
  return detail::in_units(count, 1000, {"", " k", " M", " G", " T", " P", " E"});
}

}  // namespace graft::driver
