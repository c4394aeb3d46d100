// What ONNX's specification allows of the operators that reshape, join and split.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/onnx/pieces.hpp>
#include <graft/ops/onnx/reshaping.hpp>

namespace graft {

template <> struct contract<onnx::CenterCropPad> : clauses {
  static constexpr std::array all{takes("input_data output_data", classic | bfloat16), takes("shape", indices)};
};
template <> struct contract<onnx::Concat> : clauses {
  static constexpr std::array all{takes("inputs concat_result", classic),
                                  takes("inputs concat_result", bfloat16).since(13)};
};
template <> struct contract<onnx::DepthToSpace> : clauses {
  static constexpr std::array all{takes("X Y", classic), takes("X Y", bfloat16).since(13),
                                  has_attribute("mode").since(11), one_of("mode", "DCR CRD")};
};
template <> struct contract<onnx::Expand> : clauses {
  static constexpr std::array all{takes("input output", classic), takes("input output", bfloat16).since(13),
                                  takes("shape", int64)};
};
template <> struct contract<onnx::Flatten> : clauses {
  static constexpr std::array all{takes("X Y", reals),
                                  takes("X Y", integers | complexes | boolean | string).since(9),
                                  takes("X Y", bfloat16).since(13),
                                  takes("X Y", float8s | nibbles).since(21),
                                  takes("X Y", float4e2m1).since(23),
                                  takes("X Y", float8e8m0).since(24),
                                  takes("X Y", bit_pairs).since(25)};
};
template <> struct contract<onnx::Pad> : clauses {
  static constexpr std::array all{
      takes("data output", reals).until(10),
      takes("data constant_value output", numbers).since(11),
      takes("data constant_value output", complexes | bfloat16 | boolean | string).since(13),
      takes("data constant_value output", float8s | nibbles).since(21),
      takes("data constant_value output", float4e2m1).since(23),
      takes("data constant_value output", float8e8m0).since(24),
      takes("data constant_value output", bit_pairs).since(25),
      takes("pads", int64).since(11),
      takes("axes", indices).since(18),
      has_input("pads").needed().since(11),
      has_input("constant_value").since(11),
      has_input("axes").since(18),
      one_of("mode", "constant reflect edge wrap"),  // onnxruntime wraps before opset 19 too
      has_attribute("pads").needed().until(10),
      has_attribute("value").until(10)};
};
template <> struct contract<onnx::Reshape> : clauses {
  static constexpr std::array all{takes("data reshaped", classic),
                                  takes("data reshaped", bfloat16).since(13),
                                  takes("data reshaped", float8s).since(19),
                                  takes("data reshaped", nibbles).since(21),
                                  takes("data reshaped", float4e2m1).since(23),
                                  takes("data reshaped", float8e8m0).since(24),
                                  takes("data reshaped", bit_pairs).since(25),
                                  takes("shape", int64),
                                  has_attribute("allowzero").since(14)};
  static void apply(contract_context<onnx::Reshape> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct contract<onnx::Slice> : clauses {
  static constexpr std::array all{takes("data output", classic),
                                  takes("data output", bfloat16).since(13),
                                  takes("starts ends axes steps", indices).since(10),
                                  has_input("starts").needed().since(10),
                                  has_input("ends").needed().since(10),
                                  has_input("axes").since(10),
                                  has_input("steps").since(10),
                                  has_attribute("axes").until(9),
                                  has_attribute("ends").needed().until(9),
                                  has_attribute("starts").needed().until(9)};
  static void apply(contract_context<onnx::Slice> c) { c.expect_rank({1, 2, 3, 4}, 1, 1); }
};
template <> struct contract<onnx::SpaceToDepth> : clauses {
  static constexpr std::array all{takes("X Y", classic), takes("X Y", bfloat16).since(13),
                                  has_attribute("mode").since(28), one_of("mode", "DCR CRD")};
};
template <> struct contract<onnx::Split> : clauses {
  static constexpr std::array all{takes("input split outputs", reals).until(1),
                                  takes("input outputs", classic).since(2),
                                  takes("input outputs", bfloat16).since(13),
                                  takes("split", int64).since(13),
                                  has_input("split").until(1),
                                  has_input("split").since(13),
                                  has_attribute("split").until(12),
                                  has_attribute("num_outputs").since(18)};
  static void apply(contract_context<onnx::Split> c) {
    c.check(c.opset() < 18 || c.has("split") != c.given("num_outputs"), {"expected either the sizes or num_outputs"});
  }
};
template <> struct contract<onnx::Squeeze> : clauses {
  static constexpr std::array all{takes("data squeezed", classic),
                                  takes("data squeezed", bfloat16).since(13),
                                  takes("data squeezed", float8s | nibbles).since(21),
                                  takes("data squeezed", float4e2m1).since(23),
                                  takes("data squeezed", float8e8m0).since(24),
                                  takes("data squeezed", bit_pairs).since(25),
                                  takes("axes", int64).since(13),
                                  has_input("axes").since(13),
                                  has_attribute("axes").until(12)};
  static void apply(contract_context<onnx::Squeeze> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct contract<onnx::Tile> : clauses {
  static constexpr std::array all{takes("input output", classic), takes("input output", bfloat16).since(13),
                                  takes("repeats", int64)};
  static void apply(contract_context<onnx::Tile> c) { c.expect_rank({1}, 1, 1); }
};
template <> struct contract<onnx::Transpose> : clauses {
  static constexpr std::array all{takes("X Y", classic),
                                  takes("X Y", bfloat16).since(13),
                                  takes("X Y", float8s | nibbles).since(21),
                                  takes("X Y", float4e2m1).since(23),
                                  takes("X Y", float8e8m0).since(24),
                                  takes("X Y", bit_pairs).since(25)};
};
template <> struct contract<onnx::Unsqueeze> : clauses {
  static constexpr std::array all{takes("data expanded", classic),
                                  takes("data expanded", bfloat16).since(13),
                                  takes("data expanded", float8s | nibbles).since(21),
                                  takes("data expanded", float4e2m1).since(23),
                                  takes("data expanded", float8e8m0).since(24),
                                  takes("data expanded", bit_pairs).since(25),
                                  takes("axes", int64).since(13),
                                  has_input("axes").needed().since(13),
                                  has_attribute("axes").needed().until(12)};
  static void apply(contract_context<onnx::Unsqueeze> c) { c.expect_rank({1}, 0, 1); }
};

}  // namespace graft
