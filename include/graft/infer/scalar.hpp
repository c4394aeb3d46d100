// The tree that says how one element is computed. Its leaves are numbers, formulas in indices, and loads.
#pragma once

#include <graft/expr/index.hpp>
#include <graft/infer/fact.hpp>
#include <memory>

namespace graft {

enum class scalar_kind : std::uint8_t {
  unknown,
  number,     // `number`
  formula,    // `formula`, as a value of `type`; for a bool it is the form of a condition
  load,       // the element at `indices` of the input at the port `source`
  recall,     // the same of the stage `source`
  operation,  // `function` of the operands
  cast,       // the operand as `type`
  choice,     // operand 1 if operand 0 is true, and otherwise operand 2. Only the chosen one is computed
  reduction,  // the operand, combined by `how` over all values of `indices` at which `when` holds
  lookup      // operand 1, where operand 0 gives the one of `indices`. A negative value counts from its end
};

enum class scalar_function : std::uint8_t {
  // Of one number, with a result of its type.
  negate,
  abs,
  sign,
  floor,
  ceil,
  round,   // halves go to the even neighbour
  invert,  // every bit of an integer, or a bool
  // Of one real.
  sqrt,
  exp,
  expm1,
  log,
  log1p,
  logistic,
  erf,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  // Of two numbers of one type.
  add,
  subtract,
  multiply,
  divide,     // integers round towards zero
  modulo,     // with the sign of the divisor
  remainder,  // with the sign of the dividend
  power,
  min,  // these two pass a NaN on
  max,
  both,  // these three work on every bit of integers, or on bools
  either,
  differ,
  shift_left,
  shift_right,
  // Of two numbers of one type, with a bool as the result.
  equal,
  less,
  at_most
};

/// The mean of no terms is 0, as in onnxruntime.
/// The last two give the first value of their one index at which the operand is largest or smallest.
enum class reducer : std::uint8_t { sum, product, mean, max, min, place_of_max, place_of_min };

struct scalar_parts;

/// One number of a definition. Copies share their tree, whose formulas point into a workspace. A default-made one is
/// *unknown*, as is one past `limits::definition_size`, and all that is made from an unknown.
///
/// Operands of two types meet in the wider one, and a real beats an integer. What is made only of literals and formulas
/// takes the type of what it meets, so `x * 0.5` has the type of a real `x`.
/// Integers that are loaded divide towards zero, while a quotient of two formulas is real.
class scalar {
 public:
  scalar();
  scalar(double number);
  scalar(expr formula);
  scalar(condition truth);
  template <std::integral Int>
    requires(!std::same_as<Int, bool>)
  scalar(Int number) : scalar(expr(number)) {}
  /// From parts whose types fit together.
  explicit scalar(scalar_parts parts);

  // These are not inline, since a definition has many temporaries.
  scalar(const scalar& other);
  scalar& operator=(const scalar& other);
  ~scalar();

  [[nodiscard]] bool known() const;
  [[nodiscard]] dtype type() const;

  /// One level of the tree. Its address tells a part that is shared.
  [[nodiscard]] friend const scalar_parts& decompose(const scalar& value) { return *value.parts_; }

  [[nodiscard]] static scalar of(scalar_function function, const scalar& a);
  [[nodiscard]] static scalar of(scalar_function function, const scalar& a, const scalar& b);

  using f = scalar_function;
  friend scalar operator-(const scalar& a) { return of(f::negate, a); }
  friend scalar operator+(const scalar& a, const scalar& b) { return of(f::add, a, b); }
  friend scalar operator-(const scalar& a, const scalar& b) { return of(f::subtract, a, b); }
  friend scalar operator*(const scalar& a, const scalar& b) { return of(f::multiply, a, b); }
  friend scalar operator/(const scalar& a, const scalar& b) { return of(f::divide, a, b); }
  friend scalar operator==(const scalar& a, const scalar& b) { return of(f::equal, a, b); }
  friend scalar operator!=(const scalar& a, const scalar& b) { return !(a == b); }
  friend scalar operator<(const scalar& a, const scalar& b) { return of(f::less, a, b); }
  friend scalar operator>(const scalar& a, const scalar& b) { return of(f::less, b, a); }
  friend scalar operator<=(const scalar& a, const scalar& b) { return of(f::at_most, a, b); }
  friend scalar operator>=(const scalar& a, const scalar& b) { return of(f::at_most, b, a); }
  friend scalar operator!(const scalar& a) { return of(f::invert, a); }
  friend scalar operator&&(const scalar& a, const scalar& b) { return of(f::both, a, b); }
  friend scalar operator||(const scalar& a, const scalar& b) { return of(f::either, a, b); }
  friend scalar min(const scalar& a, const scalar& b) { return of(f::min, a, b); }
  friend scalar max(const scalar& a, const scalar& b) { return of(f::max, a, b); }
  friend scalar clamp(const scalar& a, const scalar& least, const scalar& most) { return min(max(a, least), most); }
  friend scalar pow(const scalar& a, const scalar& b) { return of(f::power, a, b); }
  friend scalar abs(const scalar& a) { return of(f::abs, a); }
  friend scalar floor(const scalar& a) { return of(f::floor, a); }
  friend scalar ceil(const scalar& a) { return of(f::ceil, a); }
  friend scalar round(const scalar& a) { return of(f::round, a); }
  friend scalar sqrt(const scalar& a) { return of(f::sqrt, a); }
  friend scalar exp(const scalar& a) { return of(f::exp, a); }
  friend scalar log(const scalar& a) { return of(f::log, a); }
  friend scalar logistic(const scalar& a) { return of(f::logistic, a); }
  friend scalar erf(const scalar& a) { return of(f::erf, a); }
  friend scalar sin(const scalar& a) { return of(f::sin, a); }
  friend scalar cos(const scalar& a) { return of(f::cos, a); }
  friend scalar tanh(const scalar& a) { return of(f::tanh, a); }

 private:
  std::shared_ptr<const scalar_parts> parts_;
};

/// `scalar_kind` says which members count.
struct scalar_parts {
  scalar_kind kind = scalar_kind::unknown;
  dtype type = dtype::undefined;
  std::vector<scalar> operands{};
  std::vector<expr> indices{};
  std::size_t source = 0;
  scalar_function function{};
  reducer how{};
  condition when = true;
  double number = 0;
  expr formula = 0;
  bool adapts = false;              // it is made only of literals and formulas, so it takes the type of what it meets
  std::size_t size = 1, depth = 1;  // written out as a tree; `scalar` sets them
};

/// A real rounds to the new type even if it has that type already. It becomes an integer by rounding towards zero.
[[nodiscard]] scalar cast(const scalar& value, dtype to);

/// The test is a `condition` on the indices, or a scalar that is a bool.
[[nodiscard]] scalar where(const scalar& test, const scalar& if_true, const scalar& if_false);

/// The one of `items` at `position`, such as a fixed weight of a filter.
[[nodiscard]] scalar item_at(expr position, const std::vector<scalar>& items);

/// Whether the type is a floating-point one, of any width.
[[nodiscard]] constexpr bool is_floating(dtype type) {
  return is_real(type) || is_half(type) || (type >= dtype::float8e4m3fn && type <= dtype::float8e5m2fnuz) ||
         type == dtype::float4e2m1 || type == dtype::float8e8m0 || type == dtype::float6e2m3 ||
         type == dtype::float6e3m2;
}

namespace detail {
/// As `cast`, but it leaves alone what has the type already.
[[nodiscard]] scalar converted(const scalar& value, dtype to);
}  // namespace detail

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/scalar.ipp>
#endif
