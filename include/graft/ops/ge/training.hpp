// Gradients, optimizers and variables. graft infers their shapes, and has no raisings for them.
#pragma once

#include <graft/ops/ge/binary.hpp>
#include <graft/ops/ge/common.hpp>

namespace graft {

namespace ge {
/// Output `k` has the dims of the `k`-th of these inputs.
template <std::size_t... Input> struct shaped_like {
  static constexpr std::array<std::size_t, sizeof...(Input)> shape_sources{Input...};
};
template <class Op>
concept copies_shapes = requires { Op::shape_sources; };

struct ApplyAdagradD : shaped_like<0, 1> {
  static constexpr schema decl =
      op("ApplyAdagradD", {"var", "accum", "lr", "grad"}, {"var", "accum"}).ignoring("update_slots use_locking");
};
struct ApplyAdamD : shaped_like<0, 1, 2> {
  static constexpr schema decl =
      op("ApplyAdamD", {"var", "m", "v", "beta1_power", "beta2_power", "lr", "beta1", "beta2", "epsilon", "grad"},
         {"var", "m", "v"})
          .ignoring("use_locking use_nesterov");
};
struct ApplyGradientDescent : category::same_shape {
  static constexpr schema decl = op("ApplyGradientDescent", {"var", "alpha", "delta"}, {"var"}).ignoring("use_locking");
};
struct Assign : shaped_like<1> {
  static constexpr schema decl = op("Assign", {"ref", "value"}, {"ref"}).ignoring("validate_shape use_locking");
};
struct AssignAdd : category::same_shape {
  static constexpr schema decl = op("AssignAdd", {"ref", "value"}, {"ref"}).ignoring("use_locking");
};
struct BNTrainingReduce {
  static constexpr schema decl =
      op("BNTrainingReduce", {"x"}, {{"sum", dtype::float32}, {"square_sum", dtype::float32}});
};
struct BNTrainingReduceGrad : category::same_shape {
  static constexpr schema decl =
      op("BNTrainingReduceGrad", {"grads", "x", "diff_scale", "diff_offset", "scale", "batch_mean", "batch_variance"},
         {"y"})
          .ignoring("epsilon");
};
struct BNTrainingUpdate : shaped_like<0, 3, 3, 3, 3> {
  static constexpr schema decl =
      op("BNTrainingUpdate", {"x", "sum", "square_sum", "scale", "offset", "mean", "variance"},
         {"y",
          {"mean", dtype::float32},
          {"variance", dtype::float32},
          {"batch_mean", dtype::float32},
          {"batch_variance", dtype::float32}})
          .ignoring("factor epsilon");
};
struct BNTrainingUpdateGrad : shaped_like<2, 2> {
  static constexpr schema decl = op("BNTrainingUpdateGrad", {"grads", "x", "batch_mean", "batch_variance"},
                                    {{"diff_scale", dtype::float32}, {"diff_offset", dtype::float32}})
                                     .ignoring("epsilon");
};
struct BNTrainingUpdateV3 : shaped_like<0, 3, 3, 3, 3> {
  static constexpr schema decl = op("BNTrainingUpdateV3", {"x", "sum", "square_sum", "scale", "offset"},
                                    {"y",
                                     {"batch_mean", dtype::float32},
                                     {"batch_variance", dtype::float32},
                                     {"reserve_1", dtype::float32},
                                     {"reserve_2", dtype::float32}})
                                     .ignoring("epsilon");
};
struct BiasAddGrad {
  static constexpr schema decl = op("BiasAddGrad", {"x"}, {"y"}, {{"data_format", "NHWC"}});
};
struct ConfusionSoftmaxGrad : category::same_shape {
  static constexpr schema decl = op("ConfusionSoftmaxGrad", {"grad", "x"}, {"y"});
};
struct Conv2DBackpropFilterD {
  static constexpr schema decl = op("Conv2DBackpropFilterD", {"x", "out_backprop"}, {{"y", dtype::float32}},
                                    {required("filter_size", attribute_kind::integers)})
                                     .ignoring("strides pads dilations groups data_format");
};
struct EluGrad : category::elementwise {
  static constexpr schema decl = op("EluGrad", {"grads", "activations"}, {"y"});
};
struct HcomAllReduce : category::pointwise {
  static constexpr schema decl = op("HcomAllReduce", {"x"}, {"y"}).ignoring("reduction group fusion fusion_id");
};
struct LayerNormBetaGammaBackpropV2 {
  static constexpr schema decl = op("LayerNormBetaGammaBackpropV2", {"dy", "res_for_gamma"}, {"pd_gamma", "pd_beta"},
                                    {required("shape_gamma", attribute_kind::integers)});
};
struct LayerNormXBackpropV2 : shaped_like<0, 0> {
  static constexpr schema decl =
      op("LayerNormXBackpropV2", {"dy", "x", "variance", "mean", "gamma"}, {"pd_x", {"res_for_gamma", dtype::float32}});
};
struct LayerNormXBackpropV3 : shaped_like<0, 0> {
  static constexpr schema decl =
      op("LayerNormXBackpropV3", {"dy", "x", "rstd", "mean", "gamma"}, {"pd_x", {"res_for_gamma", dtype::float32}});
};
struct LeakyReluGrad : category::elementwise {
  static constexpr schema decl =
      op("LeakyReluGrad", {"gradients", "features"}, {"backprops"}).ignoring("negative_slope");
};
struct ReluGrad : category::elementwise {
  static constexpr schema decl = op("ReluGrad", {"gradients", "features"}, {"backprops"});
};
struct RsqrtGrad : category::elementwise {
  static constexpr schema decl = op("RsqrtGrad", {"y", "dy"}, {"z"});
};
struct SigmoidGrad : category::elementwise {
  static constexpr schema decl = op("SigmoidGrad", {"y", "dy"}, {"z"}).ignoring("complex_conj");
};
struct SoftmaxGrad : category::same_shape {
  static constexpr schema decl = op("SoftmaxGrad", {"softmax", "grad_softmax"}, {"grad_x"}).ignoring("axes");
};
struct SoftmaxGradExt : category::same_shape {
  static constexpr schema decl = op("SoftmaxGradExt", {"grad", "x1", "x2"}, {"y"}).ignoring("axes keep_dims");
};
struct SparseSoftmaxCrossEntropyWithLogits : shaped_like<1, 0> {
  static constexpr schema decl =
      op("SparseSoftmaxCrossEntropyWithLogits", {"features", "labels"}, {"loss", "backprop"});
};
struct TanhGrad : category::elementwise {
  static constexpr schema decl = op("TanhGrad", {"y", "dy"}, {"z"}).ignoring("complex_conj");
};
struct ViewCopy : category::same_shape {
  static constexpr schema decl =
      op("ViewCopy",
         {"dst", "dst_size", "dst_stride", "dst_storage_offset", "src", "src_size", "src_stride", "src_storage_offset"},
         {"dst"});
};
}  // namespace ge

template <ge::copies_shapes Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    for (std::size_t port = 0; port < Op::shape_sources.size(); ++port) c.set(port, c.dims(Op::shape_sources[port]));
  }
};

template <> struct shape_rule<ge::BNTrainingReduce> {
  static void apply(context<ge::BNTrainingReduce> c) {
    for (const std::size_t port : {0U, 1U}) c.set(port, {c.dims(0)[ge::channel_axis(c)]});
  }
};

template <> struct shape_rule<ge::BiasAddGrad> {
  static void apply(context<ge::BiasAddGrad> c) { c.set(0, {c.dims(0, 2)[ge::bias_axis(c)]}); }
};

template <> struct shape_rule<ge::Conv2DBackpropFilterD> {
  static void apply(context<ge::Conv2DBackpropFilterD> c) {
    c.set(0, math::as_dims(c, math::as_exprs(c.list("filter_size"))));
  }
};

template <> struct shape_rule<ge::LayerNormBetaGammaBackpropV2> {
  static void apply(context<ge::LayerNormBetaGammaBackpropV2> c) {
    for (const std::size_t port : {0U, 1U}) c.set(port, math::as_dims(c, math::as_exprs(c.list("shape_gamma"))));
  }
};

namespace ge {
struct training_family
    : family<ApplyAdagradD, ApplyAdamD, ApplyGradientDescent, Assign, AssignAdd, BNTrainingReduce, BNTrainingReduceGrad,
             BNTrainingUpdate, BNTrainingUpdateGrad, BNTrainingUpdateV3, BiasAddGrad, ConfusionSoftmaxGrad,
             Conv2DBackpropFilterD, EluGrad, HcomAllReduce, LayerNormBetaGammaBackpropV2, LayerNormXBackpropV2,
             LayerNormXBackpropV3, LeakyReluGrad, ReluGrad, RsqrtGrad, SigmoidGrad, SoftmaxGrad, SoftmaxGradExt,
             SparseSoftmaxCrossEntropyWithLogits, TanhGrad, ViewCopy> {};
}  // namespace ge

}  // namespace graft
