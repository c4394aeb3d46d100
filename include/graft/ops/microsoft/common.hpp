// onnxruntime's own operators.
#pragma once

#include <graft/ops/onnx/common.hpp>

namespace graft::microsoft {

[[nodiscard]] constexpr schema contrib(std::string_view name, const input_ports& inputs,
                                       const output_ports& outputs = {"Y"}, const attribute_specs& attributes = {}) {
  return {"com.microsoft", name, {1}, inputs, outputs, attributes};
}

/// `dims` with another last dim.
[[nodiscard]] inline shape ending_in(const shape& dims, expr last) { return math::with(dims, dims.size() - 1, last); }

}  // namespace graft::microsoft
