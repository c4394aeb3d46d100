// Products, normalizations, losses and recurrent layers.
#pragma once

#include <graft/targets/ge/pools.hpp>
#include <graft/targets/ge/products.hpp>

namespace graft {

namespace ge {
/// Stands for "no label is ignored".
inline constexpr std::int64_t no_label = std::numeric_limits<std::int32_t>::min();

[[nodiscard]] std::int64_t ignored_label(any_context auto c) {
  return c.given("ignore_index") ? c.integer("ignore_index") : no_label;
}

/// GE's recurrent layers are time-major only.
template <operator_type To, any_context Context> void recur(Context c) {
  const bool batch_first = c.flag("layout");
  const auto flipped = [&](term x) { return batch_first && x != term::none ? transpose(c, x, {1, 0, 2}) : x; };
  const expr hidden = c.given("hidden_size") ? c.integer("hidden_size") : c.dims(2)[2];
  if (!hidden.is_constant()) return c.unsupported({"its hidden size is not known"});
  terms inputs = c.all_inputs();
  for (const std::size_t port : {0U, 5U, 6U})
    if (port < inputs.size()) inputs[port] = flipped(inputs[port]);
  attribute_list attributes = c.shared_attributes(To::decl);
  attributes.set("hidden_size", hidden.offset());
  const terms out = c.add(To::decl, inputs, attributes);
  for (std::size_t k = 0; k < out.size(); ++k)
    if (c.output(k).present())
      c.result(k, k > 0 ? flipped(out[k]) : batch_first ? transpose(c, out[0], {2, 0, 1, 3}) : out[0]);
}

/// `x` as int32, less its zero point. One of rank 1 runs along the dim that is `from_end` before the last.
[[nodiscard]] inline term centred(builder c, std::size_t port, std::size_t zero_port, std::size_t from_end) {
  const term x = cast(c, c.in(port), dtype::int32);
  if (!c.has(zero_port)) return x;
  const term zero = cast(c, c.in(zero_port), dtype::int32);
  if (c.rank(zero_port) != 1) return subtract(c, x, zero);
  // A list has one zero point for each row or column. A vector has only one of them, and must not gain a dim.
  const bool is_vector = c.input(port).ranked && c.rank(port) == 1;
  return subtract(c, x, unsqueeze(c, zero, math::count_up(1, is_vector ? 0 : from_end + 1)));
}
}  // namespace ge

template <> struct lowering<onnx::Gemm, ge::target> {
  static void apply(lowering_context<onnx::Gemm> c) {
    const bool stacked = onnx::multiplies_stack(c);
    if (stacked) (void)c.dims(1);  // only an operand of a known rank can be transposed
    const term left =
        stacked || c.input(0).dims.size() == 2 ? c.in(0) : emit<ge::Flatten>(c, {c.in(0)}, {{"axis", -1}});
    const term product =
        stacked ? ge::matrix_product(c, left, c.in(1), {0, 1, c.flag("transA") && c.rank(0) > 1, c.flag("transB")})
                : emit<ge::MatMulV2>(c, {left, c.in(1)},
                                     {{"transpose_x1", c.flag("transA")}, {"transpose_x2", c.flag("transB")}});
    const term first = ge::scaled(c, product, static_cast<double>(c.attr<float>("alpha")));
    c.result(c.has(2) && c.attr<float>("beta") != 0
                 ? ge::add(c, first, ge::scaled(c, c.in(2), static_cast<double>(c.attr<float>("beta"))))
                 : first);
  }
};

template <> struct lowering<onnx::MatMul, ge::target> {
  static void apply(lowering_context<onnx::MatMul> c) { c.result(ge::matrix_product(c, c.in(0), c.in(1))); }
};

template <> struct lowering<onnx::MatMulInteger, ge::target> {
  static void apply(lowering_context<onnx::MatMulInteger> c) {
    const term left = ge::centred(c, 0, 2, 1);
    c.result(ge::matrix_product(c, left, ge::centred(c, 1, 3, 0)));
  }
};

template <> struct lowering<onnx::Einsum, ge::target> {
  static void apply(lowering_context<onnx::Einsum> c) {
    c.result(
        emit<ge::Einsum>(c, c.all_inputs(), {{"equation", c.text("equation")}, {"N", to_signed(c.input_count())}}));
  }
};

template <> struct lowering<onnx::BatchNormalization, ge::target> {
  static void apply(lowering_context<onnx::BatchNormalization> c) {
    if (!c.flag("spatial") || onnx::trains_by_default(c) || (c.opset() < 14 && c.output_count() > 1))
      c.unsupported({"it is a training form from before opset 14"});
    term mean = c.in(3), variance = c.in(4);
    if (c.flag("training_mode")) {
      integer_list others = math::count_up(0, c.rank(0));
      others.erase(1);
      const term centred = ge::subtract(c, c.in(0), ge::reduce<ge::ReduceMean>(c, c.in(0), others));
      mean = ge::reduce<ge::ReduceMean>(c, c.in(0), others, false);
      variance = ge::reduce<ge::ReduceMean>(c, ge::multiply(c, centred, centred), others, false);
      const auto momentum = static_cast<double>(c.attr<float>("momentum"));
      for (const std::size_t k : {1U, 2U})
        c.result(k, ge::add(c, ge::scaled(c, c.in(k + 2), momentum),
                            ge::scaled(c, ge::cast(c, k == 1 ? mean : variance, c.type(k + 2)), 1 - momentum)));
    }
    c.result(
        emit<ge::BatchNorm>(c, {c.in(0), c.in(1), c.in(2), mean, variance},
                            {{"epsilon", c.attr<float>("epsilon")}, {"data_format", "NCHW"}, {"is_training", false}}));
  }
};

template <> struct lowering<onnx::InstanceNormalization, ge::target> {
  static void apply(lowering_context<onnx::InstanceNormalization> c) {
    c.result(emit<ge::InstanceNorm>(c, {c.in(0), c.in(1), c.in(2)},
                                    {{"epsilon", c.attr<float>("epsilon")}, {"data_format", "NCHW"}}));
  }
};

template <> struct lowering<onnx::GroupNormalization, ge::target> {
  static void apply(lowering_context<onnx::GroupNormalization> c) {
    // Before opset 21 there was one scale and one bias for each group.
    const auto per_channel = [&](term x) {
      if (c.opset() >= 21) return x;
      const term channels = ge::dim_of(c, c.in(0), 1);
      return ge::gather(
          c, x, ge::divide(c, ge::positions(c, channels), ge::divide(c, channels, c.index(c.integer("num_groups")))),
          0);
    };
    c.result(emit<ge::GroupNorm>(
        c, {c.in(0), per_channel(c.in(1)), per_channel(c.in(2))},
        {{"num_groups", c.integer("num_groups")}, {"eps", c.attr<float>("epsilon")}, {"is_training", false}}));
  }
};

template <> struct lowering<onnx::LayerNormalization, ge::target> {
  static void apply(lowering_context<onnx::LayerNormalization> c) {
    const integer_list axes = onnx::layer_axes(c);
    const shape normalized = math::part_of(c.dims(0), to_index(axes[0]));
    const auto fitted = [&](std::size_t port) -> term {
      if (c.rank(port) > axes.size()) c.unsupported({"its scale or bias varies outside the normalized dims"});
      if (identical(normalized, c.input(port).dims)) return c.in(port);
      return emit<ge::BroadcastTo>(c, {c.in(port), ge::dims_of(c, c.in(0), axes[0])});
    };
    const term scale = fitted(1), bias = c.has(2) ? fitted(2) : emit<ge::ZerosLike>(c, {scale});
    const terms out =
        emit<ge::LayerNormV3>(
            c, {c.in(0), scale, bias},
            {{"begin_norm_axis", axes[0]}, {"begin_params_axis", axes[0]}, {"epsilon", c.attr<float>("epsilon")}})
            .all;
    for (std::size_t k = 0; k < out.size(); ++k)
      if (c.output(k).present()) c.result(k, ge::cast(c, out[k], c.output(k).type));
  }
};

template <> struct lowering<onnx::RMSNormalization, ge::target> {
  static void apply(lowering_context<onnx::RMSNormalization> c) {
    const integer_list axes = onnx::layer_axes(c);
    const shape normalized = math::part_of(c.dims(0), to_index(axes[0]));
    const term x = ge::cast(c, c.in(0), c.type(1));
    if (identical(normalized, c.input(1).dims))
      return c.result(emit<ge::RmsNorm>(c, {x, c.in(1)}, {{"epsilon", c.attr<float>("epsilon")}}));
    const term square = ge::shifted(c, ge::reduce<ge::ReduceMean>(c, ge::multiply(c, x, x), axes),
                                    static_cast<double>(c.attr<float>("epsilon")));
    c.result(ge::multiply(c, ge::divide(c, x, emit<ge::Sqrt>(c, {square})), c.in(1)));
  }
};

template <> struct lowering<onnx::LpNormalization, ge::target> {
  static void apply(lowering_context<onnx::LpNormalization> c) {
    const term length = ge::norm(c, c.in(0), c.integer("p"), [&](term powers) {
      return ge::reduce<ge::ReduceSum>(c, powers, {c.integer("axis")});
    });
    const term zero = ge::number(c, 0, length);
    c.result(emit<ge::SelectV2>(c, {emit<ge::Equal>(c, {length, zero}), zero, ge::divide(c, c.in(0), length)}));
  }
};

template <> struct lowering<onnx::LRN, ge::target> {
  static void apply(lowering_context<onnx::LRN> c) {
    const std::int64_t size = c.integer("size");
    if (size % 2 == 0) {  // GE's window is odd
      const term x = c.in(0), channels = ge::positions(c, ge::dim_of(c, x, 1));
      const term starts = ge::subtract(c, channels, c.index((size - 1) / 2));
      const ge::taps windows(c, x, 1, starts, ge::positions(c, c.constant({size})));
      const term squares = windows.total(windows.read(ge::multiply(c, x, x), 0));
      const double alpha = static_cast<double>(c.attr<float>("alpha")) / static_cast<double>(size);
      const term base = ge::shifted(c, ge::scaled(c, squares, alpha), static_cast<double>(c.attr<float>("bias")));
      const term beta = ge::number(c, static_cast<double>(c.attr<float>("beta")), x);
      return c.result(ge::divide(c, x, emit<ge::Pow>(c, {base, beta})));
    }
    c.result(emit<ge::LRN>(c, {c.in(0)},
                           {{"depth_radius", size / 2},
                            {"alpha", c.attr<float>("alpha") / static_cast<float>(size)},
                            {"beta", c.attr<float>("beta")},
                            {"bias", c.attr<float>("bias")}}));
  }
};

template <> struct lowering<onnx::NegativeLogLikelihoodLoss, ge::target> {
  static void apply(lowering_context<onnx::NegativeLogLikelihoodLoss> c) {
    // GE takes the ranks 2 and 4 only, so the dims after the classes become a row of an image.
    const bool fits = c.rank(0) == 2 || c.rank(0) == 4;
    const term scores = fits ? c.in(0) : ge::reshape(c, c.in(0), c.constant({0, 0, 1, -1})),
               labels = fits ? c.in(1) : ge::reshape(c, c.in(1), c.constant({0, 1, -1}));
    const term loss = emit<ge::NLLLoss>(c, {scores, labels, c.in(2)},
                                        {{"reduction", c.text("reduction")}, {"ignore_index", ge::ignored_label(c)}});
    c.result(fits || c.text("reduction") != "none" ? loss : ge::reshape(c, loss, ge::shape_of(c, c.in(1))));
  }
};

template <> struct lowering<onnx::SoftmaxCrossEntropyLoss, ge::target> {
  static void apply(lowering_context<onnx::SoftmaxCrossEntropyLoss> c) {
    c.results(
        emit<ge::SoftmaxCrossEntropyLoss>(c, {c.in(0), c.in(1), c.in(2)},
                                          {{"reduction", c.text("reduction")}, {"ignore_index", ge::ignored_label(c)}})
            .all);
  }
};

template <> struct lowering<onnx::GRU, ge::target> {
  static void apply(lowering_context<onnx::GRU> c) { ge::recur<ge::CommonGRU>(c); }
};
template <> struct lowering<onnx::LSTM, ge::target> {
  static void apply(lowering_context<onnx::LSTM> c) { ge::recur<ge::CommonLSTM>(c); }
};

}  // namespace graft
