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
      has_attribute("is_test", attribute_kind::integer).until(6),
      has_attribute("spatial").until(8),
      has_attribute("training_mode").since(14)};
};
template <> struct contract<onnx::Gradient> : clauses {
  static constexpr std::array all{takes("Inputs", classic).apart(), takes("Outputs", reals).apart()};
};
template <> struct contract<onnx::GroupNormalization> : clauses {
  static constexpr std::array all{takes("X scale bias Y", reals | bfloat16), has_attribute("stash_type").since(21)};
};
template <> struct contract<onnx::InstanceNormalization> : clauses {
  static constexpr std::array all{takes("input scale B output", reals),
                                  takes("input scale B output", bfloat16).since(22),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::LRN> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13)};
};
template <> struct contract<onnx::LayerNormalization> : clauses {
  static constexpr std::array all{takes("X Scale B Y", reals | bfloat16), takes("Mean InvStdDev", bfloat16 | float32)};
};
template <> struct contract<onnx::LpNormalization> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::MeanVarianceNormalization> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13),
                                  has_attribute("epsilon").since(29)};
};
template <> struct contract<onnx::Momentum> : clauses {
  static constexpr std::array all{takes("R", float32 | float64), takes("T", int64),
                                  takes("inputs outputs", float32 | float64).apart()};
};
template <> struct contract<onnx::NegativeLogLikelihoodLoss> : clauses {
  static constexpr std::array all{takes("input weight loss", reals), takes("input weight loss", bfloat16).since(22),
                                  takes("target", indices), one_of("reduction", "none sum mean")};
};
template <> struct contract<onnx::RMSNormalization> : clauses {
  static constexpr std::array all{takes("X", reals | bfloat16), takes("scale Y", reals | bfloat16)};
};
template <> struct contract<onnx::SoftmaxCrossEntropyLoss> : clauses {
  static constexpr std::array all{takes("scores weights output log_prob", reals),
                                  takes("scores weights output log_prob", bfloat16).since(13), takes("labels", indices),
                                  one_of("reduction", "none sum mean")};
};

}  // namespace graft
