// The verb `check`.
#pragma once

#include <graft/check/check.hpp>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>

namespace graft::driver {

struct check_request {
  model_source source;
  inference_options sizes{};
  /// The name of a dim. Each node at which its rows may affect each other is then a fault.
  std::string independent{};
};

struct check_report : findings {
  std::string independent{};
};

/// An invalid model gives a report with faults. A file that cannot be read gives an error.
result<check_report> check(const toolchain& tools, const check_request& asked);

[[nodiscard]] std::string to_text(const check_report& report);
[[nodiscard]] std::string to_json(const check_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/check.ipp>
#endif
