// The verb `lower`.
#pragma once

#include <filesystem>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>
#include <graft/rewrite/checks.hpp>

namespace graft::driver {

struct lower_request {
  model_source source;
  inference_options sizes{};
  dialect target = dialect::ge;
  bool keep_calls = false;         // as in `lowering_options`
  std::filesystem::path output{};  // where to write the result, if anywhere
  checking checks = checking::by_nodes;
  std::optional<std::int64_t> opset{};  // of a result in ONNX
  model_judge judge{};
};

struct lower_report {
  graft::model model;
  std::filesystem::path output;
  std::size_t nodes_before, nodes_after;  // of the main graph
  std::vector<std::string> warnings;
  std::vector<std::string> unchecked{};
};

result<lower_report> lower(const toolchain& tools, const lower_request& asked);

[[nodiscard]] std::string to_text(const lower_report& report);
[[nodiscard]] std::string to_json(const lower_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/lower.ipp>
#endif
