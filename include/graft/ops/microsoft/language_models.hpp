// The layers of recent language models: gates, recurrent states, parallel streams and hashed n-grams.
#pragma once

#include <graft/ops/microsoft/common.hpp>
#include <graft/ops/onnx/stateful.hpp>

namespace graft {

namespace microsoft {
struct BranchwiseRMSNorm : category::same_shape {
  static constexpr schema decl =
      contrib("BranchwiseRMSNorm", {"X", "scale?"}, {"Y"}, {{"epsilon", 1e-5}, {"num_branches", 0}});
};
struct CausalConvWithState {
  static constexpr schema decl = contrib("CausalConvWithState", {"input", "weight", "bias?", "past_state?"},
                                         {"output", "present_state", "state_update?"},
                                         {{"dilation", 1},
                                          {"ndim", 1},
                                          {"channels_last", 0},
                                          {"state_channels_last", -1},
                                          {"state_window", 0},
                                          {"state_length", 0},
                                          {"input_channels", 0},
                                          {"activation", "none"},
                                          {"input_channel_offset", 0},
                                          {"state_update_capacity", 0}});
};
struct EngramGate {
  static constexpr schema decl =
      contrib("EngramGate", {"key", "query", "value", "key_norm_scale", "query_norm_scale", "conv_norm_scale?"},
              {"output", "gated_value_normed?"}, {{"epsilon", 1e-5}});
};
struct GatedAdd : category::same_shape {
  static constexpr schema decl = contrib("GatedAdd", {"X", "Y", "gate", "gate_weight?"}, {"output"});
};
struct GatedDeltaNet {
  static constexpr schema decl = contrib(
      "GatedDeltaNet", {"query", "key?", "value?", "cu_seqlens?", "decay?", "beta?", "initial_state?", "options..."},
      {"output", {"final_state?", dtype::float32}, {"state_update?", dtype::float32}},
      {{"beta_activation", "none"},
       {"chunk_size", 64},
       {"gate_activation", "none"},
       {"gate_lower_bound", -5.0},
       {"qk_l2_norm", 0},
       {"scale", 0.0},
       {"state_update_capacity", 0},
       {"update_rule", "gated_delta"}});
};
struct GatedRMSNorm : category::same_shape {
  static constexpr schema decl =
      contrib("GatedRMSNorm", {"X", "scale", "gate"}, {"Y"}, {{"activation", "silu"}, {"epsilon", 1e-5}});
};
struct HyperConnectionPostMix : category::same_shape {
  static constexpr schema decl =
      contrib("HyperConnectionPostMix", {"streams", "block_output", "post_mix", "stream_mix?"}, {"output"},
              {{"num_branches", 0}});
};
struct HyperConnectionPreMix {
  static constexpr schema decl = contrib("HyperConnectionPreMix", {"streams", "pre_mix"}, {"output"},
                                         {{"num_branches", 0}, {"reduction_scale", 1.0}});
};
struct LinearAttention {
  static constexpr schema decl =
      contrib("LinearAttention", {"query", "key", "value", "past_state?", "decay?", "beta?"},
              {"output", "present_state"}, onnx::linear_attention_attributes.with({{"state_window", 0}}));
};
struct LinearAttentionGate {
  static constexpr schema decl =
      contrib("LinearAttentionGate", {"a", "dt_bias", "decay_scale", "b?"}, {"decay", "beta?"});
};
struct MoEGroupRouter {
  static constexpr schema decl =
      contrib("MoEGroupRouter", {"logits", "expert_bias", "projection_weight?"},
              {"router_probs?", {"selection_scores?", dtype::float32}, {"router_weights?", dtype::float32}},
              {{"group_topk", 2},
               {"n_group", 1},
               {"router_sentinel", -10000.0},
               required("top_k", attribute_kind::integer),
               {"topk_group", 1}});
};
struct NGramHashMapping {
  static constexpr schema decl = contrib("NGramHashMapping", {"input_ids", "multipliers", "vocab_sizes", "options..."},
                                         {"hash_ids", "present_ids?"},
                                         {required("max_ngram_size", attribute_kind::integer),
                                          required("n_head_per_ngram", attribute_kind::integer),
                                          required("pad_id", attribute_kind::integer),
                                          {"reset_on_eos", 0}});
};
struct ScaledSiLU : category::pointwise {
  static constexpr schema decl = contrib("ScaledSiLU", {"X", "scale?"}, {"Y"}, {{"alpha", 1.0}});
};
struct VarlenCausalConvWithState {
  static constexpr schema decl = contrib(
      "VarlenCausalConvWithState",
      {"input", "weight", "cumulative_sequence_length", "bias?", "initial_state", "options..."},
      {"output", "final_state", "state_update?"},
      {{"state_update_capacity", 0}, {"activation", "none"}, {"delta_offset", 0}, {"dilation", 1}, {"group_size", 1}});
};
struct VarlenNGramHashMapping {
  static constexpr schema decl = contrib(
      "VarlenNGramHashMapping", {"input_ids", "multipliers", "vocab_sizes", "cumulative_sequence_length", "options..."},
      {"hash_ids", "present_ids?", {"present_segment_ids?", like{3}}, "state_update?"},
      {required("max_ngram_size", attribute_kind::integer),
       required("n_head_per_ngram", attribute_kind::integer),
       {"state_update_capacity", 0},
       required("pad_id", attribute_kind::integer),
       {"reset_on_eos", 0}});
};

/// The leading dims of GatedDeltaNet's query. A packed query has one dim after them, and any other has two.
[[nodiscard]] shape delta_tokens(any_context auto c) {
  const std::size_t inner = c.has("value") ? 2 : 1;
  const shape query = c.dims(0, inner + 1, inner + 2);
  return math::part_of(query, 0, c.ok() ? query.size() - inner : 0);
}

/// Its state as [sequences, heads, key size, value size]. The node stores the last two the other way round.
[[nodiscard]] shape delta_state(any_context auto c) {
  if (c.has("initial_state") || !c.has("value")) {
    const shape stored = c.dims("initial_state", 4, 4);
    return {stored[0], stored[1], stored[3], stored[2]};
  }
  const shape value = c.dims("value", 3, 4);
  const expr sequences = c.has("cu_seqlens") ? c.dims("cu_seqlens", 1, 1)[0] - 1
                         : value.size() == 4 ? value[0]
                                             : expr();
  return {sequences, c.ok() ? value[value.size() - 2] : expr(), c.dims(0, 3, 4).back(), value.back()};
}
}  // namespace microsoft

template <> struct contract<microsoft::BranchwiseRMSNorm> : clauses {
  static constexpr auto all = std::array{takes("X Y", short_reals), takes("scale", short_reals)};
};
template <> struct contract<microsoft::HyperConnectionPostMix> : clauses {
  static constexpr auto all =
      std::array{takes("streams block_output output", short_reals), takes("post_mix stream_mix", short_reals)};
};
template <> struct contract<microsoft::ScaledSiLU> : contract<microsoft::BranchwiseRMSNorm> {};

template <> struct contract<microsoft::CausalConvWithState> : clauses {
  static constexpr auto all =
      std::array{takes("input weight bias past_state output present_state state_update", short_reals)};
};
template <> struct shape_rule<microsoft::CausalConvWithState> {
  static void apply(context<microsoft::CausalConvWithState> c) {
    if (c.flag("input_channels")) return c.unsupported({"it selects channels"});
    const bool is_plain = c.integer("ndim") == 1 && !c.flag("channels_last") && c.integer("state_channels_last") <= 0 &&
                          !c.flag("state_window") && !c.flag("state_length");
    if (is_plain) return onnx::causal_convolution_shape(c, c.integer("dilation"));
    c.set(0, c.dims(0));
    if (c.has("past_state")) c.set(1, c.dims("past_state"));
  }
};

template <> struct contract<microsoft::EngramGate> : clauses {
  static constexpr auto all = std::array{
      takes("key query value key_norm_scale query_norm_scale conv_norm_scale output gated_value_normed", short_reals)};
};
template <> struct shape_rule<microsoft::EngramGate> {
  static void apply(context<microsoft::EngramGate> c) {
    for (const std::size_t port : {0U, 1U}) c.set(port, c.dims(0, 4, 4));
  }
};

template <> struct contract<microsoft::LinearAttentionGate> : clauses {
  static constexpr auto all = std::array{takes("a b decay beta", short_reals), takes("dt_bias decay_scale", float32)};
};
template <> struct shape_rule<microsoft::LinearAttentionGate> {
  static void apply(context<microsoft::LinearAttentionGate> c) {
    for (const std::size_t port : {0U, 1U}) c.set(port, c.dims(0));
  }
};

template <> struct contract<microsoft::GatedDeltaNet> : clauses {
  static constexpr auto all =
      std::array{takes("query key value output", short_reals), takes("cu_seqlens", int32),
                 takes("decay beta", short_reals), takes("initial_state final_state state_update", float32)};
};
template <> struct shape_rule<microsoft::GatedDeltaNet> {
  static void apply(context<microsoft::GatedDeltaNet> c) {
    const shape state = microsoft::delta_state(c), tokens = microsoft::delta_tokens(c);
    if (c.input("value").ranked) math::same(c, c.dims("value"), math::joined(tokens, {state[1], state[3]}));
    if (c.has("key")) math::expect_dims(c, c.input_port("key"), c.dims(0));
    c.set(0, math::joined(tokens, {state[1], state[3]}));
    c.set(1, {state[0], state[1], state[3], state[2]});
  }
};

template <> struct contract<microsoft::HyperConnectionPreMix> : clauses {
  static constexpr auto all = std::array{takes("streams output", short_reals), takes("pre_mix", short_reals)};
};
template <> struct shape_rule<microsoft::HyperConnectionPreMix> {
  static void apply(context<microsoft::HyperConnectionPreMix> c) {
    const shape streams = c.dims(0, 1);
    const std::int64_t branches = c.integer("num_branches");  // it is given where the streams are flattened
    c.set(0, branches > 0 ? microsoft::ending_in(streams, floor_div(streams.back(), branches))
                          : math::joined(math::part_of(streams, 0, c.dims(0, 2).size() - 2), {streams.back()}));
  }
};

template <> struct contract<microsoft::LinearAttention> : clauses {
  static constexpr auto all = std::array{takes("query key value decay beta output", short_reals),
                                         takes("past_state present_state", short_reals)};
};
template <> struct shape_rule<microsoft::LinearAttention> {
  static void apply(context<microsoft::LinearAttention> c) {
    const shape state = onnx::linear_attention_state(c, c.integer("kv_num_heads"));
    // Several heads of the state may share one of the keys.
    const expr key_heads = onnx::head_size(c, c.dims("key", 3, 3)[2], state[2]);
    (void)onnx::head_size(c, state[1], key_heads);
    const std::int64_t window = c.integer("state_window");
    const shape kept = window > 0 ? math::joined({window}, state) : state;
    math::expect_dims(c, c.input_port("past_state"), kept);
    onnx::linear_attention_shape(c, state);
    c.set(1, kept);
  }
};

template <> struct contract<microsoft::MoEGroupRouter> : clauses {
  static constexpr auto all = std::array{takes("logits projection_weight router_probs", short_reals),
                                         takes("expert_bias selection_scores router_weights", float32)};
};
template <> struct shape_rule<microsoft::MoEGroupRouter> {
  static void apply(context<microsoft::MoEGroupRouter> c) {
    const shape logits = c.dims(0, 1);
    for (std::size_t port = 0; port < 3; ++port)
      c.set(port, {product(math::part_of(logits, 0, logits.size() - 1)), c.dims("expert_bias", 1, 1)[0]});
  }
};

template <> struct contract<microsoft::NGramHashMapping> : clauses {
  static constexpr auto all = std::array{takes("input_ids multipliers vocab_sizes hash_ids present_ids", indices)};
};
template <> struct shape_rule<microsoft::NGramHashMapping> {
  static void apply(context<microsoft::NGramHashMapping> c) {
    const expr history = c.integer("max_ngram_size") - 1;
    c.set(0, math::joined(c.dims(0, 2, 2), {history * c.integer("n_head_per_ngram")}));
    c.set(1, {c.dims(0)[0], history});
  }
};

template <> struct contract<microsoft::VarlenCausalConvWithState> : clauses {
  static constexpr auto all =
      std::array{takes("input weight bias initial_state output final_state state_update", short_reals),
                 takes("cumulative_sequence_length", int32)};
};
template <> struct shape_rule<microsoft::VarlenCausalConvWithState> {
  static void apply(context<microsoft::VarlenCausalConvWithState> c) {
    const shape state = c.dims("initial_state", 3, 3);
    c.set(0, c.dims(0, 2, 2));
    c.set(1, state);
    c.set(2, math::as_dims(c, {state[0], c.integer("state_update_capacity"), state[1]}));
  }
};

template <> struct contract<microsoft::VarlenNGramHashMapping> : clauses {
  static constexpr auto all =
      std::array{takes("input_ids multipliers vocab_sizes hash_ids present_ids state_update", indices),
                 takes("cumulative_sequence_length present_segment_ids", int32)};
};
template <> struct shape_rule<microsoft::VarlenNGramHashMapping> {
  static void apply(context<microsoft::VarlenNGramHashMapping> c) {
    const expr history = c.integer("max_ngram_size") - 1, batch = c.dims("cumulative_sequence_length", 1, 1)[0] - 1;
    c.set(0, {c.dims(0, 1, 1)[0], history * c.integer("n_head_per_ngram")});
    for (const std::size_t port : {1U, 2U}) c.set(port, {batch, history});
    c.set(3, math::as_dims(c, {batch, c.integer("state_update_capacity"), history}));
  }
};

template <> struct cost_rule<microsoft::LinearAttention> {
  static expr apply(cost_context<microsoft::LinearAttention> c) {
    const shape state = onnx::linear_attention_state(c, c.integer("kv_num_heads"));
    return onnx::linear_attention_cost(c, state[0] * c.dims(0)[1], state);
  }
};
template <> struct cost_rule<microsoft::GatedDeltaNet> {
  static expr apply(cost_context<microsoft::GatedDeltaNet> c) {
    return onnx::linear_attention_cost(c, product(microsoft::delta_tokens(c)), microsoft::delta_state(c));
  }
};
template <> struct cost_rule<microsoft::CausalConvWithState> {
  static expr apply(work_context c) { return c.output_size() * product(math::part_of(c.dims(1, 1), 1)); }
};
template <> struct cost_rule<microsoft::VarlenCausalConvWithState> : cost_rule<microsoft::CausalConvWithState> {};
template <> struct cost_rule<microsoft::BranchwiseRMSNorm> : math::no_products {};
template <> struct contract<microsoft::GatedRMSNorm> : clauses {
  static constexpr auto all = std::array{takes("X scale gate Y", short_reals)};
};
template <> struct cost_rule<microsoft::GatedRMSNorm> : math::no_products {};
template <> struct cost_rule<microsoft::LinearAttentionGate> : math::no_products {};
template <> struct cost_rule<microsoft::NGramHashMapping> : math::no_products {};
template <> struct cost_rule<microsoft::VarlenNGramHashMapping> : math::no_products {};
template <> struct contract<microsoft::GatedAdd> : clauses {
  static constexpr auto all = std::array{takes("X Y gate gate_weight output", short_reals)};
};
template <> struct cost_rule<microsoft::GatedAdd> {
  static expr apply(cost_context<microsoft::GatedAdd> c) { return c.has("gate_weight") ? expr() : 0; }
};

namespace microsoft {
struct language_model_family
    : family<BranchwiseRMSNorm, CausalConvWithState, EngramGate, GatedAdd, GatedDeltaNet, GatedRMSNorm,
             HyperConnectionPostMix, HyperConnectionPreMix, LinearAttention, LinearAttentionGate, MoEGroupRouter,
             NGramHashMapping, ScaledSiLU, VarlenCausalConvWithState, VarlenNGramHashMapping> {};
}  // namespace microsoft

}  // namespace graft
