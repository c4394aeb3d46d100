#pragma once

#include <graft/registry/schema.hpp>

namespace graft::npu {

[[nodiscard]] constexpr schema op(std::string_view name, const input_ports& inputs, const output_ports& outputs = {"y"},
                                  const attribute_specs& attributes = {}) {
  return {"npu", name, {1, 1}, inputs, outputs, attributes};
}

/// torch_npu also exports its operators into the default domain. Their traits are written for all that derives from
/// them.
template <operator_type Op> struct in_default_domain : Op {
  static constexpr schema decl{"", Op::decl.name, {11, 18}, Op::decl.inputs, Op::decl.outputs, Op::decl.attributes};
};

}  // namespace graft::npu
