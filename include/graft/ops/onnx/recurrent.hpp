#pragma once

#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
struct recurs : category::piecewise {};

inline constexpr input_ports recurrent_inputs{"X", "W", "R", "B?", "sequence_lens?", "initial_h?"};
inline constexpr attribute_specs cell_attributes{{"activation_alpha", attribute_kind::reals},
                                                 {"activation_beta", attribute_kind::reals},
                                                 {"activations", attribute_kind::strings},
                                                 {"clip", attribute_kind::real},
                                                 {"direction", "forward"},
                                                 {"hidden_size", attribute_kind::integer}};
inline constexpr attribute_specs recurrent_attributes = cell_attributes.with({{"layout", 0}, {"output_sequence", 0}});

struct GRU : recurs {
  static constexpr schema decl{
      "", "GRU", {1}, recurrent_inputs, {"Y?", "Y_h?"}, recurrent_attributes.with({{"linear_before_reset", 0}})};
};
struct LSTM : recurs {
  static constexpr schema decl{"",
                               "LSTM",
                               {1},
                               recurrent_inputs.with({"initial_c?", "P?"}),
                               {"Y?", "Y_h?", "Y_c?"},
                               recurrent_attributes.with({{"input_forget", 0}})};
};
struct RNN : recurs {
  static constexpr schema decl{"", "RNN", {1}, recurrent_inputs, {"Y?", "Y_h?"}, recurrent_attributes};
};
}  // namespace onnx

template <std::derived_from<onnx::recurs> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (c.input(1).ranked) c.same(c.dims(0, 3, 3)[2], c.dims(1, 3, 3)[2], "input sizes");
    math::recurrent_shape(c, c.text("direction"),
                          c.given("hidden_size") ? c.integer("hidden_size") : c.dims(2, 3, 3)[2], c.flag("layout"));
  }
};
template <std::derived_from<onnx::recurs> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) {
    const bool batch_first = c.flag("layout");
    const std::size_t batch = batch_first ? 0 : 1, time = 1 - batch;
    const std::array<cut, 4> rows{{{0, batch}, {4, 0}, {5, batch}, {6, batch}}};  // only an LSTM has the last
    c.along(axis_kind_of<axis::elementwise>, std::span(rows).first(c.has(6) ? 4 : 3),
            batch_first     ? 0
            : c.port() == 0 ? 2
                            : 1);
    if (c.port() != 0) return;
    if (c.text("direction") == "forward") c.need(0, time, {0, c.wanted()[time].end});
    if (c.text("direction") == "reverse") c.need(0, time, {c.wanted()[time].begin, c.dims(0)[time]});
  }
};
template <std::derived_from<onnx::recurs> Op> struct cost_rule<Op> {
  /// Each step of each sample uses every weight once.
  static expr apply(work_context c) {
    return c.dims(0, 3, 3)[0] * c.dims(0)[1] * (product(c.dims(1, 3, 3)) + product(c.dims(2, 3, 3)));
  }
};

namespace onnx {
struct recurrent_family : family<GRU, LSTM, RNN> {};
}  // namespace onnx

}  // namespace graft
