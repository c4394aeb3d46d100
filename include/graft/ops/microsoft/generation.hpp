// Searches that generate text with a decoder, and their helpers. The searches fill their sequences up to `max_length`.
#pragma once

#include <graft/ops/microsoft/common.hpp>

namespace graft {

namespace microsoft {
struct searches_beams {};
struct generates {};

inline constexpr input_ports beam_inputs{"input_ids", "max_length",           "min_length?",
                                         "num_beams", "num_return_sequences", "options..."};
inline constexpr output_ports beam_outputs{
    {"sequences", dtype::int32}, {"sequences_scores?", dtype::undefined}, {"scores?", dtype::undefined}};

inline constexpr attribute_specs search_attributes{required("decoder", attribute_kind::graph),
                                                   {"decoder_start_token_id", -1},
                                                   {"encoder", attribute_kind::graph},
                                                   required("eos_token_id", attribute_kind::integer),
                                                   {"init_decoder", attribute_kind::graph},
                                                   {"no_repeat_ngram_size", 0},
                                                   required("pad_token_id", attribute_kind::integer),
                                                   {"vocab_size", -1}};

struct BeamSearch : searches_beams {
  static constexpr schema decl = contrib("BeamSearch", beam_inputs, beam_outputs,
                                         search_attributes.with({{"early_stopping", 0}, {"model_type", 0}}));
};
struct BifurcationDetector {
  static constexpr schema decl =
      contrib("BifurcationDetector", {"src_tokens", "cur_tokens", "prev_suffix_match_idx", "pred_tokens?"},
              {"tokens", "suffix_match_idx"}, {{"max_ngram_size", 3}, {"min_ngram_size", 1}});
};
struct DynamicTimeWarping {
  static constexpr schema decl = contrib("DynamicTimeWarping", {"input"}, {{"output", dtype::int32}});
};
struct GreedySearch : generates {
  static constexpr schema decl = contrib("GreedySearch", {"input_ids", "max_length", "options..."},
                                         {{"sequences", dtype::int32}}, search_attributes.with({{"model_type", 0}}));
};
struct NGramRepeatBlock {
  static constexpr schema decl = contrib("NGramRepeatBlock", {"input_ids", "scores"}, {{"scores_out", like{1}}},
                                         {required("ngram_size", attribute_kind::integer)});
};
struct Sampling : generates {
  static constexpr schema decl = contrib("Sampling", {"input_ids", "max_length", "options..."},
                                         {{"sequences", dtype::int32}, {"filtered_logits?", dtype::float32}},
                                         search_attributes.with({{"custom", 0},
                                                                 {"filter_value", -1e20},
                                                                 {"min_tokens_to_keep", 0},
                                                                 {"model_type", 0},
                                                                 {"presence_penalty", 0.0},
                                                                 {"temperature", 1.0},
                                                                 {"top_p", 0.0}}));
};
struct Tokenizer {
  static constexpr schema decl = contrib("Tokenizer", {"X"}, {"Y"},
                                         {required("mark", attribute_kind::integer),
                                          required("mincharnum", attribute_kind::integer),
                                          required("pad_value", attribute_kind::string),
                                          {"separators", attribute_kind::strings},
                                          {"tokenexp", attribute_kind::string}});
};
struct WhisperBeamSearch : searches_beams {
  static constexpr schema decl =
      contrib("WhisperBeamSearch", beam_inputs,
              beam_outputs.with({{"cross_qk?", dtype::float32}, {"non_speech_probs?", dtype::undefined}}),
              search_attributes.with({{"beginning_timestamp_token_id", attribute_kind::integer},
                                      {"decoder_output_cross_qk", attribute_kind::integer},
                                      {"early_stopping", 0},
                                      {"model_type", 2},
                                      {"no_speech_token_id", attribute_kind::integer},
                                      {"no_timestamps_token_id", attribute_kind::integer},
                                      {"start_of_lm_token_id", attribute_kind::integer},
                                      {"transcribe_token_id", attribute_kind::integer},
                                      {"translate_token_id", attribute_kind::integer}}));
};

/// A size that the caller passes at run time, unless it is a constant.
[[nodiscard]] inline expr requested(node_context c, std::size_t port, std::string_view hint) {
  return c.has_value(port) && c.scalar(port).known() ? c.scalar(port) : c.data_size(hint, {}, 1);
}
}  // namespace microsoft

template <> struct contract<microsoft::BeamSearch> : clauses {
  static constexpr auto all = std::array{takes("input_ids", float16 | float32 | int32),
                                         takes("max_length min_length num_beams num_return_sequences sequences", int32),
                                         takes("sequences_scores scores", float16 | float32)};
};
template <> struct contract<microsoft::GreedySearch> : clauses {
  static constexpr auto all = std::array{takes("input_ids max_length sequences", int32)};
};
template <> struct contract<microsoft::Sampling> : clauses {
  static constexpr auto all =
      std::array{takes("input_ids max_length sequences", int32), takes("filtered_logits", float32)};
};
template <> struct contract<microsoft::WhisperBeamSearch> : clauses {
  static constexpr auto all =
      std::array{takes("input_ids", float16 | float32 | int32),
                 takes("max_length min_length num_beams num_return_sequences sequences", int32),
                 takes("sequences_scores scores non_speech_probs", float16 | float32), takes("cross_qk", float32)};
};

template <std::derived_from<microsoft::searches_beams> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    const expr batch = c.dims(0, 2)[0], returned = microsoft::requested(c, 4, "returned");
    c.set(0, {batch, returned, microsoft::requested(c, 1, "length")});
    // The scores have the type of the length penalty, which is float32 unless it is given.
    c.set_type(1, c.has(5) ? c.type(5) : dtype::float32);
    c.set(1, {batch, returned});
  }
};

template <std::derived_from<microsoft::generates> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { c.set(0, {c.dims(0, 2, 2)[0], microsoft::requested(c, 1, "length")}); }
};

template <> struct contract<microsoft::BifurcationDetector> : clauses {
  static constexpr auto all =
      std::array{takes("src_tokens cur_tokens prev_suffix_match_idx pred_tokens tokens suffix_match_idx", int64)};
};
template <> struct shape_rule<microsoft::BifurcationDetector> {
  static void apply(context<microsoft::BifurcationDetector> c) {
    c.set(0,
          {c.has("pred_tokens") ? c.data_size("tokens", c.dims(1, 1, 1)[0] + c.dims(3, 1, 1)[0]) : c.dims(1, 1, 1)[0]});
    c.set(1, c.dims(2));
  }
};

template <> struct contract<microsoft::DynamicTimeWarping> : clauses {
  static constexpr auto all = std::array{takes("input", float32), takes("output", int32)};
};
template <> struct shape_rule<microsoft::DynamicTimeWarping> {
  static void apply(context<microsoft::DynamicTimeWarping> c) {
    const shape costs = c.dims(0, 2, 3);
    c.set(0, {2, c.data_size("path", costs.back() + costs[costs.size() - 2])});
  }
};

template <> struct contract<microsoft::NGramRepeatBlock> : clauses {
  static constexpr auto all = std::array{takes("input_ids", int64), takes("scores scores_out", float32)};
};
template <> struct shape_rule<microsoft::NGramRepeatBlock> {
  static void apply(context<microsoft::NGramRepeatBlock> c) { c.set(0, c.dims("scores", 2, 2)); }
};

template <> struct contract<microsoft::Tokenizer> : clauses {
  static constexpr auto all = std::array{takes("X Y", string)};
};
template <> struct shape_rule<microsoft::Tokenizer> {
  static void apply(context<microsoft::Tokenizer> c) {
    c.set(0, math::joined(c.dims(0, 1, 2), {c.data_size("tokens")}));
  }
};

namespace microsoft {
struct generation_family : family<BeamSearch, BifurcationDetector, DynamicTimeWarping, GreedySearch, NGramRepeatBlock,
                                  Sampling, Tokenizer, WhisperBeamSearch> {};
}  // namespace microsoft

}  // namespace graft
