// The operators behind torch_npu's and Caffe2's own.
#pragma once

#include <graft/ops/ge/layers.hpp>

namespace graft {

namespace ge {
inline constexpr attribute_specs linear_quantization{
    required("scale", attribute_kind::real), required("offset", attribute_kind::real), {"sqrt_mode", false}};

struct AddRmsNorm {
  static constexpr schema decl =
      op("AddRmsNorm", {"x1", "x2", "gamma"}, {"y", {"rstd", dtype::float32}, "x"}, {{"epsilon", 1e-6}});
};
struct AscendAntiQuant : category::pointwise {
  static constexpr schema decl =
      op("AscendAntiQuant", {"x"}, {typed_by_rule}, linear_quantization.with({{"dtype", 0}}));
};
struct AscendQuant : category::pointwise {
  static constexpr schema decl =
      op("AscendQuant", {"x"}, {typed_by_rule}, linear_quantization.with({{"round_mode", "Round"}, {"dst_type", 2}}));
};
struct DynamicQuant {
  static constexpr schema decl = op("DynamicQuant", {"x", "smooth_scales?", "group_index?"},
                                    {{"y", dtype::int8}, {"scale", dtype::float32}}, {{"dst_type", 2}});
};
struct GeGluV2 {
  static constexpr schema decl =
      op("GeGluV2", {"x"}, {"y", "gelu"}, {{"dim", -1}, {"approximate", 1}, {"activate_left", false}});
};
struct GroupNormSilu {
  static constexpr schema decl = op("GroupNormSilu", {"x", "gamma?", "beta?"}, {"y", "mean", "rstd"},
                                    {required("num_groups", attribute_kind::integer), {"eps", 1e-5}});
};
struct RotaryMul : category::elementwise {
  static constexpr schema decl = op("RotaryMul", {"x", "r1", "r2"});
};
struct SoftmaxCrossEntropyWithLogits {
  static constexpr schema decl = op("SoftmaxCrossEntropyWithLogits", {"features", "labels"}, {"loss", "backprop"});
};

inline void add_rms_norm_shape(node_context c) {
  const shape x = c.dims(0, c.rank(2));
  c.set(0, x);
  c.set(1, math::joined(math::part_of(x, 0, x.size() - c.rank(2)), shape::filled(c.rank(2), 1)));
  c.set(2, x);
}

/// One scale for each row.
inline void dynamic_quant_shape(node_context c) {
  c.set(0, c.dims(0, 1));
  c.set(1, math::part_of(c.dims(0), 0, c.rank(0) - 1));
}

inline void gated_shape(node_context c, std::int64_t given_axis) {
  const std::size_t axis = c.axis(given_axis, c.rank(0));
  for (const std::size_t port : {0U, 1U}) c.set(port, math::with(c.dims(0), axis, floor_div(c.dims(0)[axis], 2)));
}

inline void group_statistics_shape(node_context c, std::int64_t groups) {
  c.set(0, c.dims(0, 2));
  for (const std::size_t port : {1U, 2U}) c.set(port, math::as_dims(c, {c.dims(0)[0], groups}));
}

inline void logit_loss_shape(node_context c) {
  const shape both = math::broadcast(c, c.dims(0, 1), c.dims(1));
  c.set(0, math::part_of(both, 0, both.size() - 1));
  c.set(1, both);
}
}  // namespace ge

template <> struct shape_rule<ge::AddRmsNorm> {
  static void apply(context<ge::AddRmsNorm> c) { ge::add_rms_norm_shape(c); }
};
template <> struct shape_rule<ge::AscendAntiQuant> {
  static void apply(context<ge::AscendAntiQuant> c) {
    c.set(0, c.space().tensor_of(from_ge_number(c.integer("dtype")), c.dims(0)));
  }
};
template <> struct shape_rule<ge::AscendQuant> {
  static void apply(context<ge::AscendQuant> c) {
    c.set(0, c.space().tensor_of(from_ge_number(c.integer("dst_type")), c.dims(0)));
  }
};
template <> struct shape_rule<ge::DynamicQuant> {
  static void apply(context<ge::DynamicQuant> c) {
    c.set_type(0, from_ge_number(c.integer("dst_type")));
    ge::dynamic_quant_shape(c);
  }
};
template <> struct shape_rule<ge::GeGluV2> {
  static void apply(context<ge::GeGluV2> c) { ge::gated_shape(c, c.integer("dim")); }
};
template <> struct shape_rule<ge::GroupNormSilu> {
  static void apply(context<ge::GroupNormSilu> c) { ge::group_statistics_shape(c, c.integer("num_groups")); }
};
template <> struct shape_rule<ge::SoftmaxCrossEntropyWithLogits> {
  static void apply(context<ge::SoftmaxCrossEntropyWithLogits> c) { ge::logit_loss_shape(c); }
};

template <> struct slice_inferer<ge::RotaryMul> {
  static void apply(slice_context<ge::RotaryMul> c) { math::slice_mixing(c, {to_signed(c.rank(0)) - 1}, {1, 2}); }
};

namespace ge {
struct fused_family : family<AddRmsNorm, AscendAntiQuant, AscendQuant, DynamicQuant, GeGluV2, GroupNormSilu, RotaryMul,
                             SoftmaxCrossEntropyWithLogits> {};
}  // namespace ge

}  // namespace graft
