// What onnxruntime allows of its searches.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/microsoft/generation.hpp>

namespace graft {

template <> struct contract<microsoft::BeamSearch> : clauses {
  static constexpr std::array all{takes("input_ids", float16 | float32 | int32),
                                  takes("max_length min_length num_beams num_return_sequences sequences", int32),
                                  takes("sequences_scores scores", float16 | float32)};
};
template <> struct contract<microsoft::BifurcationDetector> : clauses {
  static constexpr std::array all{
      takes("src_tokens cur_tokens prev_suffix_match_idx pred_tokens tokens suffix_match_idx", int64)};
};
template <> struct contract<microsoft::DynamicTimeWarping> : clauses {
  static constexpr std::array all{takes("input", float32), takes("output", int32)};
};
template <> struct contract<microsoft::GreedySearch> : clauses {
  static constexpr std::array all{takes("input_ids max_length sequences", int32)};
};
template <> struct contract<microsoft::NGramRepeatBlock> : clauses {
  static constexpr std::array all{takes("input_ids", int64), takes("scores scores_out", float32)};
};
template <> struct contract<microsoft::Sampling> : clauses {
  static constexpr std::array all{takes("input_ids max_length sequences", int32), takes("filtered_logits", float32)};
};
template <> struct contract<microsoft::Tokenizer> : clauses {
  static constexpr std::array all{takes("X Y", string)};
};
template <> struct contract<microsoft::WhisperBeamSearch> : clauses {
  static constexpr std::array all{takes("input_ids", float16 | float32 | int32),
                                  takes("max_length min_length num_beams num_return_sequences sequences", int32),
                                  takes("sequences_scores scores non_speech_probs", float16 | float32),
                                  takes("cross_qk", float32)};
};

}  // namespace graft
