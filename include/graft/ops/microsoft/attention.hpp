#pragma once

#include <graft/ops/microsoft/common.hpp>
#include <graft/ops/onnx/attention.hpp>

namespace graft {

namespace microsoft {
inline constexpr attribute_specs packed_attributes{required("num_heads", attribute_kind::integer),
                                                   {"past_present_share_buffer", 0},
                                                   {"qkv_hidden_sizes", attribute_kind::integers}};
inline constexpr attribute_specs grouped_attributes{required("num_heads", attribute_kind::integer),
                                                    required("kv_num_heads", attribute_kind::integer)};
inline constexpr output_ports separate_caches{"output", "present_key?", "present_value?", "qk?"};

struct Attention {
  static constexpr schema decl = contrib(
      "Attention", {"input", "weights", "bias?", "mask_index?", "past?", "attention_bias?", "past_sequence_length?"},
      {"output", "present?"}, packed_attributes);
};
struct DecoderMaskedMultiHeadAttention {
  static constexpr schema decl =
      contrib("DecoderMaskedMultiHeadAttention",
              {"query", "key?", "value?", "mask_index?", "attention_bias?", "past_key?", "past_value?",
               "past_sequence_length?", "beam_width?", "cache_indirection?", "bias?"},
              separate_caches, packed_attributes);
};
struct DecoderMaskedSelfAttention {
  static constexpr schema decl = contrib("DecoderMaskedSelfAttention",
                                         {"input", "weights", "bias", "mask_index?", "past", "attention_bias?",
                                          "past_sequence_length", "beam_width?", "cache_indirection?"},
                                         {"output", "present"}, packed_attributes);
};
struct GatedRelativePositionBias {
  static constexpr schema decl = contrib(
      "GatedRelativePositionBias", {"query_layer", "query_bias", "rel_pos", "weight", "bias", "eco_a", "token_offset?"},
      {"output"}, {required("num_heads", attribute_kind::integer)});
};
struct GroupQueryAttention {
  static constexpr schema decl =
      contrib("GroupQueryAttention",
              {"query", "key?", "value?", "past_key?", "past_value?", "seqlens_k", "total_sequence_length",
               "cos_cache?", "sin_cache?", "position_ids?", "attention_bias?", "head_sink?", "k_scale?", "v_scale?"},
              separate_caches, grouped_attributes);
};
struct LongformerAttention : category::same_shape {
  static constexpr schema decl =
      contrib("LongformerAttention", {"input", "weight", "bias", "mask", "global_weight", "global_bias", "global"});
};
struct MultiHeadAttention {
  static constexpr schema decl = contrib("MultiHeadAttention",
                                         {"query", "key?", "value?", "bias?", "key_padding_mask?", "attention_bias?",
                                          "past_key?", "past_value?", "past_sequence_length?", "cache_indirection?"},
                                         separate_caches, packed_attributes);
};
struct PackedAttention {
  static constexpr schema decl = contrib(
      "PackedAttention", {"input", "weights", "bias", "token_offset", "cumulative_sequence_length", "attention_bias?"},
      {"output"}, packed_attributes);
};
struct PackedMultiHeadAttention {
  static constexpr schema decl =
      contrib("PackedMultiHeadAttention",
              {"query", "key?", "value?", "bias?", "token_offset", "cumulative_sequence_length", "attention_bias?"});
};
struct QAttention {
  static constexpr schema decl = contrib("QAttention",
                                         {"input", "weight", "bias", "input_scale", "weight_scale", "mask_index?",
                                          "input_zero_point?", "weight_zero_point?", "past?"},
                                         {{"output", like{2}}, {"present?", like{2}}}, packed_attributes);
};
struct RelativePositionBias {
  static constexpr schema decl = contrib("RelativePositionBias", {"bias_table", "query_length", "key_length"});
};
struct RemovePadding {
  static constexpr schema decl = contrib(
      "RemovePadding", {"input", "sequence_token_count"},
      {"output", {"token_offset", dtype::int32}, {"cumulated_seq_len", dtype::int32}, {"max_seq_len", dtype::int32}});
};
struct RestorePadding {
  static constexpr schema decl = contrib("RestorePadding", {"input", "token_offset"});
};
struct RotaryEmbedding : category::same_shape {
  static constexpr schema decl = contrib("RotaryEmbedding", {"input", "position_ids", "cos_cache", "sin_cache"});
};
struct SparseAttention {
  static constexpr schema decl =
      contrib("SparseAttention",
              {"query", "key?", "value?", "past_key", "past_value", "block_row_indices", "block_col_indices",
               "total_sequence_length", "key_total_sequence_lengths", "cos_cache?", "sin_cache?"},
              separate_caches, grouped_attributes);
};

/// Attention that projects its own input, and keeps keys and values in one cache.
void projected_shape(any_context auto c, std::size_t past_port) {
  const shape x = c.dims(0, 2, 3);
  const expr hidden = c.given("qkv_hidden_sizes") ? c.list("qkv_hidden_sizes")[2] : floor_div(c.dims(1, 2, 2)[1], 3);
  c.same(x.back(), c.dims(1)[0], "inner dims");
  c.set(0, ending_in(x, hidden));
  if (!c.output(1).present()) return;
  c.allow_empty(past_port, 3);
  const expr past = c.has(past_port) ? c.dims(past_port, 5, 5)[3] : 0;
  c.set(1, {2, x[0], c.integer("num_heads"), c.flag("past_present_share_buffer") ? past : past + x[1],
            floor_div(hidden, c.integer("num_heads"))});
}

/// Attention on projected inputs, which may be packed into the query or into the key.
inline void multi_head_shape(node_context c, std::int64_t heads, std::size_t past_port, bool shares_buffer) {
  const shape query = c.dims(0, 3, 5);
  const expr head_size = query.size() == 5 ? query[4] : floor_div(query[2], expr(heads) * (c.has(1) ? 1 : 3));
  const shape value =
      c.has(2) ? onnx::split_heads(c, 2, heads) : shape{query[0], heads, c.has(1) ? c.dims(1)[1] : query[1], head_size};
  c.set(0, {query[0], query[1], heads * value[3]});
  for (const std::size_t port : {past_port, past_port + 1}) c.allow_empty(port, 2);
  const expr past = c.has(past_port) ? c.dims(past_port, 4, 4)[2] : 0;
  const expr total = shares_buffer && c.has(past_port) ? past : past + value[2];
  c.set(1, {query[0], heads, total, head_size});
  c.set(2, {query[0], heads, total, value[3]});
  c.set(3, {query[0], heads, query[1], shares_buffer ? expr() : total});
}

/// The cache is as long as the past or as `total`, whichever is longer, since it may be a buffer of fixed size.
void grouped_shape(any_context auto c, expr total) {
  const shape query = c.dims(0, 3, 3);
  const std::int64_t heads = c.integer("num_heads"), shared = c.integer("kv_num_heads");
  const expr head_size = floor_div(query[2], c.has(1) ? heads : heads + expr(2) * shared);
  c.set(0, ending_in(query, heads * head_size));
  if (!total.known()) total = c.data_size("total");
  for (const std::size_t port : {c.input_port("past_key"), c.input_port("past_value")}) {
    c.allow_empty(port, 2);
    if (c.has(port)) c.set_type(port - 2, c.type(port));
    c.set(port - 2, c.has(port) ? math::with(c.dims(port, 4, 4), 2, max(c.dims(port)[2], total))
                                : shape{query[0], shared, total, head_size});
  }
  c.set(3, {query[0], heads, query[1], total});
}
}  // namespace microsoft

template <> struct shape_rule<microsoft::Attention> {
  static void apply(context<microsoft::Attention> c) { microsoft::projected_shape(c, c.input_port("past")); }
};
template <> struct shape_rule<microsoft::DecoderMaskedSelfAttention> {
  static void apply(context<microsoft::DecoderMaskedSelfAttention> c) {
    microsoft::projected_shape(c, c.input_port("past"));
  }
};
template <> struct shape_rule<microsoft::PackedAttention> {
  static void apply(context<microsoft::PackedAttention> c) { microsoft::projected_shape(c, c.input_count()); }
};
template <> struct shape_rule<microsoft::QAttention> {
  static void apply(context<microsoft::QAttention> c) { microsoft::projected_shape(c, c.input_port("past")); }
};

template <> struct shape_rule<microsoft::MultiHeadAttention> {
  static void apply(context<microsoft::MultiHeadAttention> c) {
    microsoft::multi_head_shape(c, c.integer("num_heads"), c.input_port("past_key"), c.has("past_sequence_length"));
  }
};
template <> struct shape_rule<microsoft::DecoderMaskedMultiHeadAttention> {
  static void apply(context<microsoft::DecoderMaskedMultiHeadAttention> c) {
    microsoft::multi_head_shape(c, c.integer("num_heads"), c.input_port("past_key"),
                                c.flag("past_present_share_buffer"));
  }
};

template <> struct shape_rule<microsoft::GroupQueryAttention> {
  static void apply(context<microsoft::GroupQueryAttention> c) {
    microsoft::grouped_shape(c, c.scalar("total_sequence_length"));
  }
};
template <> struct shape_rule<microsoft::SparseAttention> {
  static void apply(context<microsoft::SparseAttention> c) { microsoft::grouped_shape(c, 0); }
};

template <> struct shape_rule<microsoft::PackedMultiHeadAttention> {
  static void apply(context<microsoft::PackedMultiHeadAttention> c) {
    const shape query = c.dims(0, 2, 4);
    c.set(0, {query[0], c.has(2) ? c.dims(2, 2, 2)[1] : query[1] * query[3]});
  }
};

template <> struct shape_rule<microsoft::RelativePositionBias> {
  static void apply(context<microsoft::RelativePositionBias> c) {
    c.set(0, math::as_dims(c, {1, c.dims(0, 2, 2)[1], c.scalar(1), c.scalar(2)}));
  }
};

template <> struct shape_rule<microsoft::GatedRelativePositionBias> {
  static void apply(context<microsoft::GatedRelativePositionBias> c) {
    const shape tokens = c.has("token_offset") ? c.dims("token_offset", 2, 3) : c.dims(0, 2, 3);
    c.set(0, math::as_dims(c, {tokens[0], c.integer("num_heads"), tokens[1], tokens[1]}));
  }
};

template <> struct shape_rule<microsoft::RemovePadding> {
  static void apply(context<microsoft::RemovePadding> c) {
    const shape x = c.dims(0, 3, 3);
    c.set(0, {c.data_size("tokens", x[0] * x[1]), x[2]});
    c.set(1, {x[0], x[1]});
    c.set(2, {x[0] + 1});
    c.set(3, {1});
  }
};

template <> struct shape_rule<microsoft::RestorePadding> {
  static void apply(context<microsoft::RestorePadding> c) {
    c.set(0, math::joined(c.dims(1, 2, 2), {c.dims(0, 2, 2)[1]}));
  }
};

namespace microsoft {
struct attention_family
    : family<Attention, DecoderMaskedMultiHeadAttention, DecoderMaskedSelfAttention, GatedRelativePositionBias,
             GroupQueryAttention, LongformerAttention, MultiHeadAttention, PackedAttention, PackedMultiHeadAttention,
             QAttention, RelativePositionBias, RemovePadding, RestorePadding, RotaryEmbedding, SparseAttention> {};
}  // namespace microsoft

}  // namespace graft
