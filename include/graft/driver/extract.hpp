// The verb `extract`.
#pragma once

#include <filesystem>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>

namespace graft::driver {

struct extract_request {
  model_source source;
  inference_options sizes{};
  std::vector<std::string> from{}, to{};  // names of values; at least one has to be given
  std::filesystem::path output{};         // where to write the result, if anywhere
  std::optional<std::int64_t> opset{};    // of the result
};

struct extract_report {
  graft::model model;
  std::filesystem::path output;
  std::vector<std::string> warnings{};
};

result<extract_report> extract(const toolchain& tools, const extract_request& asked);

[[nodiscard]] std::string to_text(const extract_report& report);
[[nodiscard]] std::string to_json(const extract_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/extract.ipp>
#endif
