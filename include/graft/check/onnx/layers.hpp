// What ONNX's specification allows of products, recurrent layers and attention.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/onnx/attention.hpp>
#include <graft/ops/onnx/linear.hpp>
#include <graft/ops/onnx/recurrent.hpp>
#include <graft/ops/onnx/stateful.hpp>

namespace graft {

namespace onnx {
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

template <> struct contract<onnx::Attention> : clauses {
  static constexpr std::array all{takes("Q K past_key Y present_key qk_matmul_output", reals | bfloat16),
                                  takes("V past_value present_value", reals | bfloat16),
                                  takes("attn_mask", numbers | bfloat16 | boolean),
                                  takes("nonpad_kv_seqlen", int64).since(24),
                                  has_input("nonpad_kv_seqlen").since(24),
                                  has_attribute("left_window_size").since(25),
                                  has_attribute("right_window_size").since(25)};
  static void apply(contract_context<onnx::Attention> c) {
    c.expect_rank({3}, 2, 4);
    c.check(c.has("past_key") == c.has("past_value"), {"expected both caches or neither"});
  }
};
template <> struct contract<onnx::CausalConvWithState> : clauses {
  static constexpr std::array all{
      takes("input weight bias past_state output present_state", bfloat16 | float16 | float32),
      one_of("activation", "none silu swish"), has_attribute("dilation").since(29)};
  static void apply(contract_context<onnx::CausalConvWithState> c) {
    math::expect_dims(c, c.input_port("bias"), {c.dims(0, 3, 3)[1]});
    if (c.output(1).ranked) math::expect_dims(c, c.input_port("past_state"), c.output(1).dims);
  }
};
template <> struct contract<onnx::DFT> : clauses {
  static constexpr std::array all{takes("input output", reals | bfloat16), takes("dft_length", indices),
                                  takes("axis", int64).since(20), has_input("axis").since(20),
                                  has_attribute("axis").until(19)};
  static void apply(contract_context<onnx::DFT> c) {
    c.expect_one_element({1, 2});
    c.require(c.rank(0) < 3 || c.dims(0).back() <= 2,
              {"expected real or complex numbers in the last dim of ", c.dims(0)});
  }
};
template <> struct contract<onnx::Det> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Einsum> : clauses {
  static constexpr std::array all{takes("Inputs Output", numbers), takes("Inputs Output", bfloat16).since(28)};
};
template <> struct contract<onnx::FlexAttention> : clauses {
  static constexpr std::array all{takes("Q K V Y", reals | bfloat16)};
};
template <> struct contract<onnx::GRU> : clauses {
  static constexpr std::array all{takes("X W R B initial_h Y Y_h", reals),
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
template <> struct contract<onnx::Gemm> : clauses {
  static constexpr std::array all{
      takes("A B C Y", reals), takes("A B C Y", wide_integers).since(9), takes("A B C Y", bfloat16).since(13),
      has_input("C"),          has_input("C").needed().until(10),        has_attribute("broadcast").until(6)};
  static void apply(contract_context<onnx::Gemm> c) {
    if (c.opset() >= 6 && c.opset() < 29) (void)c.dims("A", 2, 2);
  }
};
template <> struct contract<onnx::GroupedMatMul> : clauses {
  static constexpr std::array all{takes("input weights bias output", reals | bfloat16),
                                  takes("group_indices", indices)};
};
template <> struct contract<onnx::LSTM> : clauses {
  static constexpr std::array all{takes("X W R B initial_h initial_c P Y Y_h Y_c", reals),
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
template <> struct contract<onnx::LinearAttention> : clauses {
  static constexpr std::array all{takes("query key value decay beta output", bfloat16 | float16 | float32),
                                  takes("past_state present_state", bfloat16 | float16 | float32).until(28),
                                  takes("past_state present_state states", bfloat16 | float16 | float32).since(29),
                                  has_output("states").since(29),
                                  one_of("update_rule", "linear gated delta gated_delta"),
                                  has_attribute("v_num_heads").since(29)};
};
template <> struct contract<onnx::MatMul> : clauses {
  static constexpr std::array all{takes("A B Y", reals), takes("A B Y", wide_integers).since(9),
                                  takes("A B Y", bfloat16).since(13)};
};
template <> struct contract<onnx::MatMulInteger> : clauses {
  static constexpr std::array all{takes("A a_zero_point", bytes), takes("B b_zero_point", bytes), takes("Y", int32)};
};
template <> struct contract<onnx::MelWeightMatrix> : clauses {
  static constexpr std::array all{takes("num_mel_bins dft_length sample_rate", indices),
                                  takes("lower_edge_hertz upper_edge_hertz", reals | bfloat16),
                                  takes("output", numbers | bfloat16)};
  static void apply(contract_context<onnx::MelWeightMatrix> c) { c.expect_one_element({0, 1, 2, 3, 4}); }
};
template <> struct contract<onnx::QLinearMatMul> : clauses {
  static constexpr std::array all{takes("a a_zero_point", bytes),
                                  takes("a a_zero_point", float8s).since(21),
                                  takes("a_scale b_scale y_scale", float32),
                                  takes("a_scale b_scale y_scale", bfloat16 | float16).since(21),
                                  takes("b b_zero_point", bytes),
                                  takes("b b_zero_point", float8s).since(21),
                                  takes("y_zero_point y", bytes),
                                  takes("y_zero_point y", float8s).since(21)};
  static void apply(contract_context<onnx::QLinearMatMul> c) { c.expect_one_element({6, 7}); }
};
template <> struct contract<onnx::RNN> : clauses {
  static constexpr std::array all{takes("X W R B initial_h Y Y_h", reals),
                                  takes("X W R B initial_h Y Y_h", bfloat16).since(22),
                                  takes("sequence_lens", int32),
                                  one_of("direction", "forward reverse bidirectional"),
                                  has_attribute("output_sequence").until(6),
                                  has_attribute("layout").since(14)};
  static void apply(contract_context<onnx::RNN> c) { onnx::expect_gates(c, 1); }
};
template <> struct contract<onnx::RotaryEmbedding> : clauses {
  static constexpr std::array all{takes("X cos_cache sin_cache Y", bfloat16 | float16 | float32),
                                  takes("position_ids", int64)};
  static void apply(contract_context<onnx::RotaryEmbedding> c) {
    c.expect_rank({3}, 2, 2);
    math::expect_dims(c, 2, c.dims(1));
    const expr size = onnx::split_heads(c, 0, c.integer("num_heads"))[3];
    const expr rotated = c.integer("rotary_embedding_dim") > 0 ? c.integer("rotary_embedding_dim") : size;
    for (const std::size_t port : {1U, 2U})
      c.same(c.dims(port, 2, 3).back(), floor_div(rotated, 2), "numbers of angles and of pairs");
  }
};
template <> struct contract<onnx::STFT> : clauses {
  static constexpr std::array all{takes("signal window output", reals | bfloat16),
                                  takes("frame_step frame_length", indices)};
  static void apply(contract_context<onnx::STFT> c) {
    c.expect_one_element({1, 3});
    const shape signal = c.dims(0, 3, 3);
    c.require(signal[2] <= (c.flag("onesided") ? 1 : 2),
              {"expected real numbers, or complex ones on both sides, found ", signal});
  }
};

}  // namespace graft
