// What ONNX's specification allows of normalizations, losses and optimizers.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/onnx/normalization.hpp>
#include <graft/ops/onnx/training.hpp>

namespace graft {

template <> struct contract<onnx::Adagrad> : clauses {
  static constexpr std::array all{takes("R", float32 | float64), takes("T", int64),
                                  takes("inputs outputs", float32 | float64).apart()};
};
template <> struct contract<onnx::Adam> : clauses {
  static constexpr std::array all{takes("R", float32 | float64), takes("T", int64),
                                  takes("inputs outputs", float32 | float64).apart()};
};
template <> struct contract<onnx::BatchNormalization> : clauses {
  static constexpr std::array all{
      takes("X scale B input_mean input_var Y running_mean running_var saved_mean saved_var", reals).until(13),
      takes("X scale B Y", reals | bfloat16).since(14).until(14),
      takes("input_mean input_var running_mean running_var", reals | bfloat16).since(14),
      takes("X Y", reals | bfloat16).since(15),
      takes("scale B", reals | bfloat16).since(15),
      has_output("saved_mean").until(13),
      has_output("saved_var").until(13),
      has_attribute("consumed_inputs", attribute_kind::integers).needed().until(5),
      has_attribute("is_test").until(6),
      has_attribute("spatial").until(8),
      has_attribute("training_mode").since(14)};
  static void apply(contract_context<onnx::BatchNormalization> c) {
    if (c.opset() < 14) return;
    const std::size_t wanted = c.flag("training_mode") ? 3 : 1;
    c.check(c.output_count() == wanted, {"expected ", wanted, " outputs in this mode, found ", c.output_count()});
  }
};
template <> struct contract<onnx::Gradient> : clauses {
  static constexpr std::array all{takes("Inputs", classic).apart(), takes("Outputs", reals).apart()};
};
template <> struct contract<onnx::GroupNormalization> : clauses {
  static constexpr std::array all{takes("X scale bias Y", reals | bfloat16), has_attribute("stash_type").since(21)};
  static void apply(contract_context<onnx::GroupNormalization> c) {
    c.check(c.opset() >= 21, {"it is deprecated at opset ", c.opset()});
    const expr channels = c.dims(0, 2)[1], groups = c.integer("num_groups");
    c.require(groups >= 1 && equal(floor_mod(channels, groups), 0),
              {"expected a multiple of ", groups, " channels, found ", channels});
    for (const std::size_t port : {1U, 2U}) math::expect_dims(c, port, {channels});
  }
};
template <> struct contract<onnx::InstanceNormalization> : clauses {
  static constexpr std::array all{takes("input scale B output", reals),
                                  takes("input scale B output", bfloat16).since(22),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::LRN> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13)};
  static void apply(contract_context<onnx::LRN> c) {
    c.check(c.integer("size") >= 1, {"expected a positive size, found ", c.integer("size")});
  }
};
template <> struct contract<onnx::LayerNormalization> : clauses {
  static constexpr std::array all{takes("X", reals | bfloat16).until(16),
                                  takes("Scale B Y", reals | bfloat16).until(16),
                                  takes("X Scale B Y", reals | bfloat16).since(17),
                                  takes("Mean InvStdDev", bfloat16 | float32), has_any_attribute()};
  static void apply(contract_context<onnx::LayerNormalization> c) {
    for (const std::size_t port : {1U, 2U}) math::stretch(c, port, c.dims(0));
  }
};
template <> struct contract<onnx::LpNormalization> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
  static void apply(contract_context<onnx::LpNormalization> c) {
    c.check(c.integer("p") == 1 || c.integer("p") == 2, {"expected 1 or 2 as p, found ", c.integer("p")});
    (void)c.axis(c.integer("axis"), c.rank(0));
  }
};
template <> struct contract<onnx::MeanVarianceNormalization> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13),
                                  has_attribute("epsilon").since(29)};
  static void apply(contract_context<onnx::MeanVarianceNormalization> c) {
    if (c.given("axes")) (void)onnx::variance_axes(c);
  }
};
template <> struct contract<onnx::Momentum> : clauses {
  static constexpr std::array all{takes("R", float32 | float64), takes("T", int64),
                                  takes("inputs outputs", float32 | float64).apart()};
};
template <> struct contract<onnx::NegativeLogLikelihoodLoss> : clauses {
  static constexpr std::array all{takes("input weight loss", reals), takes("input weight loss", bfloat16).since(22),
                                  takes("target", indices), one_of("reduction", "none sum mean").advised()};
  static void apply(contract_context<onnx::NegativeLogLikelihoodLoss> c) { math::expect_dims(c, 2, {c.dims(0, 2)[1]}); }
};
template <> struct contract<onnx::RMSNormalization> : clauses {
  static constexpr std::array all{takes("X", reals | bfloat16), takes("scale Y", reals | bfloat16)};
  static void apply(contract_context<onnx::RMSNormalization> c) { math::stretch(c, 1, c.dims(0)); }
};
template <> struct contract<onnx::SoftmaxCrossEntropyLoss> : clauses {
  static constexpr std::array all{takes("scores weights output log_prob", reals),
                                  takes("scores weights output log_prob", bfloat16).since(13), takes("labels", indices),
                                  one_of("reduction", "none sum mean").advised()};
};

}  // namespace graft
