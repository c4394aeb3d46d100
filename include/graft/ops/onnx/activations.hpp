#pragma once

#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
/// Works along `axis`; before opset 13, along all dims from there on.
struct softmax_like : category::same_shape {};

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
struct PRelu {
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
  static constexpr auto all = std::array{takes("X Y", float32), takes("X Y", bfloat16 | float16 | float64).since(28)};
};
template <> struct contract<onnx::GeGLU> : clauses {
  static constexpr auto all = std::array{takes("A B Y", reals | bfloat16), one_of("approximate", "none tanh")};
};
template <> struct contract<onnx::Shrink> : clauses {
  static constexpr auto all = std::array{takes("X Y", numbers)};
};
template <> struct contract<onnx::SwiGLU> : clauses {
  static constexpr auto all = std::array{takes("A B Y", reals | bfloat16)};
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
  static constexpr auto all =
      std::array{adopts("X Y", reals | bfloat16), takes("X Y", signed_integers).since(14), onnx::consumes_inputs};
};
template <> struct symbolic_kernel<onnx::Relu> : math::unary_kernel<math::rectify> {};

template <> struct contract<onnx::Clip> : clauses {
  static constexpr auto all = std::array{takes("input output", reals).until(10),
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
template <> struct definition<onnx::Clip> {
  static scalar apply(definition_context<onnx::Clip> c) {
    scalar x = c.load(0);
    if (c.has("min") || c.given("min")) x = max(x, c.has("min") ? c.load("min") : scalar(c.real("min")));
    return c.has("max") || c.given("max") ? min(x, c.has("max") ? c.load("max") : scalar(c.real("max"))) : x;
  }
};

template <> struct contract<onnx::Dropout> : clauses {
  static constexpr auto all = std::array{takes("data output mask", reals).until(9),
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

template <> struct definition<onnx::Dropout> {
  static scalar apply(definition_context<onnx::Dropout> c) {
    if (onnx::trains_by_default(c) || (c.has(2) && !identical(c.scalar(2), 0)))
      c.unsupported({"it draws random numbers"});
    if (c.port() != 0) c.ignore("data");
    return c.port() == 0 ? c.load(0) : scalar(condition(true));
  }
};

/// The inferer of its category would cut a mask that is drawn for the whole tensor at once.
template <> struct slice_inferer<onnx::Dropout> : math::follows<onnx::Dropout> {};

template <> struct contract<onnx::PRelu> : clauses {
  static constexpr auto all = std::array{takes("X slope Y", reals), takes("X slope Y", wide_integers).since(9),
                                         takes("X slope Y", bfloat16).since(16), onnx::consumes_inputs};
};
template <> struct shape_rule<onnx::PRelu> {
  static void apply(context<onnx::PRelu> c) {
    c.set(0, c.opset() >= 7 && c.input(1).ranked ? math::broadcast(c, c.dims(0), c.dims(1)) : c.dims(0));
  }
};

template <> struct definition<onnx::PRelu> {
  static scalar apply(defining_context c) {
    // Before opset 7 a list of slopes has one for each channel.
    const bool by_channel = c.opset() < 7 && c.rank(1) == 1 && c.rank(0) > 1;
    return math::leaky(c.load(0), by_channel ? c.load(1, {c.index()[1]}, {c.dims(0)[1]}) : c.load(1));
  }
};

template <> struct definition<onnx::Softmax> {
  static scalar apply(definition_context<onnx::Softmax> c) { return math::softmax(c, onnx::softmax_axes(c), false); }
};

template <> struct definition<onnx::LogSoftmax> {
  static scalar apply(definition_context<onnx::LogSoftmax> c) { return math::softmax(c, onnx::softmax_axes(c), true); }
};
template <> struct definition<onnx::Hardmax> {
  static scalar apply(definition_context<onnx::Hardmax> c) {
    const integer_list axes = onnx::softmax_axes(c);
    const std::size_t first = to_index(axes[0]), last = first + axes.size();
    const shape at = c.index(), row = math::part_of(c.dims(0), first, last);
    const scalar place = c.reduce(reducer::place_of_max, product(row), [&](expr k) {
      return c.load(0, math::joined(math::joined(math::part_of(at, 0, first), math::position_at(k, row)),
                                    math::part_of(at, last)));
    });
    return place == math::flat_position(math::part_of(at, first, last), row);
  }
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

template <> struct contract<onnx::Gelu> : clauses {
  static constexpr auto all = std::array{takes("X Y", reals | bfloat16), one_of("approximate", "none tanh")};
};

template <> struct definition<onnx::Sigmoid> : math::maps<scalar_function::logistic> {};
template <> struct definition<onnx::Tanh> : math::maps<scalar_function::tanh> {};
template <> struct definition<onnx::Relu> {
  static scalar apply(defining_context c) { return max(c.load(0), 0); }
};
template <> struct definition<onnx::Softplus> {
  static scalar apply(defining_context c) { return math::soft_plus(c.load(0)); }
};
template <> struct definition<onnx::Gelu> {
  static scalar apply(definition_context<onnx::Gelu> c) {
    return math::gelu(c.load(0), c.text("approximate") == "tanh");
  }
};
template <> struct definition<onnx::GeGLU> {
  static scalar apply(definition_context<onnx::GeGLU> c) {
    return math::gelu(c.load(0), c.text("approximate") == "tanh") * c.load(1);
  }
};
template <> struct definition<onnx::Elu> {
  static scalar apply(definition_context<onnx::Elu> c) { return math::exponential_unit(c.load(0), c.real("alpha")); }
};
template <> struct definition<onnx::Selu> {
  static scalar apply(definition_context<onnx::Selu> c) {
    return c.real("gamma") * math::exponential_unit(c.load(0), c.real("alpha"));
  }
};
template <> struct definition<onnx::Celu> {
  static scalar apply(definition_context<onnx::Celu> c) {
    const scalar x = c.load(0);
    return max(x, 0) + min(c.real("alpha") * scalar::of(scalar_function::expm1, x / c.real("alpha")), 0);
  }
};
template <> struct definition<onnx::LeakyRelu> {
  static scalar apply(definition_context<onnx::LeakyRelu> c) { return math::leaky(c.load(0), c.real("alpha")); }
};
template <> struct definition<onnx::HardSigmoid> {
  static scalar apply(definition_context<onnx::HardSigmoid> c) {
    return math::hard_sigmoid(c.load(0), c.real("alpha"), c.real("beta"));
  }
};
template <> struct definition<onnx::HardSwish> {
  static scalar apply(defining_context c) {
    const scalar x = c.load(0);
    return x * math::hard_sigmoid(x, 1.0 / 6, 0.5);
  }
};
template <> struct definition<onnx::Mish> {
  static scalar apply(defining_context c) {
    const scalar x = c.load(0);
    return x * tanh(math::soft_plus(x));
  }
};
template <> struct definition<onnx::Softsign> {
  static scalar apply(defining_context c) {
    const scalar x = c.load(0);
    return x / (1 + abs(x));
  }
};
template <> struct definition<onnx::Swish> {
  static scalar apply(definition_context<onnx::Swish> c) {
    const scalar x = c.load(0);
    return x * logistic(c.real("alpha") * x);
  }
};
template <> struct definition<onnx::SwiGLU> {
  static scalar apply(definition_context<onnx::SwiGLU> c) {
    const scalar x = c.load(0);
    return x * logistic(c.real("alpha") * x) * c.load(1);
  }
};
template <> struct definition<onnx::ThresholdedRelu> {
  static scalar apply(definition_context<onnx::ThresholdedRelu> c) {
    const scalar x = c.load(0);
    return where(x > c.real("alpha"), x, 0);
  }
};
template <> struct definition<onnx::Shrink> {
  static scalar apply(definition_context<onnx::Shrink> c) {
    const scalar x = c.load(0);
    return where(x < -c.real("lambd"), x + c.real("bias"), where(x > c.real("lambd"), x - c.real("bias"), 0));
  }
};

namespace onnx {
struct activation_family : family<Celu, Clip, Dropout, Elu, GeGLU, Gelu, HardSigmoid, HardSwish, Hardmax, LeakyRelu,
                                  LogCumSumExp, LogSoftmax, Mish, PRelu, Relu, Selu, Shrink, Sigmoid, Softmax, Softplus,
                                  Softsign, SwiGLU, Swish, Tanh, ThresholdedRelu> {};
}  // namespace onnx

}  // namespace graft
