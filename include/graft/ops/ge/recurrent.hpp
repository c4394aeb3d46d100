// The recurrent layers that return every gate at every step.
#pragma once

#include <graft/ops/ge/common.hpp>

namespace graft {

namespace ge {
inline constexpr output_ports gru_outputs{"y", "output_h", "update", "reset", "new", "hidden_new"};
inline constexpr output_ports lstm_outputs{"y", "output_h", "output_c", "i", "j", "f", "o", "tanhc"};
inline constexpr attribute_specs layer_attributes{
    {"direction", "UNIDIRECTIONAL"}, {"num_proj", 0}, {"time_major", true}, {"is_training", true}};

/// `weights` is the port of the matrix that has a column for each of `gates` and each hidden unit.
template <std::size_t Weights, std::int64_t Gates> struct returns_gates {
  static constexpr std::size_t weights = Weights;
  static constexpr std::int64_t gates = Gates;
};

struct DynamicGRUV2 : returns_gates<2, 3> {
  static constexpr schema decl =
      op("DynamicGRUV2",
         {"x", "weight_input", "weight_hidden", "bias_input?", "bias_hidden?", "seq_length?", "init_h?"}, gru_outputs,
         layer_attributes.with({{"gate_order", "zrh"}}))
          .ignoring("cell_depth keep_prob cell_clip activation reset_after");
};
struct DynamicRNN : returns_gates<1, 4> {
  static constexpr schema decl =
      op("DynamicRNN", {"x", "w", "b", "seq_length?", "init_h?", "init_c?"}, lstm_outputs,
         layer_attributes.with({{"gate_order", "ijfo"}}))
          .ignoring("cell_type cell_depth use_peephole keep_prob cell_clip activation forget_bias");
};
struct DynamicRNNV2 : returns_gates<2, 4> {
  static constexpr schema decl =
      op("DynamicRNNV2", {"x", "weight_input", "weight_hidden", "b?", "seq_length?", "init_h?", "init_c?"},
         lstm_outputs, DynamicRNN::decl.attributes)
          .ignoring(
              "cell_type cell_depth use_peephole keep_prob cell_clip activation recurrent_activation forget_bias "
              "stateful merge_mode");
};

template <class Op>
concept gate_layer = requires { Op::gates; };

/// Every output has the dims `steps`, and then the hidden size. Its type is known where the real inputs share one.
inline void gates_shape(node_context c, const shape& steps, std::size_t weights, std::int64_t gates) {
  bool mixed = false;
  for (std::size_t port = 0; port < c.input_count(); ++port)
    mixed = mixed || (is_fed(c, port) && !is_integer(c.type(port)) && c.type(port) != c.type(0));
  for (std::size_t port = 0; mixed && port < c.output_count(); ++port) c.set_type(port, dtype::undefined);
  const shape out = math::joined(steps, {floor_div(c.dims(weights, 2, 2)[1], gates)});
  for (std::size_t port = 0; port < c.output_count(); ++port) c.set(port, out);
}
}  // namespace ge

template <ge::gate_layer Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (c.flag("num_proj") || c.text("direction") == "BIDIRECTIONAL" || !c.template attr<bool>("time_major"))
      c.unsupported({"it projects, runs both ways or has the batch first"});
    const shape steps = math::part_of(c.dims(0, 3, 3), 0, 2);
    ge::gates_shape(c, steps, Op::weights, Op::gates);
    // The prototype leaves open whether this one returns all states or the last.
    for (std::size_t port = 1; std::same_as<Op, ge::DynamicRNNV2> && !identical(steps[0], 1) && port <= 2; ++port)
      c.set(port, math::with(c.output(0).dims, 0, expr()));
  }
};

namespace ge {
struct recurrent_family : family<DynamicGRUV2, DynamicRNN, DynamicRNNV2> {};
}  // namespace ge

}  // namespace graft
