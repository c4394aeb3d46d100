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
  static constexpr schema decl = standard("Where", {9}, {"condition", "X", "Y"}, {{"output", like{1}}});
};
struct Xor : category::elementwise, category::commutative {
  static constexpr schema decl = binary("Xor", 7);
};
}  // namespace onnx

template <> struct contract<onnx::Add> : clauses {
  static constexpr auto all =
      std::array{adopts("A B C", wide_integers | reals | bfloat16), takes("A B C", bytes | int16 | uint16).since(14)};
};
template <> struct contract<onnx::And> : clauses {
  static constexpr auto all = std::array{takes("A B", boolean), takes("C", boolean)};
};
template <> struct contract<onnx::BitwiseAnd> : clauses {
  static constexpr auto all = std::array{takes("A B C", integers)};
};
template <> struct contract<onnx::Greater> : clauses {
  static constexpr auto all =
      std::array{adopts("A B", reals | bfloat16), takes("A B", integers).since(9), takes("Y", boolean)};
};
template <> struct contract<onnx::GreaterOrEqual> : clauses {
  static constexpr auto all = std::array{takes("A B", numbers), takes("A B", bfloat16).since(16), takes("Y", boolean)};
};
template <> struct contract<onnx::Max> : clauses {
  static constexpr auto all = std::array{adopts("data_0 more result", reals | bfloat16),
                                         takes("data_0 more result", integers).since(12), onnx::consumes_inputs};
};
template <> struct contract<onnx::Mean> : clauses {
  static constexpr auto all = std::array{adopts("data_0 more result", reals | bfloat16), onnx::consumes_inputs};
};
template <> struct contract<onnx::BitwiseOr> : contract<onnx::BitwiseAnd> {};
template <> struct contract<onnx::BitwiseXor> : contract<onnx::BitwiseAnd> {};
template <> struct contract<onnx::Div> : contract<onnx::Add> {};
template <> struct contract<onnx::Less> : contract<onnx::Greater> {};
template <> struct contract<onnx::LessOrEqual> : contract<onnx::GreaterOrEqual> {};
template <> struct contract<onnx::Min> : contract<onnx::Max> {};
template <> struct contract<onnx::Mul> : contract<onnx::Add> {};
template <> struct contract<onnx::Or> : contract<onnx::And> {};
template <> struct contract<onnx::Sub> : contract<onnx::Add> {};
template <> struct contract<onnx::Sum> : contract<onnx::Mean> {};
template <> struct contract<onnx::Xor> : contract<onnx::And> {};

template <> struct shape_rule<onnx::Add> : math::index_arithmetic_rule<'+'> {};
template <> struct shape_rule<onnx::Mul> : math::index_arithmetic_rule<'*'> {};
template <> struct shape_rule<onnx::Sub> : math::index_arithmetic_rule<'-'> {};

template <> struct symbolic_kernel<onnx::Add> : math::binary_kernel<math::add> {};
template <> struct symbolic_kernel<onnx::And> : math::binary_kernel<math::both> {};
template <> struct symbolic_kernel<onnx::Div> : math::binary_kernel<math::divide> {};
template <> struct contract<onnx::Equal> : clauses {
  static constexpr auto all = std::array{adopts("A B", indices | boolean | bfloat16),
                                         takes("A B", unsigned_integers | reals | int16 | int8).since(11),
                                         takes("A B", string).since(19), takes("Y", boolean)};
};
template <> struct symbolic_kernel<onnx::Equal> : math::binary_kernel<math::is_equal> {};
template <> struct symbolic_kernel<onnx::Greater> : math::binary_kernel<math::is_greater> {};
template <> struct symbolic_kernel<onnx::GreaterOrEqual> : math::binary_kernel<math::is_at_least> {};
template <> struct symbolic_kernel<onnx::Less> : math::binary_kernel<math::is_less> {};
template <> struct symbolic_kernel<onnx::LessOrEqual> : math::binary_kernel<math::is_at_most> {};
template <> struct symbolic_kernel<onnx::Max> : math::binary_kernel<math::larger> {};
template <> struct symbolic_kernel<onnx::Min> : math::binary_kernel<math::smaller> {};
template <> struct symbolic_kernel<onnx::Mul> : math::binary_kernel<math::multiply> {};
template <> struct symbolic_kernel<onnx::Or> : math::binary_kernel<math::at_least_one> {};
template <> struct contract<onnx::Pow> : clauses {
  static constexpr auto all =
      std::array{takes("A B C", reals).until(11), takes("A C", reals | indices).since(12),
                 takes("A C", bfloat16).since(13), takes("B", numbers).since(12), takes("B", bfloat16).since(15)};
};
template <> struct symbolic_kernel<onnx::Pow> : math::binary_kernel<math::power> {};
template <> struct symbolic_kernel<onnx::Sub> : math::binary_kernel<math::subtract> {};
template <> struct symbolic_kernel<onnx::Sum> : math::binary_kernel<math::add> {};
template <> struct contract<onnx::Where> : clauses {
  static constexpr auto all =
      std::array{takes("condition", boolean), takes("X Y output", classic), takes("X Y output", bfloat16).since(16)};
};
template <> struct symbolic_kernel<onnx::Where> : math::where_kernel {};
template <> struct symbolic_kernel<onnx::Xor> : math::binary_kernel<math::exactly_one> {};

template <> struct contract<onnx::Mod> : clauses {
  static constexpr auto all = std::array{adopts("A B C", numbers | bfloat16)};
  static void apply(contract_context<onnx::Mod> c) {
    const bool is_float = is_real(c.type(0)) || is_half(c.type(0));
    c.check(!is_float || c.flag("fmod") || c.opset() >= 28,
            {"expected fmod to be 1 for ", c.type(0), " at opset ", c.opset()});
  }
};
template <> struct symbolic_kernel<onnx::Mod> {
  static void apply(context<onnx::Mod> c) { math::fold_elements(c, c.flag("fmod") ? math::remainder : math::modulo); }
};
template <> struct definition<onnx::Mod> {
  static scalar apply(definition_context<onnx::Mod> c) {
    return math::fold_inputs(c, c.flag("fmod") ? scalar_function::remainder : scalar_function::modulo);
  }
};

template <> struct contract<onnx::BitShift> : clauses {
  static constexpr auto all = std::array{takes("A B Z", unsigned_integers), takes("A B Z", signed_integers).since(28),
                                         one_of("direction", "LEFT RIGHT")};
};
template <> struct symbolic_kernel<onnx::BitShift> {
  static void apply(context<onnx::BitShift> c) {
    math::fold_elements(c, c.text("direction") == "LEFT" ? math::shift_left : math::shift_right);
  }
};
template <> struct definition<onnx::BitShift> {
  static scalar apply(definition_context<onnx::BitShift> c) {
    return math::fold_inputs(
        c, c.text("direction") == "LEFT" ? scalar_function::shift_left : scalar_function::shift_right);
  }
};

template <> struct definition<onnx::Add> : math::folds<scalar_function::add> {};
template <> struct definition<onnx::And> : math::folds<scalar_function::both> {};
template <> struct definition<onnx::BitwiseAnd> : math::folds<scalar_function::both> {};
template <> struct definition<onnx::BitwiseOr> : math::folds<scalar_function::either> {};
template <> struct definition<onnx::BitwiseXor> : math::folds<scalar_function::differ> {};
template <> struct definition<onnx::Div> : math::folds<scalar_function::divide> {};
template <> struct definition<onnx::Equal> : math::folds<scalar_function::equal> {};
template <> struct definition<onnx::Less> : math::folds<scalar_function::less> {};
template <> struct definition<onnx::LessOrEqual> : math::folds<scalar_function::at_most> {};
template <> struct definition<onnx::Max> : math::folds<scalar_function::max> {};
template <> struct definition<onnx::Min> : math::folds<scalar_function::min> {};
template <> struct definition<onnx::Mul> : math::folds<scalar_function::multiply> {};
template <> struct definition<onnx::Or> : math::folds<scalar_function::either> {};
template <> struct definition<onnx::Pow> : math::folds<scalar_function::power> {};
template <> struct definition<onnx::Sub> : math::folds<scalar_function::subtract> {};
template <> struct definition<onnx::Sum> : math::folds<scalar_function::add> {};
template <> struct definition<onnx::Xor> : math::folds<scalar_function::differ> {};
template <> struct definition<onnx::Greater> {
  static scalar apply(defining_context c) { return c.load(0) > c.load(1); }
};
template <> struct definition<onnx::GreaterOrEqual> {
  static scalar apply(defining_context c) { return c.load(0) >= c.load(1); }
};
template <> struct definition<onnx::Mean> {
  static scalar apply(defining_context c) { return math::fold_inputs(c, scalar_function::add) / c.input_count(); }
};
template <> struct definition<onnx::Where> {
  static scalar apply(defining_context c) { return where(c.load(0), c.load(1), c.load(2)); }
};

namespace onnx {
struct binary_family
    : family<Add, And, BitShift, BitwiseAnd, BitwiseOr, BitwiseXor, Div, Equal, Greater, GreaterOrEqual, Less,
             LessOrEqual, Max, Mean, Min, Mod, Mul, Or, Pow, Sub, Sum, Where, Xor> {};
}  // namespace onnx

}  // namespace graft
