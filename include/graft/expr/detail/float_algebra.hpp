// Building, bounding and rounding computations in float32.
#pragma once

#include <cmath>
#include <graft/expr/detail/polynomial.hpp>
#include <graft/expr/float32.hpp>
#include <graft/support/function_ref.hpp>

namespace graft {

GRAFT_INLINE float32 float32::of(float number) {
  return float32(number >= 0 && number < HUGE_VALF ? expr(std::bit_cast<std::uint32_t>(std::abs(number))) : expr());
}

GRAFT_INLINE float32 float32::of(expr size) {
  if (size.is_constant()) return of(static_cast<float>(size.offset()));
  return float32(bounds(size).lo >= 0 ? size : expr());
}

namespace detail {

[[nodiscard]] inline float run_float(expr_kind operation, float a, float b) {
  switch (operation) {
    case expr_kind::float_product: return a == 0 || b == 0 ? 0 : a * b;
    case expr_kind::float_quotient: return b == 0 ? HUGE_VALF : a / b;
    case expr_kind::float_min: return std::min(a, b);
    default: return std::max(a, b);
  }
}

struct float_range {
  float lo, hi;
};

/// Rounding never swaps two numbers, so the ends of the operands' ranges give the ends of the result's.
[[nodiscard]] inline float_range float_bounds(float32 x) {
  if (const std::optional<float> number = x.literal()) return {*number, *number};
  if (x.operation() == expr_kind::unknown) {
    const interval size = bounds(x.form());
    return {static_cast<float>(std::max<std::int64_t>(size.lo, 0)),
            size.bounded_above() ? static_cast<float>(size.hi) : HUGE_VALF};
  }
  const float_range a = float_bounds(x.left());
  float_range b = float_bounds(x.right());
  if (x.operation() == expr_kind::float_quotient) std::swap(b.lo, b.hi);
  return {run_float(x.operation(), a.lo, b.lo), run_float(x.operation(), a.hi, b.hi)};
}

[[nodiscard]] inline bool is_positive(float32 x) {
  return x.operation() == expr_kind::unknown ? float_bounds(x).lo > 0 : is_positive(x.left()) && is_positive(x.right());
}

[[nodiscard]] inline expr whole_number(expr_kind rounding, float number) {
  if (number >= 0x1p62F) return {};
  return static_cast<std::int64_t>(rounding == expr_kind::float_floor ? std::floor(number) : std::ceil(number));
}

[[nodiscard]] inline interval bounds_of_rounded(const expr_node& node) {
  const float_range range = float_bounds(float32(node.operands[0]));
  return {whole_number(node.kind, range.lo).constant().value_or(0),
          whole_number(node.kind, range.hi).constant().value_or(int64_max)};
}

/// Whether the last operation only moves the exponent of its left operand.
[[nodiscard]] inline bool scales_exactly(float32 x) {
  int exponent = 0;
  return std::frexp(x.right().literal().value_or(0), &exponent) == 0.5F;
}

[[nodiscard]] inline std::size_t count_roundings(float32 x) {
  if (x.operation() == expr_kind::unknown) return 0;
  return count_roundings(x.left()) + count_roundings(x.right()) + (scales_exactly(x) ? 0 : 1);
}

/// With those that led to its sizes. Each one multiplies the length of the formula in integer arithmetic.
[[nodiscard]] inline std::size_t count_nested_roundings(const expr_node* node) {
  if (node == nullptr) return 0;
  std::size_t inner = 0;
  for (const expr operand : node->operands) inner = std::max(inner, count_nested_roundings(operand.node()));
  for (const summand part : node->terms) inner = std::max(inner, count_nested_roundings(part.factor));
  const bool rounds = node->kind == expr_kind::float_floor || node->kind == expr_kind::float_ceil;
  return inner + (rounds ? count_roundings(float32(node->operands[0])) : 0);
}

/// Minima and maxima move to the outside, where rounding to an integer turns them into those of integers.
GRAFT_INLINE float32 make_float(expr_kind operation, float32 a, float32 b) {
  if (!can_combine(a.form(), b.form())) return {};
  if (operation == expr_kind::float_quotient && !is_positive(b)) return {};
  if (a.literal() && b.literal()) return float32::of(run_float(operation, *a.literal(), *b.literal()));
  if (is_float_choice(operation)) return float32(make_node(operation, std::array{a.form(), b.form()}));
  if (a.literal() == 0.0F || b.literal() == 0.0F) return float32::of(0.0F);
  if (operation == expr_kind::float_product && created_before(b.form(), a.form())) std::swap(a, b);
  if (b.literal() == 1.0F) return a;
  // Further from 1, a few operations could leave the range in which float32 keeps all its bits.
  if (const float number = a.literal().value_or(b.literal().value_or(1)); number < 0x1p-30F || number > 0x1p30F)
    return {};
  if (is_float_choice(a.operation()))
    return make_float(a.operation(), make_float(operation, a.left(), b), make_float(operation, a.right(), b));
  if (is_float_choice(b.operation())) {
    const bool least = (b.operation() == expr_kind::float_min) == (operation == expr_kind::float_product);
    return make_float(least ? expr_kind::float_min : expr_kind::float_max, make_float(operation, a, b.left()),
                      make_float(operation, a, b.right()));
  }
  const float32 out(make_node(operation, std::array{a.form(), b.form()}));
  const bool repeats = a.operation() != expr_kind::unknown && out.known() && scales_exactly(out) && scales_exactly(a);
  // Two changes of exponent are one, which also bounds how far the exponent can move.
  if (repeats) {
    const float first = run_float(a.operation(), 1, *a.right().literal());
    return make_float(expr_kind::float_product, a.left(), float32::of(run_float(operation, first, *b.literal())));
  }
  return count_roundings(out) <= limits::float_roundings ? out : float32();
}

/// `x` rounded to an integer, by `float_floor` or `float_ceil`.
GRAFT_INLINE expr to_integer(expr_kind rounding, float32 x) {
  if (const std::optional<float> number = x.literal()) return whole_number(rounding, *number);
  if (x.operation() == expr_kind::unknown) return x.form();
  if (is_float_choice(x.operation())) {
    const expr a = to_integer(rounding, x.left()), b = to_integer(rounding, x.right());
    return x.operation() == expr_kind::float_min ? min(a, b) : max(a, b);
  }
  if (count_roundings(x) == 0) {  // a size times a power of two
    const float factor = run_float(x.operation(), 1, *x.right().literal());
    const expr top = x.left().form() * whole_number(rounding, std::max(factor, 1.0F));
    const expr bottom = whole_number(rounding, std::max(1 / factor, 1.0F));
    return floor_div(rounding == expr_kind::float_floor ? top : top + bottom - 1, bottom);
  }
  const expr out = make_atom(rounding, {x.form()});
  return count_nested_roundings(out.node()) <= limits::float_roundings ? out : expr();
}

/// `x` with `change` applied to each of its sizes.
[[nodiscard]] inline float32 rebuild(float32 x, function_ref<expr(expr)> change) {
  if (x.operation() == expr_kind::unknown) return x.literal() ? x : float32::of(change(x.form()));
  return make_float(x.operation(), rebuild(x.left(), change), rebuild(x.right(), change));
}

}  // namespace detail
}  // namespace graft
