#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/registry/registry.hpp>

namespace graft {

namespace npu {
[[nodiscard]] constexpr schema op(std::string_view name, const input_ports& inputs, const output_ports& outputs = {"y"},
                                  const attribute_specs& attributes = {}) {
  return {"npu", name, {1, 1}, inputs, outputs, attributes};
}

/// torch_npu also exports its operators into the default domain. Their traits are written for all that derives from
/// them.
template <operator_type Op, opset_range Opsets = opset_range{11, 18}> struct in_default_domain : Op {
  static constexpr schema decl =
      schema{"", Op::decl.name, Opsets, Op::decl.inputs, Op::decl.outputs, Op::decl.attributes}.ignoring(
          Op::decl.ignored);
};

template <operator_type... Op> struct in_both_domains : registry<family<Op...>, family<in_default_domain<Op>...>> {};

/// An operator with the ports of a GE one, and the same attributes where they bear on shapes. It shares that one's
/// rule and inferer, and is lowered to it.
template <operator_type Kernel> struct stands_for {
  using kernel = Kernel;

  [[nodiscard]] static constexpr schema named(std::string_view name,
                                              const attribute_specs& attributes = Kernel::decl.attributes) {
    return op(name, Kernel::decl.inputs, Kernel::decl.outputs, attributes);
  }
};
template <class Op>
concept stand_in = requires { typename Op::kernel; };
}  // namespace npu

template <npu::stand_in Op>
struct shape_rule<Op> : detail::twin_trait<shape_rule, typename Op::kernel, node_context> {};
template <npu::stand_in Op>
  requires(has_trait<slice_inferer, typename Op::kernel> || has_trait<definition, typename Op::kernel>)
struct slice_inferer<Op> {
  static void apply(region_context c) { slicing_entry::of<typename Op::kernel>().inferer(c); }
};

}  // namespace graft
