// What ONNX's specification allows of activations.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/onnx/activations.hpp>

namespace graft {

template <> struct contract<onnx::Celu> : clauses {
  static constexpr std::array all{takes("X Y", float32), takes("X Y", bfloat16 | float16 | float64).since(28)};
};
template <> struct contract<onnx::Clip> : clauses {
  static constexpr std::array all{takes("input output", reals).until(10),
                                  takes("input min max output", reals).since(11),
                                  takes("input min max output", integers).since(12),
                                  takes("input min max output", bfloat16).since(13),
                                  has_input("min").since(11),
                                  has_input("max").since(11),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5),
                                  has_attribute("max").until(10),
                                  has_attribute("min").until(10)};
  static void apply(contract_context<onnx::Clip> c) { c.expect_one_element({1, 2}); }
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
                                  has_input("ratio").since(12),
                                  has_input("training_mode").since(12),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5),
                                  has_attribute("is_test").until(6),
                                  has_attribute("ratio").until(11),
                                  has_attribute("seed").since(12)};
  static void apply(contract_context<onnx::Dropout> c) { c.expect_rank({1, 2}, 0, 0); }
};
template <> struct contract<onnx::Elu> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::GeGLU> : clauses {
  static constexpr std::array all{takes("A B Y", reals | bfloat16), one_of("approximate", "none tanh")};
};
template <> struct contract<onnx::Gelu> : clauses {
  static constexpr std::array all{takes("X Y", reals | bfloat16), one_of("approximate", "none tanh")};
};
template <> struct contract<onnx::HardSigmoid> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::HardSwish> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Hardmax> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13)};
};
template <> struct contract<onnx::LeakyRelu> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(16),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::LogCumSumExp> : clauses {
  static constexpr std::array all{takes("X Y", reals | bfloat16)};
};
template <> struct contract<onnx::LogSoftmax> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13)};
};
template <> struct contract<onnx::Mish> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::PRelu> : clauses {
  static constexpr std::array all{takes("X slope Y", reals), takes("X slope Y", wide_integers).since(9),
                                  takes("X slope Y", bfloat16).since(16),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Relu> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13),
                                  takes("X Y", signed_integers).since(14),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Selu> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Shrink> : clauses {
  static constexpr std::array all{takes("X Y", numbers)};
};
template <> struct contract<onnx::Sigmoid> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Softmax> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13)};
};
template <> struct contract<onnx::Softplus> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Softsign> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::SwiGLU> : clauses {
  static constexpr std::array all{takes("A B Y", reals | bfloat16)};
};
template <> struct contract<onnx::Swish> : clauses {
  static constexpr std::array all{takes("X Y", reals | bfloat16)};
};
template <> struct contract<onnx::Tanh> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::ThresholdedRelu> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};

}  // namespace graft
