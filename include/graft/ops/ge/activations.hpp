#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/activations.hpp>

namespace graft {

namespace ge {
struct softmax_like : category::same_shape {};

/// With `need_fusion`, GE's plugin marks ONNX's meaning before opset 13: over the axis and all dims after it.
inline constexpr attribute_specs softmax_attributes{{"axes", attribute_kind::integers}, {"need_fusion", 0}};

struct Celu : category::pointwise {
  static constexpr schema decl = unary("Celu", {{"alpha1", 1.0}, {"alpha2", 1.0}, {"alpha3", 1.0}});
};
struct ClipByValue : mirrors<onnx::Clip> {
  static constexpr schema decl = op("ClipByValue", {"x", "clip_value_min", "clip_value_max"});
};
struct Dropout : category::pointwise {
  static constexpr schema decl =
      unary("Dropout", {{"scale_train", true}, {"alpha", 1.0}, {"beta", 0.0}}).ignoring("dropout_ratio");
};
struct Elu : mirrors<onnx::Elu> {
  static constexpr schema decl = unary("Elu", {{"alpha", 1.0}, {"scale", 1.0}, {"input_scale", 1.0}});
};
struct FastGelu : category::pointwise {
  static constexpr schema decl = unary("FastGelu");
};
struct Gelu : category::pointwise {
  static constexpr schema decl = unary("Gelu");
};
struct GeluV2 : mirrors<onnx::Gelu> {
  static constexpr schema decl = unary("GeluV2", {{"approximate", "none"}});
};
struct HardMax : mirrors<onnx::Hardmax> {
  static constexpr schema decl = unary("HardMax", {{"axis", -1}});
};
struct HardSigmoid : mirrors<onnx::HardSigmoid> {
  static constexpr schema decl = op("HardSigmoid", {"input_x"}, {"output_y"}, {{"alpha", 0.16666666}, {"beta", 0.5}});
};
struct HardSwish : unary_twin<onnx::HardSwish> {};
struct LeakyRelu : category::pointwise {
  static constexpr schema decl = unary("LeakyRelu", {{"negative_slope", 0.0}});
};
struct LogSoftmaxV2 : softmax_like {
  static constexpr schema decl = op("LogSoftmaxV2", {"logits"}, {"logsoftmax"}, softmax_attributes);
};
struct Mish : unary_twin<onnx::Mish> {};
struct PRelu : category::same_shape {
  static constexpr schema decl = op("PRelu", {"x", "weight"});
};
struct Relu : unary_twin<onnx::Relu> {};
struct Selu : unary_twin<onnx::Selu> {};
struct Shrink : mirrors<onnx::Shrink> {
  static constexpr schema decl = op("Shrink", {"input_x"}, {"output_y"}, {{"lambd", 0.5}, {"bias", 0.0}});
};
struct Sigmoid : unary_twin<onnx::Sigmoid> {};
struct SoftmaxV2 : softmax_like {
  static constexpr schema decl = unary("SoftmaxV2", softmax_attributes).ignoring("half_to_float=0");
};
struct Softplus : unary_twin<onnx::Softplus> {};
struct Softsign : unary_twin<onnx::Softsign> {};
struct Swish : category::pointwise {
  static constexpr schema decl = unary("Swish", {{"scale", 1.0}});
};
struct Tanh : unary_twin<onnx::Tanh> {};
/// 1 above the threshold, and 0 elsewhere.
struct Threshold : category::pointwise {
  static constexpr schema decl = unary("Threshold", {{"threshold", 0.0}});
};

[[nodiscard]] integer_list softmax_axes(any_context auto c) {
  const integer_list axes = c.axes(c.given("axes") ? c.list("axes") : integer_list{-1}, c.rank(0));
  return c.flag("need_fusion") && axes.size() == 1 ? math::count_up(to_index(axes[0]), c.rank(0)) : axes;
}
}  // namespace ge

template <> struct slice_inferer<ge::ClipByValue> : math::broadcast_inferer {};
template <> struct slice_inferer<ge::PRelu> : math::unary_inferer {};

template <std::derived_from<ge::softmax_like> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) {
    return math::softmax(c, ge::softmax_axes(c), std::same_as<Op, ge::LogSoftmaxV2>);
  }
};

template <> struct definition<ge::HardMax> {
  static scalar apply(defining_context c) {
    return definition<onnx::Hardmax>::apply(definition_context<onnx::Hardmax>(c));
  }
};
template <> struct definition<ge::HardSigmoid> {
  static scalar apply(definition_context<ge::HardSigmoid> c) {
    return math::hard_sigmoid(c.load(0), c.real("alpha"), c.real("beta"));
  }
};
template <> struct definition<ge::LeakyRelu> {
  static scalar apply(definition_context<ge::LeakyRelu> c) { return math::leaky(c.load(0), c.real("negative_slope")); }
};
template <> struct definition<ge::Swish> {
  static scalar apply(definition_context<ge::Swish> c) {
    const scalar x = c.load(0);
    return x * logistic(c.real("scale") * x);
  }
};
template <> struct definition<ge::Threshold> {
  static scalar apply(definition_context<ge::Threshold> c) { return c.load(0) > c.real("threshold"); }
};

namespace ge {
struct activation_family : family<Celu, ClipByValue, Dropout, Elu, FastGelu, Gelu, GeluV2, HardMax, HardSigmoid,
                                  HardSwish, LeakyRelu, LogSoftmaxV2, Mish, PRelu, Relu, Selu, Shrink, Sigmoid,
                                  SoftmaxV2, Softplus, Softsign, Swish, Tanh, Threshold> {};
}  // namespace ge

}  // namespace graft
