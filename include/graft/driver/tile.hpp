// The verb `tile`.
#pragma once

#include <filesystem>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>
#include <graft/rewrite/tile.hpp>

namespace graft::driver {

/// `tile_options` explains the members.
struct tile_request {
  model_source source;
  inference_options sizes{};
  std::optional<std::int64_t> max_memory{};
  std::optional<std::array<std::int64_t, 2>> grid{};  // rows and columns
  std::filesystem::path output{};                     // where to write the result, if anywhere
  std::vector<std::string> along{};
  std::optional<std::int64_t> piece{};
  bool loop = false;
  checking checks = checking::by_nodes;
  std::optional<std::int64_t> opset{};  // of the result
  model_judge judge{};
};

struct tile_report : tiled {
  std::filesystem::path output;
};

result<tile_report> tile(const toolchain& tools, const tile_request& asked);

[[nodiscard]] std::string to_text(const tile_report& report);
[[nodiscard]] std::string to_json(const tile_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/tile.ipp>
#endif
