// The verb `infer`.
#pragma once

#include <filesystem>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>

namespace graft::driver {

struct infer_request {
  model_source source;
  inference_options sizes{};
  std::string why{};               // a value to explain
  bool all = false;                // whether the text lists every value
  std::filesystem::path output{};  // where to write the model with its shapes, if anywhere
};

struct infer_report {
  analysed_model subject;
  std::string why;  // the explanation that was asked for
  bool all;
  std::vector<std::string> warnings;
};

result<infer_report> infer(const toolchain& tools, const infer_request& asked);

/// The model that `infer` writes: the analysed one with its shapes, and with the assumptions that they rest on.
[[nodiscard]] model typed_model(const analysis& known, const inference_options& sizes);

[[nodiscard]] std::string to_text(const infer_report& report);
[[nodiscard]] std::string to_json(const infer_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/infer.ipp>
#endif
