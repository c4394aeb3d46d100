// Layers that take the state of an earlier call, and return the next.
#pragma once

#include <graft/ops/onnx/attention.hpp>

namespace graft {

namespace onnx {
inline constexpr attribute_specs linear_attention_attributes{required("q_num_heads", attribute_kind::integer),
                                                             required("kv_num_heads", attribute_kind::integer),
                                                             {"chunk_size", 64},
                                                             {"scale", 0.0},
                                                             {"update_rule", "gated_delta"}};

struct CausalConvWithState {
  static constexpr schema decl = standard("CausalConvWithState", {27}, {"input", "weight", "bias?", "past_state?"},
                                          {"output", "present_state"}, {{"dilation", 1}, {"activation", "none"}});
};
struct LinearAttention {
  static constexpr schema decl =
      standard("LinearAttention", {27}, {"query", "key", "value", "past_state?", "decay?", "beta?"},
               {"output", "present_state", "states?"}, linear_attention_attributes.with({{"v_num_heads", 0}}));
};

/// The state is the last steps that the kernel still reaches.
inline void causal_convolution_shape(node_context c, std::int64_t dilation) {
  const shape x = c.dims(0, 3, 3), kernel = c.dims(1, 3, 3);
  c.check(dilation >= 1, {"expected a positive dilation, found ", dilation});
  c.same(x[1], kernel[0], "channels in the input and the weight");
  c.set(0, x);
  c.set(1, {x[0], x[1], (kernel[2] - 1) * dilation});
}

/// The heads are packed into the last dim. The result is the dims of the state, which has a matrix for each head of the
/// values.
[[nodiscard]] shape linear_attention_state(any_context auto c, std::int64_t heads) {
  const shape query = c.dims(0, 3, 3);
  return {query[0], heads, head_size(c, query[2], c.integer("q_num_heads")), head_size(c, c.dims(2, 3, 3)[2], heads)};
}

/// Checks all but the width of the keys and the past state, and gives output 0.
void linear_attention_shape(any_context auto c, const shape& state) {
  const shape tokens = math::part_of(c.dims(0), 0, 2);
  const expr queries = c.integer("q_num_heads"), heads = state[1];
  c.require(equal(floor_mod(max(queries, heads), min(queries, heads)), 0),
            {"expected heads in whole groups, found ", queries, " and ", heads});
  for (const std::size_t port : {1U, 2U, 4U, 5U})
    if (c.input(port).ranked) math::same(c, math::part_of(c.dims(port, 3, 3), 0, 2), tokens);
  for (const auto& [port, other] : {std::pair(c.input_port("decay"), heads * state[2]), {c.input_port("beta"), 1}})
    if (const expr width = shape(c.input(port).dims).value_or(2, heads); c.ok())
      c.require(equal(width, heads) || equal(width, other),
                {"expected ", heads, " or ", other, " gates, found ", width});
  for (std::size_t port = 1; port < c.output_count() && c.has("past_state"); ++port)
    c.set_type(port, c.type("past_state"));
  c.set(0, math::joined(tokens, {max(queries, heads) * state[3]}));
}

/// Each token is added to each matrix of the state, and each head of the output is read from one. The delta rule also
/// reads what the state holds for the key. The state is computed in float32.
[[nodiscard]] expr linear_attention_cost(any_context auto c, expr tokens, const shape& state) {
  c.needs_scratch(4 * product(state));
  const expr passes = c.text("update_rule").ends_with("delta") ? 2 : 1;
  return passes * tokens * product(math::part_of(state, 1)) + c.output_size() * state[2];
}

[[nodiscard]] std::int64_t value_heads(any_context auto c) {
  return c.integer("v_num_heads") != 0 ? c.integer("v_num_heads") : c.integer("kv_num_heads");
}
}  // namespace onnx

template <> struct contract<onnx::CausalConvWithState> : clauses {
  static constexpr auto all = std::array{takes("input weight bias past_state output present_state", short_reals),
                                         one_of("activation", "none silu swish"), has_attribute("dilation").since(29)};
  static void apply(contract_context<onnx::CausalConvWithState> c) {
    math::expect_dims(c, c.input_port("bias"), {c.dims(0, 3, 3)[1]});
    if (c.output(1).ranked) math::expect_dims(c, c.input_port("past_state"), c.output(1).dims);
  }
};
template <> struct shape_rule<onnx::CausalConvWithState> {
  static void apply(context<onnx::CausalConvWithState> c) { onnx::causal_convolution_shape(c, c.integer("dilation")); }
};
template <> struct definition<onnx::CausalConvWithState> {
  static scalar apply(definition_context<onnx::CausalConvWithState> c) {
    const shape at = c.index();
    const expr taps = c.dims("weight", 3, 3)[2], kept = (taps - 1) * c.integer("dilation");
    const auto joined = [&](expr place) {
      return where(place < kept, c.has("past_state") ? c.load("past_state", math::with(at, 2, place)) : 0,
                   c.load(0, math::with(at, 2, place - kept)));
    };
    if (c.port() == 1) {
      c.ignore("weight");
      c.ignore("bias");
      return joined(at[2] + c.dims(0)[2]);
    }
    scalar sum = c.sum(
        taps, [&](expr k) { return joined(at[2] + k * c.integer("dilation")) * c.load("weight", {at[1], 0, k}); });
    if (c.has("bias")) sum = sum + c.load("bias", {at[1]});
    return c.text("activation") == "none" ? sum : sum * logistic(sum);
  }
};
template <> struct slice_inferer<onnx::CausalConvWithState> {
  static void apply(slice_context<onnx::CausalConvWithState> c) {
    c.along<axis::elementwise>({{0, 0}, {3, 0}}, 0);
    c.along<axis::elementwise>({{0, 1}, {1, 0}, {2, 0}, {3, 1}}, 1);
    if (c.port() == 0)
      c.need(0, 2, {c.wanted()[2].begin - (c.dims(1)[2] - 1) * c.integer("dilation"), c.wanted()[2].end});
  }
};

template <> struct contract<onnx::LinearAttention> : clauses {
  static constexpr auto all = std::array{takes("query key value decay beta output", short_reals),
                                         takes("past_state present_state", short_reals).until(28),
                                         takes("past_state present_state states", short_reals).since(29),
                                         has_output("states").since(29),
                                         one_of("update_rule", "linear gated delta gated_delta"),
                                         has_attribute("v_num_heads").since(29)};
};
template <> struct shape_rule<onnx::LinearAttention> {
  static void apply(context<onnx::LinearAttention> c) {
    const shape state = onnx::linear_attention_state(c, onnx::value_heads(c));
    const expr queries = c.integer("q_num_heads"), keys = c.integer("kv_num_heads");
    c.require(c.flag("v_num_heads") ? equal(queries, keys) && state[1] >= keys : queries >= keys,
              {"expected other numbers of heads than ", queries, ", ", keys, " and ", state[1]});
    c.same(c.dims("key", 3, 3)[2], keys * state[2], "widths of the keys and of their heads");
    math::expect_dims(c, c.input_port("past_state"), state);
    onnx::linear_attention_shape(c, state);
    c.set(1, state);
    c.set(2, {state[0], c.dims(0)[1], state[1], state[2], state[3]});
  }
};
template <> struct slice_inferer<onnx::LinearAttention> {
  static void apply(slice_context<onnx::LinearAttention> c) {
    c.along<axis::elementwise>({{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}}, 0);
    for (const std::size_t port : {1U, 2U, 4U, 5U})
      if (c.port() != 1) c.need(port, 1, {0, c.wanted()[1].end});
  }
};

template <> struct cost_rule<onnx::CausalConvWithState> {
  static expr apply(work_context c) { return math::convolution_work(c); }
};
template <> struct cost_rule<onnx::LinearAttention> {
  static expr apply(cost_context<onnx::LinearAttention> c) {
    const shape state = onnx::linear_attention_state(c, onnx::value_heads(c));
    return onnx::linear_attention_cost(c, state[0] * c.dims(0)[1], state);
  }
};

namespace onnx {
struct stateful_family : family<CausalConvWithState, LinearAttention> {};
}  // namespace onnx

}  // namespace graft
