// Sums and products, and the exact division of one polynomial by another.
//
// Every formula is a constant plus a sum of *monomials* with integer coefficients. A monomial is a product of *atoms*:
// symbols, and operations that are no sum or product, such as a quotient. Terms and factors are kept sorted, and equal
// nodes are stored once. So two formulas that are equal as polynomials are the same object, and comparing them takes no
// work.
#pragma once

#include <algorithm>
#include <graft/expr/arena.hpp>
#include <graft/expr/detail/interval_algebra.hpp>
#include <graft/support/fixed_vector.hpp>
#include <iterator>
#include <numeric>

namespace graft {
namespace detail {

using term_list = fixed_vector<summand, 128>;
using factor_list = fixed_vector<expr, 64>;

/// Whether an operation on both has an answer: they are known, and of one arena.
[[nodiscard]] inline bool can_combine(expr a, expr b) {
  if (!a.known() || !b.known()) return false;
  if (a.is_constant() || b.is_constant() || a.node()->owner == b.node()->owner) return true;
  for (const expr operand : {a, b}) operand.node()->owner->note_foreign_meeting();
  return false;
}

/// What the operation gives otherwise.
[[nodiscard]] inline expr unknown_from(expr a, expr b) {
  return a.is_out_of_range() ? a : b.is_out_of_range() ? b : expr();
}

/// Interns a node as it stands. At least one operand is symbolic.
[[nodiscard]] inline expr make_node(expr_kind kind, std::span<const expr> operands) {
  const auto symbolic = std::ranges::find_if(operands, [](expr e) { return e.node() != nullptr; });
  const expr_node* node = symbolic->node()->owner->intern(kind, operands);
  return node != nullptr ? whole(node) : expr();
}

/// As `make_node`, but a node that can take only one value becomes that value.
[[nodiscard]] inline expr make_atom(expr_kind kind, std::span<const expr> operands) {
  if (!std::ranges::all_of(operands, [](expr e) { return e.known(); })) return {};
  const expr atom = make_node(kind, operands);
  const interval range = bounds(atom);
  return range.is_point() ? range.lo : atom;
}

[[nodiscard]] inline expr make_atom(expr_kind kind, std::initializer_list<expr> operands) {
  return make_atom(kind, std::span(operands.begin(), operands.size()));
}

/// The atoms of a monomial in order of creation, repeated as often as their power says. Null is the monomial 1.
[[nodiscard]] inline factor_list factors_of(const expr_node* monomial) {
  if (monomial == nullptr) return {};
  return monomial->kind == expr_kind::product ? factor_list(monomial->operands) : factor_list{whole(monomial)};
}

[[nodiscard]] inline expr make_monomial(const factor_list& factors) {
  if (factors.overflowed()) return {};
  if (factors.size() <= 1) return factors.empty() ? 1 : factors[0];
  return make_node(expr_kind::product, factors);
}

/// Graded lexicographic order. It survives multiplication, which long division relies on.
[[nodiscard]] inline bool leads(const expr_node* a, const expr_node* b) {
  const std::size_t a_degree = a->kind == expr_kind::product ? a->operands.size() : 1;
  const std::size_t b_degree = b->kind == expr_kind::product ? b->operands.size() : 1;
  if (a_degree != b_degree) return a_degree > b_degree;
  if (a_degree == 1) return a->id < b->id;
  return std::lexicographical_compare(a->operands.begin(), a->operands.end(), b->operands.begin(), b->operands.end(),
                                      created_before);
}

/// The greatest common divisor of the coefficients, leaving out the constant; 0 for a constant.
[[nodiscard]] inline std::int64_t content(expr e) {
  return e.node() != nullptr ? std::abs(e.node()->primitive.coefficient) : 0;
}

/// `terms` are in order, with coefficients other than 0 and `int64_min`.
[[nodiscard]] inline expr make_sum(const term_list& terms, std::int64_t offset) {
  if (terms.overflowed()) return {};
  if (terms.empty()) return offset;
  if (terms.size() == 1 && terms[0].coefficient == 1) return {terms[0].factor, offset};
  expr_node* sum = terms[0].factor->owner->intern(expr_kind::sum, {}, terms);
  if (sum == nullptr) return {};
  if (sum->primitive.factor == sum) {
    std::int64_t common = 0;
    for (const summand part : terms) common = std::gcd(common, part.coefficient);
    if (terms[0].coefficient < 0) common = -common;
    if (common != 1) {
      term_list reduced = terms;
      for (summand& part : reduced) part.coefficient /= common;
      sum->primitive = {make_sum(reduced, 0).node(), common};
    }
  }
  return {sum, offset};
}

/// `a + factor * b`.
[[nodiscard, gnu::noinline]] inline expr add_multiple(expr a, std::int64_t factor, expr b) {
  if (!can_combine(a, b)) return unknown_from(a, b);
  const wide offset = wide{a.offset()} + wide{factor} * b.offset();
  if (offset != saturate(offset)) return {};
  if (b.is_constant() || factor == 0) return {a.node(), saturate(offset)};
  if (a.is_constant() && factor == 1) return {b.node(), saturate(offset)};
  term_list merged;
  const std::span<const summand> left = terms_of(a);
  auto next = left.begin();
  for (const summand part : terms_of(b)) {
    while (next != left.end() && leads(next->factor, part.factor)) merged.push_back(*next++);
    wide coefficient = wide{factor} * part.coefficient;
    if (next != left.end() && next->factor == part.factor) coefficient += (next++)->coefficient;
    if (coefficient > int64_max || coefficient <= int64_min) return {};
    if (coefficient != 0) merged.push_back({part.factor, saturate(coefficient)});
  }
  merged.append({next, left.end()});
  return make_sum(merged, saturate(offset));
}

[[nodiscard]] inline expr value_of(summand part) {
  return add_multiple(0, part.coefficient, expr(part.factor, part.factor != nullptr ? 0 : 1));
}
[[nodiscard]] inline expr without(expr e, summand part) {
  return add_multiple(e, -part.coefficient, whole(part.factor));
}

[[nodiscard]] inline expr multiply_monomials(const expr_node* a, const expr_node* b) {
  const factor_list left = factors_of(a);
  const factor_list right = factors_of(b);
  factor_list merged;
  std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(merged), created_before);
  return make_monomial(merged);
}

/// `dividend / divisor` if it is a monomial again; otherwise unknown.
[[nodiscard]] inline expr divide_terms(summand dividend, summand divisor) {
  const factor_list above = factors_of(dividend.factor);
  const factor_list below = factors_of(divisor.factor);
  factor_list rest;
  std::set_difference(above.begin(), above.end(), below.begin(), below.end(), std::back_inserter(rest), created_before);
  if (rest.size() + below.size() != above.size() || dividend.coefficient % divisor.coefficient != 0) return {};
  return add_multiple(0, dividend.coefficient / divisor.coefficient, make_monomial(rest));
}

/// The polynomial `q` with `a == q * b`, or unknown if there is none. `b` is not zero.
[[nodiscard]] inline expr divide_exactly(expr a, expr b) {
  if (!b.known()) return {};
  if (identical(b, 1)) return a;
  if (b.is_constant()) {
    if (identical(b, -1)) return -a;
    if (!a.known() || content(a) % b.offset() != 0 || a.offset() % b.offset() != 0) return {};
    term_list reduced = terms_of(a);
    for (summand& part : reduced) part.coefficient /= b.offset();
    return make_sum(reduced, a.offset() / b.offset());
  }
  expr quotient = 0;
  while (a.node() != nullptr && quotient.known()) {
    const expr step = divide_terms(terms_of(a).front(), terms_of(b).front());
    quotient = quotient + step;
    a = a - step * b;
  }
  return identical(a, 0) ? quotient : expr();
}

/// The atoms that divide every term of `e`.
[[nodiscard]] inline factor_list common_factors(expr e) {
  if (e.node() == nullptr || e.offset() != 0) return {};
  factor_list common = factors_of(terms_of(e).front().factor);
  for (const summand part : terms_of(e).subspan(1)) {
    const factor_list here = factors_of(part.factor);
    factor_list both;
    std::set_intersection(common.begin(), common.end(), here.begin(), here.end(), std::back_inserter(both),
                          created_before);
    common = both;
  }
  return common;
}

}  // namespace detail

GRAFT_INLINE expr operator+(expr a, expr b) { return detail::add_multiple(a, 1, b); }
GRAFT_INLINE expr operator-(expr a, expr b) { return detail::add_multiple(a, -1, b); }
GRAFT_INLINE expr operator-(expr a) { return detail::add_multiple(0, -1, a); }

[[gnu::noinline]] GRAFT_INLINE expr operator*(expr a, expr b) {
  if (!detail::can_combine(a, b)) return detail::unknown_from(a, b);
  if (identical(a, 1) || identical(b, 1)) return identical(a, 1) ? b : a;
  if (a.is_constant()) return detail::add_multiple(0, a.offset(), b);
  expr product = detail::add_multiple(0, b.offset(), a);
  if (b.is_constant()) return product;
  product = detail::add_multiple(product, a.offset(), detail::whole(b.node()));
  for (const detail::summand left : detail::terms_of(a)) {
    for (const detail::summand right : detail::terms_of(b)) {
      const auto coefficient = checked_multiply(left.coefficient, right.coefficient);
      if (!coefficient || !product.known()) return {};
      product = detail::add_multiple(product, *coefficient, detail::multiply_monomials(left.factor, right.factor));
    }
  }
  return product;
}

}  // namespace graft
