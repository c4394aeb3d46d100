// The largest of many formulas.
#pragma once

#include <graft/expr/assume.hpp>
#include <graft/expr/print.hpp>
#include <graft/expr/walk.hpp>
#include <unordered_set>

namespace graft {

/// `e` at these sizes, with each size that the data decides at its worst. Nothing if that has no bound.
[[nodiscard]] inline std::optional<std::int64_t> at_most(expr e, const bindings& sizes = {}) {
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

/// For ranking formulas: the value where every size is some thousands.
[[nodiscard]] inline std::int64_t at_large_sizes(expr e) {
  constexpr std::int64_t large = 4096;
  return substitute(e, [](expr) { return expr(large); }).constant().value_or(int64_max);
}

/// Which formula is the largest may depend on the sizes, so it keeps each that is not proved to be below another.
class peak {
 public:
  void add(expr candidate) {
    constexpr std::size_t most_compared = 32;  // which keeps this linear
    known_ = known_ && candidate.known();
    if (!candidate.known() || (!candidate.is_constant() && !seen_.insert(candidate).second)) return;
    const auto recent = cases_.end() - to_signed(std::min(cases_.size(), most_compared));
    if (std::any_of(recent, cases_.end(), [&](expr other) { return proved(other >= candidate); })) return;
    cases_.erase(std::remove_if(recent, cases_.end(), [&](expr other) { return proved(candidate >= other); }),
                 cases_.end());
    cases_.push_back(candidate);
  }

  [[nodiscard]] std::span<const expr> cases() const { return cases_; }
  /// False once a candidate was unknown.
  [[nodiscard]] bool known() const { return known_; }
  /// The maximum of the cases; unknown if that is too long for one formula.
  [[nodiscard]] expr formula() const {
    expr out = cases_[0];
    for (const expr other : cases_) out = max(out, other);
    return known_ ? out : expr();
  }
  /// The case that is the largest where all sizes are large.
  [[nodiscard]] expr at_large_sizes() const {
    return *std::ranges::max_element(
        cases_, [](expr a, expr b) { return graft::at_large_sizes(a) < graft::at_large_sizes(b); });
  }
  [[nodiscard]] std::optional<std::int64_t> at_most(const bindings& sizes = {}) const {
    std::int64_t out = 0;
    for (const expr one : cases_) {
      const std::optional<std::int64_t> bytes = graft::at_most(one, sizes);
      if (!bytes || !known_) return std::nullopt;
      out = std::max(out, *bytes);
    }
    return out;
  }

 private:
  std::vector<expr> cases_{0};
  std::unordered_set<expr> seen_;
  bool known_ = true;
};

/// A Python expression, of any length.
[[nodiscard]] inline std::string to_python(const peak& highest) {
  std::vector<std::string> cases;
  for (const expr one : highest.cases()) cases.push_back(to_python(one));
  return cases.size() == 1 ? cases[0] : concat({"max(", join(cases), ")"});
}

}  // namespace graft
