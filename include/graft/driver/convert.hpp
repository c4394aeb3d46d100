// The verb `convert`.
#pragma once

#include <filesystem>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>

namespace graft::driver {

struct convert_request {
  model_source source;
  inference_options sizes{};   // for the labels of a `.dot` file
  bool embed_weights = false;  // of an `.om` file, into its Consts
  std::filesystem::path output{};
  bool all = false;    // whether a `.dot` file also shows weights and the arithmetic on sizes
  bool fused = false;  // whether it groups the nodes by their loop nests
  std::optional<std::int64_t> opset{};
  model_judge judge{};
};

struct convert_report {
  std::filesystem::path output;
  std::vector<std::string> warnings{};
  std::map<std::string, std::size_t> written_out{};  // as in `converted_model`
};

result<convert_report> convert(const toolchain& tools, const convert_request& asked);

[[nodiscard]] std::string to_text(const convert_report& report);
[[nodiscard]] std::string to_json(const convert_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/convert.ipp>
#endif
