// The functions of a definition, as operators of ONNX.
#pragma once

#include <graft/infer/scalar.hpp>
#include <graft/ops/onnx/activations.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/linear.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/ops/onnx/unary.hpp>
#include <graft/rewrite/indexed.hpp>

namespace graft::detail {

/// The type in which runtimes have all the arithmetic for numbers of `type`.
[[nodiscard]] constexpr dtype working_type(dtype type) {
  if (is_floating(type)) return type == dtype::float64 ? type : dtype::float32;
  return type == dtype::uint32 ? dtype::int64 : info(type).bits < 32 ? dtype::int32 : type;
}

/// Null for a function that no one operator computes.
[[nodiscard]] inline const schema* operator_of(scalar_function function) {
  using f = scalar_function;
  using namespace onnx;
  constexpr auto all = std::to_array<std::pair<f, const schema*>>(
      {{f::negate, &Neg::decl},       {f::abs, &Abs::decl},      {f::sign, &Sign::decl},
       {f::floor, &Floor::decl},      {f::ceil, &Ceil::decl},    {f::round, &Round::decl},
       {f::sqrt, &Sqrt::decl},        {f::exp, &Exp::decl},      {f::log, &Log::decl},
       {f::logistic, &Sigmoid::decl}, {f::erf, &Erf::decl},      {f::sin, &Sin::decl},
       {f::cos, &Cos::decl},          {f::tan, &Tan::decl},      {f::asin, &Asin::decl},
       {f::acos, &Acos::decl},        {f::atan, &Atan::decl},    {f::sinh, &Sinh::decl},
       {f::cosh, &Cosh::decl},        {f::tanh, &Tanh::decl},    {f::asinh, &Asinh::decl},
       {f::acosh, &Acosh::decl},      {f::atanh, &Atanh::decl},  {f::add, &Add::decl},
       {f::subtract, &Sub::decl},     {f::multiply, &Mul::decl}, {f::divide, &Div::decl},
       {f::power, &Pow::decl},        {f::min, &Min::decl},      {f::max, &Max::decl},
       {f::equal, &Equal::decl},      {f::less, &Less::decl},    {f::at_most, &LessOrEqual::decl}});
  const auto found = std::ranges::find(all, function, &std::pair<f, const schema*>::first);
  return found != all.end() ? found->second : nullptr;
}

class arithmetic_writer {
 public:
  explicit arithmetic_writer(indexed_writer& out) : out_(out) {}

  /// `b` repeats `a` for a function of one number. A narrow real stays in its working type.
  [[nodiscard]] indexed operator()(scalar_function function, const indexed& a, const indexed& b) const {
    const bool is_logical = function == f::invert || (function >= f::both && function <= f::differ);
    if (is_logical) return a.type == dtype::boolean ? logical(function, a, b) : bitwise(function, a, b);
    if (function == f::shift_left || function == f::shift_right) return shifted(function, a, b);
    const dtype type = working_type(a.type);
    const indexed made = computed(function, out_.converted(a, type), out_.converted(b, type));
    return function >= f::equal || is_floating(type) ? made : out_.converted(made, a.type);
  }

 private:
  using f = scalar_function;

  [[nodiscard]] indexed number(double value, dtype type) const { return {out_.literal(value, type), type}; }

  [[nodiscard]] indexed logical(f function, const indexed& a, const indexed& b) const {
    if (function == f::invert) return out_.apply<onnx::Not>({a});
    return out_.apply(function == f::both     ? onnx::And::decl
                      : function == f::either ? onnx::Or::decl
                                              : onnx::Xor::decl,
                      {a, b});
  }

  [[nodiscard]] indexed bitwise(f function, const indexed& a, const indexed& b) const {
    if (function == f::invert) return (*this)(f::subtract, out_.converted(number(-1, dtype::int64), a.type), a);
    const schema& decl = function == f::both     ? onnx::BitwiseAnd::decl
                         : function == f::either ? onnx::BitwiseOr::decl
                                                 : onnx::BitwiseXor::decl;
    if (decl.opsets.contains(out_.opset())) return out_.apply(decl, {a, b});
    // The sum of two numbers has each bit that only one has once, and each that both have twice.
    const indexed x = out_.converted(a, dtype::int64), y = out_.converted(b, dtype::int64);
    const indexed both = common_bits(x, y, info(a.type).bits);
    indexed made = function == f::both ? both : out_.apply<onnx::Sub>({out_.apply<onnx::Add>({x, y}), both});
    if (function == f::differ) made = out_.apply<onnx::Sub>({made, both});
    return out_.converted(made, a.type);
  }

  /// The first powers of 2, as int64 wraps them.
  [[nodiscard]] value_id powers(std::int64_t count) const {
    std::vector<std::int64_t> all(to_index(count));
    for (std::size_t k = 0; k < std::min<std::size_t>(all.size(), 64); ++k)
      all[k] = static_cast<std::int64_t>(std::uint64_t{1} << k);
    return out_.constant(make_vector(all));
  }

  [[nodiscard]] value_id divided_down(value_id x, value_id by) const {
    return out_.shared<onnx::Div>({out_.shared<onnx::Sub>({x, out_.shared<onnx::Mod>({x, by})}), by});
  }

  /// Each number gets a last dim of its bits. No int64 is 2 to the 63, so it divides twice.
  [[nodiscard]] indexed common_bits(const indexed& x, const indexed& y, std::int64_t count) const {
    const std::vector<expr> axes = out_.merged(x.axes, y.axes);
    const value_id weights = powers(count);
    std::array<std::vector<std::int64_t>, 2> halves;
    for (std::int64_t bit = 0; bit < count; ++bit) {
      halves[0].push_back(std::int64_t{1} << (bit / 2));
      halves[1].push_back(std::int64_t{1} << (bit - bit / 2));
    }
    const auto bits_of = [&](const indexed& source) {
      value_id column = out_.shared<onnx::Unsqueeze>({out_.aligned(source, axes)}, {{"axes", integer_list{-1}}});
      for (const std::vector<std::int64_t>& half : halves)
        column = divided_down(column, out_.shared_constant(make_vector(half)));
      return out_.shared<onnx::Mod>({column, out_.number(2)});
    };
    return {out_.shared<onnx::MatMul>({out_.shared<onnx::Mul>({bits_of(x), bits_of(y)}), weights}), dtype::int64, axes};
  }

  /// BitShift takes signed numbers only in recent opsets, so this multiplies or divides. An amount below 0 counts as
  /// large.
  [[nodiscard]] indexed shifted(f function, const indexed& a, const indexed& b) const {
    constexpr std::int64_t all_bits = 64;
    const std::vector<expr> axes = out_.merged(a.axes, b.axes);
    if (a.type == dtype::uint64) {
      const std::string_view direction = function == f::shift_left ? "LEFT" : "RIGHT";
      return {emit<onnx::BitShift>(out_, {out_.aligned(a, axes), out_.aligned(b, axes)}, {{"direction", direction}}),
              a.type, axes};
    }
    const indexed given = out_.converted(b, dtype::int64), most = out_.formula(all_bits);
    const indexed amount = out_.chosen(out_.apply<onnx::Less>({given, out_.formula(0)}, dtype::boolean), most,
                                       out_.apply<onnx::Min>({given, most}));
    const value_id table = powers(all_bits + 1), x = out_.aligned(out_.converted(a, dtype::int64), axes),
                   by = out_.aligned(amount, axes);
    const auto power = [&](value_id exponent) { return out_.shared<onnx::Gather>({table, exponent}); };
    // No int64 is 2 to the 63, so it divides twice.
    const value_id half = out_.shared<onnx::Div>({by, out_.number(2)});
    const value_id made = function == f::shift_left
                              ? out_.shared<onnx::Mul>({x, power(by)})
                              : divided_down(divided_down(x, power(half)), power(out_.shared<onnx::Sub>({by, half})));
    return out_.converted({made, dtype::int64, axes}, a.type);
  }

  [[nodiscard]] indexed computed(f function, const indexed& a, const indexed& b) const {
    const dtype type = a.type;
    if (is_integer(type) && function >= f::floor && function <= f::round) return a;
    if (function == f::expm1) {
      // Near 0 a difference from 1 would lose the digits, and the hyperbolic tangent keeps them.
      const indexed half = out_.apply<onnx::Tanh>({out_.apply<onnx::Mul>({a, number(0.5, type)})});
      return out_.apply<onnx::Mul>({half, out_.apply<onnx::Add>({out_.apply<onnx::Exp>({a}), number(1, type)})});
    }
    if (function == f::log1p) {
      const indexed sum = out_.apply<onnx::Add>({a, number(1, type)});
      return out_.chosen(out_.apply<onnx::Equal>({sum, number(1, type)}, dtype::boolean), a,
                         out_.apply<onnx::Log>({sum}));
    }
    if (function == f::modulo && is_floating(type)) {
      const indexed rest = computed(f::remainder, a, b);
      const indexed signs = out_.apply<onnx::Mul>({out_.apply<onnx::Sign>({rest}), out_.apply<onnx::Sign>({b})});
      return out_.chosen(computed(f::less, signs, number(0, type)), out_.apply<onnx::Add>({rest, b}), rest);
    }
    if (function == f::modulo || function == f::remainder)
      return out_.apply<onnx::Mod>({a, b}, type, {{"fmod", function == f::remainder ? 1 : 0}});
    const schema& decl = *operator_of(function);
    return function < f::add ? out_.apply(decl, {a})
                             : out_.apply(decl, {a, b}, function >= f::equal ? dtype::boolean : type);
  }

  indexed_writer& out_;
};

}  // namespace graft::detail
