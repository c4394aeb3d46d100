// The verb `extract`.
#pragma once

#include <filesystem>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>

namespace graft::driver {

/// The key of the metadata that lists, for each output that is a part, the `dim`, `begin`, `end` and `drops_dim` of
/// each `output_part` in the order in which they apply.
inline constexpr std::string_view parts_key = "graft.parts";

struct extract_request {
  model_source source;
  inference_options sizes{};
  /// Names of values. One of `to` may have a part behind it, as in `logits[:, -1:]`.
  std::vector<std::string> from{}, to{};
  std::filesystem::path output{};       // where to write the result, if anywhere
  std::optional<std::int64_t> opset{};  // of the result
  bool keeps_outputs = false;           // those of the model that do not depend on `to`
  /// In place of `from` and `to`, one of these cuts the whole model into stages, as `stage_options` says.
  std::optional<std::int64_t> stages{}, max_weights{};
  model_judge judge{};
};

struct extract_report {
  graft::model model;
  std::filesystem::path output;
  std::vector<std::string> warnings{};
  /// Where stages were asked for, each with its file. `model` and `output` are then the last.
  std::vector<graft::model> stages{};
  std::vector<std::filesystem::path> outputs{};
};

result<extract_report> extract(const toolchain& tools, const extract_request& asked);

[[nodiscard]] std::string to_text(const extract_report& report);
[[nodiscard]] std::string to_json(const extract_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/extract.ipp>
#endif
