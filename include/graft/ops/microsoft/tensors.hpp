// Operators on tensors and images, many of which came before their like in the standard.
#pragma once

#include <graft/ops/microsoft/common.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/images.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/linear.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/recurrent.hpp>
#include <graft/ops/onnx/windows.hpp>

namespace graft {

namespace microsoft {
struct AttnLSTM {
  static constexpr schema decl = contrib("AttnLSTM", onnx::recurrent_inputs.with({"initial_c?", "P?", "attention..."}),
                                         {"Y?", "Y_h?", "Y_c?"}, onnx::cell_attributes.with({{"input_forget", 0}}));
};
struct CDist {
  static constexpr schema decl = contrib("CDist", {"A", "B"}, {"C"}, {{"metric", "sqeuclidean"}});
};
struct ConvTransposeWithDynamicPads {
  static constexpr schema decl = contrib("ConvTransposeWithDynamicPads", {"X", "W", "Pads?", "B?"}, {"Y"},
                                         {{"auto_pad", "NOTSET"},
                                          {"dilations", attribute_kind::integers},
                                          {"group", 1},
                                          {"kernel_shape", attribute_kind::integers},
                                          {"output_padding", attribute_kind::integers},
                                          {"strides", attribute_kind::integers}});
};
struct CropAndResize {
  static constexpr schema decl = contrib("CropAndResize", {"X", "rois", "batch_indices", "crop_size"}, {"Y"},
                                         {{"extrapolation_value", 0.0}, {"mode", "bilinear"}});
};
struct ExpandDims : category::reshaping {
  static constexpr schema decl = contrib("ExpandDims", {"X", "axis"});
};
struct GatherND {
  static constexpr schema decl = contrib("GatherND", {"data", "indices"}, {"output"});
};
struct GatherPacked {
  static constexpr schema decl = contrib(
      "GatherPacked", {"data", "indices"}, {{"output", dtype::undefined}},
      {required("K", attribute_kind::integer), {"output_dtype", 16}, required("packed_type", attribute_kind::integer)});
};
struct GridSample : category::discontinuous {
  static constexpr schema decl = contrib("GridSample", {"X", "Grid"}, {"Y"},
                                         {{"align_corners", 0}, {"mode", "bilinear"}, {"padding_mode", "zeros"}});
};
struct Inverse : category::same_shape {
  static constexpr schema decl = contrib("Inverse", {"X"});
};
struct MatMulFpQ4 {
  static constexpr schema decl = contrib("MatMulFpQ4", {"A", "B", "B_shape"}, {"Y"}, {{"blk_quant_type", 1}});
};
struct MatMulInteger16 {
  static constexpr schema decl = contrib("MatMulInteger16", {"A", "B"}, {{"Y", dtype::int32}});
};
struct MaxpoolWithMask {
  static constexpr schema decl = contrib("MaxpoolWithMask", {"X", "M"}, {"Y"},
                                         onnx::stride_attributes.with({{"auto_pad", "NOTSET"}, {"storage_order", 0}}));
};
struct MurmurHash3 : category::pointwise {
  static constexpr schema decl =
      contrib("MurmurHash3", {"X"}, {{"Y", dtype::undefined}}, {{"positive", 1}, {"seed", 0}});
};
struct NhwcConv {
  static constexpr schema decl = contrib("NhwcConv", {"X", "W", "B?"}, {"Y"}, onnx::convolution_attributes);
};
struct Pad {
  static constexpr schema decl = contrib("Pad", {"data", "pads", "value?"}, {"output"}, {{"mode", "constant"}});
};
struct Range : category::discontinuous {
  static constexpr schema decl = contrib("Range", {"start", "limit", "delta?"});
};
struct SampleOp : category::pointwise {
  static constexpr schema decl = contrib("SampleOp", {"X"});
};
struct SparseToDenseMatMul {
  static constexpr schema decl =
      contrib("SparseToDenseMatMul", {"A", "B"}, {{"Y", like{1}}}, {{"transA", 0}, {"transB", 0}, {"alpha", 1.0}});
};
struct TransposeMatMul {
  static constexpr schema decl =
      contrib("TransposeMatMul", {"A", "B"}, {"Y"}, {{"transA", 0}, {"transB", 0}, {"alpha", 1.0}});
};
struct Trilu : category::same_shape {
  static constexpr schema decl = contrib("Trilu", {"X", "k?"}, {"Y"}, {{"upper", 1}});
};
struct UnfoldTensor {
  static constexpr schema decl = contrib("UnfoldTensor", {"input"}, {"output"},
                                         {required("size", attribute_kind::integer), {"dim", -1}, {"step", 1}});
};
struct Unique {
  static constexpr schema decl = contrib("Unique", {"x"}, {"y", {"idx", dtype::int64}, {"counts", dtype::int64}});
};
struct WordConvEmbedding {
  static constexpr schema decl = contrib("WordConvEmbedding", {"Sequence", "W", "B", "C"}, {{"Y", like{1}}},
                                         {{"char_embedding_size", attribute_kind::integer},
                                          {"conv_window_size", attribute_kind::integer},
                                          {"embedding_size", attribute_kind::integer}});
};

/// The filter has its channels last too.
[[nodiscard]] inline math::window_ports all_channels_last(node_context c) {
  if (c.rank(0) != 4 && c.rank(0) != 5) c.unsupported({"it has neither two nor three spatial dims"});
  return {.channels_last = true, .filter_format = c.rank(0) == 5 ? "NDHWC" : "NHWC"};
}
}  // namespace microsoft

template <> struct contract<microsoft::Inverse> : clauses {
  static constexpr auto all = std::array{takes("X Y", reals)};
};
template <> struct contract<microsoft::SampleOp> : clauses {
  static constexpr auto all = std::array{takes("X Y", reals | wide_integers)};
};

template <> struct contract<microsoft::AttnLSTM> : clauses {
  static constexpr auto all =
      std::array{takes("X W R B initial_h initial_c P Y Y_h Y_c", float32 | float64), takes("sequence_lens", int32)};
};
template <> struct shape_rule<microsoft::AttnLSTM> {
  static void apply(context<microsoft::AttnLSTM> c) {
    math::recurrent_shape(c, c.text("direction"), c.dims("R", 3, 3)[2], math::leading_dim::time);
  }
};

template <> struct contract<microsoft::CDist> : clauses {
  static constexpr auto all = std::array{takes("A B C", float32 | float64)};
};
template <> struct shape_rule<microsoft::CDist> {
  static void apply(context<microsoft::CDist> c) {
    c.same(c.dims(0, 2, 2)[1], c.dims(1, 2, 2)[1], "widths");
    c.set(0, {c.dims(0)[0], c.dims(1)[0]});
  }
};

template <> struct contract<microsoft::ConvTransposeWithDynamicPads> : clauses {
  static constexpr auto all = std::array{takes("X W B Y", reals), takes("Pads", int64)};
};
template <> struct shape_rule<microsoft::ConvTransposeWithDynamicPads> {
  static void apply(context<microsoft::ConvTransposeWithDynamicPads> c) {
    math::window_spec spec = onnx::window_of(c);
    if (c.has("Pads")) spec.pads = c.constants("Pads");
    math::convolution_shape(c, spec, {.bias = 3}, math::convolution::transposed);
  }
};

template <> struct contract<microsoft::CropAndResize> : clauses {
  static constexpr auto all = std::array{takes("X rois Y", reals), takes("batch_indices crop_size", int32)};
};
template <> struct shape_rule<microsoft::CropAndResize> {
  static void apply(context<microsoft::CropAndResize> c) {
    const expr_list size = c.integers("crop_size");
    c.set(0, math::as_dims(c, {c.dims("rois", 2, 2)[0], c.dims(0, 4, 4)[1], size[0], size[1]}));
  }
};

template <> struct contract<microsoft::ExpandDims> : clauses {
  static constexpr auto all = std::array{takes("X Y", classic), takes("axis", int32)};
};
template <> struct shape_rule<microsoft::ExpandDims> {
  static void apply(context<microsoft::ExpandDims> c) { math::unsqueeze(c, c.constants("axis")); }
};

template <> struct contract<microsoft::GatherND> : clauses {
  static constexpr auto all = std::array{takes("data output", classic), takes("indices", indices)};
};
template <> struct shape_rule<microsoft::GatherND> {
  static void apply(context<microsoft::GatherND> c) { shape_rule<onnx::GatherND>::apply(context<onnx::GatherND>(c)); }
};

template <> struct contract<microsoft::GatherPacked> : clauses {
  static constexpr auto all = std::array{takes("data", uint8), takes("indices", indices), takes("output", short_reals)};
};
template <> struct shape_rule<microsoft::GatherPacked> {
  static void apply(context<microsoft::GatherPacked> c) {
    c.set_type(0, onnx::type_or(c.integer("output_dtype")));
    c.set(0, math::joined(c.dims("indices"), math::as_dims(c, {c.integer("K")})));
  }
};

template <> struct contract<microsoft::GridSample> : clauses {
  static constexpr auto all = std::array{takes("X Grid", classic), takes("Y", reals)};
};
template <> struct shape_rule<microsoft::GridSample> {
  static void apply(context<microsoft::GridSample> c) { math::grid_sample_shape(c); }
};

template <> struct contract<microsoft::MatMulFpQ4> : clauses {
  static constexpr auto all = std::array{takes("A Y", float32), takes("B", uint8), takes("B_shape", int64)};
};
template <> struct shape_rule<microsoft::MatMulFpQ4> {
  static void apply(context<microsoft::MatMulFpQ4> c) {
    c.set(0, math::matmul(c, c.dims(0, 1), math::as_dims(c, c.integers("B_shape")), {}));
  }
};

template <> struct contract<microsoft::MatMulInteger16> : clauses {
  static constexpr auto all =
      std::array{takes("A", int16 | uint16), takes("B", int16 | uint16), takes("Y", int32 | uint32)};
};
template <> struct shape_rule<microsoft::MatMulInteger16> {
  static void apply(context<microsoft::MatMulInteger16> c) {
    if (is_unsigned(c.type(0)) && is_unsigned(c.type(1))) c.set_type(0, dtype::uint32);
    math::matmul_shape(c, {});
  }
};

template <> struct contract<microsoft::MaxpoolWithMask> : clauses {
  static constexpr auto all = std::array{takes("X Y", float32), takes("M", int32)};
};
template <> struct shape_rule<microsoft::MaxpoolWithMask> {
  static void apply(context<microsoft::MaxpoolWithMask> c) { math::pool_shape(c, onnx::window_of(c)); }
};

template <> struct contract<microsoft::MurmurHash3> : clauses {
  static constexpr auto all =
      std::array{takes("X", wide_integers | float32 | float64 | string), takes("Y", int32 | uint32)};
};
template <> struct shape_rule<microsoft::MurmurHash3> {
  static void apply(context<microsoft::MurmurHash3> c) {
    c.set_type(0, c.flag("positive") ? dtype::uint32 : dtype::int32);
    c.set(0, c.dims(0));
  }
};

template <> struct contract<microsoft::NhwcConv> : clauses {
  static constexpr auto all = std::array{takes("X W B Y", reals)};
};
template <> struct shape_rule<microsoft::NhwcConv> {
  static void apply(context<microsoft::NhwcConv> c) {
    math::convolution_shape(c, onnx::window_of(c), microsoft::all_channels_last(c));
  }
};
template <> struct definition<microsoft::NhwcConv> {
  static scalar apply(definition_context<microsoft::NhwcConv> c) {
    return math::convolved(c, onnx::window_of(c), microsoft::all_channels_last(c));
  }
};

template <> struct contract<microsoft::Pad> : clauses {
  static constexpr auto all = std::array{takes("data value output", reals), takes("pads", int64)};
};
template <> struct shape_rule<microsoft::Pad> {
  static void apply(context<microsoft::Pad> c) {
    math::pad_shape(c, math::padding_of(c, c.integers("pads"), math::count_up(0, c.rank(0)), c.text("mode")));
  }
};

template <> struct contract<microsoft::Range> : clauses {
  static constexpr auto all = std::array{takes("start limit delta Y", indices | float32 | float64 | int16)};
};
template <> struct shape_rule<microsoft::Range> {
  static void apply(context<microsoft::Range> c) {
    if (c.has("delta")) return math::range_rule::apply(c);
    c.set(0, {max(c.scalar("limit") - c.scalar("start"), 0)});
  }
};

template <> struct contract<microsoft::SparseToDenseMatMul> : clauses {
  static constexpr auto all = std::array{takes("B Y", wide_integers | float32 | float64)};
};
template <> struct shape_rule<microsoft::SparseToDenseMatMul> {
  static void apply(context<microsoft::SparseToDenseMatMul> c) { math::matmul_shape(c, onnx::gemm_operands(c)); }
};

template <> struct contract<microsoft::TransposeMatMul> : clauses {
  static constexpr auto all = std::array{takes("A B Y", reals | bfloat16)};
};
template <> struct shape_rule<microsoft::TransposeMatMul> {
  static void apply(context<microsoft::TransposeMatMul> c) { math::matmul_shape(c, onnx::gemm_operands(c)); }
};

template <> struct contract<microsoft::UnfoldTensor> : clauses {
  static constexpr auto all = std::array{takes("input output", classic | bfloat16)};
};
template <> struct shape_rule<microsoft::UnfoldTensor> {
  static void apply(context<microsoft::UnfoldTensor> c) {
    const std::size_t axis = c.axis(c.integer("dim"), c.rank(0));
    const expr size = c.integer("size"), room = c.dims(0)[axis] - size;
    c.require(room >= 0 && size >= 1 && expr(c.integer("step")) >= 1,
              {"expected a window of ", size, " to fit into ", c.dims(0)[axis], ", with a positive step"});
    c.set(0, math::joined(math::with(c.dims(0), axis, floor_div(room, c.integer("step")) + 1), {size}));
  }
};

template <> struct contract<microsoft::Unique> : clauses {
  static constexpr auto all = std::array{takes("x y", classic), takes("idx counts", int64)};
};
template <> struct shape_rule<microsoft::Unique> {
  static void apply(context<microsoft::Unique> c) {
    const expr count = c.data_size("unique", c.dims(0, 1, 1)[0]);
    c.set(0, {count});
    c.set(1, c.dims(0));
    c.set(2, {count});
  }
};

template <> struct contract<microsoft::WordConvEmbedding> : clauses {
  static constexpr auto all = std::array{takes("Sequence", int32), takes("W B C Y", float32)};
};
template <> struct shape_rule<microsoft::WordConvEmbedding> {
  static void apply(context<microsoft::WordConvEmbedding> c) { c.set(0, {c.dims(0, 2, 2)[0], c.dims("W", 4, 4)[0]}); }
};

template <> struct cost_rule<microsoft::ConvTransposeWithDynamicPads> {
  static expr apply(work_context c) { return math::convolution_work(c, {}, math::convolution::transposed); }
};
template <> struct cost_rule<microsoft::MatMulFpQ4> : onnx::costs_as_product {};
template <> struct cost_rule<microsoft::MatMulInteger16> : onnx::costs_as_product {};
template <> struct cost_rule<microsoft::TransposeMatMul> : onnx::costs_as_gemm<microsoft::TransposeMatMul> {};
template <> struct cost_rule<microsoft::CropAndResize> : math::no_products {};
template <> struct cost_rule<microsoft::GatherND> : math::no_products {};
template <> struct cost_rule<microsoft::GatherPacked> : math::no_products {};
template <> struct cost_rule<microsoft::GridSample> : math::no_products {};
template <> struct cost_rule<microsoft::MaxpoolWithMask> : math::no_products {};
template <> struct cost_rule<microsoft::Pad> : math::no_products {};
template <> struct cost_rule<microsoft::Range> : math::no_products {};
template <> struct contract<microsoft::Trilu> : clauses {
  static constexpr auto all = std::array{takes("X Y", numbers | boolean | bfloat16), takes("k", int64)};
};
template <> struct cost_rule<microsoft::Trilu> : math::no_products {};
template <> struct cost_rule<microsoft::UnfoldTensor> : math::no_products {};
template <> struct cost_rule<microsoft::Unique> : math::no_products {};

namespace microsoft {
struct tensor_family
    : family<AttnLSTM, CDist, ConvTransposeWithDynamicPads, CropAndResize, ExpandDims, GatherND, GatherPacked,
             GridSample, Inverse, MatMulFpQ4, MatMulInteger16, MaxpoolWithMask, MurmurHash3, NhwcConv, Pad, Range,
             SampleOp, SparseToDenseMatMul, TransposeMatMul, Trilu, UnfoldTensor, Unique, WordConvEmbedding> {};
}  // namespace microsoft

}  // namespace graft
