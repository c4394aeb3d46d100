// The verb `pad`.
#pragma once

#include <filesystem>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>
#include <graft/pad/pad.hpp>

namespace graft::driver {

struct pad_request {
  model_source source;
  inference_options sizes{};
  /// For each name, the sizes to pad it to. There is a model for each combination.
  std::vector<std::pair<std::string, std::vector<std::int64_t>>> to{};
  std::filesystem::path output{};  // where to write the result, if anywhere. Several models get names that come from it
  checking checks = checking::by_nodes;
  std::optional<std::int64_t> opset{};
  model_judge judge{};
};

struct pad_report {
  /// These three have an entry for each combination.
  std::vector<graft::model> models{};
  std::vector<pad_layout> layouts{};
  std::vector<std::filesystem::path> outputs{};
  std::vector<std::string> unchecked{}, warnings{};
};

result<pad_report> pad(const toolchain& tools, const pad_request& asked);

[[nodiscard]] std::string to_text(const pad_report& report);
[[nodiscard]] std::string to_json(const pad_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/pad.ipp>
#endif
