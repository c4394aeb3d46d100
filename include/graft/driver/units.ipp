#pragma once

#include <charconv>
#include <cmath>
#include <graft/driver/units.hpp>
#include <graft/support/text.hpp>

namespace graft::driver {

GRAFT_INLINE std::optional<std::int64_t> parse_bytes(std::string_view text) {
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

}  // namespace graft::driver
