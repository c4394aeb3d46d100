// torch_npu's one-hot encoding. targets/ge/one_hot.hpp lowers it.
#pragma once

#include <graft/infer/math/gather.hpp>
#include <graft/ops/npu/common.hpp>
#include <graft/slice/math/elementwise.hpp>

namespace graft {

namespace npu {
/// `num_classes` is, despite its name, the axis.
struct NPUOneHot {
  static constexpr schema decl =
      op("NPUOneHot", {"x"}, {{"y", dtype::float32}},
         {required("depth", attribute_kind::integer), {"num_classes", -1}, {"on_value", 1}, {"off_value", 0}});
};
}  // namespace npu

template <std::derived_from<npu::NPUOneHot> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::one_hot_shape(c, c.integer("num_classes"), c.integer("depth")); }
};

template <std::derived_from<npu::NPUOneHot> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) {
    c.follow([&](defining_context d) { return math::is_hot(d, c.integer("num_classes"), false); });
  }
};

}  // namespace graft
