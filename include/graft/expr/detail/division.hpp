// Floor division and modulo. `x % c` for a constant is kept as `x - c*(x // c)`, so that padding to a multiple and
// rounding up to it are the same expression; only a symbolic divisor gets a modulo atom.
#pragma once

#include <graft/expr/detail/polynomial.hpp>

namespace graft {
namespace detail {

[[nodiscard]] inline bool is_below(expr a, expr b) { return bounds(a).lo >= 0 && bounds(b - a).lo >= 1; }

/// `a // b` where `a` is `i*b + j`, and `j` lies from 0 up to `b`, or that far below 0; otherwise unknown.
[[nodiscard]] inline expr row_of(expr a, expr b) {
  if (!b.known()) return {};
  expr row = 0, rest = a;
  // Long division, which passes over the terms that it cannot divide.
  for (std::size_t k = 0; k < terms_of(rest).size() || (b.is_constant() && rest.offset() >= b.offset());) {
    const expr step =
        k == terms_of(rest).size()
            ? expr(rest.offset() / b.offset())
            : divide_terms(terms_of(rest)[k], b.is_constant() ? summand{nullptr, b.offset()} : terms_of(b)[0]);
    if (!step.known()) {
      ++k;
      continue;
    }
    row = row + step;
    rest = rest - step * b;
    if (!rest.known() || !row.known()) return {};
  }
  return is_below(rest, b) ? row : is_below(rest + b, b) ? row - 1 : expr();
}

/// `a // b` for a flat position: where `a` is `i*m + j` and `b` is `m*k`, it is `i // k`. Otherwise unknown.
[[nodiscard]] inline expr divide_by_rows(expr a, expr b) {
  for (const summand part : terms_of(a)) {
    factor_list sizes;
    for (const expr factor : factors_of(part.factor))
      if (!factor.node()->indexed) sizes.push_back(factor);
    const expr width = make_monomial(sizes) * std::gcd(part.coefficient, std::gcd(content(b), b.offset()));
    const expr rows = identical(width, 1) || !width.known() ? expr() : divide_exactly(b, width);
    if (const expr row = bounds(rows).lo >= 0 ? row_of(a, width) : expr(); row.known()) return floor_div(row, rows);
  }
  return {};
}

/// `a // divisor` for a symbolic `a` and `divisor >= 2`. What is left inside has a positive leading coefficient, a
/// constant in `[0, divisor)`, no factor in common with the divisor, and no division that could merge with this one.
[[nodiscard]] inline expr divide_by_constant(expr a, std::int64_t divisor) {
  term_list inside;
  term_list outside;
  for (const summand part : terms_of(a)) {
    if (part.coefficient % divisor == 0) {
      outside.push_back({part.factor, part.coefficient / divisor});
    } else {
      inside.push_back(part);
    }
  }
  const expr taken = make_sum(outside, divide_down(a.offset(), divisor));
  const expr rest = make_sum(inside, remainder_down(a.offset(), divisor));
  if (rest.node() == nullptr) return rest.known() ? taken : rest;
  if (inside[0].coefficient < 0) return taken - floor_div(divisor - 1 - rest, divisor);
  if (const std::int64_t common = std::gcd(content(rest), divisor); common > 1) {
    return taken + floor_div(divide_exactly(whole(rest.node()), common) + rest.offset() / common, divisor / common);
  }
  if (const expr row = rest.node()->indexed ? divide_by_rows(rest, divisor) : expr(); row.known()) return taken + row;
  for (const summand part : inside) {
    const std::int64_t inner = constant_divisor(part.factor);
    if (inner == 0 || part.factor->exact || std::abs(part.coefficient) != 1) continue;
    const expr numerator = part.factor->operands[0];
    const expr lifted = part.coefficient == 1 ? numerator : inner - 1 - numerator;
    const expr merged = floor_div(without(rest, part) * inner + lifted, expr(inner) * divisor);
    if (merged.known()) return taken + merged;
  }
  return taken + make_atom(expr_kind::floor_div, {rest, divisor});
}

/// A monomial that divides both `a` and the symbolic `b`. It is not zero wherever `a // b` is defined.
[[nodiscard]] inline expr common_monomial(expr a, expr b) {
  const factor_list above = common_factors(a);
  const factor_list below = common_factors(b);
  factor_list both;
  std::set_intersection(above.begin(), above.end(), below.begin(), below.end(), std::back_inserter(both),
                        created_before);
  if (a.offset() == int64_min || b.offset() == int64_min) return 1;
  return make_monomial(both) * std::gcd(std::gcd(content(a), a.offset()), std::gcd(content(b), b.offset()));
}

[[nodiscard]] inline expr divide_by_symbolic(expr a, expr b) {
  if (const expr quotient = divide_exactly(a, b); quotient.known()) return quotient;
  if (const expr common = common_monomial(a, b); !identical(common, 1)) {
    return floor_div(divide_exactly(a, common), divide_exactly(b, common));
  }
  if (is_below(a, b)) return 0;
  if (const expr row = bounds(b).lo >= 0 && b.offset() != int64_min ? row_of(a, b) : expr(); row.known()) return row;
  if (a.node() != nullptr && a.node()->indexed && b.offset() != int64_min)
    if (const expr row = divide_by_rows(a, b); row.known()) return row;
  // The shape that `(k*b) // (c*b)` takes when `b` is a sum.
  const std::int64_t multiple = b.offset() == int64_min ? 1 : std::gcd(content(b), b.offset());
  if (multiple > 1) {
    const expr quotient = divide_exactly(a, divide_exactly(b, multiple));
    if (quotient.known()) return floor_div(quotient, multiple);
    if (const expr row = row_of(a, divide_exactly(b, multiple)); row.known()) return floor_div(row, multiple);
  }
  return make_atom(expr_kind::floor_div, {a, b});
}

}  // namespace detail

[[gnu::noinline]] GRAFT_INLINE expr floor_div(expr a, expr b) {
  if (!detail::can_combine(a, b) || identical(b, 0)) return detail::unknown_from(a, b);
  if (!b.is_constant()) return detail::divide_by_symbolic(a, b);
  if (identical(b, 1)) return a;
  if (identical(b, -1)) return -a;
  if (a.is_constant()) return detail::divide_down(a.offset(), b.offset());
  return b.offset() < 0 ? floor_div(-a, -b) : detail::divide_by_constant(a, b.offset());
}

[[gnu::noinline]] GRAFT_INLINE expr floor_mod(expr a, expr b) {
  if (!detail::can_combine(a, b) || identical(b, 0)) return detail::unknown_from(a, b);
  if (a.is_constant() && b.is_constant()) return detail::remainder_down(a.offset(), b.offset());
  const expr quotient = floor_div(a, b);
  if (b.is_constant() || !detail::is_partial(quotient)) return a - b * quotient;
  const expr common = detail::common_monomial(a, b);
  const expr divisor = detail::divide_exactly(b, common);
  const expr dividend = detail::divide_exactly(a, common);
  if (divisor.is_constant()) return common * floor_mod(dividend, divisor);
  return common * detail::make_atom(expr_kind::mod, {dividend, divisor});
}

}  // namespace graft
