// Attention and rotary embedding, expanded into older operators.
#pragma once

#include <graft/ops/onnx/attention.hpp>
#include <graft/targets/ge/movement.hpp>

namespace graft {

namespace ge {
/// An input as [batch, heads, positions, head size]. No target here has a -1, which would fail on an empty batch.
[[nodiscard]] inline term heads_first(builder c, std::size_t port, std::int64_t heads) {
  if (c.rank(port) == 4) return c.in(port);
  const std::optional<std::int64_t> size = floor_div(c.dims(port)[2], heads).constant();
  const term target =
      size ? c.constant({0, 0, heads, *size})
           : concat(c, {c.constant({0, 0, heads}), divide(c, dim_of(c, c.in(port), 2), c.index(heads))}, 0);
  return transpose(c, reshape(c, c.in(port), target), {0, 2, 1, 3});
}

/// `x`, which has `rank` dims, with its last two made one.
[[nodiscard]] inline term merge_last_dims(builder c, term x, std::size_t rank) {
  const shape dims = c.about(x).dims;
  integer_list target = integer_list::filled(rank - 2, 0);
  const std::optional<std::int64_t> size = (dims[rank - 2] * dims[rank - 1]).constant();
  if (!size)
    return reshape(c, x,
                   concat(c, {c.constant(target), multiply(c, dim_of(c, x, rank - 2), dim_of(c, x, rank - 1))}, 0));
  target.push_back(*size);
  return reshape(c, x, c.constant(target));
}

/// Back into the layout of input 0.
[[nodiscard]] inline term heads_as_given(builder c, term x) {
  return c.rank(0) == 4 ? x : merge_last_dims(c, transpose(c, x, {0, 2, 1, 3}), 4);
}

/// Keys or values with one head for each head of the query.
[[nodiscard]] inline term for_each_head(builder c, term x, term query) {
  if (identical(shape(c.about(x).dims)[1], shape(c.about(query).dims)[1])) return x;
  const term heads = dim_of(c, query, 1);
  return gather(c, x, divide(c, positions(c, heads), divide(c, heads, dim_of(c, x, 1))), 1);
}

[[nodiscard]] inline term hidden_unless(builder c, term visible, term scores) {
  return emit<SelectV2>(c, {visible, scores, number(c, -std::numeric_limits<double>::infinity(), scores)});
}

/// The scores with the mask, the causal limit and the padding applied.
[[nodiscard]] inline term masked(builder c, term scores, bool causal) {
  const term total = dim_of(c, scores, 3);
  if (c.has(3)) {
    const bool is_bool = c.type(3) == dtype::boolean;
    const std::size_t last = c.dims(3, 1).size() - 1;
    term mask = c.in(3);
    if (c.opset() >= 24 && !identical(c.dims(3).back(), shape(c.about(scores).dims)[3])) {
      const term amounts =
          concat(c, {c.constant(integer_list::filled(2 * last + 1, 0)), subtract(c, total, dim_of(c, mask, last))}, 0);
      mask = pad(c, mask, amounts, number(c, is_bool ? 0 : -std::numeric_limits<double>::infinity(), mask));
    }
    scores = is_bool ? hidden_unless(c, mask, scores) : add(c, scores, cast(c, mask, c.type(0)));
  }
  if (causal) {
    // The queries are the last positions: those behind the past, or else those before a batch entry's padding.
    const term queries = dim_of(c, scores, 2);
    term rows = unsqueeze(c, positions(c, queries), {1});
    if (c.has(4))
      rows = add(c, rows, dim_of(c, c.in(4), 2));
    else if (c.has(6))
      rows = add(c, rows, along(c, subtract(c, c.in(6), queries), 0, 4));
    scores = hidden_unless(c, emit<LessEqual>(c, {positions(c, total), rows}), scores);
  }
  return c.has(6) ? hidden_unless(c, emit<Less>(c, {positions(c, total), along(c, c.in(6), 0, 4)}), scores) : scores;
}

/// The softmax of the scores. A row that is masked whole would give NaN, and gives 0.
[[nodiscard]] inline term weights_of(builder c, term scores, dtype precision) {
  const term weights = cast(c, emit<SoftmaxV2>(c, {cast(c, scores, precision)}), c.type(0));
  if (!c.has(3) && !c.has(6)) return weights;
  const term hidden = emit<Equal>(c, {scores, number(c, -std::numeric_limits<double>::infinity(), scores)});
  return emit<SelectV2>(c, {hidden, number(c, 0, weights), weights});
}
}  // namespace ge

template <> struct lowering<onnx::Attention, ge::target> {
  static void apply(lowering_context<onnx::Attention> c) {
    if (c.integer("left_window_size") >= 0 || c.integer("right_window_size") >= 0)
      return c.unsupported({"it has a window"});
    const term query = ge::heads_first(c, 0, c.integer("q_num_heads"));
    term key = ge::heads_first(c, 1, c.integer("kv_num_heads")),
         value = ge::heads_first(c, 2, c.integer("kv_num_heads"));
    if (c.has(4)) key = ge::concat(c, {c.in(4), key}, 2);
    if (c.has(5)) value = ge::concat(c, {c.in(5), value}, 2);
    term scores = emit<ge::BatchMatMulV2>(c, {query, ge::for_each_head(c, key, query)}, {{"adj_x2", true}});
    if (c.given("scale"))
      scores = ge::scaled(c, scores, static_cast<double>(c.attr<float>("scale")));
    else
      scores = ge::divide(
          c, scores, ge::cast(c, emit<ge::Sqrt>(c, {ge::cast(c, ge::dim_of(c, query, 3), dtype::float32)}), c.type(0)));
    // These are the stages that qk_matmul_output_mode chooses from.
    const auto cap = static_cast<double>(c.attr<float>("softcap"));
    terms stages{scores, cap != 0 ? ge::scaled(c, emit<ge::Tanh>(c, {ge::scaled(c, scores, 1 / cap)}), cap) : scores};
    stages.push_back(ge::masked(c, stages[1], c.flag("is_causal")));
    stages.push_back(ge::weights_of(c, stages[2], onnx::type_or(c.integer("softmax_precision"), c.type(0))));
    const term out =
        emit<ge::BatchMatMulV2>(c, {stages[3], ge::cast(c, ge::for_each_head(c, value, query), c.type(0))});
    c.results(
        {ge::heads_as_given(c, out), key, value, stages[c.axis(c.integer("qk_matmul_output_mode"), stages.size())]});
  }
};

template <> struct lowering<onnx::RotaryEmbedding, ge::target> {
  static void apply(lowering_context<onnx::RotaryEmbedding> c) {
    const term x = ge::heads_first(c, 0, c.integer("num_heads"));
    const std::int64_t rotated = c.integer("rotary_embedding_dim");
    const term turned = rotated > 0 ? ge::slice(c, x, 3, 0, rotated) : x;
    const auto table = [&](std::size_t port) {
      return ge::unsqueeze(c, c.has(3) ? ge::gather(c, c.in(port), c.in(3), 0) : c.in(port), {1});
    };
    const term cosine = table(1), sine = table(2);
    const bool interleaved = c.flag("interleaved");
    const terms halves =
        interleaved ? terms{ge::slice(c, turned, 3, 0, int64_max, 2), ge::slice(c, turned, 3, 1, int64_max, 2)}
                    : emit<ge::Split>(c, {c.constant(make_scalar<std::int32_t>(3)), turned}, {{"num_split", 2}}, 2).all;
    const term first = ge::subtract(c, ge::multiply(c, cosine, halves[0]), ge::multiply(c, sine, halves[1])),
               second = ge::add(c, ge::multiply(c, sine, halves[0]), ge::multiply(c, cosine, halves[1]));
    terms parts{first, second};
    if (interleaved)
      parts = {
          ge::merge_last_dims(c, ge::concat(c, {ge::unsqueeze(c, first, {4}), ge::unsqueeze(c, second, {4})}, 4), 5)};
    if (rotated > 0) parts.push_back(ge::slice(c, x, 3, rotated, int64_max));
    c.result(ge::heads_as_given(c, ge::concat(c, parts, 3)));
  }
};

}  // namespace graft
