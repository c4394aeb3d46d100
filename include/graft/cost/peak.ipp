#pragma once

#include <graft/cost/peak.hpp>

namespace graft {

GRAFT_INLINE std::optional<std::int64_t> at_most(expr e, const bindings& sizes) {
  if (!e.known() || e.is_constant()) return e.constant();
  if (const std::optional<std::int64_t> exact = evaluate(e, sizes)) return exact;
  const expr rest = substitute(e, [&](expr symbol) {
    const auto given = sizes.find(symbol_name(symbol));
    return given != sizes.end() ? expr(given->second) : symbol;
  });
  if (rest.node() == nullptr) return rest.constant();
  const arena::scope supposed(*rest.node()->owner);
  for (const expr symbol : symbols_of(rest))
    if (const std::optional<std::int64_t> most = at_most(data_bound(symbol), sizes)) (void)assume(symbol <= *most);
  const bool lacks_input = any_symbol(rest, [](expr symbol) { return origin_of(symbol) != symbol_origin::data; });
  return rest.known() && !lacks_input && bounds(rest).hi < int64_max ? std::optional(bounds(rest).hi) : std::nullopt;
}

GRAFT_INLINE void peak::add(expr candidate) {
  constexpr std::size_t most_compared = 32;  // which keeps this linear
  known_ = known_ && candidate.known();
  if (!candidate.known() || (!candidate.is_constant() && !seen_.emplace(candidate.node(), candidate.offset()).second))
    return;
  const auto recent = cases_.end() - to_signed(std::min(cases_.size(), most_compared));
  if (std::any_of(recent, cases_.end(), [&](expr other) { return proved(other >= candidate); })) return;
  cases_.erase(std::remove_if(recent, cases_.end(), [&](expr other) { return proved(candidate >= other); }),
               cases_.end());
  cases_.push_back(candidate);
}

GRAFT_INLINE expr peak::formula() const {
  expr out = cases_[0];
  for (const expr other : cases_) out = max(out, other);
  return known_ ? out : expr();
}

GRAFT_INLINE std::int64_t at_large_sizes(expr e) {
  constexpr std::int64_t large = 4096;
  return substitute(e, [](expr) { return expr(large); }).constant().value_or(int64_max);
}

GRAFT_INLINE expr peak::at_large_sizes() const {
  return *std::max_element(cases_.begin(), cases_.end(),
                           [](expr a, expr b) { return graft::at_large_sizes(a) < graft::at_large_sizes(b); });
}

GRAFT_INLINE std::optional<std::int64_t> peak::at_most(const bindings& sizes) const {
  std::int64_t out = 0;
  for (const expr one : cases_) {
    const std::optional<std::int64_t> bytes = graft::at_most(one, sizes);
    if (!bytes || !known_) return std::nullopt;
    out = std::max(out, *bytes);
  }
  return out;
}

GRAFT_INLINE std::string to_python(const peak& highest) {
  std::vector<std::string> cases;
  for (const expr one : highest.cases()) cases.push_back(to_python(one));
  return cases.size() == 1 ? cases[0] : concat({"max(", join(cases), ")"});
}

}  // namespace graft
