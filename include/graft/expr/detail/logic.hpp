// Comparisons, and their combinations in negation normal form.
//
// A condition compares a formula with zero, or joins other conditions by "and" or "or". A negation is pushed down to
// the comparisons, so none is ever stored. A condition becomes true or false where the bounds of its formula decide it,
// and a part that another implies is dropped. Every step keeps the meaning; what is not decided simply stays a formula.
#pragma once

#include <graft/expr/detail/polynomial.hpp>

namespace graft {
namespace detail {

/// `e` without the factors that are known to be positive, which do not change its sign.
[[nodiscard]] inline expr drop_positive_factors(expr e) {
  for (const expr factor : common_factors(e)) {
    if (bounds(factor).lo >= 1) e = divide_exactly(e, factor);
  }
  return e;
}

/// The one min, max or select among the terms of `e`, if a comparison of `e` is simpler case by case.
[[nodiscard]] inline const summand* sole_piecewise_term(expr e) {
  const summand* found = nullptr;
  for (const summand& part : terms_of(e)) {
    if (part.factor->branches == 0) continue;
    if (found != nullptr || !is_piecewise(part.factor)) return nullptr;
    found = &part;
  }
  constexpr std::size_t most_branches = 12;  // each becomes a case of its own
  return e.node()->partial || e.node()->branches > most_branches ? nullptr : found;
}

/// Applies `test` to each branch of `rest + k*select(...)`; unknown unless that decides a branch.
template <class Test> [[nodiscard]] condition test_branches(expr rest, summand part, Test test) {
  const condition choice(part.factor->operands[0]);
  const condition first = test(add_multiple(rest, part.coefficient, part.factor->operands[1]));
  const condition second = test(add_multiple(rest, part.coefficient, part.factor->operands[2]));
  if (first.form().is_constant()) return proved(first) ? choice || second : !choice && second;
  if (second.form().is_constant()) return proved(second) ? !choice || first : choice && first;
  return {};
}

[[nodiscard, gnu::noinline]] inline condition non_negative(expr e) {
  if (!e.known()) return condition(e);
  const interval range = bounds(e);
  if (range.lo >= 0 || range.hi < 0) return range.lo >= 0;
  if (const std::int64_t common = content(e); common > 1) {
    return non_negative(divide_exactly(whole(e.node()), common) + divide_down(e.offset(), common));
  }
  if (const expr reduced = drop_positive_factors(e); !identical(reduced, e)) return non_negative(reduced);
  if (const expr reduced = drop_positive_factors(e + 1) - 1; reduced.known() && !identical(reduced, e))
    return non_negative(reduced);

  const summand first = terms_of(e).front();
  if (const std::int64_t divisor = constant_divisor(first.factor);
      divisor != 0 && terms_of(e).size() == 1 && !first.factor->exact) {
    const expr numerator = first.factor->operands[0];
    const expr opened = (first.coefficient > 0 ? numerator : divisor - 1 - numerator) + expr(e.offset()) * divisor;
    if (opened.known()) return non_negative(opened);
  }
  if (const summand* part = sole_piecewise_term(e)) {
    const expr rest = without(e, *part);
    condition opened;
    if (part->factor->kind == expr_kind::select) {
      opened = test_branches(rest, *part, non_negative);
    } else {
      const bool every = (part->factor->kind == expr_kind::min) == (part->coefficient > 0);
      opened = every;
      for (const expr operand : part->factor->operands) {
        const condition holds = non_negative(add_multiple(rest, part->coefficient, operand));
        opened = every ? opened && holds : opened || holds;
      }
    }
    if (opened.known()) return opened;
  }
  return condition(make_atom(expr_kind::non_negative, {e}));
}

/// For the ways in which `e == 0` can say that `x` is a multiple of `c`, the remainder `x % c`; otherwise unknown.
[[nodiscard]] inline expr plain_remainder(expr e) {
  for (const summand part : terms_of(e)) {
    const std::int64_t divisor = constant_divisor(part.factor);
    if (divisor == 0 || part.factor->exact || part.factor->operands[0].offset() == 0) continue;
    const expr shifted = part.factor->operands[0], x = whole(shifted.node()), quotient = whole(part.factor);
    const expr rest = shifted - divisor * quotient - shifted.offset(), step = quotient - floor_div(x, divisor);
    // (x + k) % c == k, and rounding up is rounding down.
    if (identical(e, rest) || identical(e, -rest) ||
        (shifted.offset() == divisor - 1 && (identical(e, step) || identical(e, -step))))
      return floor_mod(x, divisor);
  }
  return {};
}

[[nodiscard, gnu::noinline]] inline condition is_zero(expr e) {
  if (!e.known()) return condition(e);
  const interval range = bounds(e);
  if (!range.contains(0) || range.is_point()) return range.contains(0);
  if (const std::int64_t common = e.node()->primitive.coefficient; common != 1) {
    return e.offset() % content(e) != 0 ? condition(false) : is_zero(divide_exactly(e, common));
  }
  if (const expr reduced = drop_positive_factors(e); !identical(reduced, e)) return is_zero(reduced);
  if (const expr remainder = terms_of(e).size() == 2 ? plain_remainder(e) : expr(); remainder.known())
    return is_zero(remainder);
  // At the edge of its range an equality is an inequality, which opens further and merges with its neighbours.
  if ((range.lo == 0 || range.hi == 0) && (terms_of(e).size() == 1 || e.node()->branches != 0)) {
    return non_negative(range.lo == 0 ? -e : e);
  }
  if (const summand* part = sole_piecewise_term(e)) {
    const expr rest = without(e, *part);
    condition opened;
    if (part->factor->kind == expr_kind::select) {
      opened = test_branches(rest, *part, is_zero);
    } else if (part->factor->operands.size() == 2) {
      // Where one operand can never give zero, the other must, and must be the one chosen.
      for (const std::size_t k : {0U, 1U}) {
        const expr chosen = part->factor->operands[k];
        const expr other = add_multiple(rest, part->coefficient, part->factor->operands[1 - k]);
        const bool least = (part->factor->kind == expr_kind::min) == (part->coefficient > 0);
        if (proved(non_negative((least ? other : -other) - 1)))
          opened = is_zero(add_multiple(rest, part->coefficient, chosen));
      }
    }
    if (opened.known()) return opened;
  }
  return condition(make_atom(expr_kind::zero, {e}));
}

/// A cheap test that `a` implies `b`: it compares two comparisons, and looks one level into `and` and `or`.
[[nodiscard]] inline bool implies(condition a, condition b) {
  if (a == b) return true;
  const expr_node* from = a.form().node();
  const expr_node* to = b.form().node();
  if (from == nullptr || to == nullptr || (from->symbols & to->symbols) == 0) return false;
  const auto gives = [&](expr part) { return implies(condition(part), b); };
  const auto follows = [&](expr part) { return implies(a, condition(part)); };
  if (from->kind == expr_kind::any) return std::ranges::all_of(from->operands, gives);
  if (to->kind == expr_kind::all) return std::ranges::all_of(to->operands, follows);
  if (from->kind == expr_kind::all) return std::ranges::any_of(from->operands, gives);
  if (to->kind == expr_kind::any) return std::ranges::any_of(to->operands, follows);
  if (from->kind == expr_kind::non_zero || from->partial || to->partial) return false;

  const expr given = from->operands[0];
  const expr asked = to->operands[0];
  const auto at_least = [&](expr e, std::int64_t least) {
    return bounds(e - given).lo >= least || (from->kind == expr_kind::zero && bounds(e + given).lo >= least);
  };
  if (to->kind == expr_kind::non_zero) return at_least(asked, 1) || at_least(-asked, 1);
  return at_least(asked, 0) && (to->kind == expr_kind::non_negative || at_least(-asked, 0));
}

/// `a and b` for the kind `all`, `a or b` for `any`.
[[nodiscard, gnu::noinline]] inline condition connect(expr_kind kind, condition a, condition b) {
  const bool every = kind == expr_kind::all;
  const condition neutral = every;
  const condition absorbing = !every;
  if (a == absorbing || b == absorbing) return absorbing;
  if (!can_combine(a.form(), b.form())) return condition(unknown_from(a.form(), b.form()));
  if (a == neutral || b == neutral) return a == neutral ? b : a;

  const auto parts_of = [&](condition c) {
    const expr_node* node = match(c.form(), kind);
    return node != nullptr ? factor_list(node->operands) : factor_list{c.form()};
  };
  const auto covers = [&](condition kept, condition other) {
    return every ? implies(kept, other) : implies(other, kept);
  };
  factor_list parts = parts_of(a);
  for (const expr form : parts_of(b)) {
    const condition next(form);
    if (std::ranges::any_of(parts, [&](expr old) { return covers(condition(old), next); })) continue;
    constexpr std::size_t largest_negated = 40;  // a negation copies the whole condition
    const condition opposite = next.form().node()->size <= largest_negated ? !next : condition();
    for (std::size_t k = parts.size(); k-- > 0;) {
      if (covers(condition(parts[k]), opposite)) return absorbing;
      if (covers(next, condition(parts[k]))) parts.erase(k);
    }
    parts.push_back(form);
  }
  if (parts.overflowed()) return {};
  // The order of operands that may divide by zero matters: the earlier ones protect the later.
  if (std::ranges::none_of(parts, is_partial)) std::sort(parts.begin(), parts.end(), created_before);
  return condition(parts.size() == 1 ? parts[0] : make_atom(kind, parts));
}

}  // namespace detail

GRAFT_INLINE condition equal(expr a, expr b) {
  return identical(a, b) || (a.is_constant() && b.is_constant()) ? condition(a.is_same_formula(b))
                                                                 : detail::is_zero(a - b);
}

GRAFT_INLINE condition operator>=(expr a, expr b) {
  if (a.is_constant() && b.is_constant()) return a.offset() >= b.offset();
  if (!detail::can_combine(a, b)) return condition(detail::unknown_from(a, b));
  // Ranges show this only for small operands.
  const auto among = [](expr operand, const detail::expr_node* node) {
    return node != nullptr && std::ranges::find_if(node->operands, is_formula(operand)) != node->operands.end();
  };
  if (among(a, detail::match(b, expr_kind::min)) || among(b, detail::match(a, expr_kind::max))) return true;
  // Ranges first: they settle comparisons with huge constants, whose difference would overflow.
  const interval left = bounds(a);
  const interval right = bounds(b);
  if (right.bounded_above() && left.lo >= right.hi) return true;
  if (left.bounded_above() && left.hi < right.lo) return false;
  return detail::non_negative(a - b);
}

[[gnu::noinline]] GRAFT_INLINE condition operator!(condition c) {
  const detail::expr_node* node = c.form().node();
  if (node == nullptr) return c.known() ? condition(refuted(c)) : c;
  switch (node->kind) {
    case expr_kind::zero: return condition(detail::make_atom(expr_kind::non_zero, node->operands));
    case expr_kind::non_zero: return condition(detail::make_atom(expr_kind::zero, node->operands));
    case expr_kind::non_negative: return detail::non_negative(-1 - node->operands[0]);
    default: break;
  }
  const bool every = node->kind == expr_kind::any;
  condition opposite = every;
  for (const expr part : node->operands)
    opposite = detail::connect(every ? expr_kind::all : expr_kind::any, opposite, !condition(part));
  return opposite;
}

GRAFT_INLINE condition operator&&(condition a, condition b) { return detail::connect(expr_kind::all, a, b); }
GRAFT_INLINE condition operator||(condition a, condition b) { return detail::connect(expr_kind::any, a, b); }

}  // namespace graft
