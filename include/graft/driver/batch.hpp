// The verb `batch`.
#pragma once

#include <filesystem>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>
#include <graft/rewrite/batch.hpp>

namespace graft::driver {

struct batch_request {
  model_source source;
  inference_options sizes{};
  std::map<std::string, std::int64_t, std::less<>> along{};  // as in `batch_options`
  std::filesystem::path output{};                            // where to write the result, if anywhere
  checking checks = checking::by_nodes;
  std::optional<std::int64_t> opset{};  // of the result
  model_judge judge{};
};

struct batch_report : batched {
  std::filesystem::path output;
};

result<batch_report> batch(const toolchain& tools, const batch_request& asked);

[[nodiscard]] std::string to_text(const batch_report& report);
[[nodiscard]] std::string to_json(const batch_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/batch.ipp>
#endif
