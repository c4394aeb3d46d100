#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/normalization.hpp>

namespace graft {

namespace ge {
inline constexpr type_set rare_integers{dtype::int16, dtype::uint16, dtype::uint32, dtype::uint64};

struct AccumulateNV2 : category::elementwise {
  static constexpr schema decl = op("AccumulateNV2", {"x..."}, {"y"}, {required("N", attribute_kind::integer)})
                                     .with_operands(operand_fit::broadcast);
};
struct Add : mirrors<onnx::Add> {
  static constexpr schema decl = binary("Add").lacking(rare_integers);
};
struct AddN : mirrors<onnx::Sum> {
  static constexpr schema decl = op("AddN", {"x..."}).ignoring("N");
};
struct AddV2 : mirrors<onnx::Add> {
  static constexpr schema decl = binary("AddV2");
};
struct Axpy : category::elementwise {
  static constexpr schema decl = op("Axpy", {"x1", "x2"}, {"y"}, {required("alpha", attribute_kind::real)});
};
struct BiasAdd : category::same_shape {
  static constexpr schema decl = op("BiasAdd", {"x", "bias"}, {"y"}, {{"data_format", "NHWC"}});
};
struct BitwiseAnd : binary_twin<onnx::BitwiseAnd> {};
struct BitwiseOr : binary_twin<onnx::BitwiseOr> {};
struct BitwiseXor : binary_twin<onnx::BitwiseXor> {};
struct Div : binary_twin<onnx::Div> {};
struct DivNoNan : category::elementwise {
  static constexpr schema decl = binary("DivNoNan");
};
/// Caffe's product, weighted sum or maximum, for the modes 0, 1 and 2.
struct Eltwise : category::elementwise {
  static constexpr schema decl =
      op("Eltwise", {"x..."}, {"y"}, {{"mode", 1}, {"coeff", attribute_kind::reals}}).ignoring("N");
};
struct Equal : mirrors<onnx::Equal> {
  static constexpr schema decl = binary("Equal", bool_output).lacking(rare_integers);
};
struct FloorDiv : category::elementwise {
  static constexpr schema decl = binary("FloorDiv");
};
struct FloorMod : mirrors<onnx::Mod> {
  static constexpr schema decl = binary("FloorMod").lacking(rare_integers | type_set{dtype::int8, dtype::uint8});
};
struct FusedMulAddN : category::elementwise {
  static constexpr schema decl = op("FusedMulAddN", {"x1", "x2", "x3"});
};
struct Greater : mirrors<onnx::Greater> {
  static constexpr schema decl = binary("Greater", bool_output);
};
struct GreaterEqual : mirrors<onnx::GreaterOrEqual> {
  static constexpr schema decl = binary("GreaterEqual", bool_output);
};
struct LeftShift : category::elementwise {
  static constexpr schema decl = op("LeftShift", {"x", "y"}, {"z"}).with_operands(operand_fit::broadcast);
};
struct Less : mirrors<onnx::Less> {
  static constexpr schema decl = binary("Less", bool_output);
};
struct LessEqual : mirrors<onnx::LessOrEqual> {
  static constexpr schema decl = binary("LessEqual", bool_output);
};
struct LogicalAnd : mirrors<onnx::And> {
  static constexpr schema decl = binary("LogicalAnd");
};
struct LogicalOr : mirrors<onnx::Or> {
  static constexpr schema decl = binary("LogicalOr");
};
struct MaskedFill : category::elementwise {
  static constexpr schema decl = op("MaskedFill", {"x", "mask", "value"});
};
struct Maximum : mirrors<onnx::Max> {
  static constexpr schema decl = binary("Maximum").lacking(rare_integers);
};
struct Minimum : mirrors<onnx::Min> {
  static constexpr schema decl = binary("Minimum").lacking(rare_integers);
};
struct Mod : category::elementwise {
  static constexpr schema decl = binary("Mod").lacking(rare_integers);
};
struct Mul : mirrors<onnx::Mul> {
  static constexpr schema decl = binary("Mul").lacking(rare_integers);
};
struct NotEqual : category::elementwise {
  static constexpr schema decl = binary("NotEqual", bool_output);
};
struct Pow : binary_twin<onnx::Pow> {};
struct RealDiv : mirrors<onnx::Div> {
  static constexpr schema decl = binary("RealDiv");
};
struct RightShift : category::elementwise {
  static constexpr schema decl = op("RightShift", {"x", "y"}, {"z"}).with_operands(operand_fit::broadcast);
};
struct Select : mirrors<onnx::Where> {
  static constexpr schema decl = op("Select", {"condition", "x1", "x2"}, {{"y", like{1}}});
};
struct SelectV2 : mirrors<onnx::Where> {
  static constexpr schema decl =
      op("SelectV2", {"condition", "then", "else"}, {{"result", like{1}}}).with_operands(operand_fit::broadcast);
};
struct SquaredDifference : category::elementwise {
  static constexpr schema decl = binary("SquaredDifference");
};
struct Sub : mirrors<onnx::Sub> {
  static constexpr schema decl = binary("Sub").lacking(rare_integers);
};
struct TruncateDiv : mirrors<onnx::Div> {
  static constexpr schema decl = binary("TruncateDiv").lacking(rare_integers);
};

[[nodiscard]] inline element differs(element a, element b, dtype type) {
  return math::is_false(math::is_equal(a, b, type), type);
}

/// Select matches a condition of rank 1 with the first dim, where broadcasting would match it with the last.
inline void expect_aligned_condition(node_context c) {
  if (c.rank(0) != 0 && c.rank(0) != c.rank(1)) c.unsupported({"its condition selects rows"});
}

[[nodiscard]] std::size_t bias_axis(any_context auto c) {
  return c.text("data_format").starts_with("NC") ? 1 : c.dims(0, 2).size() - 1;
}
}  // namespace ge

template <> struct symbolic_kernel<ge::AccumulateNV2> : math::binary_kernel<math::add> {};
template <> struct symbolic_kernel<ge::LeftShift> : math::binary_kernel<math::shift_left> {};
template <> struct symbolic_kernel<ge::Mod> : math::binary_kernel<math::remainder> {};
template <> struct symbolic_kernel<ge::NotEqual> : math::binary_kernel<ge::differs> {};
template <> struct symbolic_kernel<ge::RightShift> : math::binary_kernel<math::shift_right> {};

template <> struct shape_rule<ge::Select> {
  static void apply(context<ge::Select> c) { c.set(0, c.dims(1)); }
};
template <> struct symbolic_kernel<ge::Select> {
  static void apply(context<ge::Select> c) {
    ge::expect_aligned_condition(c);
    math::where_kernel::apply(c);
  }
};
template <> struct definition<ge::Select> {
  static scalar apply(definition_context<ge::Select> c) {
    ge::expect_aligned_condition(c);
    return where(c.load(0), c.load(1), c.load(2));
  }
};

template <> struct slice_inferer<ge::Select> : math::follows<ge::Select> {};

template <> struct definition<ge::BiasAdd> {
  static scalar apply(definition_context<ge::BiasAdd> c) {
    return c.load(0) + c.load(1, {c.index()[ge::bias_axis(c)]}, {c.dims(0)[ge::bias_axis(c)]});
  }
};

namespace ge {
struct binary_family
    : family<AccumulateNV2, Add, AddN, AddV2, Axpy, BiasAdd, BitwiseAnd, BitwiseOr, BitwiseXor, Div, DivNoNan, Eltwise,
             Equal, FloorDiv, FloorMod, FusedMulAddN, Greater, GreaterEqual, LeftShift, Less, LessEqual, LogicalAnd,
             LogicalOr, MaskedFill, Maximum, Minimum, Mod, Mul, NotEqual, Pow, RealDiv, RightShift, Select, SelectV2,
             SquaredDifference, Sub, TruncateDiv> {};
}  // namespace ge

}  // namespace graft
