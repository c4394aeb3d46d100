// Raising elementwise operators and generators.
#pragma once

#include <graft/targets/onnx/terms.hpp>

namespace graft {

namespace onnx {
template <operator_type To> void softmax(builder c, const integer_list& axes) {
  if (axes.size() == 1) return c.result(emit<To>(c, {c.in(0)}, {{"axis", axes[0]}}));
  const bool are_last = std::ranges::all_of(axes, [&](std::int64_t axis) { return axis >= axes[0]; }) &&
                        to_index(axes[0]) + axes.size() == c.rank(0);
  if (axes.empty() || !are_last) c.unsupported({"it works along several axes"});
  const term rows = emit<To>(c, {emit<Flatten>(c, {c.in(0)}, {{"axis", axes[0]}})}, {{"axis", 1}});
  c.result(emit<Reshape>(c, {rows, emit<Shape>(c, {c.in(0)})}, {{"allowzero", 1}}));
}

/// A tensor with the dims that input 0 lists.
[[nodiscard]] inline term blank(builder c) { return emit<ConstantOfShape>(c, {index_input(c, 0)}); }

/// A random operator with the seed of the GE node, which has none if both its seeds are 0.
template <operator_type To> [[nodiscard]] term seeded(any_context auto c, term input, attribute_list attributes = {}) {
  if (c.integer("seed") != 0 || c.integer("seed2") != 0) attributes.set("seed", static_cast<float>(c.integer("seed")));
  return c.add(To::decl, {input}, std::move(attributes))[0];
}
}  // namespace onnx

template <> struct lowering<ge::Cumsum, onnx::target> : becomes<onnx::CumSum> {};

template <> struct lowering<ge::AccumulateNV2, onnx::target> {
  static void apply(lowering_context<ge::AccumulateNV2> c) { c.result(emit<onnx::Sum>(c, c.all_inputs())); }
};
template <> struct lowering<ge::LeftShift, onnx::target> {
  static void apply(lowering_context<ge::LeftShift> c) {
    c.result(emit<onnx::BitShift>(c, {c.in(0), c.in(1)}, {{"direction", "LEFT"}}));
  }
};
template <> struct lowering<ge::RightShift, onnx::target> {
  static void apply(lowering_context<ge::RightShift> c) {
    c.result(emit<onnx::BitShift>(c, {c.in(0), c.in(1)}, {{"direction", "RIGHT"}}));
  }
};
template <> struct lowering<ge::Mod, onnx::target> {
  static void apply(lowering_context<ge::Mod> c) { c.result(emit<onnx::Mod>(c, {c.in(0), c.in(1)}, {{"fmod", 1}})); }
};
template <> struct lowering<ge::NotEqual, onnx::target> {
  static void apply(lowering_context<ge::NotEqual> c) {
    c.result(emit<onnx::Not>(c, {emit<onnx::Equal>(c, {c.in(0), c.in(1)})}));
  }
};

template <> struct lowering<ge::FloorMod, onnx::target> {
  static void apply(lowering_context<ge::FloorMod> c) {
    if (is_integer(c.type(0))) return c.become(onnx::Mod::decl);
    c.result(emit<onnx::Sub>(
        c, {c.in(0), emit<onnx::Mul>(c, {emit<onnx::Floor>(c, {emit<onnx::Div>(c, {c.in(0), c.in(1)})}), c.in(1)})}));
  }
};

template <> struct lowering<ge::Select, onnx::target> {
  static void apply(lowering_context<ge::Select> c) {
    ge::expect_aligned_condition(c);
    c.become(onnx::Where::decl);
  }
};

template <> struct lowering<ge::ClipByValue, onnx::target> {
  static void apply(lowering_context<ge::ClipByValue> c) {
    if (c.rank(1) == 0 && c.rank(2) == 0) return c.become(onnx::Clip::decl);
    c.result(emit<onnx::Min>(c, {emit<onnx::Max>(c, {c.in(0), c.in(1)}), c.in(2)}));
  }
};

template <> struct lowering<ge::Celu, onnx::target> {
  static void apply(lowering_context<ge::Celu> c) {
    if (c.attr<float>("alpha1") != c.attr<float>("alpha2") || c.attr<float>("alpha3") != 1)
      c.unsupported({"its alphas differ"});
    c.result(emit<onnx::Celu>(c, {c.in(0)}, {{"alpha", c.attr<float>("alpha1")}}));
  }
};

template <> struct lowering<ge::LeakyRelu, onnx::target> {
  static void apply(lowering_context<ge::LeakyRelu> c) {
    c.result(emit<onnx::LeakyRelu>(c, {c.in(0)}, {{"alpha", c.attr<float>("negative_slope")}}));
  }
};

template <> struct lowering<ge::PRelu, onnx::target> {
  static void apply(lowering_context<ge::PRelu> c) {  // GE's notes put a list of weights along the channels, and its
                                                      // shape function and its ONNX plugin along the last dim.
    const bool is_list = c.rank(1) == 1 && c.rank(0) > 2 && c.input(1).count() != 1;
    const bool by_channel = is_list && identical(c.dims(1)[0], c.dims(0)[1]),
               by_last = is_list && identical(c.dims(1)[0], c.dims(0).back());
    if (is_list && by_channel == by_last) c.unsupported({"it is not clear along which dim its weights run"});
    c.result(emit<onnx::PRelu>(
        c, {c.in(0), onnx::unsqueeze(c, c.in(1), math::count_up(1, by_channel ? c.rank(0) - 1 : 0))}));
  }
};

template <> struct lowering<ge::Swish, onnx::target> {
  static void apply(lowering_context<ge::Swish> c) {
    c.result(emit<onnx::Mul>(
        c, {c.in(0), emit<onnx::Sigmoid>(
                         c, {emit<onnx::Mul>(c, {c.in(0), onnx::number(c, c.attr<float>("scale"), c.in(0))})})}));
  }
};

template <> struct lowering<ge::SoftmaxV2, onnx::target> {
  static void apply(lowering_context<ge::SoftmaxV2> c) { onnx::softmax<onnx::Softmax>(c, ge::softmax_axes(c)); }
};
template <> struct lowering<ge::LogSoftmaxV2, onnx::target> {
  static void apply(lowering_context<ge::LogSoftmaxV2> c) { onnx::softmax<onnx::LogSoftmax>(c, ge::softmax_axes(c)); }
};

template <> struct lowering<ge::Cast, onnx::target> {
  static void apply(lowering_context<ge::Cast> c) {
    c.result(onnx::cast(c, c.in(0), from_ge_number(c.integer("dst_type"))));
  }
};

template <std::derived_from<ge::holds_value> Op> struct lowering<Op, onnx::target> {
  static void apply(lowering_context<Op> c) {
    if (!c.given("value")) return c.unsupported({"the file does not hold its data"});
    tensor data = *c.template find<tensor>("value");
    if (data.type == dtype::string && data.strings.empty())
      data.strings =
          unpack_ge_strings(std::exchange(data.data, {}).view(), to_index(checked_product(data.dims).value_or(0)));
    const bool complete =
        data.source || (data.type == dtype::string ? to_signed(data.strings.size()) == checked_product(data.dims)
                                                   : data.byte_size() == to_signed(data.data.size()));
    if (!complete) c.unsupported({"the file does not hold its data"});
    c.result(c.constant(data));
  }
};

template <> struct lowering<ge::Fill, onnx::target> {
  static void apply(lowering_context<ge::Fill> c) {
    c.result(emit<onnx::Expand>(c, {onnx::scalar(c, c.in(1)), onnx::index_input(c, 0)}));
  }
};
template <> struct lowering<ge::Shape, onnx::target> {
  static void apply(lowering_context<ge::Shape> c) { onnx::typed_results(c, {emit<onnx::Shape>(c, {c.in(0)})}); }
};
template <> struct lowering<ge::Size, onnx::target> {
  static void apply(lowering_context<ge::Size> c) { onnx::typed_results(c, {emit<onnx::Size>(c, {c.in(0)})}); }
};
template <> struct lowering<ge::ZerosLike, onnx::target> {
  static void apply(lowering_context<ge::ZerosLike> c) {
    c.result(emit<onnx::Expand>(c, {onnx::number(c, 0, c.in(0)), emit<onnx::Shape>(c, {c.in(0)})}));
  }
};

template <> struct lowering<ge::RandomStandardNormal, onnx::target> {
  static void apply(lowering_context<ge::RandomStandardNormal> c) {
    onnx::typed_results(c, {onnx::seeded<onnx::RandomNormalLike>(c, onnx::blank(c))});
  }
};
template <> struct lowering<ge::RandomUniform, onnx::target> {
  static void apply(lowering_context<ge::RandomUniform> c) {
    onnx::typed_results(c, {onnx::seeded<onnx::RandomUniformLike>(c, onnx::blank(c))});
  }
};
template <> struct lowering<ge::Multinomial, onnx::target> {
  static void apply(lowering_context<ge::Multinomial> c) {
    onnx::typed_results(c, {onnx::seeded<onnx::Multinomial>(c, c.in(0), {{"sample_size", c.constants(1)[0]}})});
  }
};

template <> struct lowering<ge::Empty, onnx::target> {
  static void apply(lowering_context<ge::Empty> c) { onnx::typed_results(c, {onnx::blank(c)}); }
};

template <> struct lowering<ge::Rank, onnx::target> {
  static void apply(lowering_context<ge::Rank> c) {
    onnx::typed_results(c, {emit<onnx::Size>(c, {emit<onnx::Shape>(c, {c.in(0)})})});
  }
};

template <> struct lowering<ge::StatelessBernoulliV2, onnx::target> {
  static void apply(lowering_context<ge::StatelessBernoulliV2> c) {
    onnx::typed_results(c, {emit<onnx::Bernoulli>(c, {c.in(0)})});
  }
};

template <> struct lowering<ge::RandomUniformInt, onnx::target> {
  static void apply(lowering_context<ge::RandomUniformInt> c) {
    const term least = onnx::cast(c, c.in(1), dtype::float64),
               span = onnx::subtract(c, onnx::cast(c, c.in(2), dtype::float64), least);
    const term share = onnx::cast(c, onnx::seeded<onnx::RandomUniformLike>(c, onnx::blank(c)), dtype::float64);
    onnx::typed_results(c, {emit<onnx::Floor>(c, {onnx::add(c, onnx::multiply(c, share, span), least)})});
  }
};

}  // namespace graft
