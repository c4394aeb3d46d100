#pragma once

#include <graft/ops/onnx/common.hpp>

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
struct RotaryEmbedding : category::same_shape {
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

/// The position of the output's element in the layout of `split_heads`, where each head has this size.
[[nodiscard]] inline shape split_index(defining_context c, expr size) {
  const shape at = c.index();
  return at.size() == 4 ? at : shape{at[0], floor_div(at[2], size), at[1], floor_mod(at[2], size)};
}

/// The reverse, for a load.
[[nodiscard]] inline scalar load_split(defining_context c, std::size_t port, const shape& at, expr size) {
  return c.load(port, c.rank(port) == 4 ? at : shape{at[0], at[2], at[1] * size + at[3]});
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

/// The new keys or values at `port`, behind the past ones three ports on.
[[nodiscard]] inline scalar load_cached(defining_context c, std::size_t port, const shape& at, expr past, expr size) {
  const scalar added = load_split(c, port, math::with(at, 2, at[2] - past), size);
  return c.has(port + 3) ? where(at[2] < past, c.load(port + 3, at), added) : added;
}

/// One row of scores, for a position of the dims [batch, head, query].
class attention_row {
 public:
  attention_row(definition_context<Attention> c, const shape& at) : c_(c), dims_(c), at_(at) {}

  /// The score of a key at a stage, as `qk_matmul_output_mode` numbers them.
  [[nodiscard]] scalar score(expr key, std::int64_t stage) const {
    if (stage >= 3) return where(is_in_window(key), weight(key), 0);
    if (stage == 2) return where(is_in_window(key), masked(key), -HUGE_VAL);
    const expr size = dims_.query[3];
    const scalar sum = c_.sum(size, [&](expr k) {
      return load_split(c_, 0, {at_[0], at_[1], at_[2], k}, size) *
             load_cached(c_, 1, {at_[0], shared_head(), key, k}, dims_.past, size);
    });
    const scalar scaled = sum * (c_.given("scale") ? scalar(c_.real("scale")) : 1 / sqrt(scalar(size)));
    const double cap = c_.real("softcap");
    return stage == 1 && cap > 0 ? cap * tanh(scaled / cap) : scaled;
  }

  [[nodiscard]] scalar attended(expr column) const {
    return c_.sum(dims_.total(), [&](expr key) {
      const scalar value = load_cached(c_, 2, {at_[0], shared_head(), key, column}, dims_.past, dims_.value[3]);
      return reduced_term(weight(key) * value, is_in_window(key));
    });
  }

 private:
  [[nodiscard]] expr shared_head() const { return floor_div(at_[1], floor_div(dims_.query[1], dims_.key[1])); }

  /// `ahead` is how far a key lies after its query, as a formula or a scalar.
  template <class Distance> [[nodiscard]] auto is_near(const Distance& ahead) const {
    const std::int64_t left = c_.integer("left_window_size"),
                       right = c_.flag("is_causal") ? 0 : c_.integer("right_window_size");
    using truth = decltype(ahead >= 0);
    const truth near = left >= 0 ? ahead >= -left : truth(condition(true));
    return right >= 0 ? near && ahead <= right : near;
  }

  /// What the sizes alone say about a key. A mask that is too short hides the last ones.
  [[nodiscard]] condition is_in_window(expr key) const {
    const expr covered = c_.has("attn_mask") ? c_.dims("attn_mask", 1, 4).back() : dims_.total();
    return (identical(covered, dims_.total()) || key < covered) &&
           (c_.has("nonpad_kv_seqlen") || is_near(key - at_[2] - dims_.past));
  }

  [[nodiscard]] scalar masked(expr key) const {
    scalar out = score(key, 1);
    if (c_.has("attn_mask")) {
      const scalar mask =
          c_.load("attn_mask", math::with(at_, 3, key), math::with(dims_.query, 3, c_.dims("attn_mask").back()));
      out = mask.type() == dtype::boolean ? where(mask, out, -HUGE_VAL) : out + mask;
    }
    if (!c_.has("nonpad_kv_seqlen")) return out;
    const scalar length = c_.load("nonpad_kv_seqlen", {at_[0]});
    return where(length > key && is_near(key - at_[2] + dims_.query[2] - length), out, -HUGE_VAL);
  }

  /// A query that sees no key gives 0.
  [[nodiscard]] scalar weight(expr key) const {
    const auto over_keys = [&](reducer how, function_ref<scalar(expr)> term) {
      return c_.reduce(how, dims_.total(), [&](expr k) { return reduced_term(term(k), is_in_window(k)); });
    };
    const scalar largest = over_keys(reducer::max, [&](expr k) { return masked(k); });
    const auto raised = [&](expr k) { return exp(masked(k) - largest); };
    return where(largest == -HUGE_VAL, 0, raised(key) / over_keys(reducer::sum, raised));
  }

  definition_context<Attention> c_;
  attention_dims dims_;
  shape at_;
};
}  // namespace onnx

template <> struct contract<onnx::Attention> : clauses {
  static constexpr auto all = std::array{takes("Q K past_key Y present_key qk_matmul_output", reals | bfloat16),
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

template <> struct definition<onnx::Attention> {
  static scalar apply(definition_context<onnx::Attention> c) {
    const onnx::attention_dims d(c);
    if (c.port() == 1 || c.port() == 2) {
      for (std::size_t port = 0; port < c.input_count(); ++port)
        if (port != c.port() && port != c.port() + 3) c.ignore(port);
      return onnx::load_cached(c, c.port(), c.index(), d.past, (c.port() == 1 ? d.key : d.value)[3]);
    }
    c.doubt({"runtimes differ on masks, and on a query that sees no key"});
    const shape at = onnx::split_index(c, d.value[3]);
    if (c.port() == 0) return onnx::attention_row(c, at).attended(at[3]);
    const std::int64_t stage = c.integer("qk_matmul_output_mode");
    for (const std::size_t port : {2U, 5U}) c.ignore(port);
    if (stage == 0) c.ignore("attn_mask");
    return onnx::attention_row(c, at).score(at[3], stage);
  }
};

template <> struct slice_inferer<onnx::Attention> {
  static void apply(slice_context<onnx::Attention> c) {
    // Earlier versions of the specification add the mask before the stage 1.
    const bool may_be_masked = c.port() == 3 && c.integer("qk_matmul_output_mode") == 1 && c.has("attn_mask");
    c.follow(
        [&](defining_context d) {
          const scalar own = detail::erase_definition<onnx::Attention>()(d);
          return may_be_masked ? own + d.load(3, d.index(), math::with(d.output_dims(), 3, d.dims(3).back())) : own;
        },
        true);
  }
};
template <> struct piece_rule<onnx::Attention> {
  static void apply(piece_context<onnx::Attention> c) {
    if (c.is_cut(c.rank(0) - 2) && onnx::masks_by_position(c))
      c.unsupported({"its causal mask or its window starts at the first query"});
    if (c.rank(0) == 3 && c.is_cut(2)) c.unsupported({"its attributes count the heads of the whole"});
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
  static constexpr auto all = std::array{takes("Q K V Y", reals | bfloat16)};
};
template <> struct cost_rule<onnx::FlexAttention> : math::unknown_cost {};

template <> struct contract<onnx::RotaryEmbedding> : clauses {
  static constexpr auto all = std::array{takes("X cos_cache sin_cache Y", short_reals), takes("position_ids", int64)};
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
template <> struct definition<onnx::RotaryEmbedding> {
  static scalar apply(definition_context<onnx::RotaryEmbedding> c) {
    const expr size = onnx::split_heads(c, 0, c.integer("num_heads"))[3];
    const expr rotated = c.integer("rotary_embedding_dim") > 0 ? c.integer("rotary_embedding_dim") : size,
               half = floor_div(rotated, 2);
    const shape at = onnx::split_index(c, size);
    const bool interleaves = c.flag("interleaved");
    const expr pair = interleaves ? floor_div(at[3], 2) : floor_mod(at[3], half);
    const auto of_table = [&](std::size_t port) {
      if (!c.has("position_ids")) return c.load(port, {at[0], at[2], pair});
      return c.lookup(c.load("position_ids", {at[0], at[2]}), c.dims(port)[0],
                      [&](expr row) { return c.load(port, {row, pair}); });
    };
    const auto channel = [&](expr place) { return onnx::load_split(c, 0, math::with(at, 3, place), size); };
    const scalar other =
        where(interleaves ? floor_mod(at[3], 2) < 1 : at[3] < half, -channel(interleaves ? 2 * pair + 1 : pair + half),
              channel(interleaves ? 2 * pair : pair));
    return where(at[3] < rotated, c.load(0) * of_table(1) + other * of_table(2), c.load(0));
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
