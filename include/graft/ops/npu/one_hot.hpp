// torch_npu's one-hot encoding. targets/ge/one_hot.hpp lowers it.
#pragma once

#include <graft/infer/math/gather.hpp>
#include <graft/slice/math/elementwise.hpp>

namespace graft {

namespace npu {
/// Exporters put it into either of two domains, so it is two operators with one set of rules.
struct one_hot {
  /// `num_classes` is, despite its name, the axis.
  [[nodiscard]] static constexpr schema in(std::string_view domain, opset_range opsets) {
    return {domain, "NPUOneHot", opsets, {"x"}, {{"y", dtype::float32}}, {required("depth", attribute_kind::integer), {"num_classes", -1}, {"on_value", 1}, {"off_value", 0}}};
  }
};

struct NPUOneHot : one_hot { static constexpr schema decl = in("npu", {1, 1}); };
struct DefaultDomainNPUOneHot : one_hot { static constexpr schema decl = in("", {11, 18}); };
}  // namespace npu

template <std::derived_from<npu::one_hot> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::one_hot_shape(c, c.integer("num_classes"), c.integer("depth")); }
};

template <std::derived_from<npu::one_hot> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { math::slice_one_hot(c, c.integer("num_classes")); }
};

}  // namespace graft
