// What onnxruntime's optimizers fuse, taken apart again.
#pragma once

#include <graft/ops/microsoft/fused.hpp>
#include <graft/targets/standard/terms.hpp>

namespace graft {

namespace microsoft {
[[nodiscard]] inline term activated(builder c, term x, std::string_view name, const std::vector<float>& numbers) {
  const auto is = [&](std::string_view known, std::size_t count) { return name == known && numbers.size() >= count; };
  if (name.empty()) return x;
  if (is("Relu", 0)) return emit<onnx::Relu>(c, {x});
  if (is("Sigmoid", 0)) return emit<onnx::Sigmoid>(c, {x});
  if (is("Tanh", 0)) return emit<onnx::Tanh>(c, {x});
  if (is("HardSwish", 0)) return emit<onnx::HardSwish>(c, {x});
  if (is("Softplus", 0)) return emit<onnx::Softplus>(c, {x});
  if (is("Elu", 1)) return emit<onnx::Elu>(c, {x}, {{"alpha", numbers[0]}});
  if (is("ThresholdedRelu", 1)) return emit<onnx::ThresholdedRelu>(c, {x}, {{"alpha", numbers[0]}});
  if (is("LeakyRelu", 1)) return emit<onnx::LeakyRelu>(c, {x}, {{"alpha", numbers[0]}});
  if (is("HardSigmoid", 2)) return emit<onnx::HardSigmoid>(c, {x}, {{"alpha", numbers[0]}, {"beta", numbers[1]}});
  if (is("Clip", 2)) return emit<onnx::Clip>(c, {x, onnx::number(c, numbers[0], x), onnx::number(c, numbers[1], x)});
  c.unsupported({"its activation is ", quote(name), " with ", numbers.size(), " parameters"});
  return x;
}

/// onnxruntime adds the skip connection in float32, where a sum of halves does not overflow.
[[nodiscard]] inline term widened(builder c, std::size_t port) {
  return is_half(c.type(port)) ? onnx::as_float(c, c.in(port)) : c.in(port);
}
[[nodiscard]] inline term skip_sum(builder c, std::size_t bias) {
  return onnx::add(c, onnx::add(c, widened(c, 0), widened(c, 1)), widened(c, bias));
}

[[nodiscard]] inline term fast_gelu(builder c, term x) { return emit<onnx::Gelu>(c, {x}, {{"approximate", "tanh"}}); }
}  // namespace microsoft

template <> struct expansion<microsoft::BiasAdd> {
  static void apply(lowering_context<microsoft::BiasAdd> c) {
    c.result(onnx::add(c, onnx::add(c, c.in(0), c.in(1)), c.in(2)));
  }
};

template <> struct expansion<microsoft::Gelu> {
  static void apply(lowering_context<microsoft::Gelu> c) { c.result(emit<onnx::Gelu>(c, {c.in(0)})); }
};

template <> struct expansion<microsoft::BiasGelu> {
  static void apply(lowering_context<microsoft::BiasGelu> c) {
    c.result(emit<onnx::Gelu>(c, {onnx::add(c, c.in(0), c.in(1))}));
  }
};

template <> struct expansion<microsoft::FastGelu> {
  static void apply(lowering_context<microsoft::FastGelu> c) {
    c.result(microsoft::fast_gelu(c, onnx::add(c, c.in(0), c.in(1))));
  }
};

template <> struct expansion<microsoft::GemmFastGelu> {
  static void apply(lowering_context<microsoft::GemmFastGelu> c) {
    c.result(microsoft::fast_gelu(c, onnx::add(c, emit<onnx::MatMul>(c, {c.in(0), c.in(1)}), c.in(2))));
  }
};

template <> struct expansion<microsoft::QuickGelu> {
  static void apply(lowering_context<microsoft::QuickGelu> c) {
    c.result(onnx::multiply(c, c.in(0), emit<onnx::Sigmoid>(c, {onnx::scaled(c, c.in(0), c.attr<float>("alpha"))})));
  }
};

template <> struct expansion<microsoft::BiasSplitGelu> {
  static void apply(lowering_context<microsoft::BiasSplitGelu> c) {
    const terms halves =
        emit<onnx::Split>(c, {onnx::add(c, c.in(0), c.in(1))}, {{"axis", -1}, {"num_outputs", 2}}, 2).all;
    c.result(onnx::multiply(c, halves[0], emit<onnx::Gelu>(c, {halves[1]})));
  }
};

template <> struct expansion<microsoft::FusedConv> {
  static void apply(lowering_context<microsoft::FusedConv> c) {
    const term sums = c.add(onnx::Conv::decl, {c.in(0), c.in(1), c.in(2)}, c.shared_attributes(onnx::Conv::decl))[0];
    c.result(microsoft::activated(c, onnx::add(c, sums, c.in(3)), c.text("activation"),
                                  c.attr<std::vector<float>>("activation_params")));
  }
};

template <> struct expansion<microsoft::FusedGemm> {
  static void apply(lowering_context<microsoft::FusedGemm> c) {
    std::vector<float> numbers;
    if (c.given("activation_alpha")) numbers.push_back(c.attr<float>("activation_alpha"));
    if (c.given("activation_alpha") && c.given("activation_beta")) numbers.push_back(c.attr<float>("activation_beta"));
    const term sums = c.add(onnx::Gemm::decl, c.all_inputs(), c.shared_attributes(onnx::Gemm::decl))[0];
    c.result(microsoft::activated(c, sums, c.text("activation"), numbers));
  }
};

template <> struct expansion<microsoft::FusedMatMul> {
  static void apply(lowering_context<microsoft::FusedMatMul> c) {
    const auto operand = [&](std::size_t port, bool rows_first, bool flipped) {
      if (!rows_first && !flipped) return c.in(port);
      integer_list order = math::count_up(0, c.rank(port));
      if (rows_first && order.size() > 2) std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
      if (flipped && order.size() > 1) std::swap(order[order.size() - 1], order[order.size() - 2]);
      return onnx::transpose(c, c.in(port), order);
    };
    const term sums = emit<onnx::MatMul>(
        c, {operand(0, c.flag("transBatchA"), c.flag("transA")), operand(1, c.flag("transBatchB"), c.flag("transB"))});
    c.result(onnx::scaled(c, sums, c.attr<float>("alpha")));
  }
};

template <> struct expansion<microsoft::SimplifiedLayerNormalization> {
  static void apply(lowering_context<microsoft::SimplifiedLayerNormalization> c) {
    c.result(emit<onnx::RMSNormalization>(c, {c.in(0), c.in(1)},
                                          {{"axis", c.integer("axis")}, {"epsilon", c.attr<float>("epsilon")}}));
  }
};

template <> struct expansion<microsoft::SkipLayerNormalization> {
  static void apply(lowering_context<microsoft::SkipLayerNormalization> c) {
    const term sum = microsoft::skip_sum(c, 4);
    terms out = emit<onnx::LayerNormalization>(c, {sum, microsoft::widened(c, 2), microsoft::widened(c, 3)},
                                               {{"epsilon", c.attr<float>("epsilon")}}, 3)
                    .all;
    out.push_back(sum);
    onnx::typed_results(c, out);
  }
};

template <> struct expansion<microsoft::SkipSimplifiedLayerNormalization> {
  static void apply(lowering_context<microsoft::SkipSimplifiedLayerNormalization> c) {
    const term sum = microsoft::skip_sum(c, 3);
    onnx::typed_results(
        c, {emit<onnx::RMSNormalization>(c, {sum, microsoft::widened(c, 2)}, {{"epsilon", c.attr<float>("epsilon")}})});
    if (c.output(3).present()) c.result(3, onnx::cast(c, sum, c.type(0)));
  }
};

}  // namespace graft
