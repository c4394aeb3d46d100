// What onnxruntime allows of grouped attention and rotary embeddings.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/microsoft/grouped_attention.hpp>

namespace graft {

template <> struct contract<microsoft::DynamicSparseAttention> : clauses {
  static constexpr std::array all{
      takes("query key", bfloat16 | float16 | float32),
      takes("value", bfloat16 | float16 | float32),
      takes("past_key past_value present_key present_value", bfloat16 | float16 | float32 | int8),
      takes("auxiliary_key auxiliary_value cos_cache sin_cache q_norm_weight k_norm_weight head_sink output",
            bfloat16 | float16 | float32),
      takes("selected_indices selected_counts seqlens_k total_sequence_length committed_length validation_status",
            int32),
      takes("position_ids", int64),
      takes("key_scale value_scale", float32)};
};
template <> struct contract<microsoft::GroupQueryAttention> : clauses {
  static constexpr std::array all{
      takes("query key value cos_cache sin_cache attention_bias head_sink q_norm_weight k_norm_weight output qk",
            bfloat16 | float16 | float32),
      takes("past_key past_value present_key present_value", bytes | bfloat16 | float16 | float32 | float8e4m3fn),
      takes("seqlens_k total_sequence_length query_seqlens", int32), takes("position_ids", int64),
      takes("k_scale v_scale", float32)};
};
template <> struct contract<microsoft::MRotaryEmbedding> : clauses {
  static constexpr std::array all{takes("input cos_cache sin_cache output", bfloat16 | float16 | float32),
                                  takes("position_ids", int64)};
};
template <> struct contract<microsoft::PagedAttention> : clauses {
  static constexpr std::array all{
      takes("query key value cos_cache sin_cache head_sink q_norm_weight k_norm_weight output", bfloat16 | float16),
      takes("key_cache value_cache key_cache_out value_cache_out", bytes | bfloat16 | float16 | float8e4m3fn),
      takes("cumulative_sequence_length past_seqlens block_table slot_mapping attention_metadata", int32),
      takes("k_scale v_scale", float32)};
};
template <> struct contract<microsoft::RotaryEmbedding> : clauses {
  static constexpr std::array all{takes("input cos_cache sin_cache output", bfloat16 | float16 | float32),
                                  takes("position_ids", int64)};
};
template <> struct contract<microsoft::SparseAttention> : clauses {
  static constexpr std::array all{
      takes("query key value past_key past_value cos_cache sin_cache output present_key present_value",
            bfloat16 | float16 | float32),
      takes("block_row_indices block_col_indices total_sequence_length key_total_sequence_lengths", int32)};
};
template <> struct contract<microsoft::SparsePagedAttention> : clauses {
  static constexpr std::array all{
      takes("query key value auxiliary_key auxiliary_value cos_cache sin_cache head_sink q_norm_weight k_norm_weight "
            "output",
            bfloat16 | float16),
      takes("key_cache value_cache key_cache_out value_cache_out", bfloat16 | float16 | int8),
      takes("cumulative_sequence_length past_seqlens block_table slot_mapping selected_indices selected_counts "
            "auxiliary_lengths attention_metadata",
            int32),
      takes("k_scale v_scale", float32)};
};

}  // namespace graft
