// Layers that take the state of an earlier call, and return the next.
#pragma once

#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
struct CausalConvWithState {
  static constexpr schema decl{"",
                               "CausalConvWithState",
                               {27},
                               {"input", "weight", "bias?", "past_state?"},
                               {"output", "present_state"},
                               {{"dilation", 1}}};
};
struct LinearAttention {
  static constexpr schema decl{"",
                               "LinearAttention",
                               {27},
                               {"query", "key", "value", "past_state?", "decay?", "beta?"},
                               {"output", "present_state", "states?"},
                               {required("q_num_heads", attribute_kind::integer),
                                required("kv_num_heads", attribute_kind::integer),
                                {"v_num_heads", 0}}};
};

/// The state is the last steps that the kernel still reaches.
inline void causal_convolution_shape(node_context c, std::int64_t dilation) {
  const shape x = c.dims(0, 3, 3), kernel = c.dims(1, 3, 3);
  c.check(dilation >= 1, {"expected a positive dilation, found ", dilation});
  c.same(x[1], kernel[0], "channels in the input and the weight");
  c.set(0, x);
  c.set(1, {x[0], x[1], (kernel[2] - 1) * dilation});
}

/// The heads are packed into the last dim. The state has a matrix for each head of the values.
inline void linear_attention_shape(node_context c, std::int64_t output_heads, std::int64_t key_heads,
                                   std::int64_t value_heads) {
  const shape query = c.dims(0, 3, 3);
  if (std::min({output_heads, key_heads, value_heads}) < 1) return c.invalid({"expected a positive number of heads"});
  const expr key_size = floor_div(c.dims(1, 3, 3)[2], key_heads),
             value_size = floor_div(c.dims(2, 3, 3)[2], value_heads);
  for (const std::size_t port : {1U, 2U})
    if (c.has(3)) c.set_type(port, c.type(3));
  c.set(0, {query[0], query[1], value_size * output_heads});
  c.set(1, {query[0], value_heads, key_size, value_size});
  c.set(2, {query[0], query[1], value_heads, key_size, value_size});
}
}  // namespace onnx

template <> struct shape_rule<onnx::CausalConvWithState> {
  static void apply(context<onnx::CausalConvWithState> c) { onnx::causal_convolution_shape(c, c.integer("dilation")); }
};
template <> struct slice_inferer<onnx::CausalConvWithState> {
  static void apply(slice_context<onnx::CausalConvWithState> c) {
    c.along<axis::elementwise>({{0, 0}, {3, 0}}, 0);
    c.along<axis::elementwise>({{0, 1}, {1, 0}, {2, 0}, {3, 1}}, 1);
    if (c.port() == 0)
      c.need(0, 2, {c.wanted()[2].begin - (c.dims(1)[2] - 1) * c.integer("dilation"), c.wanted()[2].end});
  }
};

template <> struct shape_rule<onnx::LinearAttention> {
  static void apply(context<onnx::LinearAttention> c) {
    const std::int64_t own = c.integer("v_num_heads");
    onnx::linear_attention_shape(c, own > 0 ? own : c.integer("q_num_heads"), c.integer("kv_num_heads"),
                                 own > 0 ? own : c.integer("kv_num_heads"));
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
template <> struct cost_rule<onnx::LinearAttention> : math::unknown_work {};

namespace onnx {
struct stateful_family : family<CausalConvWithState, LinearAttention> {};
}  // namespace onnx

}  // namespace graft
