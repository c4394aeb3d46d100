// What onnxruntime's quantizers leave.
#pragma once

#include <graft/ops/microsoft/fused.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/recurrent.hpp>

namespace graft {

namespace microsoft {
/// Inputs 0 and 3 broadcast; the others are scales and zero points.
struct quantized_binary : category::piecewise {};
/// Input 0 times a packed matrix.
struct packed_product : category::piecewise {};
/// The matrix has a row of bytes for each column of the product. Without this, `K` and `N` give its size.
struct block_product : packed_product {};

inline constexpr input_ports quantized_input{"X", "X_scale", "X_zero_point?", "Y_scale", "Y_zero_point?"};
inline constexpr input_ports quantized_pair{"A",       "A_scale",       "A_zero_point?", "B",
                                            "B_scale", "B_zero_point?", "C_scale",       "C_zero_point?"};
inline constexpr attribute_specs matrix_size{required("K", attribute_kind::integer),
                                             required("N", attribute_kind::integer)};

struct DequantizeLinear : category::same_shape, category::dequantizing {
  static constexpr schema decl = contrib("DequantizeLinear", {"x", "x_scale", "x_zero_point?"}, {{"y", like{1}}},
                                         {{"axis", attribute_kind::integer}});
};
struct DynamicQuantizeLSTM : category::discontinuous {
  static constexpr schema decl =
      contrib("DynamicQuantizeLSTM",
              onnx::recurrent_inputs.with({"initial_c?", "P?", "W_scale", "W_zero_point", "R_scale", "R_zero_point"}),
              {"Y?", "Y_h?", "Y_c?"}, onnx::cell_attributes.with({{"input_forget", 0}}));
};
struct DynamicQuantizeMatMul : onnx::multiplies, category::discontinuous {
  static constexpr schema decl = contrib("DynamicQuantizeMatMul", {"A", "B", "b_scale", "b_zero_point?", "bias?"});
};
struct GatherBlockQuantized {
  static constexpr schema decl =
      contrib("GatherBlockQuantized", {"data", "indices", "scales", "zero_points?"}, {{"output", like{2}}},
              {{"bits", 4}, {"gather_axis", 0}, {"block_size", 128}, {"quantize_axis", 1}});
};
struct MatMulBlockQuantizedFp4Weight : block_product {
  static constexpr schema decl =
      contrib("MatMulBlockQuantizedFp4Weight", {"A", "B", "weight_scale", "weight_scale_2", "input_scale?", "bias?"},
              {"Y"}, {{"block_size", 16}});
  static constexpr int weights_in_a_byte = 2;
};
struct MatMulBlockQuantizedFp8Weight : block_product {
  static constexpr schema decl = contrib("MatMulBlockQuantizedFp8Weight", {"A", "B", "b_scale", "a_scale?", "bias?"},
                                         {"Y"}, {{"block_size", 128}});
  static constexpr int weights_in_a_byte = 1;
};
struct MatMulBnb4 : packed_product {
  static constexpr schema decl = contrib("MatMulBnb4", {"A", "B", "absmax"}, {"Y"},
                                         matrix_size.with({{"transB", 1},
                                                           required("block_size", attribute_kind::integer),
                                                           required("quant_type", attribute_kind::integer),
                                                           {"training_mode", 0}}));
};
struct MatMulIntegerToFloat : onnx::multiplies {
  static constexpr schema decl =
      contrib("MatMulIntegerToFloat", {"A", "B", "a_scale", "b_scale", "a_zero_point?", "b_zero_point?", "bias?"},
              {{"Y", like{2}}});
};
struct MatMulNBits : packed_product {
  static constexpr schema decl =
      contrib("MatMulNBits", {"A", "B", "scales", "zero_points?", "g_idx?", "bias?"}, {"Y"},
              matrix_size.with({{"bits", 4}, {"block_size", 0}, {"accuracy_level", 0}, {"weight_prepacked", 0}}));
};
struct NhwcMaxPool {
  static constexpr schema decl = contrib("NhwcMaxPool", {"x"}, {"y"}, onnx::pool_attributes);
};
struct QEmbedLayerNormalization {
  static constexpr schema decl =
      contrib("QEmbedLayerNormalization",
              {"input_ids", "segment_ids?", "word_embedding_quant", "position_embedding_quant", "parameters..."},
              {{"layernorm_out", dtype::float32}, {"mask_index_out", dtype::int32}}, {{"epsilon", 1e-12}});
};
struct QGemm {
  static constexpr schema decl = contrib(
      "QGemm", {"A", "a_scale", "a_zero_point", "B", "b_scale", "b_zero_point", "C?", "y_scale?", "y_zero_point?"},
      {{"Y", like{8}}}, {{"transA", 0}, {"transB", 0}, {"alpha", 1.0}});
};
struct QLinearAdd : quantized_binary {
  static constexpr schema decl = contrib("QLinearAdd", quantized_pair);
};
struct QLinearAveragePool {
  static constexpr schema decl =
      contrib("QLinearAveragePool", quantized_input, {"Y"},
              onnx::stride_attributes.with(
                  {{"auto_pad", "NOTSET"}, {"ceil_mode", 0}, {"channels_last", 0}, {"count_include_pad", 0}}));
};
struct QLinearConcat : category::piecewise {
  static constexpr schema decl = contrib("QLinearConcat", {"Y_scale", "Y_zero_point", "inputs..."}, {{"Y", like{1}}},
                                         {required("axis", attribute_kind::integer)});
};
struct QLinearConv {
  static constexpr schema decl = contrib("QLinearConv", onnx::quantized_convolution_inputs, {{"y", like{7}}},
                                         onnx::convolution_attributes.with({{"channels_last", 0}}));
};
struct QLinearGlobalAveragePool {
  static constexpr schema decl = contrib("QLinearGlobalAveragePool", quantized_input, {"Y"}, {{"channels_last", 0}});
};
struct QLinearLeakyRelu : category::pointwise {
  static constexpr schema decl = contrib("QLinearLeakyRelu", quantized_input, {"Y"}, {{"alpha", 0.01}});
};
struct QLinearMul : quantized_binary {
  static constexpr schema decl = contrib("QLinearMul", quantized_pair);
};
struct QLinearReduceMean {
  static constexpr schema decl =
      contrib("QLinearReduceMean", quantized_input, {"reduced"},
              {required("axes", attribute_kind::integers), required("keepdims", attribute_kind::integer)});
};
struct QLinearSigmoid : category::pointwise {
  static constexpr schema decl = contrib("QLinearSigmoid", quantized_input);
};
struct QLinearSoftmax : category::same_shape {
  static constexpr schema decl =
      contrib("QLinearSoftmax", quantized_input, {"Y"}, {{"axis", -1}, required("opset", attribute_kind::integer)});
};
struct QLinearWhere {
  static constexpr schema decl =
      contrib("QLinearWhere",
              {"condition", "X", "x_scale", "x_zero_point", "Y", "y_scale", "y_zero_point", "z_scale", "z_zero_point"},
              {{"Z", like{1}}});
};
struct QMoE : category::same_shape, category::discontinuous {
  static constexpr schema decl =
      contrib("QMoE",
              {"input", "router_probs", "fc1_experts_weights", "fc1_scales?", "fc1_experts_bias?",
               "fc2_experts_weights", "fc2_scales?", "fc2_experts_bias?", "fc3_experts_weights?", "options..."},
              {"output"},
              expert_attributes.with({{"accuracy_level", 0},
                                      {"block_size", attribute_kind::integer},
                                      {"expert_weight_bits", 4},
                                      {"fc1_expert_weight_bits", attribute_kind::integer},
                                      {"fc2_expert_weight_bits", attribute_kind::integer},
                                      {"fc3_expert_weight_bits", attribute_kind::integer},
                                      {"quant_type", "int"},
                                      {"weights_prepacked", -1}}));
};
struct QuantizeLinear : category::quantizing {
  static constexpr schema decl = contrib("QuantizeLinear", {"x", "y_scale", "y_zero_point?"}, {{"y", like{2}}},
                                         {{"axis", attribute_kind::integer}});
};
}  // namespace microsoft

template <> struct contract<microsoft::MatMulBlockQuantizedFp4Weight> : clauses {
  static constexpr auto all = std::array{takes("A bias Y", bfloat16 | float16), takes("B", uint8),
                                         takes("weight_scale", uint8), takes("weight_scale_2 input_scale", float32)};
};
template <> struct contract<microsoft::MatMulBlockQuantizedFp8Weight> : clauses {
  static constexpr auto all =
      std::array{takes("A bias Y", bfloat16 | float16), takes("B", float8e4m3fn), takes("b_scale a_scale", float32)};
};
template <> struct contract<microsoft::MatMulBnb4> : clauses {
  static constexpr auto all = std::array{takes("A absmax Y", short_reals), takes("B", uint8)};
};
template <> struct contract<microsoft::MatMulNBits> : clauses {
  static constexpr auto all =
      std::array{takes("A scales bias Y", short_reals), takes("B", uint8), takes("zero_points", short_reals | uint8),
                 takes("g_idx", int32), has_attribute("block_size").needed()};
};
template <> struct contract<microsoft::QLinearAdd> : clauses {
  static constexpr auto all = std::array{takes("A A_zero_point B B_zero_point C_zero_point Y", bytes),
                                         takes("A_scale B_scale C_scale", float32)};
};
template <> struct contract<microsoft::QLinearLeakyRelu> : clauses {
  static constexpr auto all =
      std::array{takes("X X_zero_point Y_zero_point Y", bytes), takes("X_scale Y_scale", float32)};
};
template <> struct contract<microsoft::QLinearMul> : contract<microsoft::QLinearAdd> {};
template <> struct contract<microsoft::QLinearSigmoid> : contract<microsoft::QLinearLeakyRelu> {};

template <std::derived_from<microsoft::quantized_binary> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { c.set(0, math::broadcast(c, c.dims("A"), c.dims("B"))); }
};
template <std::derived_from<microsoft::quantized_binary> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { math::slice_broadcast(c, std::array<std::size_t, 2>{0, 3}); }
};

template <std::derived_from<microsoft::packed_product> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    shape matrix;
    if constexpr (std::derived_from<Op, microsoft::block_product>)
      matrix = {c.dims(1, 2, 2)[0], c.dims(1)[1] * Op::weights_in_a_byte};
    else
      matrix = math::as_dims(c, {c.integer("N"), c.integer("K")});
    bool is_transposed = true;
    if constexpr (declares<Op>("transB")) is_transposed = c.flag("transB");
    c.set(0, math::matmul(c, c.dims(0, 1), matrix, {.transpose_right = is_transposed}));
  }
};
template <std::derived_from<microsoft::packed_product> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { math::slice_broadcast(c, std::array<std::size_t, 1>{0}, c.rank(0) - 1); }
};

template <> struct contract<microsoft::DynamicQuantizeLSTM> : clauses {
  static constexpr auto all = std::array{takes("X B initial_h initial_c P W_scale R_scale Y Y_h Y_c", float32),
                                         takes("W R W_zero_point R_zero_point", bytes), takes("sequence_lens", int32)};
};
template <> struct shape_rule<microsoft::DynamicQuantizeLSTM> {
  static void apply(context<microsoft::DynamicQuantizeLSTM> c) {
    math::recurrent_shape(c, c.text("direction"),
                          c.given("hidden_size") ? c.integer("hidden_size") : c.dims(2, 3, 3)[1],
                          math::leading_dim::time);
  }
};

template <> struct contract<microsoft::GatherBlockQuantized> : clauses {
  static constexpr auto all = std::array{takes("data zero_points", float8s | nibbles | float4e2m1 | uint8),
                                         takes("indices", indices), takes("scales output", short_reals)};
};
template <> struct shape_rule<microsoft::GatherBlockQuantized> {
  static void apply(context<microsoft::GatherBlockQuantized> c) {
    math::gather_shape(c, c.integer("gather_axis"));
    const shape out = c.output(0).dims;
    if (c.type(0) == dtype::uint8) c.set(0, microsoft::ending_in(out, out.back() * floor_div(8, c.integer("bits"))));
  }
};

template <> struct contract<microsoft::NhwcMaxPool> : clauses {
  static constexpr auto all = std::array{takes("x y", bytes), has_attribute("kernel_shape").needed()};
};
template <> struct shape_rule<microsoft::NhwcMaxPool> {
  static void apply(context<microsoft::NhwcMaxPool> c) {
    math::pool_shape(c, onnx::window_of(c), math::channels::last);
  }
};

template <> struct contract<microsoft::QEmbedLayerNormalization> : clauses {
  static constexpr auto all =
      std::array{takes("input_ids segment_ids mask_index_out", int32),
                 takes("word_embedding_quant position_embedding_quant", bytes), takes("layernorm_out", float32)};
};
template <> struct shape_rule<microsoft::QEmbedLayerNormalization> {
  static void apply(context<microsoft::QEmbedLayerNormalization> c) { microsoft::embedding_shape(c, true); }
};

template <> struct contract<microsoft::QGemm> : clauses {
  static constexpr auto all = std::array{takes("A a_zero_point", bytes), takes("a_scale b_scale y_scale", float32),
                                         takes("B b_zero_point", bytes), takes("C", int32),
                                         takes("y_zero_point", bytes),   takes("Y", bytes | float32)};
};
template <> struct shape_rule<microsoft::QGemm> {
  static void apply(context<microsoft::QGemm> c) {
    if (!c.has("y_zero_point")) c.set_type(0, dtype::float32);
    math::gemm_shape(c, onnx::gemm_operands(c, c.input_port("B")), c.input_port("C"));
  }
};

template <> struct contract<microsoft::QLinearAveragePool> : clauses {
  static constexpr auto all = std::array{takes("X X_zero_point Y_zero_point Y", bytes),
                                         takes("X_scale Y_scale", float32), has_attribute("kernel_shape").needed()};
};
template <> struct shape_rule<microsoft::QLinearAveragePool> {
  static void apply(context<microsoft::QLinearAveragePool> c) {
    math::pool_shape(c, onnx::window_of(c), math::channels{c.flag("channels_last")});
  }
};
template <> struct slice_inferer<microsoft::QLinearAveragePool> {
  static void apply(slice_context<microsoft::QLinearAveragePool> c) {
    math::slice_pool(c, onnx::window_of(c), math::channels{c.flag("channels_last")});
  }
};

template <> struct contract<microsoft::QLinearConcat> : clauses {
  static constexpr auto all =
      std::array{takes("Y_scale", float32), takes("Y_zero_point Y", bytes), takes("inputs", bytes | float32).apart()};
};
template <> struct shape_rule<microsoft::QLinearConcat> {
  static void apply(context<microsoft::QLinearConcat> c) { math::concat_shape(c, c.integer("axis"), {2, 3}); }
};
template <> struct slice_inferer<microsoft::QLinearConcat> {
  static void apply(slice_context<microsoft::QLinearConcat> c) {
    c.follow([&](defining_context d) { return math::concatenated(d, c.integer("axis"), {2, 3}); });
  }
};

template <> struct contract<microsoft::QLinearConv> : clauses {
  static constexpr auto all =
      std::array{takes("x x_zero_point", bytes), takes("x_scale w_scale y_scale", float32),
                 takes("w w_zero_point", bytes), takes("y_zero_point y", bytes), takes("B", int32)};
};
template <> struct shape_rule<microsoft::QLinearConv> {
  static void apply(context<microsoft::QLinearConv> c) {
    math::convolution_shape(c, onnx::window_of(c), {0, 3, 8, c.flag("channels_last")});
  }
};
template <> struct definition<microsoft::QLinearConv> {
  static scalar apply(definition_context<microsoft::QLinearConv> c) {
    return math::quantized_convolution(c, onnx::window_of(c), math::channels{c.flag("channels_last")});
  }
};

template <> struct contract<microsoft::QLinearGlobalAveragePool> : clauses {
  static constexpr auto all =
      std::array{takes("X X_zero_point Y_zero_point Y", bytes), takes("X_scale Y_scale", float32),
                 has_input("X_zero_point Y_zero_point").needed()};
};
template <> struct shape_rule<microsoft::QLinearGlobalAveragePool> {
  static void apply(context<microsoft::QLinearGlobalAveragePool> c) {
    math::global_pool_shape(c, math::channels{c.flag("channels_last")});
  }
};

template <> struct contract<microsoft::QLinearReduceMean> : clauses {
  static constexpr auto all =
      std::array{takes("X X_zero_point Y_zero_point reduced", bytes), takes("X_scale Y_scale", float32)};
};
template <> struct shape_rule<microsoft::QLinearReduceMean> {
  static void apply(context<microsoft::QLinearReduceMean> c) {
    math::reduce_shape(c, math::reduction_of(c, c.list("axes"), math::reduced_dims{c.flag("keepdims")}));
  }
};

template <> struct contract<microsoft::QLinearWhere> : clauses {
  static constexpr auto all =
      std::array{takes("condition", boolean), takes("X x_zero_point Y y_zero_point z_zero_point Z", bytes),
                 takes("x_scale y_scale z_scale", float32)};
};
template <> struct shape_rule<microsoft::QLinearWhere> {
  static void apply(context<microsoft::QLinearWhere> c) {
    c.set(0, math::broadcast(c, c.dims("condition"), math::broadcast(c, c.dims("X"), c.dims("Y"))));
  }
};

template <> struct contract<microsoft::QuantizeLinear> : clauses {
  static constexpr auto all =
      std::array{takes("x y_scale", float16 | float32), takes("y_zero_point y", bytes | nibbles | int16 | uint16)};
};
template <> struct shape_rule<microsoft::QuantizeLinear> {
  static void apply(context<microsoft::QuantizeLinear> c) {
    if (!c.has(2)) c.set_type(0, dtype::uint8);
    c.set(0, c.dims(0));
  }
};

template <> struct contract<microsoft::DynamicQuantizeMatMul> : clauses {
  static constexpr auto all = std::array{takes("A b_scale bias Y", float32), takes("B b_zero_point", bytes)};
};
/// The scale of input 0 depends on all of it.
template <> struct cost_rule<microsoft::DynamicQuantizeMatMul> : onnx::costs_as_product {};
template <> struct contract<microsoft::MatMulIntegerToFloat> : clauses {
  static constexpr auto all = std::array{takes("A a_zero_point", bytes), takes("B b_zero_point", bytes),
                                         takes("a_scale b_scale bias Y", float16 | float32)};
};
template <> struct definition<microsoft::MatMulIntegerToFloat> {
  static scalar apply(definition_context<microsoft::MatMulIntegerToFloat> c) {
    const scalar sum = math::quantized_product(c, {}, {4, 2}, {5, 3});
    return c.has("bias") ? sum + c.load("bias") : sum;
  }
};

template <> struct piece_rule<microsoft::QLinearAveragePool> {
  static void apply(piece_context<microsoft::QLinearAveragePool> c) {
    onnx::pool_piece(c, math::channels{c.flag("channels_last")});
  }
};
template <> struct piece_rule<microsoft::QLinearConv> {
  static void apply(piece_context<microsoft::QLinearConv> c) {
    onnx::keep_channels_whole(c, c.flag("channels_last") ? c.rank(0) - 1 : 1);
    math::convolution_piece(c, onnx::window_of(c), {0, 3, 8, c.flag("channels_last")});
  }
};

template <> struct cost_rule<microsoft::QGemm> : onnx::costs_as_gemm<microsoft::QGemm> {};
template <std::derived_from<microsoft::packed_product> Op> struct cost_rule<Op> {
  static expr apply(work_context c) { return c.output_size() * c.dims(0, 1).back(); }
};
template <> struct contract<microsoft::QMoE> : clauses {
  static constexpr auto all =
      std::array{takes("input router_probs fc1_experts_bias fc2_experts_bias output", short_reals),
                 takes("fc1_experts_weights fc2_experts_weights fc3_experts_weights", float8e4m3fn | uint8),
                 takes("fc1_scales fc2_scales", short_reals | float8e4m3fn | float8e8m0)};
};
template <> struct cost_rule<microsoft::QMoE> {
  static expr apply(cost_context<microsoft::QMoE> c) {
    const bool has_own_bits =
        c.given("fc1_expert_weight_bits") || c.given("fc2_expert_weight_bits") || c.given("fc3_expert_weight_bits");
    if (has_own_bits || c.text("quant_type") != "int") return math::unknown_cost::apply(c);
    expr bytes = 0;
    for (const std::size_t port : {2U, 5U, 8U}) bytes += microsoft::size_of_expert(c, port);
    return microsoft::expert_cost(c, floor_div(8 * bytes, c.integer("expert_weight_bits")));
  }
};
template <> struct cost_rule<microsoft::DynamicQuantizeLSTM> : onnx::costs_as_recurrence {};
template <> struct cost_rule<microsoft::QEmbedLayerNormalization> : math::no_products {};
template <std::derived_from<microsoft::quantized_binary> Op> struct cost_rule<Op> : math::no_products {};
template <> struct contract<microsoft::DequantizeLinear> : clauses {
  static constexpr auto all = std::array{takes("x x_zero_point", bytes | nibbles | int16 | int32 | uint16),
                                         takes("x_scale y", float16 | float32)};
};
template <> struct cost_rule<microsoft::DequantizeLinear> : math::no_products {};
template <> struct cost_rule<microsoft::GatherBlockQuantized> : math::no_products {};
template <> struct cost_rule<microsoft::NhwcMaxPool> : math::no_products {};
template <> struct cost_rule<microsoft::QLinearAveragePool> : math::no_products {};
template <> struct cost_rule<microsoft::QLinearConcat> : math::no_products {};
template <> struct cost_rule<microsoft::QLinearGlobalAveragePool> : math::no_products {};
template <> struct cost_rule<microsoft::QLinearReduceMean> : math::no_products {};
template <> struct contract<microsoft::QLinearSoftmax> : clauses {
  static constexpr auto all = std::array{takes("X X_zero_point Y_zero_point Y", bytes),
                                         takes("X_scale Y_scale", float32), has_input("Y_zero_point").needed()};
};
template <> struct cost_rule<microsoft::QLinearSoftmax> : math::no_products {};
template <> struct cost_rule<microsoft::QLinearWhere> : math::no_products {};
template <> struct cost_rule<microsoft::QuantizeLinear> : math::no_products {};

namespace microsoft {
struct quantized_family
    : family<DequantizeLinear, DynamicQuantizeLSTM, DynamicQuantizeMatMul, GatherBlockQuantized,
             MatMulBlockQuantizedFp4Weight, MatMulBlockQuantizedFp8Weight, MatMulBnb4, MatMulIntegerToFloat,
             MatMulNBits, NhwcMaxPool, QEmbedLayerNormalization, QGemm, QLinearAdd, QLinearAveragePool, QLinearConcat,
             QLinearConv, QLinearGlobalAveragePool, QLinearLeakyRelu, QLinearMul, QLinearReduceMean, QLinearSigmoid,
             QLinearSoftmax, QLinearWhere, QMoE, QuantizeLinear> {};
}  // namespace microsoft

}  // namespace graft
