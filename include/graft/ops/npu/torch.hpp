// The other operators that torch_npu exports.
#pragma once

#include <graft/ops/ge/fused.hpp>
#include <graft/ops/ge/images.hpp>
#include <graft/ops/ge/slices.hpp>
#include <graft/ops/npu/common.hpp>

namespace graft {

namespace npu {
struct NPUAddRmsNorm {
  static constexpr schema decl =
      op("NPUAddRmsNorm", {"x1", "x2", "gamma"}, {"y", {"rstd?", dtype::float32}, "x?"}, {{"epsilon", 1e-6}});
};
struct NPUDynamicQuant {
  static constexpr schema decl =
      op("NPUDynamicQuant", {"x", "smooth_scales?", "group_index?"}, {{"y", dtype::int8}, {"scale?", dtype::float32}});
};
struct NPUFastGelu : category::pointwise {
  static constexpr schema decl = op("NPUFastGelu", {"x"});
};
struct NPUFormatCast : category::pointwise {
  static constexpr schema decl = op("NPUFormatCast", {"x"});
};
struct NPUGeglu {
  static constexpr schema decl =
      op("NPUGeglu", {"x"}, {"y", "gelu?"}, {{"dim", -1}, {"approximate", 1}, {"activate_left", 0}});
};
struct NPUGeluV2 : category::pointwise {
  static constexpr schema decl = op("NPUGeluV2", {"x"}, {"y"}, {{"approximate", "none"}});
};
struct NPUGroupNormSilu {
  static constexpr schema decl =
      op("NPUGroupNormSilu", {"x", "gamma?", "beta?"}, {"y", "mean?", "rstd?"},
         {{"group", attribute_kind::integer}, {"num_groups", attribute_kind::integer}, {"eps", 1e-5}});
};
struct NPUIndexing {
  static constexpr schema decl =
      op("NPUIndexing", {"x"}, {"y"},
         ge::slice_masks.with({required("begins", attribute_kind::integers), required("ends", attribute_kind::integers),
                               required("strides", attribute_kind::integers)}));
};
struct NPUMish : category::pointwise {
  static constexpr schema decl = op("NPUMish", {"x"});
};
struct NPURmsNorm {
  static constexpr schema decl =
      op("NPURmsNorm", {"x", "gamma"}, {"y", {"rstd?", dtype::float32}}, {{"epsilon", 1e-6}});
};
struct NPURoiAlign {
  static constexpr schema decl = op("NPURoiAlign", {"features", "rois"}, {"y"}, ge::ROIAlign::decl.attributes);
};
struct NPURotaryMul : category::same_shape {
  static constexpr schema decl = op("NPURotaryMul", {"x", "r1", "r2"});
};
/// `offsetss` is the real spelling.
struct NPUSlice {
  static constexpr schema decl =
      op("NPUSlice", {"x"}, {"y"},
         {required("offsetss", attribute_kind::integers), required("sizes", attribute_kind::integers)});
};
struct NPUSoftmaxCrossEntropyWithLogits {
  static constexpr schema decl = op("NPUSoftmaxCrossEntropyWithLogits", {"features", "labels"}, {"loss", "backprop?"});
};

[[nodiscard]] std::int64_t group_count(any_context auto c) {
  c.check(c.given("group") || c.given("num_groups"), {"expected the attribute 'group' or 'num_groups', found neither"});
  return c.given("group") ? c.integer("group") : c.integer("num_groups");
}
}  // namespace npu

template <std::derived_from<npu::NPUAddRmsNorm> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::add_rms_norm_shape(c); }
};
template <std::derived_from<npu::NPUDynamicQuant> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::dynamic_quant_shape(c); }
};
template <std::derived_from<npu::NPUGeglu> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::gated_shape(c, c.integer("dim")); }
};
template <std::derived_from<npu::NPUGroupNormSilu> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::group_statistics_shape(c, npu::group_count(c)); }
};
template <std::derived_from<npu::NPUIndexing> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    c.set(0, ge::plan_masked(c, math::as_exprs(c.list("begins")), math::as_exprs(c.list("ends")),
                             math::as_exprs(c.list("strides")), ge::masks_of(c))
                 .dims);
  }
};
template <std::derived_from<npu::NPURmsNorm> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { onnx::layer_shape(c, ge::scaled_axes(c), dtype::float32); }
};
template <std::derived_from<npu::NPURoiAlign> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::pooled_regions(c, c.integer("pooled_height"), c.integer("pooled_width")); }
};
template <std::derived_from<npu::NPUSlice> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    math::slice_shape(c, ge::plan_block(c, math::as_exprs(c.list("offsetss")), math::as_exprs(c.list("sizes"))));
  }
};
template <std::derived_from<npu::NPUSoftmaxCrossEntropyWithLogits> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::logit_loss_shape(c); }
};

namespace npu {
struct torch_family
    : family<NPUAddRmsNorm, NPUDynamicQuant, NPUFastGelu, NPUFormatCast, NPUGeglu, NPUGeluV2, NPUGroupNormSilu,
             NPUIndexing, NPUMish, NPURmsNorm, NPURoiAlign, NPURotaryMul, NPUSlice, NPUSoftmaxCrossEntropyWithLogits> {
};
}  // namespace npu

}  // namespace graft
