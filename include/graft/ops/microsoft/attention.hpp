// Attention with as many heads for the keys as for the queries.
#pragma once

#include <graft/ops/microsoft/common.hpp>
#include <graft/ops/onnx/attention.hpp>

namespace graft {

namespace microsoft {
/// It projects its own input, and keeps keys and values in one cache.
struct projects {};

inline constexpr attribute_specs head_attributes{required("num_heads", attribute_kind::integer),
                                                 {"scale", attribute_kind::real}};
inline constexpr attribute_specs masked_attributes = head_attributes.with({{"mask_filter_value", -10000.0}});
inline constexpr attribute_specs projection_attributes =
    masked_attributes.with({{"past_present_share_buffer", 0}, {"do_rotary", 0}});
inline constexpr attribute_specs ordered_attributes{
    required("num_heads", attribute_kind::integer), required("order_input", attribute_kind::integer),
    required("order_weight", attribute_kind::integer), required("order_output", attribute_kind::integer)};
inline constexpr output_ports separate_caches{"output", "present_key?", "present_value?", "qk?"};

struct Attention : projects {
  static constexpr schema decl = contrib(
      "Attention", {"input", "weights", "bias?", "mask_index?", "past?", "attention_bias?", "past_sequence_length?"},
      {"output", "present?"},
      projection_attributes.with({{"qkv_hidden_sizes", attribute_kind::integers},
                                  {"rotary_embedding_dim", attribute_kind::integer},
                                  {"unidirectional", 0}}));
};
struct DecoderAttention {
  static constexpr schema decl =
      contrib("DecoderAttention",
              {"query", "key", "q_weight", "kv_weight", "bias", "key_padding_mask?", "key_cache?", "value_cache?",
               "static_kv", "use_past", "has_layer_state", "has_key_padding_mask"},
              {"output", "new_key_cache?", "new_value_cache?"},
              {required("num_heads", attribute_kind::integer), {"mask_filter_value", -10000.0}});
};
struct DecoderMaskedMultiHeadAttention {
  static constexpr schema decl =
      contrib("DecoderMaskedMultiHeadAttention",
              {"query", "key?", "value?", "mask_index?", "attention_bias?", "past_key?", "past_value?",
               "past_sequence_length?", "beam_width?", "cache_indirection?", "bias?"},
              separate_caches, masked_attributes.with({{"past_present_share_buffer", 0}, {"output_qk", 0}}));
};
struct DecoderMaskedSelfAttention : projects {
  static constexpr schema decl = contrib("DecoderMaskedSelfAttention",
                                         {"input", "weights", "bias", "mask_index?", "past", "attention_bias?",
                                          "past_sequence_length", "beam_width?", "cache_indirection?"},
                                         {"output", "present"}, projection_attributes);
};
struct LongformerAttention {
  static constexpr schema decl = contrib(
      "LongformerAttention", {"input", "weight", "bias", "mask", "global_weight", "global_bias", "global"}, {"output"},
      {required("num_heads", attribute_kind::integer), required("window", attribute_kind::integer)});
};
struct MultiHeadAttention {
  static constexpr schema decl = contrib("MultiHeadAttention",
                                         {"query", "key?", "value?", "bias?", "key_padding_mask?", "attention_bias?",
                                          "past_key?", "past_value?", "past_sequence_length?", "cache_indirection?"},
                                         separate_caches, masked_attributes.with({{"unidirectional", 0}}));
};
struct PackedAttention {
  static constexpr schema decl = contrib(
      "PackedAttention", {"input", "weights", "bias", "token_offset", "cumulative_sequence_length", "attention_bias?"},
      {"output"}, head_attributes.with({{"qkv_hidden_sizes", attribute_kind::integers}}));
};
struct PackedMultiHeadAttention {
  static constexpr schema decl =
      contrib("PackedMultiHeadAttention",
              {"query", "key?", "value?", "bias?", "token_offset", "cumulative_sequence_length", "attention_bias?"},
              {"output"}, masked_attributes);
};
struct QAttention : projects {
  static constexpr schema decl =
      contrib("QAttention",
              {"input", "weight", "bias", "input_scale", "weight_scale", "mask_index?", "input_zero_point?",
               "weight_zero_point?", "past?"},
              {{"output", like{2}}, {"present?", like{2}}}, projection_attributes.with({{"unidirectional", 0}}));
};
struct QOrderedAttention {
  static constexpr schema decl = contrib(
      "QOrderedAttention",
      {"input",    "scale_input",    "scale_Q_gemm",    "scale_K_gemm",       "scale_V_gemm",      "Q_weight",
       "K_weight", "V_weight",       "scale_Q_weight",  "scale_K_weight",     "scale_V_weight",    "Q_bias",
       "K_bias",   "V_bias",         "scale_QKT_gemm?", "scale_QKT_softmax?", "scale_values_gemm", "mask_index?",
       "past?",    "attention_bias?"},
      {"output"}, ordered_attributes.with({{"qkv_hidden_sizes", attribute_kind::integers}, {"unidirectional", 0}}));
};
struct QOrderedLongformerAttention : category::same_shape {
  static constexpr schema decl =
      contrib("QOrderedLongformerAttention",
              {"input", "scale_input", "weight", "scale_weight", "bias", "scale_bias", "scale_qkv_gemm", "mask",
               "global_weight", "scale_global_weight", "global_bias", "scale_global_gemm", "global", "scale_output"},
              {"output"},
              ordered_attributes.with({required("order_global_weight", attribute_kind::integer),
                                       required("window", attribute_kind::integer)}));
};

/// The sizes of one attention. `total` counts the cached keys too, and is the whole length of a shared buffer.
struct attention_sizes {
  expr batch, heads, queries, keys, total, key_size, value_size;

  [[nodiscard]] shape scores() const { return {batch, heads, queries, total}; }
  /// The runtime lays out the queries, keys, values and results by head, and a mask as a plane for each sample.
  [[nodiscard]] expr cost(work_context c, bool is_masked) const {
    const expr copies = batch * heads * (queries + keys) * (key_size + value_size);
    return onnx::attention_cost(c, scores(), key_size + value_size, copies + (is_masked ? batch * queries * total : 0));
  }
};

/// A bias on the scores broadcasts only along the batch and the heads.
inline void expect_score_bias(node_context c, std::size_t port, const shape& scores) {
  if (!c.input(port).ranked) return;
  const shape bias = c.dims(port, 4, 4);
  for (const std::size_t dim : {0U, 1U}) math::stretch(c, bias[dim], scores[dim]);
  for (const std::size_t dim : {2U, 3U}) c.same(bias[dim], scores[dim], "dims of the bias and the scores");
}

/// A mask has a number for each key or for each score, or lists where the samples end and begin.
inline void expect_mask(node_context c, std::size_t port, const attention_sizes& d, bool takes_old_forms) {
  if (!c.input(port).ranked) return;
  const shape mask = c.dims(port, 1, 4);
  condition fits = true, is_old_form = mask.size() == 4;
  if (mask.size() == 1) {
    fits = equal(mask[0], d.batch) || equal(mask[0], 3 * d.batch + 2);
    is_old_form = equal(mask[0], 2 * d.batch);
  } else if (mask.size() == 2) {
    fits = equal(mask[0], d.batch) && equal(mask[1], d.total);
    is_old_form = equal(mask[1], 1) && (equal(mask[0], d.batch) || equal(mask[0], 1));
  } else if (mask.size() == 3) {
    math::same(c, mask, {d.batch, d.queries, d.total});
  }
  c.require(takes_old_forms ? fits || is_old_form : fits,
            {"expected a mask for scores of ", d.scores(), ", found ", mask});
}

/// The sizes of a head of the keys and of the values, from the matrix that projects input 0.
template <any_context Context> [[nodiscard]] std::pair<expr, expr> projected_heads(Context c) {
  const shape weights = c.dims(1, 2, 2);
  c.same(c.dims(0, 2, 3).back(), weights[0], "inner dims");
  math::expect_dims(c, 2, {weights[1]});
  const expr heads = c.integer("num_heads");
  if constexpr (declares<typename Context::op>("qkv_hidden_sizes")) {
    if (const integer_list widths = c.list("qkv_hidden_sizes"); !widths.empty()) {
      c.check(widths.size() == 3 && widths[0] == widths[1],
              {"expected three widths, of which the first two are equal, found ", widths});
      c.same(weights[1], expr(widths[0]) + widths[1] + widths[2], "widths of the weights and the projections");
      return {onnx::head_size(c, widths[0], heads), onnx::head_size(c, widths[2], heads)};
    }
  }
  const expr size = onnx::head_size(c, weights[1], 3 * heads);
  return {size, size};
}

[[nodiscard]] attention_sizes projected_sizes(any_context auto c) {
  const shape x = c.dims(0, 3, 3);
  const auto [key_size, value_size] = projected_heads(c);
  const expr past = c.has("past") ? c.dims("past", 5, 5)[3] : 0;
  const expr total = c.flag("past_present_share_buffer") && c.has("past") ? past : past + x[1];
  return {x[0], c.integer("num_heads"), x[1], x[1], total, key_size, value_size};
}

/// The keys and the values may be packed into the query, or the values into the keys.
[[nodiscard]] attention_sizes multi_head_sizes(any_context auto c, bool shares_buffer) {
  const std::int64_t heads = c.integer("num_heads");
  const shape query = c.dims(0, 3, 5);
  const expr size = query.size() == 5 ? query[4] : onnx::head_size(c, query[2], expr(heads) * (c.has(1) ? 1 : 3));
  const shape value =
      c.has(2) ? onnx::split_heads(c, 2, heads) : shape{query[0], heads, c.has(1) ? c.dims(1)[1] : query[1], size};
  const expr past = c.has("past_key") ? c.dims("past_key", 4, 4)[2] : 0;
  const expr total = shares_buffer && c.has("past_key") ? past : past + value[2];
  if (c.has(2) && c.input(1).ranked) {
    math::same(c, onnx::split_heads(c, 1, heads), {query[0], heads, value[2], size});
    math::same(c, math::part_of(value, 0, 2), {query[0], heads});
  }
  math::expect_dims(c, c.input_port("past_key"), {query[0], heads, past, size});
  math::expect_dims(c, c.input_port("past_value"), {query[0], heads, past, value[3]});
  return {query[0], heads, query[1], value[2], total, size, value[3]};
}

void multi_head_shape(any_context auto c, bool shares_buffer, std::size_t mask_port) {
  c.allow_empty("past_key", 2);
  c.allow_empty("past_value", 2);
  const attention_sizes d = multi_head_sizes(c, shares_buffer);
  math::expect_dims(c, c.input_port("bias"), {d.heads * (2 * d.key_size + d.value_size)});
  if (!shares_buffer) {
    expect_mask(c, mask_port, d, false);
    expect_score_bias(c, c.input_port("attention_bias"), d.scores());
  }
  c.set(0, {d.batch, d.queries, d.heads * d.value_size});
  c.set(1, {d.batch, d.heads, d.total, d.key_size});
  c.set(2, {d.batch, d.heads, d.total, d.value_size});
  c.set(3, math::with(d.scores(), 3, shares_buffer ? expr() : d.total));
}

/// Packed tokens cost at most what they do when each sample is padded to the longest.
[[nodiscard]] expr packed_cost(any_context auto c, expr key_size, expr value_size) {
  const shape padded = c.dims("token_offset", 2, 2);
  return attention_sizes{padded[0], c.integer("num_heads"), padded[1], padded[1], padded[1], key_size, value_size}.cost(
      c, false);
}

[[nodiscard]] inline expr projection_work(node_context c) { return product(c.dims(0)) * c.dims(1, 2, 2)[1]; }
}  // namespace microsoft

template <> struct contract<microsoft::Attention> : clauses {
  static constexpr auto all = std::array{takes("input weights bias past attention_bias output present", short_reals),
                                         takes("mask_index past_sequence_length", int32)};
};
template <> struct contract<microsoft::DecoderMaskedSelfAttention> : clauses {
  static constexpr auto all =
      std::array{takes("input weights bias past attention_bias output present", float16 | float32),
                 takes("mask_index past_sequence_length beam_width cache_indirection", int32)};
};
template <> struct contract<microsoft::QAttention> : clauses {
  static constexpr auto all = std::array{
      takes("input input_zero_point", bytes), takes("weight weight_zero_point", bytes),
      takes("bias input_scale weight_scale past output present", float16 | float32), takes("mask_index", int32)};
};
template <> struct contract<microsoft::QOrderedLongformerAttention> : clauses {
  static constexpr auto all =
      std::array{takes("input weight global_weight output", int8),
                 takes("scale_input scale_weight bias scale_bias scale_qkv_gemm scale_global_weight "
                       "global_bias scale_global_gemm scale_output",
                       float32),
                 takes("mask", float16), takes("global", int32)};
};

template <std::derived_from<microsoft::projects> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    c.allow_empty("past", 3);
    const microsoft::attention_sizes d = microsoft::projected_sizes(c);
    if (c.has("past"))
      math::same(c, c.dims("past"),
                 {2, d.batch, d.heads, c.dims("past")[3], c.same(d.key_size, d.value_size, "head sizes")});
    if (!c.flag("past_present_share_buffer")) {
      microsoft::expect_mask(c, c.input_port("mask_index"), d, true);
      microsoft::expect_score_bias(c, Op::decl.inputs.find("attention_bias"), d.scores());
    }
    c.set(0, {d.batch, d.queries, d.heads * d.value_size});
    c.set(1, {2, d.batch, d.heads, d.total, d.value_size});
  }
};
template <std::derived_from<microsoft::projects> Op> struct cost_rule<Op> {
  static expr apply(cost_context<Op> c) {
    bool is_masked = c.has("mask_index");
    if constexpr (declares<Op>("unidirectional")) is_masked = is_masked || c.flag("unidirectional");
    return microsoft::projection_work(c) + microsoft::projected_sizes(c).cost(c, is_masked);
  }
};

template <> struct contract<microsoft::MultiHeadAttention> : clauses {
  static constexpr auto all = std::array{
      takes("query key value bias attention_bias past_key past_value output present_key present_value", short_reals),
      takes("key_padding_mask past_sequence_length cache_indirection", int32), takes("qk", short_reals)};
};
template <> struct shape_rule<microsoft::MultiHeadAttention> {
  static void apply(context<microsoft::MultiHeadAttention> c) {
    microsoft::multi_head_shape(c, c.has("past_sequence_length"), c.input_port("key_padding_mask"));
  }
};
template <> struct cost_rule<microsoft::MultiHeadAttention> {
  static expr apply(cost_context<microsoft::MultiHeadAttention> c) {
    return microsoft::multi_head_sizes(c, c.has("past_sequence_length"))
        .cost(c, c.has("key_padding_mask") || c.flag("unidirectional"));
  }
};

template <> struct contract<microsoft::DecoderMaskedMultiHeadAttention> : clauses {
  static constexpr auto all = std::array{
      takes("query key value attention_bias past_key past_value bias output present_key present_value",
            float16 | float32),
      takes("mask_index past_sequence_length beam_width cache_indirection", int32), takes("qk", float16 | float32)};
};
template <> struct shape_rule<microsoft::DecoderMaskedMultiHeadAttention> {
  static void apply(context<microsoft::DecoderMaskedMultiHeadAttention> c) {
    c.require(equal(c.dims(0, 3, 3)[1], 1), {"expected one query for each sample, found ", c.dims(0)[1]});
    microsoft::multi_head_shape(c, c.flag("past_present_share_buffer"), c.input_port("mask_index"));
  }
};
template <> struct cost_rule<microsoft::DecoderMaskedMultiHeadAttention> {
  static expr apply(cost_context<microsoft::DecoderMaskedMultiHeadAttention> c) {
    return microsoft::multi_head_sizes(c, c.flag("past_present_share_buffer")).cost(c, c.has("mask_index"));
  }
};

template <> struct contract<microsoft::PackedAttention> : clauses {
  static constexpr auto all = std::array{takes("input weights bias attention_bias output", float16 | float32),
                                         takes("token_offset cumulative_sequence_length", int32)};
};
template <> struct shape_rule<microsoft::PackedAttention> {
  static void apply(context<microsoft::PackedAttention> c) {
    c.set(0, {c.dims(0, 2, 2)[0], microsoft::projected_heads(c).second * c.integer("num_heads")});
  }
};
template <> struct cost_rule<microsoft::PackedAttention> {
  static expr apply(cost_context<microsoft::PackedAttention> c) {
    const auto [key_size, value_size] = microsoft::projected_heads(c);
    return microsoft::projection_work(c) + microsoft::packed_cost(c, key_size, value_size);
  }
};

template <> struct contract<microsoft::PackedMultiHeadAttention> : clauses {
  static constexpr auto all = std::array{takes("query key value bias attention_bias output", float16 | float32),
                                         takes("token_offset cumulative_sequence_length", int32)};
};
template <> struct shape_rule<microsoft::PackedMultiHeadAttention> {
  static void apply(context<microsoft::PackedMultiHeadAttention> c) {
    const shape query = c.dims(0, 2, 4);
    math::expect_dims(c, c.input_port("key"), query);
    c.set(0, {query[0], c.has(2) ? c.dims(2, 2, 2)[1] : c.dims(0, 4, 4)[1] * query[3]});
  }
};
template <> struct cost_rule<microsoft::PackedMultiHeadAttention> {
  static expr apply(cost_context<microsoft::PackedMultiHeadAttention> c) {
    const auto size_at = [&](std::size_t port) {
      return c.has(2) ? onnx::head_size(c, c.dims(port, 2, 2)[1], c.integer("num_heads")) : c.dims(0, 4, 4)[3];
    };
    return microsoft::packed_cost(c, size_at(0), size_at(2));
  }
};

template <> struct contract<microsoft::DecoderAttention> : clauses {
  static constexpr auto all =
      std::array{takes("query key q_weight kv_weight bias key_cache value_cache output new_key_cache new_value_cache",
                       float16 | float32),
                 takes("key_padding_mask static_kv use_past has_layer_state has_key_padding_mask", boolean)};
};
/// Its inputs decide whether the cache is used, and whether it grows.
template <> struct shape_rule<microsoft::DecoderAttention> {
  static void apply(context<microsoft::DecoderAttention> c) {
    const shape query = c.dims(0, 3, 3);
    const expr size = onnx::head_size(c, query[2], c.integer("num_heads"));
    c.set(0, query);
    if (!c.output(1).present() && !c.output(2).present()) return;
    const expr cached = c.data_size("cached");
    for (const std::size_t port : {1U, 2U}) c.set(port, {query[1], c.integer("num_heads"), cached, size});
  }
};

template <> struct contract<microsoft::LongformerAttention> : clauses {
  static constexpr auto all = std::array{
      takes("input weight bias mask global_weight global_bias output", float16 | float32), takes("global", int32)};
};
template <> struct shape_rule<microsoft::LongformerAttention> {
  static void apply(context<microsoft::LongformerAttention> c) {
    const shape x = c.dims(0, 3, 3);
    const expr span = expr(2) * c.integer("window");
    (void)microsoft::projected_heads(c);
    c.require(span >= 1 && equal(floor_mod(x[1], span), 0), {"expected a multiple of ", span, " tokens, found ", x[1]});
    for (const std::size_t port : {c.input_port("mask"), c.input_port("global")})
      math::expect_dims(c, port, {x[0], x[1]});
    c.set(0, x);
  }
};

template <> struct contract<microsoft::QOrderedAttention> : clauses {
  static constexpr auto all = std::array{
      takes("input Q_weight K_weight V_weight past output", int8),
      takes("scale_input scale_Q_gemm scale_K_gemm scale_V_gemm scale_Q_weight scale_K_weight scale_V_weight Q_bias "
            "K_bias V_bias scale_QKT_gemm scale_QKT_softmax scale_values_gemm attention_bias",
            float32),
      takes("mask_index", int32)};
};
template <> struct shape_rule<microsoft::QOrderedAttention> {
  static void apply(context<microsoft::QOrderedAttention> c) {
    if (c.given("qkv_hidden_sizes"))
      return c.set(0, microsoft::ending_in(c.dims(0, 3, 3), c.list("qkv_hidden_sizes")[2]));
    c.set(0, c.dims(0, 3, 3));
  }
};

namespace microsoft {
struct attention_family : family<Attention, DecoderAttention, DecoderMaskedMultiHeadAttention,
                                 DecoderMaskedSelfAttention, LongformerAttention, MultiHeadAttention, PackedAttention,
                                 PackedMultiHeadAttention, QAttention, QOrderedAttention, QOrderedLongformerAttention> {
};
}  // namespace microsoft

}  // namespace graft
