// The ends of a range in a normal form. A beginning is the largest of a few plain formulas, such as `(a - 9) // 4` and
// 0, and an end the smallest. Without it each layer would wrap the formula in a clamp, and each branch double it.
#pragma once

#include <graft/expr/prove.hpp>
#include <graft/expr/walk.hpp>

namespace graft::detail {

/// The formulas of which `e` is the `kind`, which is min or max. Adding, scaling up and dividing all keep their order.
[[nodiscard]] inline std::vector<expr> candidates_of(expr e, expr_kind kind) {
  constexpr std::size_t most = 8;
  const summand* clamped = nullptr;
  for (const summand& part : terms_of(e)) {
    const bool holds_clamp =
        part.factor->branches != 0 && (part.factor->kind == kind || constant_divisor(part.factor) != 0);
    if (holds_clamp && part.coefficient > 0 && !part.factor->exact && clamped == nullptr) clamped = &part;
  }
  if (clamped == nullptr) return {e};
  std::vector<expr> inner;
  if (const std::int64_t divisor = constant_divisor(clamped->factor); divisor != 0) {
    for (const expr one : candidates_of(clamped->factor->operands[0], kind)) inner.push_back(floor_div(one, divisor));
  } else {
    for (const expr operand : clamped->factor->operands)
      for (const expr one : candidates_of(operand, kind)) inner.push_back(one);
  }
  const expr rest = e - clamped->coefficient * whole(clamped->factor);
  for (expr& one : inner) one = rest + clamped->coefficient * one;
  const bool is_usable = inner.size() <= most && std::ranges::all_of(inner, [](expr one) { return one.known(); });
  return is_usable ? inner : std::vector{e};
}

/// Whether `a` is at least as large as `b`, for the kind max; at most as large, for min.
[[nodiscard]] inline bool prevails(expr a, expr b, expr_kind kind) {
  const condition claim = kind == expr_kind::max ? a >= b : a <= b;
  // The algebra does not compare quotients. Formulas in different symbols are not worth the prover's time.
  const bool are_akin = a.node() != nullptr && b.node() != nullptr && a.node()->symbols == b.node()->symbols;
  return proved(claim) || (are_akin && !refuted(claim) && provable(claim, limits::proof_steps / 100));
}

[[nodiscard]] inline expr extremum_of(expr_kind kind, expr a, expr b) {
  return kind == expr_kind::max ? max(a, b) : min(a, b);
}

/// `e` clamped by `limit`.
[[nodiscard]] inline expr clamped(expr e, expr limit, expr_kind kind) {
  if (e.node() == nullptr || e.node()->branches == 0 || !limit.known()) return extremum_of(kind, e, limit);
  std::vector<expr> kept{limit};
  for (const expr next : candidates_of(e, kind)) {
    if (std::ranges::any_of(kept, [&](expr old) { return prevails(old, next, kind); })) continue;
    std::erase_if(kept, [&](expr old) { return prevails(next, old, kind); });
    kept.push_back(next);
  }
  expr out = kept[0];
  for (const expr one : kept) out = extremum_of(kind, out, one);
  return out;
}

/// Of two ends that are each a `kind` of formulas, the one that reaches further.
[[nodiscard]] inline expr looser(expr a, expr b, expr_kind kind) {
  const auto is_tighter = [&](expr tight, expr loose) {
    const std::vector<expr> own = candidates_of(tight, kind), others = candidates_of(loose, kind);
    return std::ranges::all_of(others, [&](expr other) {
      return std::ranges::any_of(own, [&](expr one) { return prevails(one, other, kind); });
    });
  };
  const bool are_formulas = a.node() != nullptr && b.node() != nullptr;
  if (are_formulas && is_tighter(a, b)) return b;
  if (are_formulas && is_tighter(b, a)) return a;
  return kind == expr_kind::max ? min(a, b) : max(a, b);
}

}  // namespace graft::detail
