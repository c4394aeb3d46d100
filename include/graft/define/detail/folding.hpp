// Turning the arithmetic of a tree into formulas and conditions, wherever that is exact.
#pragma once

#include <cmath>
#include <graft/define/copier.hpp>
#include <graft/define/numbers.hpp>
#include <graft/define/tables.hpp>

namespace graft::detail {

[[nodiscard]] inline scalar folded(scalar_parts parts);

/// The whole number that a value is, with 0 and 1 for a bool; otherwise unknown.
[[nodiscard]] inline expr whole_formula(const scalar& value) {
  const scalar_parts& parts = decompose(value);
  if (parts.kind == scalar_kind::number) return element::real(parts.number).integer();
  if (parts.kind != scalar_kind::formula) return {};
  return parts.type == dtype::boolean ? as_integer(condition(parts.formula)) : parts.formula;
}

[[nodiscard]] inline condition truth_of(const scalar& value) {
  const scalar_parts& parts = decompose(value);
  return parts.kind == scalar_kind::formula && parts.type == dtype::boolean ? condition(parts.formula)
                                                                            : whole_formula(value) != 0;
}

/// Unknown unless the type holds every value of the formula exactly. Sizes are presumed not to overflow an int64.
[[nodiscard]] inline scalar held_in(expr formula, dtype type) {
  if (type == dtype::boolean) return formula != 0;
  const double most = type == dtype::float64 ? 0x1p53 : type == dtype::float32 ? 0x1p24 : is_half(type) ? 256 : 0;
  const auto [lo, hi] = is_floating(type) ? std::pair(-most, most) : finite_range(type);
  const interval range = bounds(formula);
  const bool fits = static_cast<double>(range.lo) >= lo && static_cast<double>(range.hi) <= hi;
  return fits || type == dtype::int64 ? scalar_of(formula, type) : scalar();
}

/// Of a cast or an operation whose operands are all literals.
[[nodiscard]] inline scalar computed(const scalar_parts& parts) {
  const auto number = [&](std::size_t k) {
    const scalar_parts& own = decompose(parts.operands[std::min(k, parts.operands.size() - 1)]);
    const any_number value{own.kind == scalar_kind::number ? own.number : static_cast<double>(own.formula.offset()),
                           own.formula.offset()};
    return narrowed(value, own.type);
  };
  const dtype from = parts.operands[0].type();
  if (!has_numbers(from) || !has_numbers(parts.type) || parts.type == dtype::uint64) return {};
  const std::optional<any_number> value = parts.kind == scalar_kind::cast
                                              ? convert_number(number(0), from, parts.type)
                                              : compute_number(parts.function, from, number(0), number(1));
  if (!value) return {};
  const any_number held = narrowed(*value, parts.type);
  return scalar_of(is_floating(parts.type) ? element::real(held.real) : element(held.whole), parts.type);
}

/// Of a cast or an operation whose operands are whole numbers.
[[nodiscard]] inline scalar as_formula(const scalar_parts& parts) {
  using f = scalar_function;
  const scalar &left = parts.operands.front(), &right = parts.operands.back();
  const expr a = whole_formula(left), b = whole_formula(right);
  const dtype type = parts.type;
  if (parts.kind == scalar_kind::cast) return type == dtype::boolean ? scalar(truth_of(left)) : held_in(a, type);
  if (left.type() == dtype::boolean) {
    const condition p = truth_of(left), q = truth_of(right);
    if (parts.function == f::invert) return !p;
    if (parts.function == f::both || parts.function == f::min) return p && q;
    if (parts.function == f::either || parts.function == f::max) return p || q;
    if (parts.function == f::differ) return (p && !q) || (!p && q);
    if (parts.function == f::equal) return (p && q) || (!p && !q);
  }
  // A real product may be -0.0, and a real quotient no whole number.
  const bool is_whole = is_integer(type), divides = is_whole && refuted(b == 0);
  switch (parts.function) {
    case f::equal: return a == b;
    case f::less: return a < b;
    case f::at_most: return a <= b;
    case f::add: return held_in(a + b, type);
    case f::subtract: return held_in(a - b, type);
    case f::abs: return held_in(abs(a), type);
    case f::sign: return held_in(clamp(a, -1, 1), type);
    case f::min: return held_in(min(a, b), type);
    case f::max: return held_in(max(a, b), type);
    case f::negate: return held_in(is_whole ? -a : expr(), type);
    case f::multiply: return held_in(is_whole ? a * b : expr(), type);
    case f::divide: return held_in(divides ? trunc_div(a, b) : expr(), type);
    case f::modulo: return held_in(divides ? floor_mod(a, b) : expr(), type);
    case f::remainder: return held_in(divides ? trunc_mod(a, b) : expr(), type);
    default: return {};
  }
}

/// Whether a value is a literal, or chooses among a few of them by the indices.
[[nodiscard]] inline bool is_piecewise_constant(const scalar& value) {
  constexpr std::size_t largest = 16;
  const scalar_parts& parts = decompose(value);
  return literal_of(value) || (parts.kind == scalar_kind::choice && parts.size <= largest &&
                               decompose(parts.operands[0]).kind == scalar_kind::formula &&
                               is_piecewise_constant(parts.operands[1]) && is_piecewise_constant(parts.operands[2]));
}

[[nodiscard]] inline scalar folded_choice(condition test, const scalar& if_true, const scalar& if_false) {
  const auto are_alike = [](const scalar& a, const scalar& b) {
    return literal_of(a) && literal_of(b) && identical(element::real(*literal_of(a)), element::real(*literal_of(b))) &&
           identical(decompose(a).formula, decompose(b).formula);
  };
  if (if_true.type() == dtype::boolean && truth_of(if_true).known() && truth_of(if_false).known())
    return (test && truth_of(if_true)) || (!test && truth_of(if_false));
  if (const expr chosen = select(test, whole_formula(if_true), whole_formula(if_false));
      chosen.known() && is_integer(if_true.type()))
    return scalar_of(chosen, if_true.type());
  if (are_alike(if_true, if_false)) return if_true;
  // Two masks, one on top of the other, are one.
  for (const bool side : {true, false}) {
    const scalar_parts& inner = decompose(side ? if_true : if_false);
    const scalar& other = side ? if_false : if_true;
    const condition outer = side ? test : !test;
    if (inner.kind != scalar_kind::choice || !truth_of(inner.operands[0]).known()) continue;
    if (are_alike(inner.operands[2], other))
      return where(outer && truth_of(inner.operands[0]), inner.operands[1], other);
    if (are_alike(inner.operands[1], other))
      return where(outer && !truth_of(inner.operands[0]), inner.operands[2], other);
  }
  return where(test, if_true, if_false);
}

/// Applies a cast or an operation to each literal that its operands choose from. Unknown if one of them is more.
[[nodiscard]] inline scalar distributed(const scalar_parts& parts) {
  std::vector<scalar> operands = parts.operands;
  if (parts.kind == scalar_kind::cast && is_floating(parts.type) && operands[0].type() == dtype::boolean)
    return where(truth_of(operands[0]), scalar_of(1, parts.type), scalar_of(0, parts.type));
  if (!std::ranges::all_of(operands, is_piecewise_constant)) return {};
  const auto chooser = std::ranges::find_if(operands, [](const scalar& one) { return !literal_of(one); });
  if (chooser == operands.end()) return computed(parts);
  const scalar choice = *chooser;
  const auto branch = [&](std::size_t k) {
    *chooser = decompose(choice).operands[k];
    scalar_parts own = parts;
    own.operands = operands;
    return folded(std::move(own));
  };
  const scalar if_true = branch(1);
  return folded_choice(truth_of(decompose(choice).operands[0]), if_true, branch(2));
}

/// The sum of a formula over one index, where it rises evenly or is a step.
[[nodiscard]] inline expr sum_of(expr term, expr index) {
  const expr extent = extent_of(index), first = substitute(term, index, 0), slope = substitute(term, index, 1) - first;
  if (identical(term, first + slope * index)) return first * extent + slope * floor_div(extent * (extent - 1), 2);
  const expr_parts parts = decompose(term);
  if (parts.kind != expr_kind::select || mentions(parts.operands[1], index) || mentions(parts.operands[2], index))
    return {};
  expr begin = 0, end = extent;
  for (const condition part : conjuncts_of(condition(parts.operands[0]))) {
    const expr_node* test = match(part.form(), expr_kind::non_negative);
    const expr rest = test != nullptr ? substitute(test->operands[0], index, 0) : expr();
    if (test != nullptr && identical(test->operands[0], rest + index))
      begin = max(begin, -rest);
    else
      end = test != nullptr && identical(test->operands[0], rest - index) ? min(end, rest + 1) : expr();
  }
  return parts.operands[2] * extent + (parts.operands[1] - parts.operands[2]) * max(end - begin, 0);
}

[[nodiscard]] inline scalar folded_reduction(const scalar_parts& parts) {
  if (!proved(parts.when)) return {};
  expr total = whole_formula(parts.operands[0]);
  if (parts.how == reducer::sum && (is_integer(parts.type) || bounds(total).lo >= 0)) {
    for (std::size_t k = parts.indices.size(); k-- > 0 && total.known();) total = sum_of(total, parts.indices[k]);
    return held_in(total, parts.type);
  }
  const auto is_idle = [&](expr index) { return !mentions(total, index) && proved(extent_of(index) >= 1); };
  const bool picks = parts.how == reducer::max || parts.how == reducer::min;
  return picks && total.known() && std::ranges::all_of(parts.indices, is_idle) ? parts.operands[0] : scalar();
}

/// A part whose operands are folded already.
[[nodiscard]] inline scalar folded(scalar_parts parts) {
  scalar out;
  if (parts.kind == scalar_kind::cast || parts.kind == scalar_kind::operation) {
    out = distributed(parts);
    if (!out.known()) out = as_formula(parts);
  } else if (parts.kind == scalar_kind::choice && truth_of(parts.operands[0]).known()) {
    out = folded_choice(truth_of(parts.operands[0]), parts.operands[1], parts.operands[2]);
  } else if (parts.kind == scalar_kind::reduction) {
    out = folded_reduction(parts);
  }
  return out.known() ? out : tree_copier::remade(std::move(parts));
}

}  // namespace graft::detail
