// What onnxruntime allows of its operators on tensors and images.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/microsoft/tensors.hpp>

namespace graft {

template <> struct contract<microsoft::AttnLSTM> : clauses {
  static constexpr std::array all{takes("X W R B initial_h initial_c P Y Y_h Y_c", float32 | float64),
                                  takes("sequence_lens", int32)};
};
template <> struct contract<microsoft::CDist> : clauses {
  static constexpr std::array all{takes("A B C", float32 | float64)};
};
template <> struct contract<microsoft::ConvTransposeWithDynamicPads> : clauses {
  static constexpr std::array all{takes("X W B Y", reals), takes("Pads", int64)};
};
template <> struct contract<microsoft::CropAndResize> : clauses {
  static constexpr std::array all{takes("X rois Y", reals), takes("batch_indices crop_size", int32)};
};
template <> struct contract<microsoft::ExpandDims> : clauses {
  static constexpr std::array all{takes("X Y", classic), takes("axis", int32)};
};
template <> struct contract<microsoft::GatherND> : clauses {
  static constexpr std::array all{takes("data output", classic), takes("indices", indices)};
};
template <> struct contract<microsoft::GatherPacked> : clauses {
  static constexpr std::array all{takes("data", uint8), takes("indices", indices),
                                  takes("output", bfloat16 | float16 | float32)};
};
template <> struct contract<microsoft::GridSample> : clauses {
  static constexpr std::array all{takes("X Grid", classic), takes("Y", reals)};
};
template <> struct contract<microsoft::Inverse> : clauses {
  static constexpr std::array all{takes("X Y", reals)};
};
template <> struct contract<microsoft::MatMulFpQ4> : clauses {
  static constexpr std::array all{takes("A Y", float32), takes("B", uint8), takes("B_shape", int64)};
};
template <> struct contract<microsoft::MatMulInteger16> : clauses {
  static constexpr std::array all{takes("A", int16 | uint16), takes("B", int16 | uint16), takes("Y", int32 | uint32)};
};
template <> struct contract<microsoft::MaxpoolWithMask> : clauses {
  static constexpr std::array all{takes("X Y", float32), takes("M", int32)};
};
template <> struct contract<microsoft::MurmurHash3> : clauses {
  static constexpr std::array all{takes("X", wide_integers | float32 | float64 | string), takes("Y", int32 | uint32)};
};
template <> struct contract<microsoft::NhwcConv> : clauses {
  static constexpr std::array all{takes("X W B Y", reals)};
};
template <> struct contract<microsoft::Pad> : clauses {
  static constexpr std::array all{takes("data value output", reals), takes("pads", int64)};
};
template <> struct contract<microsoft::Range> : clauses {
  static constexpr std::array all{takes("start limit delta Y", indices | float32 | float64 | int16)};
};
template <> struct contract<microsoft::SampleOp> : clauses {
  static constexpr std::array all{takes("X Y", reals | wide_integers)};
};
template <> struct contract<microsoft::SparseToDenseMatMul> : clauses {
  static constexpr std::array all{takes("B Y", wide_integers | float32 | float64)};
};
template <> struct contract<microsoft::TransposeMatMul> : clauses {
  static constexpr std::array all{takes("A B Y", reals | bfloat16)};
};
template <> struct contract<microsoft::Trilu> : clauses {
  static constexpr std::array all{takes("X Y", numbers | boolean | bfloat16), takes("k", int64)};
};
template <> struct contract<microsoft::UnfoldTensor> : clauses {
  static constexpr std::array all{takes("input output", classic | bfloat16)};
};
template <> struct contract<microsoft::Unique> : clauses {
  static constexpr std::array all{takes("x y", classic), takes("idx counts", int64)};
};
template <> struct contract<microsoft::WordConvEmbedding> : clauses {
  static constexpr std::array all{takes("Sequence", int32), takes("W B C Y", float32)};
};

}  // namespace graft
