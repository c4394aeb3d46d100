#pragma once

#include <graft/ops/ge/common.hpp>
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
struct IsInf : mirrors<onnx::IsInf> {
  static constexpr schema decl = op("IsInf", {"x"}, {bool_output});
};
struct IsNan : mirrors<onnx::IsNaN> {
  static constexpr schema decl = op("IsNan", {"x"}, {bool_output});
};
struct Log : mirrors<onnx::Log> {
  static constexpr schema decl = unary("Log", exponent_attributes);
};
struct LogicalNot : mirrors<onnx::Not> {
  static constexpr schema decl = unary("LogicalNot");
};
struct Neg : mirrors<onnx::Neg> {
  static constexpr schema decl = unary("Neg");
};
struct Reciprocal : mirrors<onnx::Reciprocal> {
  static constexpr schema decl = unary("Reciprocal");
};
struct Round : mirrors<onnx::Round> {
  static constexpr schema decl = unary("Round", {{"decimals", 0}});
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
struct unary_family : family<Abs, Acos, Acosh, Asin, Asinh, Atan, Atanh, Ceil, Cos, Cosh, Erf, Exp, Floor, Invert,
                             IsInf, IsNan, Log, LogicalNot, Neg, Reciprocal, Round, Sign, Sin, Sinh, Sqrt, Tan> {};
}  // namespace ge

}  // namespace graft
