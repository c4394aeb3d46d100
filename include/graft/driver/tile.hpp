// The verb `tile`.
#pragma once

#include <filesystem>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>
#include <graft/rewrite/tile.hpp>

namespace graft::driver {

/// At least one of the budget and the grid has to be given.
struct tile_request {
  model_source source;
  inference_options sizes{};  // which must fix every size
  std::optional<std::int64_t> max_memory{};
  std::optional<std::array<std::int64_t, 2>> grid{};  // rows and columns
  std::filesystem::path output{};                     // where to write the result, if anywhere
};

struct tile_report : tiled {
  std::filesystem::path output;
  std::vector<std::string> warnings{};
};

result<tile_report> tile(const toolchain& tools, const tile_request& asked);

[[nodiscard]] std::string to_text(const tile_report& report);
[[nodiscard]] std::string to_json(const tile_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/tile.ipp>
#endif
