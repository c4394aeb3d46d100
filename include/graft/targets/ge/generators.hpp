// Constants, sizes and random tensors.
#pragma once

#include <graft/targets/ge/terms.hpp>

namespace graft {

namespace ge {
/// GE seeds with integers, and takes 0 as no seed.
[[nodiscard]] inline std::int64_t integer_seed(float seed) {
  return std::abs(seed) < 1e18F ? static_cast<std::int64_t>(seed) : 0;
}

/// The second seed tells a seed of 0 from none.
[[nodiscard]] inline std::int64_t second_seed(std::optional<float> seed) {
  if (!seed) return 0;
  return integer_seed(*seed) != 0 ? integer_seed(*seed) : 1;
}

[[nodiscard]] std::optional<float> seed_of(any_context auto c) {
  return c.given("seed") ? std::optional(c.template attr<float>("seed")) : std::nullopt;
}

template <operator_type To> [[nodiscard]] term random(builder c, term dims, dtype type, std::optional<float> seed) {
  return emit<To>(c, {dims}, {{"dtype", type}, {"seed", integer_seed(seed.value_or(0))}, {"seed2", second_seed(seed)}});
}
}  // namespace ge

template <> struct lowering<onnx::Constant, ge::target> {
  static void apply(lowering_context<onnx::Constant> c) {
    const fact& inferred = c.output(0);
    if (const auto* data = c.find<tensor>("value")) return c.result(c.constant(*data));
    if (const auto* list = c.find<std::vector<std::int64_t>>("value_ints"))
      return c.result(c.constant(make_vector(*list)));
    if (const auto* list = c.find<std::vector<float>>("value_floats")) return c.result(c.constant(make_vector(*list)));
    if (c.given("value_int")) return c.result(c.index(c.integer("value_int")));
    if (c.given("value_float")) return c.result(c.constant(make_scalar(c.attr<float>("value_float"))));
    if (c.given("sparse_value")) return c.unsupported({"its value is sparse"});
    c.result(c.constant(tensor{inferred.type,
                               *constant_dims(inferred),
                               {},
                               c.given("value_strings") ? *c.find<std::vector<std::string>>("value_strings")
                                                        : std::vector{std::string(c.text("value_string"))}}));
  }
};

template <> struct lowering<onnx::ConstantOfShape, ge::target> {
  static void apply(lowering_context<onnx::ConstantOfShape> c) {
    tensor filler = c.given("value") ? *c.find<tensor>("value") : make_scalar(0.0F);
    filler.dims.clear();
    c.result(emit<ge::Fill>(c, {c.in(0), c.constant(filler)}));
  }
};

template <> struct lowering<onnx::Shape, ge::target> {
  static void apply(lowering_context<onnx::Shape> c) {
    const term all = ge::shape_of(c, c.in(0));
    c.result(c.flag("start") || c.given("end")
                 ? ge::slice(c, all, 0, c.integer("start"), c.given("end") ? c.integer("end") : int64_max)
                 : all);
  }
};

template <> struct lowering<onnx::Size, ge::target> {
  static void apply(lowering_context<onnx::Size> c) {
    c.result(emit<ge::Size>(c, {c.in(0)}, {{"dtype", info(dtype::int64).ge_number}}));
  }
};

template <> struct lowering<onnx::EyeLike, ge::target> {
  static void apply(lowering_context<onnx::EyeLike> c) {
    const term rows = ge::unsqueeze(c, ge::positions(c, ge::dim_of(c, c.in(0), 0)), {1}),
               columns = ge::positions(c, ge::dim_of(c, c.in(0), 1));
    c.result(ge::cast(c, emit<ge::Equal>(c, {ge::add(c, rows, c.index(c.integer("k"))), columns}), c.output(0).type));
  }
};

template <std::derived_from<onnx::random_source> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    const auto real = [](float value) { return static_cast<double>(value); };
    const std::optional<float> seed = ge::seed_of(c);
    term dims = term::none;
    if constexpr (declares<Op>("shape"))
      dims = c.constant(c.list("shape"));
    else
      dims = ge::shape_of(c, c.in(0));
    if constexpr (declares<Op>("mean")) {
      c.result(ge::shifted(c,
                           ge::scaled(c, ge::random<ge::RandomStandardNormal>(c, dims, c.output(0).type, seed),
                                      real(c.template attr<float>("scale"))),
                           real(c.template attr<float>("mean"))));
    } else if constexpr (declares<Op>("low")) {
      const double low = real(c.template attr<float>("low"));
      c.result(ge::shifted(c,
                           ge::scaled(c, ge::random<ge::RandomUniform>(c, dims, c.output(0).type, seed),
                                      real(c.template attr<float>("high")) - low),
                           low));
    } else {
      c.result(ge::cast(c, emit<ge::Less>(c, {ge::random<ge::RandomUniform>(c, dims, c.type(0), seed), c.in(0)}),
                        c.output(0).type));
    }
  }
};

template <> struct lowering<onnx::Multinomial, ge::target> {
  static void apply(lowering_context<onnx::Multinomial> c) {
    const std::optional<float> seed = ge::seed_of(c);
    c.result(emit<ge::Multinomial>(
        c, {c.in(0), ge::cast(c, c.index(c.integer("sample_size")), dtype::int32)},
        {{"dtype", c.output(0).type}, {"seed", ge::integer_seed(seed.value_or(0))}, {"seed2", ge::second_seed(seed)}}));
  }
};

template <> struct lowering<onnx::Dropout, ge::target> {
  static void apply(lowering_context<onnx::Dropout> c) {
    if (onnx::trains_by_default(c)) return c.unsupported({"it is a training form from before opset 7"});
    if (!c.has(2) || identical(c.scalar(2), 0)) {
      c.result(c.in(0));
      if (c.output(1).present())
        c.result(1, emit<ge::Fill>(c, {ge::shape_of(c, c.in(0)), ge::cast(c, c.index(1), c.output(1).type)}));
      return;
    }
    const term given = c.has(1) ? ge::cast(c, c.in(1), c.type(0)) : ge::number(c, 0.5, c.in(0));
    const term ratio = ge::multiply(c, given, ge::cast(c, c.in(2), c.type(0)));
    const auto seed = c.given("seed") ? std::optional(static_cast<float>(c.integer("seed"))) : std::nullopt;
    const term kept =
        emit<ge::GreaterEqual>(c, {ge::random<ge::RandomUniform>(c, ge::shape_of(c, c.in(0)), c.type(0), seed), ratio});
    c.results({ge::divide(c, ge::multiply(c, c.in(0), ge::cast(c, kept, c.type(0))),
                          ge::subtract(c, ge::number(c, 1, ratio), ratio)),
               kept});
  }
};

template <> struct lowering<onnx::SequenceEmpty, ge::target> {
  static void apply(lowering_context<onnx::SequenceEmpty> c) {
    c.result(emit<ge::SequenceEmpty>(c, {}, {{"dtype", onnx::type_or(c.integer("dtype"))}}));
  }
};

}  // namespace graft
