// Arithmetic, comparison and logic with broadcasting.
#pragma once

#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
[[nodiscard]] constexpr schema variadic(std::string_view name) {
  return {"", name, {1}, {"data_0", "more..."}, {"result"}};
}

struct Add : category::elementwise, category::commutative {
  static constexpr schema decl = binary("Add", 7);
};
struct And : category::elementwise, category::commutative {
  static constexpr schema decl = binary("And", 7);
};
struct BitShift : category::elementwise {
  static constexpr schema decl = binary("BitShift", 11, "Z", {required("direction", attribute_kind::string)});
};
struct BitwiseAnd : category::elementwise, category::commutative {
  static constexpr schema decl = binary("BitwiseAnd", 18);
};
struct BitwiseOr : category::elementwise, category::commutative {
  static constexpr schema decl = binary("BitwiseOr", 18);
};
struct BitwiseXor : category::elementwise, category::commutative {
  static constexpr schema decl = binary("BitwiseXor", 18);
};
struct Div : category::elementwise {
  static constexpr schema decl = binary("Div", 7);
};
struct Equal : category::elementwise, category::commutative {
  static constexpr schema decl = binary("Equal", 7, bool_output);
};
struct Greater : category::elementwise {
  static constexpr schema decl = binary("Greater", 7, bool_output);
};
struct GreaterOrEqual : category::elementwise {
  static constexpr schema decl = binary("GreaterOrEqual", 12, bool_output);
};
struct Less : category::elementwise {
  static constexpr schema decl = binary("Less", 7, bool_output);
};
struct LessOrEqual : category::elementwise {
  static constexpr schema decl = binary("LessOrEqual", 12, bool_output);
};
struct Max : category::elementwise {
  static constexpr schema decl = variadic("Max");
};
struct Mean : category::elementwise {
  static constexpr schema decl = variadic("Mean");
};
struct Min : category::elementwise {
  static constexpr schema decl = variadic("Min");
};
struct Mod : category::elementwise, category::discontinuous {
  static constexpr schema decl = binary("Mod", 10, "C", {{"fmod", 0}});
};
struct Mul : category::elementwise, category::commutative {
  static constexpr schema decl = binary("Mul", 7);
};
struct Or : category::elementwise, category::commutative {
  static constexpr schema decl = binary("Or", 7);
};
struct Pow : category::elementwise {
  static constexpr schema decl = binary("Pow", 7);
};
struct Sub : category::elementwise {
  static constexpr schema decl = binary("Sub", 7);
};
struct Sum : category::elementwise {
  static constexpr schema decl = variadic("Sum");
};
struct Where : category::elementwise {
  static constexpr schema decl{"", "Where", {9}, {"condition", "X", "Y"}, {{"output", like{1}}}};
};
struct Xor : category::elementwise, category::commutative {
  static constexpr schema decl = binary("Xor", 7);
};
}  // namespace onnx

template <> struct shape_rule<onnx::Add> : math::index_arithmetic_rule<'+'> {};
template <> struct shape_rule<onnx::Mul> : math::index_arithmetic_rule<'*'> {};
template <> struct shape_rule<onnx::Sub> : math::index_arithmetic_rule<'-'> {};

template <> struct symbolic_kernel<onnx::Add> : math::binary_kernel<math::add> {};
template <> struct symbolic_kernel<onnx::And> : math::binary_kernel<math::both> {};
template <> struct symbolic_kernel<onnx::Div> : math::binary_kernel<math::divide> {};
template <> struct symbolic_kernel<onnx::Equal> : math::binary_kernel<math::is_equal> {};
template <> struct symbolic_kernel<onnx::Greater> : math::binary_kernel<math::is_greater> {};
template <> struct symbolic_kernel<onnx::GreaterOrEqual> : math::binary_kernel<math::is_at_least> {};
template <> struct symbolic_kernel<onnx::Less> : math::binary_kernel<math::is_less> {};
template <> struct symbolic_kernel<onnx::LessOrEqual> : math::binary_kernel<math::is_at_most> {};
template <> struct symbolic_kernel<onnx::Max> : math::binary_kernel<math::larger> {};
template <> struct symbolic_kernel<onnx::Min> : math::binary_kernel<math::smaller> {};
template <> struct symbolic_kernel<onnx::Mul> : math::binary_kernel<math::multiply> {};
template <> struct symbolic_kernel<onnx::Or> : math::binary_kernel<math::at_least_one> {};
template <> struct symbolic_kernel<onnx::Pow> : math::binary_kernel<math::power> {};
template <> struct symbolic_kernel<onnx::Sub> : math::binary_kernel<math::subtract> {};
template <> struct symbolic_kernel<onnx::Sum> : math::binary_kernel<math::add> {};
template <> struct symbolic_kernel<onnx::Where> : math::where_kernel {};
template <> struct symbolic_kernel<onnx::Xor> : math::binary_kernel<math::exactly_one> {};

template <> struct symbolic_kernel<onnx::Mod> {
  static void apply(context<onnx::Mod> c) { math::fold_elements(c, c.flag("fmod") ? math::remainder : math::modulo); }
};

template <> struct symbolic_kernel<onnx::BitShift> {
  static void apply(context<onnx::BitShift> c) {
    math::fold_elements(c, c.text("direction") == "LEFT" ? math::shift_left : math::shift_right);
  }
};

template <> struct reference_kernel<onnx::Pow> {
  static void apply(context<onnx::Pow> c) {
    const math::reals base(c, 0), exponent(c, 1);
    math::fill_reals(c, 1, [&](const math::position& at) { return std::pow(base(at), exponent(at)); });
  }
};

namespace onnx {
struct binary_family
    : family<Add, And, BitShift, BitwiseAnd, BitwiseOr, BitwiseXor, Div, Equal, Greater, GreaterOrEqual, Less,
             LessOrEqual, Max, Mean, Min, Mod, Mul, Or, Pow, Sub, Sum, Where, Xor> {};
}  // namespace onnx

}  // namespace graft
