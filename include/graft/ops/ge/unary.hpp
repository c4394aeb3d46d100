#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/unary.hpp>

namespace graft {

namespace ge {
inline constexpr attribute_specs exponent_attributes{{"base", -1.0}, {"scale", 1.0}, {"shift", 0.0}};

struct Abs : mirrors<onnx::Abs> {
  static constexpr schema decl = unary("Abs");
};
struct Acos : mirrors<onnx::Acos> {
  static constexpr schema decl = unary("Acos");
};
struct Acosh : mirrors<onnx::Acosh> {
  static constexpr schema decl = unary("Acosh");
};
struct Adds : category::pointwise {
  static constexpr schema decl = unary("Adds", {required("value", attribute_kind::real)});
};
struct Asin : mirrors<onnx::Asin> {
  static constexpr schema decl = unary("Asin");
};
struct Asinh : mirrors<onnx::Asinh> {
  static constexpr schema decl = unary("Asinh");
};
struct Atan : mirrors<onnx::Atan> {
  static constexpr schema decl = unary("Atan");
};
struct Atanh : mirrors<onnx::Atanh> {
  static constexpr schema decl = unary("Atanh");
};
struct Ceil : mirrors<onnx::Ceil> {
  static constexpr schema decl = unary("Ceil");
};
struct Cos : mirrors<onnx::Cos> {
  static constexpr schema decl = unary("Cos");
};
struct Cosh : mirrors<onnx::Cosh> {
  static constexpr schema decl = unary("Cosh");
};
struct Erf : mirrors<onnx::Erf> {
  static constexpr schema decl = unary("Erf");
};
struct Exp : mirrors<onnx::Exp> {
  static constexpr schema decl = unary("Exp", exponent_attributes);
};
struct Floor : mirrors<onnx::Floor> {
  static constexpr schema decl = unary("Floor");
};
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
struct Neg : mirrors<onnx::Neg> {
  static constexpr schema decl = unary("Neg");
};
struct Power : category::pointwise {
  static constexpr schema decl = unary("Power", {{"power", 1.0}, {"scale", 1.0}, {"shift", 0.0}});
};
struct Reciprocal : mirrors<onnx::Reciprocal> {
  static constexpr schema decl = unary("Reciprocal");
};
struct Round : mirrors<onnx::Round> {
  static constexpr schema decl = unary("Round", {{"decimals", 0}});
};
struct Rsqrt : category::pointwise {
  static constexpr schema decl = unary("Rsqrt");
};
struct Sign : mirrors<onnx::Sign> {
  static constexpr schema decl = unary("Sign");
};
struct Sin : mirrors<onnx::Sin> {
  static constexpr schema decl = unary("Sin");
};
struct Sinh : mirrors<onnx::Sinh> {
  static constexpr schema decl = unary("Sinh");
};
struct Sqrt : mirrors<onnx::Sqrt> {
  static constexpr schema decl = unary("Sqrt");
};
struct Square : category::pointwise {
  static constexpr schema decl = unary("Square");
};
struct StopGradient : mirrors<onnx::Identity> {
  static constexpr schema decl = unary("StopGradient");
};
struct Tan : mirrors<onnx::Tan> {
  static constexpr schema decl = unary("Tan");
};
}  // namespace ge

template <> struct symbolic_kernel<ge::Round> {
  static void apply(context<ge::Round> c) {
    if (c.flag("decimals"))
      c.unsupported({"it keeps decimals"});
    else
      math::unary_kernel<math::round_nearest>::apply(c);
  }
};

namespace ge {
struct unary_family : family<Abs, Acos, Acosh, Adds, Asin, Asinh, Atan, Atanh, Ceil, Cos, Cosh, Erf, Exp, Floor, Invert,
                             IsFinite, IsInf, IsNan, Log, Log1p, LogicalNot, Muls, Neg, Power, Reciprocal, Round, Rsqrt,
                             Sign, Sin, Sinh, Sqrt, Square, StopGradient, Tan> {};
}  // namespace ge

}  // namespace graft
