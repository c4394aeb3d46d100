// The verb `stream`.
#pragma once

#include <filesystem>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>
#include <graft/stream/stream.hpp>

namespace graft::driver {

/// `stream_options` explains the members.
struct stream_request {
  model_source source;
  inference_options sizes{};
  std::string along{};
  std::optional<std::int64_t> chunk{};
  bool pack_state = false;
  std::filesystem::path output{};  // where to write the result, if anywhere
  checking checks = checking::by_nodes;
  std::optional<std::int64_t> max_length{};
  std::optional<std::int64_t> opset{};  // of the result
  model_judge judge{};
};

struct stream_report : streamed {
  std::filesystem::path output;
};

result<stream_report> stream(const toolchain& tools, const stream_request& asked);

[[nodiscard]] std::string to_text(const stream_report& report);
[[nodiscard]] std::string to_json(const stream_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/stream.ipp>
#endif
