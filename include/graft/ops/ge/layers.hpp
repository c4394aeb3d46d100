// Products, normalizations, losses and recurrent layers.
#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/linear.hpp>
#include <graft/ops/onnx/normalization.hpp>
#include <graft/ops/onnx/recurrent.hpp>

namespace graft {

namespace ge {
/// It normalizes each sample, with a scale and an offset for each channel. Only its first output is inferred.
struct scales_channels {};

/// Products of two matrices, and of two stacks of them.
struct multiplies {};
struct multiplies_matrices : multiplies {};
/// It normalizes the dims from `begin_norm_axis` on.
struct normalizes_layer {};

inline constexpr input_ports product_inputs{"x1", "x2", "bias?", "offset_w?"};
inline constexpr input_ports recurrent_inputs{"x", "w", "r", "b?", "sequence_lens?", "initial_h?"};
inline constexpr attribute_specs recurrent_attributes{{"activation_alpha", attribute_kind::reals},
                                                      {"activation_beta", attribute_kind::reals},
                                                      {"activations", attribute_kind::strings},
                                                      {"clip", attribute_kind::real},
                                                      {"direction", "forward"},
                                                      required("hidden_size", attribute_kind::integer)};

struct BNInferenceD : category::same_shape {
  static constexpr schema decl =
      op("BNInferenceD", {"x", "mean", "variance", "scale?", "b?"}).ignoring("momentum epsilon use_global_stats mode");
};
struct BatchMatMul : multiplies {
  static constexpr schema decl = op("BatchMatMul", {"x1", "x2"}, {"y"}, {{"adj_x1", false}, {"adj_x2", false}});
};
struct BatchMatMulV2 : multiplies {
  static constexpr schema decl = op("BatchMatMulV2", product_inputs, {"y"}, {{"adj_x1", false}, {"adj_x2", false}})
                                     .with_operands(operand_fit::multiplied)
                                     .ignoring("offset_x=0 enable_uncache fixed_shift_value=42");
};
struct BatchMatMulV3 : multiplies {
  static constexpr schema decl = op("BatchMatMulV3", product_inputs, {"y"}, {{"adj_x1", false}, {"adj_x2", false}})
                                     .ignoring("offset_x=0 enable_hf32");
};
struct BatchNorm {
  static constexpr schema decl = op("BatchNorm", {"x", "scale", "offset", "mean?", "variance?"},
                                    {"y",
                                     {"batch_mean", like{1}},
                                     {"batch_variance", like{1}},
                                     {"reserve_space_1", like{1}},
                                     {"reserve_space_2", like{1}},
                                     {"reserve_space_3", like{1}}},
                                    {{"epsilon", 1e-4}, {"data_format", "NHWC"}, {"is_training", true}})
                                     .ignoring("exponential_avg_factor onnx");
};
struct CommonGRU : mirrors<onnx::GRU> {
  static constexpr schema decl =
      op("CommonGRU", recurrent_inputs, {"y", "y_h"}, recurrent_attributes.with({{"linear_before_reset", 0}}));
};
struct CommonLSTM : mirrors<onnx::LSTM> {
  static constexpr schema decl = op("CommonLSTM", recurrent_inputs.with({"initial_c?", "p?"}), {"y", "y_h", "y_c"},
                                    recurrent_attributes.with({{"input_forget", 0}}));
};
struct Einsum : mirrors<onnx::Einsum> {
  static constexpr schema decl =
      op("Einsum", {"x..."}, {"y"},
         {required("equation", attribute_kind::string), required("N", attribute_kind::integer)})
          .lacking({dtype::float64});
};
struct GroupNorm : scales_channels {
  static constexpr schema decl = op(
      "GroupNorm", {"x", "gamma", "beta"}, {"y", "mean", "variance"},
      {required("num_groups", attribute_kind::integer), {"data_format", "NCHW"}, {"eps", 1e-4}, {"is_training", true}});
};
struct InstanceNorm : scales_channels {
  static constexpr schema decl = op("InstanceNorm", {"x", "gamma", "beta"}, {"y", "mean", "variance"},
                                    {{"data_format", "NDHWC"}, {"epsilon", 1e-6}});
};
struct LRN : category::same_shape {
  static constexpr schema decl = unary(
      "LRN", {{"depth_radius", 5}, {"bias", 1.0}, {"alpha", 1.0}, {"beta", 0.5}, {"norm_region", "ACROSS_CHANNELS"}});
};
struct LayerNorm : normalizes_layer {
  static constexpr schema decl =
      op("LayerNorm", {"x", "gamma", "beta"}, {"y", "mean", "variance"}, {{"begin_norm_axis", 0}, {"epsilon", 1e-7}})
          .ignoring("begin_params_axis");
};
struct LayerNormV3 : normalizes_layer {
  static constexpr schema decl = op("LayerNormV3", {"x", "gamma", "beta"}, {"y", "mean", "rstd"},
                                    {{"begin_norm_axis", 0}, {"begin_params_axis", 0}, {"epsilon", 1e-5}});
};
struct LayerNormV4 {
  static constexpr schema decl =
      op("LayerNormV4", {"x", "normalized_shape", "gamma?", "beta?"}, {"y", "mean", "rstd"}, {{"epsilon", 1e-5}});
};
struct MVNV2 : mirrors<onnx::MeanVarianceNormalization> {
  static constexpr schema decl = unary("MVNV2", {{"eps", 1e-9}, {"axes", attribute_kind::integers}});
};
struct MatMul : multiplies_matrices {
  static constexpr schema decl =
      op("MatMul", {"x1", "x2", "bias?"}, {"y"}, {{"transpose_x1", false}, {"transpose_x2", false}});
};
struct MatMulV2 : multiplies_matrices {
  static constexpr schema decl =
      op("MatMulV2", product_inputs, {"y"}, {{"transpose_x1", false}, {"transpose_x2", false}})
          .with_operands(operand_fit::multiplied)
          .ignoring("offset_x=0 enable_uncache fixed_shift_value=42");
};
struct MatMulV3 : multiplies_matrices {
  static constexpr schema decl =
      op("MatMulV3", product_inputs, {"y"}, {{"transpose_x1", false}, {"transpose_x2", false}})
          .ignoring("offset_x=0 opImplMode");
};
struct MatrixDeterminant : mirrors<onnx::Det> {
  static constexpr schema decl = unary("MatrixDeterminant");
};
struct NLLLoss {
  static constexpr schema decl =
      op("NLLLoss", {"x", "target", "weight?"}, {"y", "total_weight"}, {{"reduction", "mean"}, {"ignore_index", -100}});
};
struct RmsNorm {
  static constexpr schema decl = op("RmsNorm", {"x", "gamma"}, {"y", {"rstd", dtype::float32}}, {{"epsilon", 1e-6}});
};
struct SoftmaxCrossEntropyLoss : mirrors<onnx::SoftmaxCrossEntropyLoss> {
  static constexpr schema decl = op("SoftmaxCrossEntropyLoss", {"scores", "labels", "weights?"}, {"loss", "log_prop"},
                                    {{"ignore_index", 0}, {"reduction", "mean"}});
};

template <any_context Context> [[nodiscard]] math::matmul_spec operands_of(Context c) {
  if constexpr (declares<typename Context::op>("adj_x1"))
    return {0, 1, c.template attr<bool>("adj_x1"), c.template attr<bool>("adj_x2")};
  else
    return {0, 1, c.template attr<bool>("transpose_x1"), c.template attr<bool>("transpose_x2")};
}

[[nodiscard]] integer_list layer_axes(any_context auto c) {
  return math::count_up(c.axis(c.integer("begin_norm_axis"), c.rank(0)), c.rank(0));
}
[[nodiscard]] inline integer_list last_axes(node_context c, std::size_t count) {
  return math::count_up(c.dims(0, count).size() - count, c.rank(0));
}
/// The last dims, as many as the scale has.
[[nodiscard]] inline integer_list scaled_axes(node_context c) { return last_axes(c, c.rank(1)); }
}  // namespace ge

template <std::derived_from<ge::multiplies> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if constexpr (std::derived_from<Op, ge::multiplies_matrices>)
      math::gemm_shape(c, ge::operands_of(c), 2);
    else
      math::matmul_shape(c, ge::operands_of(c));
  }
};
template <std::derived_from<ge::multiplies> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) {
    if (ge::is_fed(c, 3)) c.unsupported({"its second operand has an offset"});
    return math::multiplied(c, ge::operands_of(c), 2);
  }
};

template <> struct shape_rule<ge::BatchNorm> {
  static void apply(context<ge::BatchNorm> c) {
    c.set(0, c.dims(0));
    for (std::size_t port = 1; port <= 4; ++port) c.set(port, c.dims(1));
  }
};
template <> struct slice_inferer<ge::BatchNorm> {
  static void apply(slice_context<ge::BatchNorm> c) {
    if (c.port() == 0 && !c.attr<bool>("is_training"))
      math::slice_per_channel(c, {}, c.text("data_format").starts_with("NC") ? 1 : c.rank(0) - 1, 1, 4);
  }
};

template <std::derived_from<ge::scales_channels> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (c.text("data_format").starts_with("NC") && c.input(1).dims.size() == 1)
      math::expect_dims(c, 1, {c.dims(0, 2)[1]});
    c.set(0, c.dims(0));
  }
};
template <std::derived_from<ge::scales_channels> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { c.pass(0, 0, 0); }
};

template <std::derived_from<ge::normalizes_layer> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { onnx::layer_shape(c, ge::layer_axes(c), c.type(1)); }
};
template <std::derived_from<ge::normalizes_layer> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) {  // LayerNorm gives the variance itself.
    if (std::same_as<Op, ge::LayerNorm> && c.port() == 2) {
      c.ignore("gamma");
      c.ignore("beta");
      return math::moments_of(c, ge::layer_axes(c), c.index()).variance;
    }
    return math::layer_normalized(c, ge::layer_axes(c), c.real("epsilon"), true);
  }
};

template <> struct shape_rule<ge::RmsNorm> {
  static void apply(context<ge::RmsNorm> c) { onnx::layer_shape(c, ge::scaled_axes(c), dtype::float32); }
};
template <> struct definition<ge::RmsNorm> {
  static scalar apply(definition_context<ge::RmsNorm> c) {
    return math::layer_normalized(c, ge::scaled_axes(c), c.real("epsilon"), false);
  }
};

template <> struct shape_rule<ge::NLLLoss> {
  static void apply(context<ge::NLLLoss> c) {
    math::loss_shape(c, c.text("reduction"));
    c.set(1, shape());
  }
};

template <> struct shape_rule<ge::LayerNormV4> {
  static void apply(context<ge::LayerNormV4> c) {
    onnx::layer_shape(c, ge::last_axes(c, c.integers(1).size()), dtype::float32);
  }
};
template <> struct definition<ge::LayerNormV4> {
  static scalar apply(definition_context<ge::LayerNormV4> c) {
    return math::layer_normalized(c, ge::last_axes(c, c.integers(1).size()), c.real("epsilon"), true, {2, 3});
  }
};

template <> struct slice_inferer<ge::BNInferenceD> {
  static void apply(slice_context<ge::BNInferenceD> c) { math::slice_per_channel(c, {}, ge::channel_axis(c), 1, 4); }
};

template <> struct shape_rule<ge::CommonLSTM> {
  static void apply(context<ge::CommonLSTM> c) {  // GE's plugin always writes a hidden size of 0.
    math::recurrent_shape(c, c.text("direction"), c.dims("r", 3, 3)[2], math::leading_dim::time);
  }
};

template <> struct definition<ge::MVNV2> {
  static scalar apply(definition_context<ge::MVNV2> c) {
    return onnx::over_deviation(c, onnx::variance_axes(c), c.real("eps"));
  }
};

namespace ge {
struct layer_family : family<BNInferenceD, BatchMatMul, BatchMatMulV2, BatchMatMulV3, BatchNorm, CommonGRU, CommonLSTM,
                             Einsum, GroupNorm, InstanceNorm, LRN, LayerNorm, LayerNormV3, LayerNormV4, MVNV2, MatMul,
                             MatMulV2, MatMulV3, MatrixDeterminant, NLLLoss, RmsNorm, SoftmaxCrossEntropyLoss> {};
}  // namespace ge

}  // namespace graft
