// Attention in which several heads of the queries share one of the keys, and the rotary embeddings that go with it.
#pragma once

#include <graft/ops/microsoft/attention.hpp>

namespace graft {

namespace microsoft {
/// Its caches are blocks, which it updates in place.
struct pages {};

inline constexpr attribute_specs grouped_attributes = head_attributes.with(
    {required("kv_num_heads", attribute_kind::integer), {"do_rotary", 0}, {"rotary_interleaved", 0}});
inline constexpr attribute_specs windowed_attributes =
    grouped_attributes.with({{"local_window_size", -1}, {"qk_norm_epsilon", 1e-6}});
inline constexpr attribute_specs quantized_cache_attributes =
    windowed_attributes.with({{"softcap", 0.0}, {"k_quant_type", "NONE"}, {"v_quant_type", "NONE"}});
inline constexpr attribute_specs paged_attributes =
    quantized_cache_attributes.with({{"is_causal", 1}, {"rotary_offset", 0}});
inline constexpr attribute_specs rotary_attributes{
    {"interleaved", 0}, {"is_packed_batching", 0}, {"num_heads", 0}, {"rotary_embedding_dim", 0}, {"scale", 1.0}};
inline constexpr input_ports rotary_inputs{"input", "position_ids", "cos_cache", "sin_cache"};
inline constexpr output_ports paged_outputs{"output", {"key_cache_out?", like{3}}, {"value_cache_out?", like{4}}};

struct DynamicSparseAttention {
  static constexpr schema decl =
      contrib("DynamicSparseAttention",
              {"query",
               "key?",
               "value?",
               "past_key?",
               "past_value?",
               "auxiliary_key?",
               "auxiliary_value?",
               "selected_indices",
               "selected_counts",
               "seqlens_k",
               "total_sequence_length",
               "cos_cache?",
               "sin_cache?",
               "position_ids?",
               "q_norm_weight?",
               "k_norm_weight?",
               "head_sink?",
               "committed_length?",
               "key_scale?",
               "value_scale?"},
              {"output", {"present_key?", like{3}}, {"present_value?", like{4}}, {"validation_status?", dtype::int32}},
              windowed_attributes.with({{"attention_mode", "selected_only"},
                                        {"auxiliary_kv_shared", 0},
                                        {"is_causal", 1},
                                        {"output_bf16", 0},
                                        {"rotary_offset", 0},
                                        {"selected_kv_source", "main"},
                                        {"smooth_softmax", 0}}));
};
struct GroupQueryAttention {
  static constexpr schema decl =
      contrib("GroupQueryAttention",
              {"query", "key?", "value?", "past_key?", "past_value?", "seqlens_k", "total_sequence_length",
               "cos_cache?", "sin_cache?", "position_ids?", "attention_bias?", "head_sink?", "k_scale?", "v_scale?",
               "q_norm_weight?", "k_norm_weight?", "query_seqlens?"},
              separate_caches,
              quantized_cache_attributes.with({{"causal", 1},
                                               {"k_norm_epsilon", attribute_kind::real},
                                               {"kv_cache_bit_width", attribute_kind::integer},
                                               {"q_norm_epsilon", attribute_kind::real},
                                               {"qk_output", 0},
                                               {"sliding_window_cache", 0},
                                               {"smooth_softmax", -1}}));
};
struct MRotaryEmbedding {
  static constexpr schema decl =
      contrib("MRotaryEmbedding", rotary_inputs, {"output"},
              rotary_attributes.with({{"mrope_layout", 0}, required("mrope_section", attribute_kind::integers)}));
};
struct PagedAttention : pages {
  static constexpr schema decl =
      contrib("PagedAttention",
              {"query", "key?", "value?", "key_cache", "value_cache?", "cumulative_sequence_length", "past_seqlens",
               "block_table", "cos_cache?", "sin_cache?", "slot_mapping?", "head_sink?", "q_norm_weight?",
               "k_norm_weight?", "k_scale?", "v_scale?", "attention_metadata?"},
              paged_outputs,
              paged_attributes.with(
                  {{"k_cache_dtype", ""}, {"kv_cache_layout", "SEPARATE"}, {"v_cache_dtype", ""}, {"v_head_size", 0}}));
};
struct RotaryEmbedding {
  static constexpr schema decl = contrib("RotaryEmbedding", rotary_inputs, {"output"}, rotary_attributes);
};
struct SparseAttention {
  static constexpr schema decl =
      contrib("SparseAttention",
              {"query", "key?", "value?", "past_key", "past_value", "block_row_indices", "block_col_indices",
               "total_sequence_length", "key_total_sequence_lengths", "cos_cache?", "sin_cache?"},
              {"output", "present_key", "present_value"},
              grouped_attributes.with({required("sparse_block_size", attribute_kind::integer)}));
};
struct SparsePagedAttention : pages {
  static constexpr schema decl = contrib("SparsePagedAttention",
                                         {"query",
                                          "key?",
                                          "value?",
                                          "key_cache",
                                          "value_cache",
                                          "cumulative_sequence_length",
                                          "past_seqlens",
                                          "block_table",
                                          "slot_mapping?",
                                          "selected_indices",
                                          "selected_counts",
                                          "auxiliary_key?",
                                          "auxiliary_value?",
                                          "auxiliary_lengths?",
                                          "cos_cache?",
                                          "sin_cache?",
                                          "head_sink?",
                                          "q_norm_weight?",
                                          "k_norm_weight?",
                                          "k_scale?",
                                          "v_scale?",
                                          "attention_metadata?"},
                                         paged_outputs,
                                         paged_attributes.with({{"attention_mode", "selected_only"},
                                                                {"auxiliary_cache_layout", "contiguous"},
                                                                {"auxiliary_kv_shared", 0},
                                                                {"selected_kv_source", "main"}}));
};

/// Without keys of its own, the node has them and the values packed behind the queries.
[[nodiscard]] expr grouped_head_size(any_context auto c) {
  const expr heads = c.integer("num_heads"), shared = c.integer("kv_num_heads");
  c.require(shared >= 1 && equal(floor_mod(heads, shared), 0),
            {"expected a multiple of ", shared, " query heads, found ", heads});
  return onnx::head_size(c, c.dims(0, 2, 3).back(), c.has("key") ? heads : heads + 2 * shared);
}

/// The sizes of a node whose cache has `past` positions, to which it appends its keys.
[[nodiscard]] attention_sizes grouped_sizes(any_context auto c) {
  const shape query = c.dims(0, 3, 3);
  const expr size = grouped_head_size(c), keys = c.has("key") ? c.dims("key", 3, 3)[1] : query[1];
  const expr past = c.has("past_key") ? c.dims("past_key", 4, 4)[2] : 0;
  return {query[0], c.integer("num_heads"), query[1], keys, past + keys, size, size};
}

/// What GroupQueryAttention and SparseAttention ask of their keys, caches and rotary tables.
void expect_grouped_inputs(any_context auto c, const attention_sizes& d, expr cached_size) {
  const expr shared = c.integer("kv_num_heads"), total = c.scalar("total_sequence_length");
  const std::int64_t unit = c.has("cos_cache") ? 16 : 8;
  c.require(equal(floor_mod(d.key_size, unit), 0),
            {"expected a multiple of ", unit, " as the head size, found ", d.key_size});
  c.check(c.has("key") == c.has("value") && c.has("past_key") == c.has("past_value") &&
              c.has("cos_cache") == c.has("sin_cache"),
          {"expected keys and values, their caches, and the rotary tables in pairs"});
  c.check(c.has("cos_cache") || !c.flag("do_rotary"), {"expected the rotary tables, found none"});
  for (const std::size_t port : {c.input_port("key"), c.input_port("value")})
    math::expect_dims(c, port, {d.batch, d.keys, shared * d.key_size});
  for (const std::size_t port : {c.input_port("past_key"), c.input_port("past_value")})
    if (c.has(port)) math::expect_dims(c, port, {d.batch, shared, c.dims("past_key")[2], cached_size});
  const expr positions = total.known() ? total : d.keys;
  c.require(positions >= d.keys, {"expected a total length of at least ", d.keys, ", found ", positions});
  for (const std::size_t port : {c.input_port("cos_cache"), c.input_port("sin_cache")}) {
    if (!c.input(port).ranked) continue;
    const shape table = c.dims(port, 2, 2);
    c.require(positions <= table[0],
              {"expected at most ", table[0], " positions, as its rotary table has, found ", positions});
    c.require(2 * table[1] <= d.key_size && equal(floor_mod(table[1], 8), 0),
              {"expected a rotary table for heads of ", d.key_size, ", in steps of 8 columns, found ", table});
  }
}

/// `streams` are the dims of the positions before those of the tokens.
void rotary_shape(any_context auto c, const shape& streams) {
  const shape x = c.dims(0, 3, 4);
  const expr length = x[x.size() - 2];
  if (c.input(1).dims.size() > 1) math::same(c, c.dims(1), math::joined(streams, {x[0], length}));
  if (c.input(2).ranked) {
    const shape table = c.dims(2, 2, 2);
    math::expect_dims(c, 3, table);
    if (!c.flag("is_packed_batching"))
      c.require(length <= table[0], {"expected at most ", table[0], " positions, as its table has, found ", length});
    if (x.size() == 4 && !c.flag("rotary_embedding_dim"))
      c.same(table[1], floor_div(x[3], 2), "numbers of angles and of pairs");
  }
  c.set(0, x);
}
}  // namespace microsoft

template <> struct contract<microsoft::MRotaryEmbedding> : clauses {
  static constexpr auto all =
      std::array{takes("input cos_cache sin_cache output", short_reals), takes("position_ids", int64)};
};
template <> struct contract<microsoft::SparsePagedAttention> : clauses {
  static constexpr auto all = std::array{
      takes("query key value auxiliary_key auxiliary_value cos_cache sin_cache head_sink q_norm_weight k_norm_weight "
            "output",
            bfloat16 | float16),
      takes("key_cache value_cache key_cache_out value_cache_out", bfloat16 | float16 | int8),
      takes("cumulative_sequence_length past_seqlens block_table slot_mapping selected_indices selected_counts "
            "auxiliary_lengths attention_metadata",
            int32),
      takes("k_scale v_scale", float32)};
};
template <> struct contract<microsoft::RotaryEmbedding> : contract<microsoft::MRotaryEmbedding> {};

template <> struct contract<microsoft::GroupQueryAttention> : clauses {
  static constexpr auto all = std::array{
      takes("query key value cos_cache sin_cache attention_bias head_sink q_norm_weight k_norm_weight output qk",
            short_reals),
      takes("past_key past_value present_key present_value", bytes | short_reals | float8e4m3fn),
      takes("seqlens_k total_sequence_length query_seqlens", int32), takes("position_ids", int64),
      takes("k_scale v_scale", float32)};
};
template <> struct shape_rule<microsoft::GroupQueryAttention> {
  static void apply(context<microsoft::GroupQueryAttention> c) {
    c.allow_empty("past_key", 2);
    c.allow_empty("past_value", 2);
    const microsoft::attention_sizes d = microsoft::grouped_sizes(c);
    const expr past = d.total - d.keys, stated = c.scalar("total_sequence_length");
    const expr cached_size = c.integer("kv_cache_bit_width") == 4 ? ceil_div(d.key_size, 2) : d.key_size;
    microsoft::expect_grouped_inputs(c, d, cached_size);
    expect_lengths(c, d, stated);
    const expr total = stated.known()      ? stated
                       : c.has("past_key") ? c.data_size("total", bound_on_total(c, d))
                                           : d.keys;
    const shape scores = math::with(d.scores(), 3, total);
    microsoft::expect_score_bias(c, c.input_port("attention_bias"),
                                 stated.known() ? scores : math::with(scores, 3, expr()));
    math::expect_dims(c, c.input_port("head_sink"), {d.heads});
    for (const std::size_t port : {c.input_port("q_norm_weight"), c.input_port("k_norm_weight")})
      math::expect_dims(c, port, {d.key_size});
    c.set(0, {d.batch, d.queries, d.heads * d.value_size});
    // A cache that is longer than the total is a buffer of fixed size.
    const expr present = c.flag("sliding_window_cache") ? past : max(past, total);
    for (const std::size_t port : {1U, 2U}) {
      if (c.has(port + 2)) c.set_type(port, c.type(port + 2));
      c.set(port, {d.batch, c.integer("kv_num_heads"), present, cached_size});
    }
    c.set(3, scores);
  }

 private:
  using own_context = context<microsoft::GroupQueryAttention>;

  [[nodiscard]] static bool is_total_loose(own_context c) {
    return c.flag("sliding_window_cache") || c.has("query_seqlens");
  }
  [[nodiscard]] static expr bound_on_total(own_context c, const microsoft::attention_sizes& d) {
    return is_total_loose(c) ? expr() : d.total;
  }

  static void expect_lengths(own_context c, const microsoft::attention_sizes& d, expr total) {
    const expr past = d.total - d.keys, window = c.integer("local_window_size");
    // A layer that shares the cache of another adds no keys.
    c.require(equal(d.keys, d.queries) || (c.has("past_key") ? equal(d.keys, 0) : condition(false)),
              {"expected ", d.queries, " new keys, found ", d.keys});
    if (c.flag("sliding_window_cache"))
      c.require(window >= 1 && window <= past,
                {"expected a window that fits into a cache of ", past, ", found ", window});
    if (c.input("position_ids").dims.size() == 2)
      c.require(c.dims("position_ids")[1] >= d.queries,
                {"expected ", d.queries, " positions, found ", c.dims("position_ids")[1]});
    if (!total.known()) return;
    c.require(total >= 1, {"expected a positive total length, found ", total});
    if (!is_total_loose(c))
      c.require(
          equal(total, d.total) || total <= past,
          {"expected a total length of ", d.total, ", or one that fits into a cache of ", past, ", found ", total});
    if (!c.has("query_seqlens"))
      c.require(equal(d.batch, 1) || equal(d.queries, 1) || equal(d.queries, total) || equal(d.keys, 0),
                {"expected one sample or one query after the first step, found ", d.batch, " and ", d.queries});
  }
};
template <> struct cost_rule<microsoft::GroupQueryAttention> {
  static expr apply(cost_context<microsoft::GroupQueryAttention> c) {
    microsoft::attention_sizes d = microsoft::grouped_sizes(c);
    const expr total = c.scalar("total_sequence_length"), past = d.total - d.keys;
    if (total.known() && c.flag("sliding_window_cache")) d.total = min(d.total, total);
    if (total.known() && !c.flag("sliding_window_cache")) d.total = total;
    const expr work = d.cost(c, false);
    // The runtime makes room for the scores of the whole cache, however little of it is filled.
    d.total = max(d.total, past);
    (void)d.cost(c, false);
    return work;
  }
};

template <> struct contract<microsoft::SparseAttention> : clauses {
  static constexpr auto all = std::array{
      takes("query key value past_key past_value cos_cache sin_cache output present_key present_value", short_reals),
      takes("block_row_indices block_col_indices total_sequence_length key_total_sequence_lengths", int32)};
};
template <> struct shape_rule<microsoft::SparseAttention> {
  static void apply(context<microsoft::SparseAttention> c) {
    const microsoft::attention_sizes d = microsoft::grouped_sizes(c);
    microsoft::expect_grouped_inputs(c, d, d.key_size);
    const expr stated = c.scalar("total_sequence_length"), total = stated.known() ? stated : d.keys;
    const expr blocks = c.input("block_row_indices").ranked ? c.dims("block_row_indices", 2, 2)[1] - 1 : expr();
    for (const expr room : {c.dims("past_key")[2], blocks * c.integer("sparse_block_size")})
      c.require(total <= room, {"expected at most ", room, " positions, found ", total});
    c.set(0, {d.batch, d.queries, d.heads * d.value_size});
    for (const std::size_t port : {1U, 2U}) c.set(port, c.dims(port + 2));
  }
};
/// On a processor, the runtime computes the scores of all blocks, and then masks them.
template <> struct cost_rule<microsoft::SparseAttention> {
  static expr apply(cost_context<microsoft::SparseAttention> c) {
    microsoft::attention_sizes d = microsoft::grouped_sizes(c);
    d.total = c.scalar("total_sequence_length").known() ? c.scalar("total_sequence_length") : c.dims("past_key")[2];
    return d.cost(c, false);
  }
};

template <> struct contract<microsoft::DynamicSparseAttention> : clauses {
  static constexpr auto all = std::array{
      takes("query key", short_reals),
      takes("value", short_reals),
      takes("past_key past_value present_key present_value", short_reals | int8),
      takes("auxiliary_key auxiliary_value cos_cache sin_cache q_norm_weight k_norm_weight head_sink output",
            short_reals),
      takes("selected_indices selected_counts seqlens_k total_sequence_length committed_length validation_status",
            int32),
      takes("position_ids", int64),
      takes("key_scale value_scale", float32)};
};
template <> struct shape_rule<microsoft::DynamicSparseAttention> {
  static void apply(context<microsoft::DynamicSparseAttention> c) {
    const microsoft::attention_sizes d = microsoft::grouped_sizes(c);
    if (c.flag("output_bf16")) c.set_type(0, dtype::bfloat16);
    c.set(0, {d.batch, d.queries, d.heads * d.value_size});
    for (const std::size_t port : {1U, 2U}) c.set(port, {d.batch, c.integer("kv_num_heads"), expr(), d.key_size});
  }
};

template <std::derived_from<microsoft::pages> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    expr size = microsoft::grouped_head_size(c);
    math::expect_dims(c, c.input_port("key"), {c.dims(0, 2, 2)[0], size * c.integer("kv_num_heads")});
    if constexpr (declares<Op>("v_head_size"))
      if (c.integer("v_head_size") > 0) size = c.integer("v_head_size");
    c.set(0, {c.dims(0)[0], size * c.integer("num_heads")});
    for (const std::size_t port : {1U, 2U})
      if (c.input(port + 2).ranked) c.set(port, c.dims(port + 2, 4, 4));
  }
};
template <> struct contract<microsoft::PagedAttention> : clauses {
  static constexpr auto all = std::array{
      takes("query key value cos_cache sin_cache head_sink q_norm_weight k_norm_weight output", bfloat16 | float16),
      takes("key_cache value_cache key_cache_out value_cache_out", bytes | bfloat16 | float16 | float8e4m3fn),
      takes("cumulative_sequence_length past_seqlens block_table slot_mapping attention_metadata", int32),
      takes("k_scale v_scale", float32)};
};
/// At most, each token attends to all blocks of its sequence. The memory depends on the kernel that the device has.
template <> struct cost_rule<microsoft::PagedAttention> {
  static expr apply(cost_context<microsoft::PagedAttention> c) {
    c.needs_scratch({});
    const expr reach = c.dims("block_table", 2, 2)[1] * c.dims("key_cache", 4, 4)[1];
    return reach * (c.dims(0)[0] * c.integer("num_heads") * microsoft::grouped_head_size(c) + c.output_size());
  }
};

template <> struct shape_rule<microsoft::RotaryEmbedding> {
  static void apply(context<microsoft::RotaryEmbedding> c) { microsoft::rotary_shape(c, {}); }
};
template <> struct shape_rule<microsoft::MRotaryEmbedding> {
  static void apply(context<microsoft::MRotaryEmbedding> c) { microsoft::rotary_shape(c, {3}); }
};
template <> struct cost_rule<microsoft::RotaryEmbedding> : math::no_products {};
template <> struct cost_rule<microsoft::MRotaryEmbedding> : math::no_products {};

namespace microsoft {
struct grouped_attention_family : family<DynamicSparseAttention, GroupQueryAttention, MRotaryEmbedding, PagedAttention,
                                         RotaryEmbedding, SparseAttention, SparsePagedAttention> {};
}  // namespace microsoft

}  // namespace graft
