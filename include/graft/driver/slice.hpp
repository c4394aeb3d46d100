// The verb `slice`: the part of each input that a part of a value needs.
#pragma once

#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>

namespace graft::driver {

struct slice_request {
  model_source source;
  inference_options sizes{};
  std::string value{};
  std::int64_t axis = 0;  // may count from the end
  /// Half-open. Each end is a formula, in which a name that the model lacks is a position. Empty is the dim's own end.
  std::string begin{}, end{};
};

struct slice_report {
  struct input {
    value_id value;
    bool needed;
    std::optional<region> part;  // none if the input is not needed, or its rank is unknown
  };

  analysed_model subject;  // which owns the formulas
  value_id value;
  region wanted;
  std::vector<input> inputs;
  std::vector<std::string> warnings;
};

result<slice_report> slice(const toolchain& tools, const slice_request& asked);

[[nodiscard]] std::string to_text(const slice_report& report);
[[nodiscard]] std::string to_json(const slice_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/slice.ipp>
#endif
