#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/unary.hpp>

namespace graft {

namespace ge {
inline constexpr attribute_specs exponent_attributes{{"base", -1.0}, {"scale", 1.0}, {"shift", 0.0}};

struct Abs : unary_twin<onnx::Abs> {};
struct Acos : unary_twin<onnx::Acos> {};
struct Acosh : unary_twin<onnx::Acosh> {};
struct Adds : category::pointwise {
  static constexpr schema decl = unary("Adds", {required("value", attribute_kind::real)});
};
struct Asin : unary_twin<onnx::Asin> {};
struct Asinh : unary_twin<onnx::Asinh> {};
struct Atan : unary_twin<onnx::Atan> {};
struct Atanh : unary_twin<onnx::Atanh> {};
struct Ceil : unary_twin<onnx::Ceil> {};
struct Cos : unary_twin<onnx::Cos> {};
struct Cosh : unary_twin<onnx::Cosh> {};
struct Erf : unary_twin<onnx::Erf> {};
struct Exp : mirrors<onnx::Exp> {
  static constexpr schema decl = unary("Exp", exponent_attributes);
};
struct Floor : unary_twin<onnx::Floor> {};
struct Invert : mirrors<onnx::BitwiseNot> {
  static constexpr schema decl = unary("Invert");
};
struct IsFinite : category::pointwise {
  static constexpr schema decl = op("IsFinite", {"x"}, {bool_output});
};
struct IsInf : mirrors<onnx::IsInf> {
  static constexpr schema decl = op("IsInf", {"x"}, {bool_output});
};
struct IsNan : mirrors<onnx::IsNaN> {
  static constexpr schema decl = op("IsNan", {"x"}, {bool_output});
};
struct Log : mirrors<onnx::Log> {
  static constexpr schema decl = unary("Log", exponent_attributes);
};
struct Log1p : category::pointwise {
  static constexpr schema decl = unary("Log1p");
};
struct LogicalNot : mirrors<onnx::Not> {
  static constexpr schema decl = unary("LogicalNot");
};
struct Muls : category::pointwise {
  static constexpr schema decl = unary("Muls", {required("value", attribute_kind::real)});
};
struct Neg : unary_twin<onnx::Neg> {};
struct Power : category::pointwise {
  static constexpr schema decl = unary("Power", {{"power", 1.0}, {"scale", 1.0}, {"shift", 0.0}});
};
struct Reciprocal : unary_twin<onnx::Reciprocal> {};
struct Round : mirrors<onnx::Round> {
  static constexpr schema decl = unary("Round", {{"decimals", 0}});
};
struct Rsqrt : category::pointwise {
  static constexpr schema decl = unary("Rsqrt");
};
struct Sign : unary_twin<onnx::Sign> {};
struct Sin : unary_twin<onnx::Sin> {};
struct Sinh : unary_twin<onnx::Sinh> {};
struct Sqrt : unary_twin<onnx::Sqrt> {};
struct Square : category::pointwise {
  static constexpr schema decl = unary("Square");
};
struct StopGradient : mirrors<onnx::Identity> {
  static constexpr schema decl = unary("StopGradient");
};
struct Tan : unary_twin<onnx::Tan> {};
}  // namespace ge

template <> struct symbolic_kernel<ge::Round> {
  static void apply(context<ge::Round> c) {
    if (c.flag("decimals"))
      c.unsupported({"it keeps decimals"});
    else
      math::unary_kernel<math::round_nearest>::apply(c);
  }
};

template <> struct definition<ge::Adds> {
  static scalar apply(definition_context<ge::Adds> c) { return c.load(0) + c.real("value"); }
};
template <> struct definition<ge::Muls> {
  static scalar apply(definition_context<ge::Muls> c) { return c.load(0) * c.real("value"); }
};
template <> struct definition<ge::IsFinite> {
  static scalar apply(defining_context c) { return abs(c.load(0)) < HUGE_VAL; }
};
template <> struct definition<ge::Log1p> : math::maps<scalar_function::log1p> {};
template <> struct definition<ge::Rsqrt> {
  static scalar apply(defining_context c) { return 1 / sqrt(c.load(0)); }
};
template <> struct definition<ge::Square> {
  static scalar apply(defining_context c) {
    const scalar x = c.load(0);
    return x * x;
  }
};
template <> struct definition<ge::Power> {
  static scalar apply(definition_context<ge::Power> c) {
    return pow(c.real("scale") * c.load(0) + c.real("shift"), c.real("power"));
  }
};

namespace ge {
struct unary_family : family<Abs, Acos, Acosh, Adds, Asin, Asinh, Atan, Atanh, Ceil, Cos, Cosh, Erf, Exp, Floor, Invert,
                             IsFinite, IsInf, IsNan, Log, Log1p, LogicalNot, Muls, Neg, Power, Reciprocal, Round, Rsqrt,
                             Sign, Sin, Sinh, Sqrt, Square, StopGradient, Tan> {};
}  // namespace ge

}  // namespace graft
