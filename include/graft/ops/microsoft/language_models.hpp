// The layers of recent language models: gates, recurrent states, parallel streams and hashed n-grams.
#pragma once

#include <graft/ops/microsoft/common.hpp>
#include <graft/ops/onnx/stateful.hpp>

namespace graft {

namespace microsoft {
struct BranchwiseRMSNorm : category::same_shape {
  static constexpr schema decl = contrib("BranchwiseRMSNorm", {"X", "scale?"});
};
struct CausalConvWithState {
  static constexpr schema decl = contrib("CausalConvWithState", {"input", "weight", "bias?", "past_state?"},
                                         {"output", "present_state", "state_update?"},
                                         {{"dilation", 1},
                                          {"ndim", 1},
                                          {"channels_last", 0},
                                          {"state_channels_last", 0},
                                          {"state_window", 0},
                                          {"state_length", 0},
                                          {"input_channels", 0}});
};
struct EngramGate {
  static constexpr schema decl =
      contrib("EngramGate", {"key", "query", "value", "key_norm_scale", "query_norm_scale", "conv_norm_scale?"},
              {"output", "gated_value_normed?"});
};
struct GatedAdd : category::same_shape {
  static constexpr schema decl = contrib("GatedAdd", {"X", "Y", "gate", "gate_weight?"}, {"output"});
};
struct GatedDeltaNet {
  static constexpr schema decl = contrib(
      "GatedDeltaNet", {"query", "key?", "value?", "cu_seqlens?", "decay?", "beta?", "initial_state?", "options..."},
      {"output", {"final_state?", dtype::float32}, {"state_update?", dtype::float32}});
};
struct GatedRMSNorm : category::same_shape {
  static constexpr schema decl = contrib("GatedRMSNorm", {"X", "scale", "gate"});
};
struct HyperConnectionPostMix : category::same_shape {
  static constexpr schema decl =
      contrib("HyperConnectionPostMix", {"streams", "block_output", "post_mix", "stream_mix?"}, {"output"});
};
struct HyperConnectionPreMix {
  static constexpr schema decl =
      contrib("HyperConnectionPreMix", {"streams", "pre_mix"}, {"output"}, {{"num_branches", 0}});
};
struct LinearAttention {
  static constexpr schema decl = contrib("LinearAttention", {"query", "key", "value", "past_state?", "decay?", "beta?"},
                                         {"output", "present_state"},
                                         {required("q_num_heads", attribute_kind::integer),
                                          required("kv_num_heads", attribute_kind::integer),
                                          {"state_window", 0}});
};
struct LinearAttentionGate {
  static constexpr schema decl =
      contrib("LinearAttentionGate", {"a", "dt_bias", "decay_scale", "b?"}, {"decay", "beta?"});
};
struct MRotaryEmbedding : category::same_shape {
  static constexpr schema decl =
      contrib("MRotaryEmbedding", {"input", "position_ids", "cos_cache", "sin_cache"}, {"output"});
};
struct MoEGroupRouter {
  static constexpr schema decl =
      contrib("MoEGroupRouter", {"logits", "expert_bias", "projection_weight?"},
              {"router_probs?", {"selection_scores?", dtype::float32}, {"router_weights?", dtype::float32}});
};
struct NGramHashMapping {
  static constexpr schema decl = contrib(
      "NGramHashMapping", {"input_ids", "multipliers", "vocab_sizes", "options..."}, {"hash_ids", "present_ids?"},
      {required("max_ngram_size", attribute_kind::integer), required("n_head_per_ngram", attribute_kind::integer)});
};
struct ScaledSiLU : category::pointwise {
  static constexpr schema decl = contrib("ScaledSiLU", {"X", "scale?"});
};
struct VarlenCausalConvWithState {
  static constexpr schema decl =
      contrib("VarlenCausalConvWithState",
              {"input", "weight", "cumulative_sequence_length", "bias?", "initial_state", "options..."},
              {"output", "final_state", "state_update?"}, {{"state_update_capacity", 0}});
};
struct VarlenNGramHashMapping {
  static constexpr schema decl = contrib(
      "VarlenNGramHashMapping", {"input_ids", "multipliers", "vocab_sizes", "cumulative_sequence_length", "options..."},
      {"hash_ids", "present_ids?", {"present_segment_ids?", like{3}}, "state_update?"},
      {required("max_ngram_size", attribute_kind::integer),
       required("n_head_per_ngram", attribute_kind::integer),
       {"state_update_capacity", 0}});
};
}  // namespace microsoft

template <> struct shape_rule<microsoft::CausalConvWithState> {
  static void apply(context<microsoft::CausalConvWithState> c) {
    if (c.flag("input_channels")) return c.unsupported({"it selects channels"});
    const bool is_plain = c.integer("ndim") == 1 && !c.flag("channels_last") && !c.flag("state_channels_last") &&
                          !c.flag("state_window") && !c.flag("state_length");
    if (is_plain) return onnx::causal_convolution_shape(c, c.integer("dilation"));
    c.set(0, c.dims(0));
    if (c.has("past_state")) c.set(1, c.dims("past_state"));
  }
};

template <> struct shape_rule<microsoft::EngramGate> {
  static void apply(context<microsoft::EngramGate> c) {
    for (const std::size_t port : {0U, 1U}) c.set(port, c.dims(0, 4, 4));
  }
};

template <> struct shape_rule<microsoft::LinearAttentionGate> {
  static void apply(context<microsoft::LinearAttentionGate> c) {
    for (const std::size_t port : {0U, 1U}) c.set(port, c.dims(0));
  }
};

template <> struct shape_rule<microsoft::GatedDeltaNet> {
  static void apply(context<microsoft::GatedDeltaNet> c) {
    if (c.has("initial_state")) c.set(1, c.dims("initial_state"));
    if (!c.has("value")) return;
    const shape value = c.dims("value", 3), query = c.dims("query", 3);
    c.set(0, math::with(value, value.size() - 2, max(value[value.size() - 2], query[query.size() - 2])));
  }
};

template <> struct shape_rule<microsoft::HyperConnectionPreMix> {
  static void apply(context<microsoft::HyperConnectionPreMix> c) {
    const shape streams = c.dims(0, 1);
    const std::int64_t branches = c.integer("num_branches");  // it is given where the streams are flattened
    c.set(0, branches > 0 ? microsoft::ending_in(streams, floor_div(streams.back(), branches))
                          : math::joined(math::part_of(streams, 0, c.dims(0, 2).size() - 2), {streams.back()}));
  }
};

template <> struct shape_rule<microsoft::LinearAttention> {
  static void apply(context<microsoft::LinearAttention> c) {
    const std::int64_t heads = c.integer("kv_num_heads"), window = c.integer("state_window");
    onnx::linear_attention_shape(c, std::max(c.integer("q_num_heads"), heads), heads, heads);
    if (window > 0 && c.output(1).ranked) c.set(1, math::joined({window}, c.output(1).dims));
  }
};

template <> struct shape_rule<microsoft::MoEGroupRouter> {
  static void apply(context<microsoft::MoEGroupRouter> c) {
    const shape logits = c.dims(0, 1);
    for (std::size_t port = 0; port < 3; ++port)
      c.set(port, {product(math::part_of(logits, 0, logits.size() - 1)), c.dims("expert_bias", 1, 1)[0]});
  }
};

template <> struct shape_rule<microsoft::NGramHashMapping> {
  static void apply(context<microsoft::NGramHashMapping> c) {
    const expr history = c.integer("max_ngram_size") - 1;
    c.set(0, math::joined(c.dims(0, 2, 2), {history * c.integer("n_head_per_ngram")}));
    c.set(1, {c.dims(0)[0], history});
  }
};

template <> struct shape_rule<microsoft::VarlenCausalConvWithState> {
  static void apply(context<microsoft::VarlenCausalConvWithState> c) {
    const shape state = c.dims("initial_state", 3, 3);
    c.set(0, c.dims(0, 2, 2));
    c.set(1, state);
    c.set(2, math::as_dims(c, {state[0], c.integer("state_update_capacity"), state[1]}));
  }
};

template <> struct shape_rule<microsoft::VarlenNGramHashMapping> {
  static void apply(context<microsoft::VarlenNGramHashMapping> c) {
    const expr history = c.integer("max_ngram_size") - 1, batch = c.dims("cumulative_sequence_length", 1, 1)[0] - 1;
    c.set(0, {c.dims(0, 1, 1)[0], history * c.integer("n_head_per_ngram")});
    for (const std::size_t port : {1U, 2U}) c.set(port, {batch, history});
    c.set(3, math::as_dims(c, {batch, c.integer("state_update_capacity"), history}));
  }
};

namespace microsoft {
struct language_model_family
    : family<BranchwiseRMSNorm, CausalConvWithState, EngramGate, GatedAdd, GatedDeltaNet, GatedRMSNorm,
             HyperConnectionPostMix, HyperConnectionPreMix, LinearAttention, LinearAttentionGate, MRotaryEmbedding,
             MoEGroupRouter, NGramHashMapping, ScaledSiLU, VarlenCausalConvWithState, VarlenNGramHashMapping> {};
}  // namespace microsoft

}  // namespace graft
