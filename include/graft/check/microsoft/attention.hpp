// What onnxruntime allows of its attention operators.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/microsoft/attention.hpp>

namespace graft {

template <> struct contract<microsoft::Attention> : clauses {
  static constexpr std::array all{
      takes("input weights bias past attention_bias output present", bfloat16 | float16 | float32),
      takes("mask_index past_sequence_length", int32)};
};
template <> struct contract<microsoft::DecoderAttention> : clauses {
  static constexpr std::array all{
      takes("query key q_weight kv_weight bias key_cache value_cache output new_key_cache new_value_cache",
            float16 | float32),
      takes("key_padding_mask static_kv use_past has_layer_state has_key_padding_mask", boolean)};
};
template <> struct contract<microsoft::DecoderMaskedMultiHeadAttention> : clauses {
  static constexpr std::array all{
      takes("query key value attention_bias past_key past_value bias output present_key present_value",
            float16 | float32),
      takes("mask_index past_sequence_length beam_width cache_indirection", int32), takes("qk", float16 | float32)};
};
template <> struct contract<microsoft::DecoderMaskedSelfAttention> : clauses {
  static constexpr std::array all{takes("input weights bias past attention_bias output present", float16 | float32),
                                  takes("mask_index past_sequence_length beam_width cache_indirection", int32)};
};
template <> struct contract<microsoft::GatedRelativePositionBias> : clauses {
  static constexpr std::array all{takes("query_layer query_bias rel_pos weight bias eco_a output", float16 | float32),
                                  takes("token_offset", int32)};
};
template <> struct contract<microsoft::LongformerAttention> : clauses {
  static constexpr std::array all{takes("input weight bias mask global_weight global_bias output", float16 | float32),
                                  takes("global", int32)};
};
template <> struct contract<microsoft::MultiHeadAttention> : clauses {
  static constexpr std::array all{
      takes("query key value bias attention_bias past_key past_value output present_key present_value",
            bfloat16 | float16 | float32),
      takes("key_padding_mask past_sequence_length cache_indirection", int32),
      takes("qk", bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::PackedAttention> : clauses {
  static constexpr std::array all{takes("input weights bias attention_bias output", float16 | float32),
                                  takes("token_offset cumulative_sequence_length", int32)};
};
template <> struct contract<microsoft::PackedMultiHeadAttention> : clauses {
  static constexpr std::array all{takes("query key value bias attention_bias output", float16 | float32),
                                  takes("token_offset cumulative_sequence_length", int32)};
};
template <> struct contract<microsoft::QAttention> : clauses {
  static constexpr std::array all{takes("input input_zero_point", bytes), takes("weight weight_zero_point", bytes),
                                  takes("bias input_scale weight_scale past output present", float16 | float32),
                                  takes("mask_index", int32)};
};
template <> struct contract<microsoft::QOrderedAttention> : clauses {
  static constexpr std::array all{
      takes("input Q_weight K_weight V_weight past output", int8),
      takes("scale_input scale_Q_gemm scale_K_gemm scale_V_gemm scale_Q_weight scale_K_weight scale_V_weight Q_bias "
            "K_bias V_bias scale_QKT_gemm scale_QKT_softmax scale_values_gemm attention_bias",
            float32),
      takes("mask_index", int32)};
};
template <> struct contract<microsoft::QOrderedLongformerAttention> : clauses {
  static constexpr std::array all{takes("input weight global_weight output", int8),
                                  takes("scale_input scale_weight bias scale_bias scale_qkv_gemm scale_global_weight "
                                        "global_bias scale_global_gemm scale_output",
                                        float32),
                                  takes("mask", float16), takes("global", int32)};
};
template <> struct contract<microsoft::RelativePositionBias> : clauses {
  static constexpr std::array all{takes("bias_table output", float16 | float32),
                                  takes("query_length key_length", int64)};
};
template <> struct contract<microsoft::RemovePadding> : clauses {
  static constexpr std::array all{takes("input output", float16 | float32),
                                  takes("sequence_token_count token_offset cumulated_seq_len max_seq_len", int32)};
};
template <> struct contract<microsoft::RestorePadding> : clauses {
  static constexpr std::array all{takes("input Y", float16 | float32), takes("token_offset", int32)};
};

}  // namespace graft
