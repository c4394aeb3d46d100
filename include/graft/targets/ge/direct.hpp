// ONNX operators that are one GE operator with the same ports and attributes.
#pragma once

#include <graft/lower/lowering.hpp>
#include <graft/ops/ge/all.hpp>
#include <graft/ops/onnx/reductions.hpp>

namespace graft {

template <> struct lowering<onnx::Abs, ge::target> : becomes<ge::Abs> {};
template <> struct lowering<onnx::Acos, ge::target> : becomes<ge::Acos> {};
template <> struct lowering<onnx::Acosh, ge::target> : becomes<ge::Acosh> {};
template <> struct lowering<onnx::Add, ge::target> : becomes<ge::Add> {};
template <> struct lowering<onnx::And, ge::target> : becomes<ge::LogicalAnd> {};
template <> struct lowering<onnx::Asin, ge::target> : becomes<ge::Asin> {};
template <> struct lowering<onnx::Asinh, ge::target> : becomes<ge::Asinh> {};
template <> struct lowering<onnx::Atan, ge::target> : becomes<ge::Atan> {};
template <> struct lowering<onnx::Atanh, ge::target> : becomes<ge::Atanh> {};
template <> struct lowering<onnx::BitwiseAnd, ge::target> : becomes<ge::BitwiseAnd> {};
template <> struct lowering<onnx::BitwiseNot, ge::target> : becomes<ge::Invert> {};
template <> struct lowering<onnx::BitwiseOr, ge::target> : becomes<ge::BitwiseOr> {};
template <> struct lowering<onnx::BitwiseXor, ge::target> : becomes<ge::BitwiseXor> {};
template <> struct lowering<onnx::Ceil, ge::target> : becomes<ge::Ceil> {};
template <> struct lowering<onnx::ConcatFromSequence, ge::target> : becomes<ge::ConcatFromSequence> {};
template <> struct lowering<onnx::Cos, ge::target> : becomes<ge::Cos> {};
template <> struct lowering<onnx::Cosh, ge::target> : becomes<ge::Cosh> {};
template <> struct lowering<onnx::CumSum, ge::target> : becomes<ge::Cumsum> {};
template <> struct lowering<onnx::Det, ge::target> : becomes<ge::MatrixDeterminant> {};
template <> struct lowering<onnx::Elu, ge::target> : becomes<ge::Elu> {};
template <> struct lowering<onnx::Equal, ge::target> : becomes<ge::Equal> {};
template <> struct lowering<onnx::Erf, ge::target> : becomes<ge::Erf> {};
template <> struct lowering<onnx::Exp, ge::target> : becomes<ge::Exp> {};
template <> struct lowering<onnx::Flatten, ge::target> : becomes<ge::Flatten> {};
template <> struct lowering<onnx::Floor, ge::target> : becomes<ge::Floor> {};
template <> struct lowering<onnx::Gelu, ge::target> : becomes<ge::GeluV2> {};
template <> struct lowering<onnx::GlobalAveragePool, ge::target> : becomes<ge::GlobalAveragePool> {};
template <> struct lowering<onnx::Greater, ge::target> : becomes<ge::Greater> {};
template <> struct lowering<onnx::GreaterOrEqual, ge::target> : becomes<ge::GreaterEqual> {};
template <> struct lowering<onnx::HardSigmoid, ge::target> : becomes<ge::HardSigmoid> {};
template <> struct lowering<onnx::HardSwish, ge::target> : becomes<ge::HardSwish> {};
template <> struct lowering<onnx::Identity, ge::target> : becomes<ge::Identity> {};
template <> struct lowering<onnx::IsNaN, ge::target> : becomes<ge::IsNan> {};
template <> struct lowering<onnx::Less, ge::target> : becomes<ge::Less> {};
template <> struct lowering<onnx::LessOrEqual, ge::target> : becomes<ge::LessEqual> {};
template <> struct lowering<onnx::Log, ge::target> : becomes<ge::Log> {};
template <> struct lowering<onnx::MeanVarianceNormalization, ge::target> : becomes<ge::MVNV2> {};
template <> struct lowering<onnx::Mish, ge::target> : becomes<ge::Mish> {};
template <> struct lowering<onnx::Mul, ge::target> : becomes<ge::Mul> {};
template <> struct lowering<onnx::Neg, ge::target> : becomes<ge::Neg> {};
template <> struct lowering<onnx::Not, ge::target> : becomes<ge::LogicalNot> {};
template <> struct lowering<onnx::Or, ge::target> : becomes<ge::LogicalOr> {};
template <> struct lowering<onnx::Range, ge::target> : becomes<ge::Range> {};
template <> struct lowering<onnx::Reciprocal, ge::target> : becomes<ge::Reciprocal> {};
template <> struct lowering<onnx::Relu, ge::target> : becomes<ge::Relu> {};
template <> struct lowering<onnx::Reshape, ge::target> : becomes<ge::Reshape> {};
template <> struct lowering<onnx::Round, ge::target> : becomes<ge::Round> {};
template <> struct lowering<onnx::Scatter, ge::target> : becomes<ge::ScatterElements> {};
template <> struct lowering<onnx::SequenceAt, ge::target> : becomes<ge::SequenceAt> {};
template <> struct lowering<onnx::SequenceConstruct, ge::target> : becomes<ge::SequenceConstruct> {};
template <> struct lowering<onnx::SequenceErase, ge::target> : becomes<ge::SequenceErase> {};
template <> struct lowering<onnx::SequenceInsert, ge::target> : becomes<ge::SequenceInsert> {};
template <> struct lowering<onnx::SequenceLength, ge::target> : becomes<ge::SequenceLength> {};
template <> struct lowering<onnx::Shrink, ge::target> : becomes<ge::Shrink> {};
template <> struct lowering<onnx::Sigmoid, ge::target> : becomes<ge::Sigmoid> {};
template <> struct lowering<onnx::Sign, ge::target> : becomes<ge::Sign> {};
template <> struct lowering<onnx::Sin, ge::target> : becomes<ge::Sin> {};
template <> struct lowering<onnx::Sinh, ge::target> : becomes<ge::Sinh> {};
template <> struct lowering<onnx::Softplus, ge::target> : becomes<ge::Softplus> {};
template <> struct lowering<onnx::Softsign, ge::target> : becomes<ge::Softsign> {};
template <> struct lowering<onnx::SplitToSequence, ge::target> : becomes<ge::SplitToSequence> {};
template <> struct lowering<onnx::Sqrt, ge::target> : becomes<ge::Sqrt> {};
template <> struct lowering<onnx::Sub, ge::target> : becomes<ge::Sub> {};
template <> struct lowering<onnx::Tan, ge::target> : becomes<ge::Tan> {};
template <> struct lowering<onnx::Tanh, ge::target> : becomes<ge::Tanh> {};
template <> struct lowering<onnx::Tile, ge::target> : becomes<ge::Tile> {};
template <> struct lowering<onnx::Trilu, ge::target> : becomes<ge::Trilu> {};
template <> struct lowering<onnx::Where, ge::target> : becomes<ge::SelectV2> {};

}  // namespace graft
