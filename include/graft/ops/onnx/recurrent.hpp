#pragma once

#include <graft/define/math/recurrent.hpp>
#include <graft/ops/onnx/common.hpp>
#include <graft/pad/trait.hpp>
#include <graft/stream/math.hpp>

namespace graft {

namespace onnx {
struct recurs {};

/// Each step of each sample uses every weight once. A definition would leave out the products of a state of zeros.
struct costs_as_recurrence {
  static expr apply(work_context c) {
    return c.dims(0, 3, 3)[0] * c.dims(0)[1] * (product(c.dims(1, 3, 3)) + product(c.dims(2, 3, 3)));
  }
};

inline constexpr input_ports recurrent_inputs{"X", "W", "R", "B?", "sequence_lens?", "initial_h?"};
inline constexpr attribute_specs cell_attributes{{"activation_alpha", attribute_kind::reals},
                                                 {"activation_beta", attribute_kind::reals},
                                                 {"activations", attribute_kind::strings},
                                                 {"clip", attribute_kind::real},
                                                 {"direction", "forward"},
                                                 {"hidden_size", attribute_kind::integer}};
inline constexpr attribute_specs recurrent_attributes = cell_attributes.with({{"layout", 0}, {"output_sequence", 0}});

struct GRU : recurs {
  static constexpr auto cell = math::cell_kind::gated;
  static constexpr schema decl =
      standard("GRU", {1}, recurrent_inputs, {"Y?", "Y_h?"}, recurrent_attributes.with({{"linear_before_reset", 0}}));
};
struct LSTM : recurs {
  static constexpr auto cell = math::cell_kind::long_short;
  static constexpr schema decl = standard("LSTM", {1}, recurrent_inputs.with({"initial_c?", "P?"}),
                                          {"Y?", "Y_h?", "Y_c?"}, recurrent_attributes.with({{"input_forget", 0}}));
};
struct RNN : recurs {
  static constexpr auto cell = math::cell_kind::simple;
  static constexpr schema decl = standard("RNN", {1}, recurrent_inputs, {"Y?", "Y_h?"}, recurrent_attributes);
};

/// The weights and biases have a block of rows for each gate.
void expect_gates(any_context auto c, std::int64_t gates) {
  const shape x = c.dims(0, 3, 3);
  const expr directions = c.text("direction") == "bidirectional" ? 2 : 1;
  const expr hidden = c.given("hidden_size") ? c.integer("hidden_size") : c.dims("R", 3, 3)[2];
  math::expect_dims(c, c.input_port("W"), {directions, gates * hidden, x[2]});
  math::expect_dims(c, c.input_port("R"), {directions, gates * hidden, hidden});
  math::expect_dims(c, c.input_port("B"), {directions, 2 * gates * hidden});
  math::expect_dims(c, c.input_port("sequence_lens"), {x[c.flag("layout") ? 0 : 1]});
}
}  // namespace onnx

template <> struct contract<onnx::GRU> : clauses {
  static constexpr auto all = std::array{takes("X W R B initial_h Y Y_h", reals),
                                         takes("X W R B initial_h Y Y_h", bfloat16).since(22),
                                         takes("sequence_lens", int32),
                                         has_output("Y_h"),
                                         has_output("Y_h").needed().until(2),
                                         one_of("direction", "forward reverse bidirectional"),
                                         has_attribute("output_sequence").until(6),
                                         has_attribute("linear_before_reset").since(3),
                                         has_attribute("layout").since(14)};
  static void apply(contract_context<onnx::GRU> c) { onnx::expect_gates(c, 3); }
};
template <> struct contract<onnx::LSTM> : clauses {
  static constexpr auto all = std::array{takes("X W R B initial_h initial_c P Y Y_h Y_c", reals),
                                         takes("X W R B initial_h initial_c P Y Y_h Y_c", bfloat16).since(22),
                                         takes("sequence_lens", int32),
                                         one_of("direction", "forward reverse bidirectional"),
                                         has_attribute("output_sequence").until(6),
                                         has_attribute("layout").since(14)};
  static void apply(contract_context<onnx::LSTM> c) {
    math::expect_dims(c, c.input_port("P"), {expr(), 3 * c.dims("R", 3, 3)[2]});
    onnx::expect_gates(c, 4);
  }
};
template <> struct contract<onnx::RNN> : clauses {
  static constexpr auto all = std::array{takes("X W R B initial_h Y Y_h", reals),
                                         takes("X W R B initial_h Y Y_h", bfloat16).since(22),
                                         takes("sequence_lens", int32),
                                         one_of("direction", "forward reverse bidirectional"),
                                         has_attribute("output_sequence").until(6),
                                         has_attribute("layout").since(14)};
  static void apply(contract_context<onnx::RNN> c) { onnx::expect_gates(c, 1); }
};

template <std::derived_from<onnx::recurs> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (c.input(1).ranked) c.same(c.dims(0, 3, 3)[2], c.dims(1, 3, 3)[2], "input sizes");
    math::recurrent_shape(c, c.text("direction"),
                          c.given("hidden_size") ? c.integer("hidden_size") : c.dims(2, 3, 3)[2],
                          math::leading_dim{c.flag("layout")});
  }
};
template <std::derived_from<onnx::recurs> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) {
    math::recurrent_spec spec{Op::cell,
                              c.text("direction"),
                              math::leading_dim{c.flag("layout")},
                              c.template find<std::vector<std::string>>("activations"),
                              c.template find<std::vector<float>>("activation_alpha"),
                              c.template find<std::vector<float>>("activation_beta"),
                              c.template find<float>("clip")};
    if constexpr (declares<Op>("linear_before_reset")) spec.resets_after_product = c.flag("linear_before_reset");
    if constexpr (declares<Op>("input_forget")) spec.couples_gates = c.flag("input_forget");
    return math::recurred(c, spec);
  }
};

template <std::derived_from<onnx::recurs> Op> struct cost_rule<Op> : onnx::costs_as_recurrence {};
template <std::derived_from<onnx::recurs> Op> struct stream_rule<Op> : for_any_chunk {
  static void apply(stream_context<Op> c) {
    const std::size_t time = c.flag("layout") ? 1 : 0;
    if (c.signal({0, time}) == nullptr) return;
    if (c.text("direction") != "forward") return c.unsupported({"it runs backwards, so it needs the whole signal"});
    if (c.has("sequence_lens")) return c.unsupported({"its sequence_lens are those of the whole signal"});
    const expr batch = c.dims(0)[1 - time], hidden = c.dims("R", 3, 3)[2];
    const shape dims = c.flag("layout") ? shape{batch, 1, hidden} : shape{1, batch, hidden};
    const std::array<state_ports, 2> states{
        {{c.input_port("initial_h"), 1, dims}, {c.input_port("initial_h") + 1, 2, dims}}};
    c.recur({0, time}, time, std::span(states).first(Op::decl.outputs.size() - 1),
            {{c.input_port("sequence_lens"), batch}});
  }
};

template <std::derived_from<onnx::recurs> Op> struct pad_rule<Op> {
  static void apply(pad_context<Op> c) {
    math::pad_recurrence(c, c.flag("layout") ? 1 : 0, c.text("direction") == "forward");
  }
};

namespace onnx {
struct recurrent_family : family<GRU, LSTM, RNN> {};
}  // namespace onnx

}  // namespace graft
