// What onnxruntime allows of its quantized operators.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/microsoft/quantized.hpp>

namespace graft {

template <> struct contract<microsoft::DequantizeLinear> : clauses {
  static constexpr std::array all{takes("x x_zero_point", bytes | nibbles | int16 | int32 | uint16),
                                  takes("x_scale y", float16 | float32)};
};
template <> struct contract<microsoft::DynamicQuantizeLSTM> : clauses {
  static constexpr std::array all{takes("X B initial_h initial_c P W_scale R_scale Y Y_h Y_c", float32),
                                  takes("W R W_zero_point R_zero_point", bytes), takes("sequence_lens", int32)};
};
template <> struct contract<microsoft::DynamicQuantizeMatMul> : clauses {
  static constexpr std::array all{takes("A b_scale bias Y", float32), takes("B b_zero_point", bytes)};
};
template <> struct contract<microsoft::GatherBlockQuantized> : clauses {
  static constexpr std::array all{takes("data zero_points", float8s | nibbles | float4e2m1 | uint8),
                                  takes("indices", indices), takes("scales output", bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::MatMulBlockQuantizedFp4Weight> : clauses {
  static constexpr std::array all{takes("A bias Y", bfloat16 | float16), takes("B", uint8),
                                  takes("weight_scale", uint8), takes("weight_scale_2 input_scale", float32)};
};
template <> struct contract<microsoft::MatMulBlockQuantizedFp8Weight> : clauses {
  static constexpr std::array all{takes("A bias Y", bfloat16 | float16), takes("B", float8e4m3fn),
                                  takes("b_scale a_scale", float32)};
};
template <> struct contract<microsoft::MatMulBnb4> : clauses {
  static constexpr std::array all{takes("A absmax Y", bfloat16 | float16 | float32), takes("B", uint8)};
};
template <> struct contract<microsoft::MatMulIntegerToFloat> : clauses {
  static constexpr std::array all{takes("A a_zero_point", bytes), takes("B b_zero_point", bytes),
                                  takes("a_scale b_scale bias Y", float16 | float32)};
};
template <> struct contract<microsoft::MatMulNBits> : clauses {
  static constexpr std::array all{takes("A scales bias Y", bfloat16 | float16 | float32), takes("B", uint8),
                                  takes("zero_points", bfloat16 | float16 | float32 | uint8), takes("g_idx", int32),
                                  has_attribute("block_size").needed()};
};
template <> struct contract<microsoft::NhwcMaxPool> : clauses {
  static constexpr std::array all{takes("x y", bytes), has_attribute("kernel_shape").needed()};
};
template <> struct contract<microsoft::QEmbedLayerNormalization> : clauses {
  static constexpr std::array all{takes("input_ids segment_ids mask_index_out", int32),
                                  takes("word_embedding_quant position_embedding_quant", bytes),
                                  takes("layernorm_out", float32)};
};
template <> struct contract<microsoft::QGemm> : clauses {
  static constexpr std::array all{takes("A a_zero_point", bytes), takes("a_scale b_scale y_scale", float32),
                                  takes("B b_zero_point", bytes), takes("C", int32),
                                  takes("y_zero_point", bytes),   takes("Y", bytes | float32)};
};
template <> struct contract<microsoft::QLinearAdd> : clauses {
  static constexpr std::array all{takes("A A_zero_point B B_zero_point C_zero_point Y", bytes),
                                  takes("A_scale B_scale C_scale", float32)};
};
template <> struct contract<microsoft::QLinearAveragePool> : clauses {
  static constexpr std::array all{takes("X X_zero_point Y_zero_point Y", bytes), takes("X_scale Y_scale", float32),
                                  has_attribute("kernel_shape").needed()};
};
template <> struct contract<microsoft::QLinearConcat> : clauses {
  static constexpr std::array all{takes("Y_scale", float32), takes("Y_zero_point Y", bytes),
                                  takes("inputs", bytes | float32).apart()};
};
template <> struct contract<microsoft::QLinearConv> : clauses {
  static constexpr std::array all{takes("x x_zero_point", bytes), takes("x_scale w_scale y_scale", float32),
                                  takes("w w_zero_point", bytes), takes("y_zero_point y", bytes), takes("B", int32)};
};
template <> struct contract<microsoft::QLinearGlobalAveragePool> : clauses {
  static constexpr std::array all{takes("X X_zero_point Y_zero_point Y", bytes), takes("X_scale Y_scale", float32),
                                  has_input("X_zero_point").needed(), has_input("Y_zero_point").needed()};
};
template <> struct contract<microsoft::QLinearLeakyRelu> : clauses {
  static constexpr std::array all{takes("X X_zero_point Y_zero_point Y", bytes), takes("X_scale Y_scale", float32)};
};
template <> struct contract<microsoft::QLinearMul> : clauses {
  static constexpr std::array all{takes("A A_zero_point B B_zero_point C_zero_point Y", bytes),
                                  takes("A_scale B_scale C_scale", float32)};
};
template <> struct contract<microsoft::QLinearReduceMean> : clauses {
  static constexpr std::array all{takes("X X_zero_point Y_zero_point reduced", bytes),
                                  takes("X_scale Y_scale", float32)};
};
template <> struct contract<microsoft::QLinearSigmoid> : clauses {
  static constexpr std::array all{takes("X X_zero_point Y_zero_point Y", bytes), takes("X_scale Y_scale", float32)};
};
template <> struct contract<microsoft::QLinearSoftmax> : clauses {
  static constexpr std::array all{takes("X X_zero_point Y_zero_point Y", bytes), takes("X_scale Y_scale", float32),
                                  has_input("Y_zero_point").needed()};
};
template <> struct contract<microsoft::QLinearWhere> : clauses {
  static constexpr std::array all{takes("condition", boolean),
                                  takes("X x_zero_point Y y_zero_point z_zero_point Z", bytes),
                                  takes("x_scale y_scale z_scale", float32)};
};
template <> struct contract<microsoft::QMoE> : clauses {
  static constexpr std::array all{
      takes("input router_probs fc1_experts_bias fc2_experts_bias output", bfloat16 | float16 | float32),
      takes("fc1_experts_weights fc2_experts_weights fc3_experts_weights", float8e4m3fn | uint8),
      takes("fc1_scales fc2_scales", bfloat16 | float16 | float32 | float8e4m3fn | float8e8m0)};
};
template <> struct contract<microsoft::QuantizeLinear> : clauses {
  static constexpr std::array all{takes("x y_scale", float16 | float32),
                                  takes("y_zero_point y", bytes | nibbles | int16 | uint16)};
};

}  // namespace graft
