// What ONNX's specification allows of the first forms of operators that have changed since.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/onnx/experimental.hpp>
#include <graft/ops/onnx/legacy.hpp>

namespace graft {

template <> struct contract<onnx::Add1> : clauses {
  static constexpr std::array all{takes("A B C", reals), takes("A B C", wide_integers).since(6),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::And1> : clauses {
  static constexpr std::array all{takes("A B", boolean), takes("C", boolean)};
};
template <> struct contract<onnx::Cast1> : clauses {
  static constexpr std::array all{takes("input", numbers | boolean), takes("output", numbers | boolean)};
};
template <> struct contract<onnx::Concat1> : clauses {
  static constexpr std::array all{takes("inputs concat_result", reals)};
};
template <> struct contract<onnx::Div1> : clauses {
  static constexpr std::array all{takes("A B C", reals), takes("A B C", wide_integers).since(6),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Equal1> : clauses {
  static constexpr std::array all{takes("A B", indices | boolean), takes("Y", boolean)};
};
template <> struct contract<onnx::GlobalLpPool1> : clauses {
  static constexpr std::array all{takes("X Y", reals)};
};
template <> struct contract<onnx::Greater1> : clauses {
  static constexpr std::array all{takes("A B", reals), takes("Y", boolean)};
};
template <> struct contract<onnx::Less1> : clauses {
  static constexpr std::array all{takes("A B", reals), takes("Y", boolean)};
};
template <> struct contract<onnx::LpPool1> : clauses {
  static constexpr std::array all{takes("X Y", reals),
                                  one_of("auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID").or_empty()};
};
template <> struct contract<onnx::Mul1> : clauses {
  static constexpr std::array all{takes("A B C", reals), takes("A B C", wide_integers).since(6),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Or1> : clauses {
  static constexpr std::array all{takes("A B", boolean), takes("C", boolean)};
};
template <> struct contract<onnx::Pad1> : clauses {
  static constexpr std::array all{takes("data output", reals), one_of("mode", "constant reflect edge")};
};
template <> struct contract<onnx::Pow1> : clauses {
  static constexpr std::array all{takes("A B C", reals)};
};
template <> struct contract<onnx::Reshape1> : clauses {
  static constexpr std::array all{takes("data reshaped", reals),
                                  has_attribute("consumed_inputs", attribute_kind::integers)};
};
template <> struct contract<onnx::Sub1> : clauses {
  static constexpr std::array all{takes("A B C", reals), takes("A B C", wide_integers).since(6),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Tile1> : clauses {
  static constexpr std::array all{takes("input tiles axis output", reals)};
};
template <> struct contract<onnx::Upsample1> : clauses {
  static constexpr std::array all{takes("X Y", reals | indices | boolean), one_of("mode", "nearest linear bilinear")};
};
template <> struct contract<onnx::Xor1> : clauses {
  static constexpr std::array all{takes("A B", boolean), takes("C", boolean)};
};

namespace onnx {
/// The contract of an experimental operator, which onnxruntime has only in early opsets.
struct withdrawn : clauses {
  static constexpr std::array all{has_any_attribute()};
  static void apply(checking_context c) { c.check(c.opset() < 10, {"ONNX has no such operator at opset ", c.opset()}); }
};
}  // namespace onnx

template <> struct contract<onnx::Affine> : onnx::withdrawn {};
template <> struct contract<onnx::Crop> : onnx::withdrawn {};
template <> struct contract<onnx::DynamicSlice> : onnx::withdrawn {};
template <> struct contract<onnx::ImageScaler> : onnx::withdrawn {};
template <> struct contract<onnx::ParametricSoftplus> : onnx::withdrawn {};
template <> struct contract<onnx::Scale> : onnx::withdrawn {};
template <> struct contract<onnx::ScaledTanh> : onnx::withdrawn {};

}  // namespace graft
