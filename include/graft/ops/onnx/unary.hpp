// Mathematical functions of one tensor.
#pragma once

#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
/// The last bit of a large angle is a good part of a turn.
struct periodic : category::pointwise, category::discontinuous {};

struct Abs : category::pointwise {
  static constexpr schema decl = unary("Abs", 1);
};
struct Acos : category::pointwise {
  static constexpr schema decl = unary("Acos", 7);
};
struct Acosh : category::pointwise {
  static constexpr schema decl = unary("Acosh", 9);
};
struct Asin : category::pointwise {
  static constexpr schema decl = unary("Asin", 7);
};
struct Asinh : category::pointwise {
  static constexpr schema decl = unary("Asinh", 9);
};
struct Atan : category::pointwise {
  static constexpr schema decl = unary("Atan", 7);
};
struct Atanh : category::pointwise {
  static constexpr schema decl = unary("Atanh", 9);
};
struct BitwiseNot : category::pointwise {
  static constexpr schema decl = unary("BitwiseNot", 18);
};
struct Ceil : category::pointwise, category::discontinuous {
  static constexpr schema decl = unary("Ceil", 1);
};
struct Cos : periodic {
  static constexpr schema decl = unary("Cos", 7);
};
struct Cosh : category::pointwise {
  static constexpr schema decl = unary("Cosh", 9);
};
struct Erf : category::pointwise {
  static constexpr schema decl = unary("Erf", 9);
};
struct Exp : category::pointwise, category::exponential {
  static constexpr schema decl = unary("Exp", 1);
};
struct Expm1 : category::pointwise {
  static constexpr schema decl = unary("Expm1", 29);
};
struct Floor : category::pointwise, category::discontinuous {
  static constexpr schema decl = unary("Floor", 1);
};
struct IsInf : category::pointwise, category::tests_finiteness {
  static constexpr schema decl =
      standard("IsInf", {10}, {"X"}, {bool_output}, {{"detect_negative", 1}, {"detect_positive", 1}});
};
struct IsNaN : category::pointwise, category::tests_finiteness {
  static constexpr schema decl = standard("IsNaN", {9}, {"X"}, {bool_output});
};
struct Log : category::pointwise {
  static constexpr schema decl = unary("Log", 1);
};
struct Log1p : category::pointwise {
  static constexpr schema decl = unary("Log1p", 29);
};
struct Neg : category::pointwise {
  static constexpr schema decl = unary("Neg", 1);
};
struct Not : category::pointwise {
  static constexpr schema decl = unary("Not", 1);
};
struct Reciprocal : category::pointwise {
  static constexpr schema decl = unary("Reciprocal", 1);
};
struct Round : category::pointwise, category::discontinuous {
  static constexpr schema decl = unary("Round", 11);
};
struct Sign : category::pointwise, category::discontinuous {
  static constexpr schema decl = unary("Sign", 9);
};
struct Sin : periodic {
  static constexpr schema decl = unary("Sin", 7);
};
struct Sinh : category::pointwise {
  static constexpr schema decl = unary("Sinh", 9);
};
struct Sqrt : category::pointwise {
  static constexpr schema decl = unary("Sqrt", 1);
};
struct Tan : periodic {
  static constexpr schema decl = unary("Tan", 7);
};
}  // namespace onnx

template <> struct contract<onnx::BitwiseNot> : clauses {
  static constexpr auto all = std::array{takes("X Y", integers)};
};
template <> struct contract<onnx::IsInf> : clauses {
  static constexpr auto all = std::array{takes("X", float32 | float64),
                                         takes("X", float8s | bfloat16 | float16).since(20), takes("Y", boolean)};
};
template <> struct contract<onnx::IsNaN> : clauses {
  static constexpr auto all =
      std::array{adopts("X", reals | bfloat16), takes("X", float8s).since(20), takes("Y", boolean)};
};
template <> struct contract<onnx::Acos> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Acosh> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Asin> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Asinh> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Atan> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Atanh> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Ceil> : onnx::always_mapped_reals<13> {};
template <> struct contract<onnx::Cos> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Cosh> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Exp> : onnx::always_mapped_reals<13> {};
template <> struct contract<onnx::Expm1> : onnx::maps_reals<1> {};
template <> struct contract<onnx::Floor> : onnx::always_mapped_reals<13> {};
template <> struct contract<onnx::Log> : onnx::always_mapped_reals<13> {};
template <> struct contract<onnx::Log1p> : onnx::maps_reals<1> {};
template <> struct contract<onnx::Reciprocal> : onnx::always_mapped_reals<13> {};
template <> struct contract<onnx::Round> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Sin> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Sinh> : onnx::maps_reals<22> {};
template <> struct contract<onnx::Sqrt> : onnx::always_mapped_reals<13> {};
template <> struct contract<onnx::Tan> : onnx::maps_reals<22> {};

template <> struct contract<onnx::Abs> : clauses {
  static constexpr auto all =
      std::array{adopts("X Y", reals | bfloat16), takes("X Y", integers).since(6), onnx::consumes_inputs};
};
template <> struct symbolic_kernel<onnx::Abs> : math::unary_kernel<math::magnitude> {};
template <> struct symbolic_kernel<onnx::Ceil> : math::unary_kernel<math::round_up> {};
template <> struct symbolic_kernel<onnx::Floor> : math::unary_kernel<math::round_down> {};
template <> struct contract<onnx::Neg> : clauses {
  static constexpr auto all =
      std::array{adopts("X Y", reals | bfloat16), takes("X Y", signed_integers).since(6), onnx::consumes_inputs};
};
template <> struct symbolic_kernel<onnx::Neg> : math::unary_kernel<math::negate> {};
template <> struct contract<onnx::Not> : clauses {
  static constexpr auto all = std::array{takes("X Y", boolean)};
};
template <> struct symbolic_kernel<onnx::Not> : math::unary_kernel<math::is_false> {};
template <> struct symbolic_kernel<onnx::Reciprocal> : math::unary_kernel<math::reciprocal> {};
template <> struct symbolic_kernel<onnx::Round> : math::unary_kernel<math::round_nearest> {};
template <> struct contract<onnx::Sign> : clauses {
  static constexpr auto all = std::array{adopts("X Y", numbers | bfloat16)};
};
template <> struct symbolic_kernel<onnx::Sign> : math::unary_kernel<math::sign> {};
template <> struct symbolic_kernel<onnx::Sqrt> : math::unary_kernel<math::square_root> {};

template <> struct contract<onnx::Erf> : clauses {
  static constexpr auto all = std::array{takes("X Y", integers).until(12), adopts("X Y", reals | bfloat16)};
};

template <> struct definition<onnx::Abs> : math::maps<scalar_function::abs> {};
template <> struct definition<onnx::Acos> : math::maps<scalar_function::acos> {};
template <> struct definition<onnx::Acosh> : math::maps<scalar_function::acosh> {};
template <> struct definition<onnx::Asin> : math::maps<scalar_function::asin> {};
template <> struct definition<onnx::Asinh> : math::maps<scalar_function::asinh> {};
template <> struct definition<onnx::Atan> : math::maps<scalar_function::atan> {};
template <> struct definition<onnx::Atanh> : math::maps<scalar_function::atanh> {};
template <> struct definition<onnx::BitwiseNot> : math::maps<scalar_function::invert> {};
template <> struct definition<onnx::Ceil> : math::maps<scalar_function::ceil> {};
template <> struct definition<onnx::Cos> : math::maps<scalar_function::cos> {};
template <> struct definition<onnx::Cosh> : math::maps<scalar_function::cosh> {};
template <> struct definition<onnx::Erf> : math::maps<scalar_function::erf> {};
template <> struct definition<onnx::Exp> : math::maps<scalar_function::exp> {};
template <> struct definition<onnx::Expm1> : math::maps<scalar_function::expm1> {};
template <> struct definition<onnx::Floor> : math::maps<scalar_function::floor> {};
template <> struct definition<onnx::Log> : math::maps<scalar_function::log> {};
template <> struct definition<onnx::Log1p> : math::maps<scalar_function::log1p> {};
template <> struct definition<onnx::Neg> : math::maps<scalar_function::negate> {};
template <> struct definition<onnx::Not> : math::maps<scalar_function::invert> {};
template <> struct definition<onnx::Round> : math::maps<scalar_function::round> {};
template <> struct definition<onnx::Sign> : math::maps<scalar_function::sign> {};
template <> struct definition<onnx::Sin> : math::maps<scalar_function::sin> {};
template <> struct definition<onnx::Sinh> : math::maps<scalar_function::sinh> {};
template <> struct definition<onnx::Sqrt> : math::maps<scalar_function::sqrt> {};
template <> struct definition<onnx::Tan> : math::maps<scalar_function::tan> {};
template <> struct definition<onnx::Reciprocal> {
  static scalar apply(defining_context c) { return 1 / c.load(0); }
};
template <> struct definition<onnx::IsNaN> {
  static scalar apply(defining_context c) {
    const scalar x = c.load(0);
    return !scalar::of(scalar_function::equal, x, x);
  }
};
template <> struct definition<onnx::IsInf> {
  static scalar apply(definition_context<onnx::IsInf> c) {
    const scalar x = c.load(0);
    const bool negative = c.flag("detect_negative"), positive = c.flag("detect_positive");
    if (negative == positive) return negative ? abs(x) == HUGE_VAL : scalar(condition(false));
    return x == (positive ? HUGE_VAL : -HUGE_VAL);
  }
};

namespace onnx {
struct unary_family : family<Abs, Acos, Acosh, Asin, Asinh, Atan, Atanh, BitwiseNot, Ceil, Cos, Cosh, Erf, Exp, Expm1,
                             Floor, IsInf, IsNaN, Log, Log1p, Neg, Not, Reciprocal, Round, Sign, Sin, Sinh, Sqrt, Tan> {
};
}  // namespace onnx

}  // namespace graft
