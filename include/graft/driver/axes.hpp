// The verb `slice --node`: what a node computes, and the axes along which it can be cut.
#pragma once

#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>

namespace graft::driver {

struct axes_request {
  model_source source;
  inference_options sizes{};
  std::string node{};  // an unnamed one goes by its first output
};

struct axes_report {
  analysed_model subject;
  const graft::node* node;
  std::vector<axis_description> axes;
  std::vector<std::string> warnings;
  /// As text, for each output that has a definition.
  std::vector<std::string> definitions{};
  /// The same for each output that depends on no data, as a formula in its indices alone.
  std::vector<std::string> formulas{};
};

result<axes_report> axes(const toolchain& tools, const axes_request& asked);

[[nodiscard]] std::string to_text(const axes_report& report);
[[nodiscard]] std::string to_json(const axes_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/axes.ipp>
#endif
