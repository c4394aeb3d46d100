#pragma once

#include <graft/ops/onnx/common.hpp>
#include <graft/slice/math/movement.hpp>

namespace graft {

namespace onnx {
struct Attention {
  static constexpr schema decl =
      standard("Attention", {23}, {"Q", "K", "V", "attn_mask?", "past_key?", "past_value?", "nonpad_kv_seqlen?"},
               {"Y", "present_key?", {"present_value?", like{2}}, "qk_matmul_output?"},
               {{"is_causal", 0},
                {"kv_num_heads", attribute_kind::integer},
                {"left_window_size", -1},
                {"q_num_heads", attribute_kind::integer},
                {"qk_matmul_output_mode", 0},
                {"right_window_size", -1},
                {"scale", attribute_kind::real},
                {"softcap", 0.0},
                {"softmax_precision", attribute_kind::integer}});
};
struct FlexAttention {
  static constexpr schema decl{"ai.onnx.preview",
                               "FlexAttention",
                               {1},
                               {"Q", "K", "V"},
                               {"Y"},
                               {{"prob_mod", attribute_kind::graph},
                                {"scale", attribute_kind::real},
                                {"score_mod", attribute_kind::graph},
                                {"softmax_precision", attribute_kind::integer}}};
};
struct RotaryEmbedding : category::same_shape, category::piecewise {
  static constexpr schema decl =
      standard("RotaryEmbedding", {23}, {"X", "cos_cache", "sin_cache", "position_ids?"}, {"Y"},
               {{"interleaved", 0}, {"num_heads", attribute_kind::integer}, {"rotary_embedding_dim", 0}});
};

/// The size of each of the heads that lie side by side in a dim of `width`.
[[nodiscard]] inline expr head_size(node_context c, expr width, expr heads) {
  c.require(heads >= 1, {"expected a positive number of heads, found ", heads});
  c.require(equal(floor_mod(width, heads), 0), {"expected a multiple of ", heads, " heads, found ", width});
  return floor_div(width, heads);
}

/// The work of an attention whose keys and values are `widths` wide together. onnxruntime holds all of its scores at
/// once, in float32 at least, and `more` other numbers.
[[nodiscard]] inline expr attention_cost(work_context c, const shape& scores, expr widths, expr more) {
  c.needs_scratch((product(scores) + more) * std::max(info(c.type(0)).bits / 8, 4));
  return product(scores) * widths;
}

/// An input as [batch, heads, positions, head size]. One of rank 3 has `heads` side by side in its last dim.
[[nodiscard]] inline shape split_heads(node_context c, std::size_t port, std::int64_t heads) {
  const shape dims = c.dims(port, 3, 4);
  if (dims.size() == 4) return dims;
  c.check(heads > 0, {"expected the number of heads for an input of rank 3, found ", heads});
  return {dims[0], heads, dims[1], head_size(c, dims[2], heads)};
}

/// `box`, a part of a tensor of rank 3 or 4, in the layout of `split_heads`.
[[nodiscard]] inline region split_heads(const region& box, const shape& split) {
  if (box.size() == 4) return box;
  const region inner = math::detail::box_of_run({split[1], split[3]}, box[2].begin, box[2].end - 1);
  return {box[0], inner[0], box[1], inner[1]};
}

/// Narrows an input to `box`, which is in the layout of `split_heads`.
inline void need_heads(region_context c, std::size_t port, const region& box, expr size) {
  if (!c.has(port)) return;
  const region own =
      c.rank(port) == 4
          ? box
          : region{box[0], box[2], {box[1].begin * size + box[3].begin, (box[1].end - 1) * size + box[3].end}};
  for (std::size_t dim = 0; dim < own.size(); ++dim) c.need(port, dim, own[dim]);
}

struct attention_dims {
  shape query, key, value;
  expr past;

  explicit attention_dims(any_context auto c)
      : query(split_heads(c, 0, c.integer("q_num_heads"))),
        key(split_heads(c, 1, c.integer("kv_num_heads"))),
        value(split_heads(c, 2, c.integer("kv_num_heads"))),
        past(c.has("past_key") ? c.dims("past_key", 4, 4)[2] : 0) {}
  [[nodiscard]] expr total() const { return past + key[2]; }
};

/// Whether the keys that a query sees depend on its position.
[[nodiscard]] bool masks_by_position(any_context auto c) {
  return c.flag("is_causal") || c.integer("left_window_size") >= 0 || c.integer("right_window_size") >= 0;
}

/// The keys that the queries in `rows` may see.
[[nodiscard]] range visible_keys(any_context auto c, const attention_dims& d, range rows) {
  if (c.has("nonpad_kv_seqlen")) return {0, d.total()};
  const std::int64_t left = c.integer("left_window_size"),
                     right = c.flag("is_causal") ? 0 : c.integer("right_window_size");
  // Versions of the specification align the causal mask differently; this covers each.
  return {left >= 0 ? max(rows.begin + d.past - left, 0) : 0, right >= 0 ? rows.end + d.past + right : d.total()};
}

/// Declares the batch, the heads and the query rows as axes of output 0. The caller narrows the inputs afterwards.
inline void declare_attention_axes(region_context c, const attention_dims& d) {
  const shape mask = c.has(3) ? c.dims(3, 0, 4) : shape();
  // Nothing where the mask may or may not broadcast along this dim of the scores.
  const auto with_mask = [&](std::vector<cut> cuts, std::size_t dim) -> std::optional<std::vector<cut>> {
    if (dim + mask.size() < 4 || identical(mask[dim + mask.size() - 4], 1)) return cuts;
    if (!identical(mask[dim + mask.size() - 4], d.query[dim])) return std::nullopt;
    cuts.push_back({3, dim + mask.size() - 4});
    return cuts;
  };
  const std::size_t rows = c.rank(0) - 2;
  if (const auto cuts = with_mask({{0, 0}, {1, 0}, {2, 0}, {4, 0}, {5, 0}, {6, 0}}, 0))
    c.along(axis_kind_of<axis::elementwise>, *cuts, 0);
  const std::optional<std::int64_t> group = floor_div(d.query[1], d.key[1]).constant();
  if (const auto cuts = with_mask({{0, 1}}, 1); cuts && group > 0 && c.rank(0) == 4 && c.rank(1) == 4) {
    c.along<axis::elementwise_with_factor>({{1, 1}, {2, 1}, {4, 1}, {5, 1}}, 1, {.grow = *group});
    for (const cut at : *cuts) c.beside(at);
  }
  if (const auto cuts = with_mask({{0, rows}}, 2)) c.along(axis_kind_of<axis::elementwise>, *cuts, rows);
}

/// Narrows the new keys or values at `port`, and the past ones three ports on, to a part of both together.
inline void need_cached(region_context c, std::size_t port, region box, expr past, expr size) {
  need_heads(c, port + 3, box, size);
  box[2] = math::shifted(box[2], -past);
  need_heads(c, port, box, size);
}
}  // namespace onnx

template <> struct contract<onnx::Attention> : clauses {
  static constexpr std::array all{takes("Q K past_key Y present_key qk_matmul_output", reals | bfloat16),
                                  takes("V past_value present_value", reals | bfloat16),
                                  takes("attn_mask", numbers | bfloat16 | boolean),
                                  takes("nonpad_kv_seqlen", int64).since(24),
                                  has_input("nonpad_kv_seqlen").since(24),
                                  has_attribute("left_window_size right_window_size").since(25)};
  static void apply(contract_context<onnx::Attention> c) {
    c.expect_rank({3}, 2, 4);
    c.check(c.has("past_key") == c.has("past_value"), {"expected both caches or neither"});
  }
};
template <> struct shape_rule<onnx::Attention> {
  static void apply(context<onnx::Attention> c) {
    c.allow_empty("past_key", 2);
    c.allow_empty("past_value", 2);
    const onnx::attention_dims d(c);
    const expr batch = c.same(c.same(d.query[0], d.key[0], "batch sizes"), d.value[0], "batch sizes");
    math::same(c, math::part_of(d.key, 1, 3), math::part_of(d.value, 1, 3));
    c.same(d.query[3], d.key[3], "head sizes");
    c.require(equal(floor_mod(d.query[1], d.key[1]), 0),
              {"expected a multiple of ", d.key[1], " query heads, found ", d.query[1]});
    math::expect_dims(c, c.input_port("past_key"), math::with(d.key, 2, d.past));
    math::expect_dims(c, c.input_port("past_value"), math::with(d.value, 2, d.past));
    c.check(std::min(c.integer("left_window_size"), c.integer("right_window_size")) >= -1,
            {"expected window sizes of -1 or more"});
    if (const shape mask = c.input("attn_mask").dims; !mask.empty()) {
      // A mask that is too short hides the last keys.
      math::stretch(c, c.input_port("attn_mask"), {batch, d.query[1], d.query[2], mask.back()});
      c.require(mask.back() <= max(d.total(), 1), {"expected a mask for at most ", d.total(), " keys, found ", mask});
    }
    c.set(0, c.rank(0) == 4 ? shape{batch, d.query[1], d.query[2], d.value[3]}
                            : shape{batch, d.query[2], d.query[1] * d.value[3]});
    c.set(1, math::with(d.key, 2, d.total()));
    c.set(2, math::with(d.value, 2, d.total()));
    c.set(3, {batch, d.query[1], d.query[2], d.total()});
  }
};

template <> struct slice_inferer<onnx::Attention> {
  static void apply(slice_context<onnx::Attention> c) {
    const onnx::attention_dims d(c);
    if (c.port() == 1 || c.port() == 2) {
      for (std::size_t port = 0; port < c.input_count(); ++port)
        if (port != c.port() && port != c.port() + 3) c.skip(port);
      return onnx::need_cached(c, c.port(), c.wanted(), d.past, (c.port() == 1 ? d.key : d.value)[3]);
    }
    const bool scores = c.port() == 3;
    if (!scores) onnx::declare_attention_axes(c, d);
    const std::int64_t stage = scores ? c.integer("qk_matmul_output_mode") : 3;  // 3 is after the softmax
    const region box = onnx::split_heads(c.wanted(), math::with(d.query, 3, d.value[3]));
    const expr group = floor_div(d.query[1], d.key[1]);
    const range heads{floor_div(box[1].begin, group), ceil_div(box[1].end, group)};
    const range keys = stage < 3 ? box[3] : onnx::visible_keys(c, d, box[2]);
    onnx::need_heads(c, 0, {box[0], box[1], box[2], {0, d.query[3]}}, d.query[3]);
    onnx::need_cached(c, 1, {box[0], heads, keys, {0, d.key[3]}}, d.past, d.key[3]);
    if (scores)
      for (const std::size_t port : {2U, 5U}) c.skip(port);
    else
      onnx::need_cached(c, 2, {box[0], heads, keys, box[3]}, d.past, d.value[3]);
    if (stage == 0) c.skip(c.input_port("attn_mask"));
    const shape mask = c.has("attn_mask") ? c.dims("attn_mask", 0, 4) : shape();
    for (std::size_t dim = 0; dim < mask.size(); ++dim)
      if (refuted(equal(mask[dim], 1))) c.need(3, dim, dim + 1 == mask.size() ? keys : box[dim + 4 - mask.size()]);
    c.need(c.input_port("nonpad_kv_seqlen"), 0, box[0]);
  }
};

template <> struct piece_rule<onnx::Attention> {
  static void apply(piece_context<onnx::Attention> c) {
    if (c.is_cut(c.rank(0) - 2) && onnx::masks_by_position(c))
      c.unsupported({"its causal mask or its window starts at the first query"});
    if (c.rank(0) != 4 || !c.is_cut(1)) return;
    c.remove_attribute("q_num_heads");
    c.remove_attribute("kv_num_heads");
  }
};
template <> struct cost_rule<onnx::Attention> {
  static expr apply(cost_context<onnx::Attention> c) {
    const onnx::attention_dims d(c);
    const shape scores{d.query[0], d.query[1], d.query[2], d.total()};
    // The runtime makes a mask into reals, and keeps the scores of halves in both types.
    const shape mask = c.has("attn_mask") ? c.dims("attn_mask", 0, 4) : shape();
    const expr planes = mask.size() > 2 ? product(math::part_of(mask, 0, mask.size() - 2)) : 1;
    const expr masks = c.has("attn_mask") || onnx::masks_by_position(c) ? planes * scores[2] * scores[3] : 0;
    return onnx::attention_cost(c, scores, d.query[3] + d.value[3],
                                masks + (is_half(c.type(0)) ? ceil_div(product(scores), 2) : 0));
  }
};
template <> struct contract<onnx::FlexAttention> : clauses {
  static constexpr std::array all{takes("Q K V Y", reals | bfloat16)};
};
template <> struct cost_rule<onnx::FlexAttention> : math::unknown_cost {};

template <> struct contract<onnx::RotaryEmbedding> : clauses {
  static constexpr std::array all{takes("X cos_cache sin_cache Y", short_reals), takes("position_ids", int64)};
  static void apply(contract_context<onnx::RotaryEmbedding> c) {
    c.expect_rank({3}, 2, 2);
    math::expect_dims(c, 2, c.dims(1));
    const expr size = onnx::split_heads(c, 0, c.integer("num_heads"))[3];
    const expr rotated = c.integer("rotary_embedding_dim") > 0 ? c.integer("rotary_embedding_dim") : size;
    for (const std::size_t port : {1U, 2U})
      c.same(c.dims(port, 2, 3).back(), floor_div(rotated, 2), "numbers of angles and of pairs");
  }
};
template <> struct shape_rule<onnx::RotaryEmbedding> {
  static void apply(context<onnx::RotaryEmbedding> c) {
    const shape x = c.dims(0, 3, 4);
    // The positions, or else the tables themselves, have a row for each sample and step. They do not broadcast.
    if (const std::size_t rows = c.has("position_ids") ? 3 : 1; c.input(rows).dims.size() == (rows == 3 ? 2 : 3)) {
      c.same(x[0], c.dims(rows)[0], "batch sizes");
      c.same(x[x.size() - 2], c.dims(rows)[1], "lengths");
    }
    c.set(0, x);
  }
};
template <> struct slice_inferer<onnx::RotaryEmbedding> {
  static void apply(slice_context<onnx::RotaryEmbedding> c) {
    const shape x = onnx::split_heads(c, 0, c.integer("num_heads"));
    region box = onnx::split_heads(c.wanted(), x);
    const std::size_t steps = c.rank(0) - 2;
    if (c.has("position_ids")) {
      c.along<axis::elementwise>({{0, 0}, {3, 0}}, 0);
      c.along<axis::elementwise>({{0, steps}, {3, 1}}, steps);
    } else {
      c.along<axis::elementwise>({{0, 0}, {1, 0}, {2, 0}}, 0);
      c.along<axis::elementwise>({{0, steps}, {1, 1}, {2, 1}}, steps);
    }
    const expr rotated = c.integer("rotary_embedding_dim") > 0 ? c.integer("rotary_embedding_dim") : x[3],
               half = floor_div(rotated, 2);
    // The pairs that the wanted channels belong to.
    const range own = box[3], turned{own.begin, min(own.end, rotated)};
    const range pairs = c.flag("interleaved") ? range{floor_div(turned.begin, 2), ceil_div(turned.end, 2)}
                                              : math::detail::box_of_run({2, half}, turned.begin, turned.end - 1)[1];
    if (turned.proved_empty())
      for (const std::size_t port : {1U, 2U, 3U}) c.skip(port);
    else
      box[3] = hull(
          own, c.flag("interleaved") ? range{2 * pairs.begin, 2 * pairs.end} : range{pairs.begin, pairs.end + half});
    onnx::need_heads(c, 0, box, x[3]);
    for (const std::size_t port : {1U, 2U, 3U}) {
      if (port < 3) c.need(port, c.rank(port) - 1, pairs);
      if (c.has("position_ids") != (port == c.input_port("position_ids"))) continue;
      if (refuted(equal(c.dims(port)[0], 1))) c.need(port, 0, box[0]);
      c.need(port, 1, box[2]);
    }
  }
};

template <> struct shape_rule<onnx::FlexAttention> {
  static void apply(context<onnx::FlexAttention> c) {
    const shape query = c.dims(0, 4, 4), key = c.dims(1, 4, 4), value = c.dims(2, 4, 4);
    c.same(query[3], key[3], "head sizes");
    c.same(key[2], value[2], "numbers of keys and values");
    c.set(0, {c.same(query[0], key[0], "batch sizes"), query[1], query[2], value[3]});
  }
};

namespace onnx {
struct attention_family : family<Attention, FlexAttention, RotaryEmbedding> {};
}  // namespace onnx

}  // namespace graft
