// Dims that only share a name. `bound_inputs::namesakes` says what they are.
#pragma once

#include <graft/infer/analysis.hpp>

namespace graft {

/// `e` as a reader sees it, with each name as one symbol.
[[nodiscard]] inline expr joining_namesakes(const analysis& known, expr e) {
  const auto& namesakes = known.bound_inputs().namesakes;
  return substitute(e, [&](expr symbol) {
    const auto found = namesakes.find(symbol_name(symbol));
    return found != namesakes.end() ? found->second : symbol;
  });
}

/// A dim as a file shows it: with its namesakes joined, unless that makes it a number or unknown.
[[nodiscard]] inline expr shown_dim(const analysis& known, expr dim) {
  const expr joined = joining_namesakes(known, dim);
  return joined.node() != nullptr ? joined : dim;
}

/// The namesakes that meet in a broadcast. They are nearly always equal, but one of them may be 1.
class broadcast_namesakes {
 public:
  explicit broadcast_namesakes(const analysis& known) {
    if (known.bound_inputs().namesakes.empty()) return;
    for (const guard& needed : known.guards()) {
      const expr cases = needed.holds.form();
      if (decompose(cases).kind != expr_kind::any || !proved(simplified(condition(joining_namesakes(known, cases)))))
        continue;
      std::map<std::string_view, expr> by_name;
      for (const expr symbol : symbols_of(cases))
        join(symbol, by_name.try_emplace(symbol_name(joining_namesakes(known, symbol)), symbol).first->second);
    }
  }

  /// The assumptions that make all that meet equal.
  [[nodiscard]] std::vector<std::string> ties() const {
    std::vector<std::string> out;
    out.reserve(earlier_.size());
    for (const auto& [name, other] : earlier_) out.push_back(concat({name, " == ", earliest(other)}));
    return out;
  }

 private:
  [[nodiscard]] expr earliest(expr symbol) const {
    while (earlier_.contains(symbol_name(symbol))) symbol = earlier_.at(symbol_name(symbol));
    return symbol;
  }

  void join(expr a, expr b) {
    const auto [first, second] = std::minmax({earliest(a), earliest(b)}, detail::created_before);
    if (!first.is_same_formula(second)) earlier_[symbol_name(second)] = first;
  }

  std::map<std::string_view, expr> earlier_;
};

}  // namespace graft
