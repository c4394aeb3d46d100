#pragma once

#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
/// Works along `axis`; before opset 13, along all dims from there on.
struct softmax_like : category::same_shape, category::piecewise {};

struct Celu : category::pointwise {
  static constexpr schema decl = unary("Celu", 12, {{"alpha", 1.0}});
};
struct Clip : category::pointwise {
  static constexpr schema decl = standard("Clip", {1}, {"input", "min?", "max?"}, {"output"},
                                          {{"min", attribute_kind::real}, {"max", attribute_kind::real}});
};
struct Dropout : category::pointwise, category::random_in_training {
  static constexpr schema decl =
      standard("Dropout", {1}, {"data", "ratio?", "training_mode?"}, {"output", {"mask?", dtype::boolean}},
               {{"is_test", 0}, {"ratio", 0.5}, {"seed", attribute_kind::integer}}, true);
};
struct Elu : category::pointwise {
  static constexpr schema decl = unary("Elu", 1, {{"alpha", 1.0}});
};
struct GeGLU : category::elementwise {
  static constexpr schema decl = standard("GeGLU", {29}, {"A", "B"}, {"Y"}, {{"approximate", "none"}});
};
struct Gelu : category::pointwise {
  static constexpr schema decl = unary("Gelu", 20, {{"approximate", "none"}});
};
struct HardSigmoid : category::pointwise {
  static constexpr schema decl = unary("HardSigmoid", 1, {{"alpha", 0.2}, {"beta", 0.5}});
};
struct HardSwish : category::pointwise {
  static constexpr schema decl = unary("HardSwish", 14);
};
struct Hardmax : softmax_like, category::discontinuous {
  static constexpr schema decl = unary("Hardmax", 1, {{"axis", attribute_kind::integer}});
};
struct LeakyRelu : category::pointwise {
  static constexpr schema decl = unary("LeakyRelu", 1, {{"alpha", 0.01}});
};
struct LogCumSumExp : category::same_shape {
  static constexpr schema decl = unary("LogCumSumExp", 29, {{"axis", 0}});
};
struct LogSoftmax : softmax_like {
  static constexpr schema decl = unary("LogSoftmax", 1, {{"axis", attribute_kind::integer}});
};
struct Mish : category::pointwise {
  static constexpr schema decl = unary("Mish", 18);
};
struct PRelu : category::piecewise {
  static constexpr schema decl = standard("PRelu", {1}, {"X", "slope"}, {"Y"});
};
struct Relu : category::pointwise {
  static constexpr schema decl = unary("Relu", 1);
};
struct Selu : category::pointwise {
  static constexpr schema decl =
      unary("Selu", 1, {{"alpha", 1.67326319217681884765625}, {"gamma", 1.05070102214813232421875}});
};
struct Shrink : category::pointwise, category::discontinuous {
  static constexpr schema decl = unary("Shrink", 9, {{"bias", 0.0}, {"lambd", 0.5}});
};
struct Sigmoid : category::pointwise, category::exponential {
  static constexpr schema decl = unary("Sigmoid", 1);
};
struct Softmax : softmax_like {
  static constexpr schema decl = unary("Softmax", 1, {{"axis", attribute_kind::integer}});
};
struct Softplus : category::pointwise {
  static constexpr schema decl = unary("Softplus", 1);
};
struct Softsign : category::pointwise {
  static constexpr schema decl = unary("Softsign", 1);
};
struct SwiGLU : category::elementwise {
  static constexpr schema decl = standard("SwiGLU", {28}, {"A", "B"}, {"Y"}, {{"alpha", 1.0}});
};
struct Swish : category::pointwise {
  static constexpr schema decl = unary("Swish", 24, {{"alpha", 1.0}});
};
struct Tanh : category::pointwise {
  static constexpr schema decl = unary("Tanh", 1);
};
struct ThresholdedRelu : category::pointwise, category::discontinuous {
  static constexpr schema decl = unary("ThresholdedRelu", 10, {{"alpha", 1.0}});
};

[[nodiscard]] integer_list softmax_axes(any_context auto c) {
  const bool flattens = c.opset() < 13;
  const std::size_t axis = c.axis(c.given("axis") ? c.integer("axis") : flattens ? 1 : -1, c.rank(0));
  return math::count_up(axis, flattens ? c.rank(0) : axis + 1);
}
}  // namespace onnx

template <> struct contract<onnx::Celu> : clauses {
  static constexpr std::array all{takes("X Y", float32), takes("X Y", bfloat16 | float16 | float64).since(28)};
};
template <> struct contract<onnx::GeGLU> : clauses {
  static constexpr std::array all{takes("A B Y", reals | bfloat16), one_of("approximate", "none tanh")};
};
template <> struct contract<onnx::Shrink> : clauses {
  static constexpr std::array all{takes("X Y", numbers)};
};
template <> struct contract<onnx::SwiGLU> : clauses {
  static constexpr std::array all{takes("A B Y", reals | bfloat16)};
};
template <> struct contract<onnx::Elu> : onnx::always_mapped_reals<22> {};
template <> struct contract<onnx::HardSigmoid> : onnx::always_mapped_reals<22> {};
template <> struct contract<onnx::HardSwish> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Hardmax> : onnx::maps_reals<13> {};
template <> struct contract<onnx::LeakyRelu> : onnx::always_mapped_reals<16> {};
template <> struct contract<onnx::LogCumSumExp> : onnx::maps_reals<1> {};
template <> struct contract<onnx::LogSoftmax> : onnx::maps_reals<13> {};
template <> struct contract<onnx::Mish> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Selu> : onnx::always_mapped_reals<22> {};
template <> struct contract<onnx::Sigmoid> : onnx::always_mapped_reals<13> {};
template <> struct contract<onnx::Softmax> : onnx::maps_reals<13> {};
template <> struct contract<onnx::Softplus> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Softsign> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Swish> : onnx::maps_reals<1> {};
template <> struct contract<onnx::Tanh> : onnx::always_mapped_reals<13> {};
template <> struct contract<onnx::ThresholdedRelu> : onnx::maps_reals<22> {};

template <std::derived_from<category::same_shape> Op>
  requires std::derived_from<Op, onnx::softmax_like>
struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (c.given("axis") && c.rank(0) > 0) (void)c.axis(c.integer("axis"), c.rank(0) + (c.opset() < 11 ? 1 : 0));
    c.set(0, c.dims(0));
  }
};

template <> struct contract<onnx::Relu> : clauses {
  static constexpr std::array all{adopts("X Y", reals | bfloat16), takes("X Y", signed_integers).since(14),
                                  onnx::consumes_inputs};
};
template <> struct symbolic_kernel<onnx::Relu> : math::unary_kernel<math::rectify> {};

template <> struct contract<onnx::Clip> : clauses {
  static constexpr std::array all{takes("input output", reals).until(10),
                                  takes("input min max output", reals).since(11),
                                  takes("input min max output", integers).since(12),
                                  takes("input min max output", bfloat16).since(13),
                                  has_input("min max").since(11),
                                  onnx::consumes_inputs,
                                  has_attribute("max min").until(10)};
  static void apply(contract_context<onnx::Clip> c) { c.expect_one_element({1, 2}); }
};
template <> struct symbolic_kernel<onnx::Clip> {
  static void apply(context<onnx::Clip> c) {
    if (!c.given("min") && !c.given("max")) return math::clip_kernel::apply(c);
    math::map_elements(c, [&](element a) {
      if (c.given("min")) a = math::larger(a, element::real(static_cast<double>(c.attr<float>("min"))), c.type(0));
      return c.given("max") ? math::smaller(a, element::real(static_cast<double>(c.attr<float>("max"))), c.type(0)) : a;
    });
  }
};

template <> struct contract<onnx::Dropout> : clauses {
  static constexpr std::array all{takes("data output mask", reals).until(9),
                                  takes("data output", reals).since(10),
                                  takes("data output", bfloat16).since(13),
                                  takes("data output", float8s).since(22),
                                  takes("mask", boolean).since(10).until(11),
                                  takes("ratio", reals).since(12),
                                  takes("ratio", float8s | bfloat16).since(22),
                                  takes("training_mode mask", boolean).since(12),
                                  has_input("ratio training_mode").since(12),
                                  onnx::consumes_inputs,
                                  has_attribute("is_test").until(6),
                                  has_attribute("ratio").until(11),
                                  has_attribute("seed").since(12)};
  static void apply(contract_context<onnx::Dropout> c) { c.expect_rank({1, 2}, 0, 0); }
};
template <> struct shape_rule<onnx::Dropout> {
  static void apply(context<onnx::Dropout> c) {
    if (c.opset() < 10) c.set_type(1, c.type(0));
    c.set(0, c.dims(0));
    c.set(1, c.dims(0));
  }
};

template <> struct slice_inferer<onnx::Dropout> {
  static void apply(slice_context<onnx::Dropout> c) {
    // A training mask is drawn for the whole tensor at once.
    if (onnx::trains_by_default(c) || (c.has(2) && !identical(c.scalar(2), 0))) return;
    if (c.port() == 0)
      math::unary_inferer::apply(c);
    else
      c.skip(0);
  }
};

template <> struct contract<onnx::PRelu> : clauses {
  static constexpr std::array all{takes("X slope Y", reals), takes("X slope Y", wide_integers).since(9),
                                  takes("X slope Y", bfloat16).since(16), onnx::consumes_inputs};
};
template <> struct shape_rule<onnx::PRelu> {
  static void apply(context<onnx::PRelu> c) {
    c.set(0, c.opset() >= 7 && c.input(1).ranked ? math::broadcast(c, c.dims(0), c.dims(1)) : c.dims(0));
  }
};

template <> struct slice_inferer<onnx::PRelu> {
  static void apply(slice_context<onnx::PRelu> c) {
    if (c.opset() >= 7)
      math::broadcast_inferer::apply(c);
    else
      math::unary_inferer::apply(c);
  }
};

template <std::derived_from<onnx::softmax_like> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { math::slice_mixing(c, onnx::softmax_axes(c)); }
};

template <> struct shape_rule<onnx::LogCumSumExp> {
  static void apply(context<onnx::LogCumSumExp> c) {
    (void)c.axis(c.integer("axis"), c.rank(0));
    c.set(0, c.dims(0));
  }
};
template <> struct slice_inferer<onnx::LogCumSumExp> {
  static void apply(slice_context<onnx::LogCumSumExp> c) {
    math::slice_mixing(c, {to_signed(c.axis(c.integer("axis"), c.rank(0)))});
  }
};

template <> struct reference_kernel<onnx::Sigmoid> : math::real_kernel<math::logistic> {};
template <> struct reference_kernel<onnx::Softplus> : math::real_kernel<math::soft_plus> {};
template <> struct reference_kernel<onnx::Tanh> : math::real_kernel<std::tanh> {};
template <> struct contract<onnx::Gelu> : clauses {
  static constexpr std::array all{takes("X Y", reals | bfloat16), one_of("approximate", "none tanh")};
};
template <> struct reference_kernel<onnx::Gelu> {
  static void apply(context<onnx::Gelu> c) {
    math::map_reals(c, [&](double x) { return math::gelu(x, c.text("approximate") == "tanh"); });
  }
};
template <> struct reference_kernel<onnx::Elu> {
  static void apply(context<onnx::Elu> c) {
    const auto alpha = static_cast<double>(c.attr<float>("alpha"));
    math::map_reals(c, [&](double x) { return x < 0 ? alpha * std::expm1(x) : x; });
  }
};
template <> struct reference_kernel<onnx::LeakyRelu> {
  static void apply(context<onnx::LeakyRelu> c) {
    const auto alpha = static_cast<double>(c.attr<float>("alpha"));
    math::map_reals(c, [&](double x) { return x < 0 ? alpha * x : x; });
  }
};
template <> struct reference_kernel<onnx::HardSigmoid> {
  static void apply(context<onnx::HardSigmoid> c) {
    const auto alpha = static_cast<double>(c.attr<float>("alpha")), beta = static_cast<double>(c.attr<float>("beta"));
    math::map_reals(c, [&](double x) { return std::clamp(alpha * x + beta, 0.0, 1.0); });
  }
};

namespace onnx {
struct activation_family : family<Celu, Clip, Dropout, Elu, GeGLU, Gelu, HardSigmoid, HardSwish, Hardmax, LeakyRelu,
                                  LogCumSumExp, LogSoftmax, Mish, PRelu, Relu, Selu, Shrink, Sigmoid, Softmax, Softplus,
                                  Softsign, SwiGLU, Swish, Tanh, ThresholdedRelu> {};
}  // namespace onnx

}  // namespace graft
