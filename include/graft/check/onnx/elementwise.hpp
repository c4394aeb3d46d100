// What ONNX's specification allows of the elementwise operators.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/unary.hpp>

namespace graft {

template <> struct contract<onnx::Abs> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", integers).since(6),
                                  takes("X Y", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Acos> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Acosh> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Add> : clauses {
  static constexpr std::array all{takes("A B C", wide_integers | reals), takes("A B C", bfloat16).since(13),
                                  takes("A B C", bytes | int16 | uint16).since(14)};
};
template <> struct contract<onnx::And> : clauses {
  static constexpr std::array all{takes("A B", boolean), takes("C", boolean)};
};
template <> struct contract<onnx::Asin> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Asinh> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Atan> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Atanh> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::BitShift> : clauses {
  static constexpr std::array all{takes("A B Z", unsigned_integers), takes("A B Z", signed_integers).since(28),
                                  one_of("direction", "LEFT RIGHT")};
};
template <> struct contract<onnx::BitwiseAnd> : clauses {
  static constexpr std::array all{takes("A B C", integers)};
};
template <> struct contract<onnx::BitwiseNot> : clauses {
  static constexpr std::array all{takes("X Y", integers)};
};
template <> struct contract<onnx::BitwiseOr> : clauses {
  static constexpr std::array all{takes("A B C", integers)};
};
template <> struct contract<onnx::BitwiseXor> : clauses {
  static constexpr std::array all{takes("A B C", integers)};
};
template <> struct contract<onnx::Ceil> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Cos> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Cosh> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Div> : clauses {
  static constexpr std::array all{takes("A B C", wide_integers | reals), takes("A B C", bfloat16).since(13),
                                  takes("A B C", bytes | int16 | uint16).since(14)};
};
template <> struct contract<onnx::Equal> : clauses {
  static constexpr std::array all{
      takes("A B", indices | boolean), takes("A B", unsigned_integers | reals | int16 | int8).since(11),
      takes("A B", bfloat16).since(13), takes("A B", string).since(19), takes("Y", boolean)};
};
template <> struct contract<onnx::Erf> : clauses {
  static constexpr std::array all{takes("X Y", integers).until(12), takes("X Y", reals),
                                  takes("X Y", bfloat16).since(13)};
};
template <> struct contract<onnx::Exp> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Expm1> : clauses {
  static constexpr std::array all{takes("X Y", reals | bfloat16)};
};
template <> struct contract<onnx::Floor> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Greater> : clauses {
  static constexpr std::array all{takes("A B", reals), takes("A B", integers).since(9),
                                  takes("A B", bfloat16).since(13), takes("Y", boolean)};
};
template <> struct contract<onnx::GreaterOrEqual> : clauses {
  static constexpr std::array all{takes("A B", numbers), takes("A B", bfloat16).since(16), takes("Y", boolean)};
};
template <> struct contract<onnx::IsInf> : clauses {
  static constexpr std::array all{takes("X", float32 | float64), takes("X", float8s | bfloat16 | float16).since(20),
                                  takes("Y", boolean)};
};
template <> struct contract<onnx::IsNaN> : clauses {
  static constexpr std::array all{takes("X", reals), takes("X", bfloat16).since(13), takes("X", float8s).since(20),
                                  takes("Y", boolean)};
};
template <> struct contract<onnx::Less> : clauses {
  static constexpr std::array all{takes("A B", reals), takes("A B", integers).since(9),
                                  takes("A B", bfloat16).since(13), takes("Y", boolean)};
};
template <> struct contract<onnx::LessOrEqual> : clauses {
  static constexpr std::array all{takes("A B", numbers), takes("A B", bfloat16).since(16), takes("Y", boolean)};
};
template <> struct contract<onnx::Log> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Log1p> : clauses {
  static constexpr std::array all{takes("X Y", reals | bfloat16)};
};
template <> struct contract<onnx::Max> : clauses {
  static constexpr std::array all{takes("data_0 more result", reals), takes("data_0 more result", integers).since(12),
                                  takes("data_0 more result", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Mean> : clauses {
  static constexpr std::array all{takes("data_0 more result", reals), takes("data_0 more result", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Min> : clauses {
  static constexpr std::array all{takes("data_0 more result", reals), takes("data_0 more result", integers).since(12),
                                  takes("data_0 more result", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Mod> : clauses {
  static constexpr std::array all{takes("A B C", numbers), takes("A B C", bfloat16).since(13)};
  static void apply(contract_context<onnx::Mod> c) {
    const bool is_float = is_real(c.type(0)) || is_half(c.type(0));
    c.check(!is_float || c.flag("fmod") || c.opset() >= 28,
            {"expected fmod to be 1 for ", c.type(0), " at opset ", c.opset()});
  }
};
template <> struct contract<onnx::Mul> : clauses {
  static constexpr std::array all{takes("A B C", wide_integers | reals), takes("A B C", bfloat16).since(13),
                                  takes("A B C", bytes | int16 | uint16).since(14)};
};
template <> struct contract<onnx::Neg> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", signed_integers).since(6),
                                  takes("X Y", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Not> : clauses {
  static constexpr std::array all{takes("X Y", boolean)};
};
template <> struct contract<onnx::Or> : clauses {
  static constexpr std::array all{takes("A B", boolean), takes("C", boolean)};
};
template <> struct contract<onnx::Pow> : clauses {
  static constexpr std::array all{takes("A B C", reals).until(11), takes("A C", reals | indices).since(12),
                                  takes("A C", bfloat16).since(13), takes("B", numbers).since(12),
                                  takes("B", bfloat16).since(15)};
};
template <> struct contract<onnx::Reciprocal> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Round> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Sign> : clauses {
  static constexpr std::array all{takes("X Y", numbers), takes("X Y", bfloat16).since(13)};
};
template <> struct contract<onnx::Sin> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Sinh> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Sqrt> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Sub> : clauses {
  static constexpr std::array all{takes("A B C", wide_integers | reals), takes("A B C", bfloat16).since(13),
                                  takes("A B C", bytes | int16 | uint16).since(14)};
};
template <> struct contract<onnx::Sum> : clauses {
  static constexpr std::array all{takes("data_0 more result", reals), takes("data_0 more result", bfloat16).since(13),
                                  has_attribute("consumed_inputs", attribute_kind::integers).until(5)};
};
template <> struct contract<onnx::Tan> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::Where> : clauses {
  static constexpr std::array all{takes("condition", boolean), takes("X Y output", classic),
                                  takes("X Y output", bfloat16).since(16)};
};
template <> struct contract<onnx::Xor> : clauses {
  static constexpr std::array all{takes("A B", boolean), takes("C", boolean)};
};

}  // namespace graft
