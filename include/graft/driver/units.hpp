// Amounts of memory as people write them.
#pragma once

#include <cstdint>
#include <graft/support/config.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace graft::driver {

/// Reads `4096`, `512KiB` or `1.5 GB`. A letter alone counts in 1024s, as `ls` and `docker` have it.
[[nodiscard]] std::optional<std::int64_t> parse_bytes(std::string_view text);

/// `512 B` or `1.50 MiB`.
[[nodiscard]] std::string human_bytes(std::int64_t bytes);
/// `512` or `1.50 M`, in thousands.
[[nodiscard]] std::string human_count(std::int64_t count);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/units.ipp>
#endif
