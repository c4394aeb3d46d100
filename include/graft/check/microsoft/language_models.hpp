// What onnxruntime allows of the layers of language models.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/microsoft/language_models.hpp>

namespace graft {

template <> struct contract<microsoft::BranchwiseRMSNorm> : clauses {
  static constexpr std::array all{takes("X Y", bfloat16 | float16 | float32),
                                  takes("scale", bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::CausalConvWithState> : clauses {
  static constexpr std::array all{
      takes("input weight bias past_state output present_state state_update", bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::EngramGate> : clauses {
  static constexpr std::array all{
      takes("key query value key_norm_scale query_norm_scale conv_norm_scale output gated_value_normed",
            bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::GatedAdd> : clauses {
  static constexpr std::array all{takes("X Y gate gate_weight output", bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::GatedDeltaNet> : clauses {
  static constexpr std::array all{takes("query key value output", bfloat16 | float16 | float32),
                                  takes("cu_seqlens", int32), takes("decay beta", bfloat16 | float16 | float32),
                                  takes("initial_state final_state state_update", float32)};
};
template <> struct contract<microsoft::GatedRMSNorm> : clauses {
  static constexpr std::array all{takes("X scale gate Y", bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::HyperConnectionPostMix> : clauses {
  static constexpr std::array all{takes("streams block_output output", bfloat16 | float16 | float32),
                                  takes("post_mix stream_mix", bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::HyperConnectionPreMix> : clauses {
  static constexpr std::array all{takes("streams output", bfloat16 | float16 | float32),
                                  takes("pre_mix", bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::LinearAttention> : clauses {
  static constexpr std::array all{takes("query key value decay beta output", bfloat16 | float16 | float32),
                                  takes("past_state present_state", bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::LinearAttentionGate> : clauses {
  static constexpr std::array all{takes("a b decay beta", bfloat16 | float16 | float32),
                                  takes("dt_bias decay_scale", float32)};
};
template <> struct contract<microsoft::MoEGroupRouter> : clauses {
  static constexpr std::array all{takes("logits projection_weight router_probs", bfloat16 | float16 | float32),
                                  takes("expert_bias selection_scores router_weights", float32)};
};
template <> struct contract<microsoft::NGramHashMapping> : clauses {
  static constexpr std::array all{takes("input_ids multipliers vocab_sizes hash_ids present_ids", indices)};
};
template <> struct contract<microsoft::ScaledSiLU> : clauses {
  static constexpr std::array all{takes("X Y", bfloat16 | float16 | float32),
                                  takes("scale", bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::VarlenCausalConvWithState> : clauses {
  static constexpr std::array all{
      takes("input weight bias initial_state output final_state state_update", bfloat16 | float16 | float32),
      takes("cumulative_sequence_length", int32)};
};
template <> struct contract<microsoft::VarlenNGramHashMapping> : clauses {
  static constexpr std::array all{takes("input_ids multipliers vocab_sizes hash_ids present_ids state_update", indices),
                                  takes("cumulative_sequence_length present_segment_ids", int32)};
};

}  // namespace graft
