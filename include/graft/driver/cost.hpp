// The verb `cost`.
#pragma once

#include <filesystem>
#include <graft/cost/estimate.hpp>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>
#include <graft/fuse/buffers.hpp>

namespace graft::driver {

struct cost_request {
  model_source source;
  inference_options sizes{};
  /// The name of the one size that is left open. The report is then for its largest value that passes the guards, and
  /// at which the weights, the inputs and the peak together take at most `max_memory` bytes.
  std::string largest{};
  std::optional<std::int64_t> max_memory{};
  std::filesystem::path output{};  // an .svg file for a plot of the memory along the graph
  bool fused = false;              // whether to find the loop nests and their arena too
  bool in_onnxruntime = false;     // whether the total, and so the budget, is what a process of that needs
};

struct fused_cost {
  fused_program nests;
  result<buffer_plan> plan;
};

struct cost_report {
  analysed_model subject;  // with its functions inlined
  cost_estimate cost;
  bindings largest{};  // the answer to `cost_request::largest`
  std::filesystem::path output{};
  std::vector<std::string> warnings{};
  std::optional<fused_cost> fused{};
  /// If the request asks about onnxruntime, what `bytes_in_onnxruntime` needs.
  std::optional<std::int64_t> copied_bytes{};
};

result<cost_report> cost(const toolchain& tools, const cost_request& asked);

[[nodiscard]] std::string to_text(const cost_report& report);
[[nodiscard]] std::string to_json(const cost_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/cost.ipp>
#endif
