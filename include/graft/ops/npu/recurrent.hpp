// torch_npu's recurrent layers.
#pragma once

#include <graft/ops/ge/recurrent.hpp>
#include <graft/ops/npu/common.hpp>

namespace graft {

namespace npu {
inline constexpr attribute_specs layer_attributes{{"num_layers", 1}, {"bidirectional", 0}, {"batch_first", 0}};

struct NPUGru {
  static constexpr schema decl = op("NPUGru", {"x", "h", "w_input", "w_hidden", "b_input?", "b_hidden?", "lengths?"},
                                    ge::gru_outputs, layer_attributes);
};
struct NPULstm {
  static constexpr schema decl = op("NPULstm", {"x", "w", "b", "lengths?", "h?", "c?"}, ge::lstm_outputs,
                                    layer_attributes.with({{"flagSeq", 0}, {"direction", 0}, {"train", 0}}));
};
struct NPULstmCell {
  static constexpr schema decl = op("NPULstmCell", {"x", "w_input", "w_hidden", "h", "c", "b_input?", "b_hidden?"},
                                    ge::lstm_outputs, {{"hasBias", 1}});
};

/// The steps and the batch of a layer's input.
[[nodiscard]] shape layer_steps(any_context auto c) {
  if (c.integer("num_layers") != 1 || c.flag("bidirectional") || c.flag("batch_first"))
    c.unsupported({"GE's layer is single, runs one way and has the steps first"});
  return math::part_of(c.dims(0, 3, 3), 0, 2);
}
}  // namespace npu

template <std::derived_from<npu::NPUGru> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::gates_shape(c, npu::layer_steps(c), 3, 3); }
};
template <std::derived_from<npu::NPULstm> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::gates_shape(c, npu::layer_steps(c), 1, 4); }
};
template <std::derived_from<npu::NPULstmCell> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::gates_shape(c, {1, c.dims(0, 2, 2)[0]}, 2, 4); }
};

namespace npu {
struct recurrent_family : in_both_domains<NPUGru, NPULstm, NPULstmCell> {};
}  // namespace npu

}  // namespace graft
