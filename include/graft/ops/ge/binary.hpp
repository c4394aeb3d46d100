#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/binary.hpp>

namespace graft {

namespace ge {
struct AccumulateNV2 : category::elementwise {
  static constexpr schema decl = op("AccumulateNV2", {"x..."}, {"y"}, {required("N", attribute_kind::integer)});
};
struct Add : mirrors<onnx::Add> {
  static constexpr schema decl = binary("Add");
};
struct BitwiseAnd : mirrors<onnx::BitwiseAnd> {
  static constexpr schema decl = binary("BitwiseAnd");
};
struct BitwiseOr : mirrors<onnx::BitwiseOr> {
  static constexpr schema decl = binary("BitwiseOr");
};
struct BitwiseXor : mirrors<onnx::BitwiseXor> {
  static constexpr schema decl = binary("BitwiseXor");
};
struct Equal : mirrors<onnx::Equal> {
  static constexpr schema decl = binary("Equal", bool_output);
};
struct FloorMod : mirrors<onnx::Mod> {
  static constexpr schema decl = binary("FloorMod");
};
struct Greater : mirrors<onnx::Greater> {
  static constexpr schema decl = binary("Greater", bool_output);
};
struct GreaterEqual : mirrors<onnx::GreaterOrEqual> {
  static constexpr schema decl = binary("GreaterEqual", bool_output);
};
struct LeftShift : category::elementwise {
  static constexpr schema decl = op("LeftShift", {"x", "y"}, {"z"});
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
struct Maximum : mirrors<onnx::Max> {
  static constexpr schema decl = binary("Maximum");
};
struct Minimum : mirrors<onnx::Min> {
  static constexpr schema decl = binary("Minimum");
};
struct Mod : category::elementwise {
  static constexpr schema decl = binary("Mod");
};
struct Mul : mirrors<onnx::Mul> {
  static constexpr schema decl = binary("Mul");
};
struct NotEqual : category::elementwise {
  static constexpr schema decl = binary("NotEqual", bool_output);
};
struct Pow : mirrors<onnx::Pow> {
  static constexpr schema decl = binary("Pow");
};
struct RealDiv : mirrors<onnx::Div> {
  static constexpr schema decl = binary("RealDiv");
};
struct RightShift : category::elementwise {
  static constexpr schema decl = op("RightShift", {"x", "y"}, {"z"});
};
struct Select : mirrors<onnx::Where> {
  static constexpr schema decl = op("Select", {"condition", "x1", "x2"}, {{"y", like{1}}});
};
struct SelectV2 : mirrors<onnx::Where> {
  static constexpr schema decl = op("SelectV2", {"condition", "then", "else"}, {{"result", like{1}}});
};
struct Sub : mirrors<onnx::Sub> {
  static constexpr schema decl = binary("Sub");
};
struct TruncateDiv : mirrors<onnx::Div> {
  static constexpr schema decl = binary("TruncateDiv");
};

[[nodiscard]] inline element differs(element a, element b, dtype type) {
  return math::is_false(math::is_equal(a, b, type), type);
}

/// Select matches a condition of rank 1 with the first dim, where broadcasting would match it with the last.
inline void expect_aligned_condition(node_context c) {
  if (c.rank(0) != 0 && c.rank(0) != c.rank(1)) c.unsupported({"its condition selects rows"});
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
template <> struct slice_inferer<ge::Select> {
  static void apply(slice_context<ge::Select> c) {
    ge::expect_aligned_condition(c);
    math::broadcast_inferer::apply(c);
  }
};

namespace ge {
struct binary_family : family<AccumulateNV2, Add, BitwiseAnd, BitwiseOr, BitwiseXor, Equal, FloorMod, Greater,
                              GreaterEqual, LeftShift, Less, LessEqual, LogicalAnd, LogicalOr, Maximum, Minimum, Mod,
                              Mul, NotEqual, Pow, RealDiv, RightShift, Select, SelectV2, Sub, TruncateDiv> {};
}  // namespace ge

}  // namespace graft
