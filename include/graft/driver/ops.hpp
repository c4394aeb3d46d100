// The verb `ops`: every operator of a toolchain, and the traits that it has.
#pragma once

#include <graft/driver/toolchain.hpp>

namespace graft::driver {

struct ops_request {};

struct ops_report {
  struct entry {
    std::string domain, name;
    opset_range opsets;
    std::vector<std::string> traits;  // among shape, kernel, slice, to-ge and to-onnx
  };

  std::vector<entry> operators{};
  std::vector<std::string> warnings{};
};

result<ops_report> ops(const toolchain& tools, const ops_request& asked = {});

[[nodiscard]] std::string to_text(const ops_report& report);
[[nodiscard]] std::string to_json(const ops_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/ops.ipp>
#endif
