// The true sizes of a padded model, and the fixed extent that stores each formula in them.
#pragma once

#include <graft/expr/prove.hpp>
#include <graft/rewrite/indexed.hpp>

namespace graft::detail {

class true_sizes final : public stored_sizes {
 public:
  true_sizes() = default;
  true_sizes(const true_sizes&) = delete;
  true_sizes& operator=(const true_sizes&) = delete;
  ~true_sizes() = default;

  void bound(expr symbol, std::int64_t most) { most_[symbol] = most; }
  [[nodiscard]] bool is_bounded(expr symbol) const { return most_.contains(symbol); }
  void define(expr symbol, value_id value) { values_[symbol] = value; }
  [[nodiscard]] bool is_defined(expr size) const {
    return size.known() && !any_symbol(size, [&](expr symbol) { return !values_.contains(symbol); });
  }

  [[nodiscard]] value_id value_of(expr symbol) override {
    return values_.contains(symbol) ? values_.at(symbol) : value_id::none;
  }

  /// The least number that is proved to bound it. A dim is never stored empty.
  [[nodiscard]] expr stored(expr size) override {
    if (size.node() == nullptr) return size;
    const auto [entry, is_new] = stored_.try_emplace(size);
    if (!is_new) return entry->second;
    const arena::scope supposed(*size.node()->owner);
    const bindings largest = assume_bounds(size);
    const interval range = bounds(simplified(size));
    std::int64_t enough = range.hi, too_few = range.lo - (range.lo > int64_min ? 1 : 0);
    if (enough == int64_max) return entry->second = expr();
    // Most sizes are largest where their symbols are.
    for (std::int64_t tried = std::clamp(evaluate(size, largest).value_or(enough), range.lo, enough), round = 0;
         enough > too_few + 1; ++round) {
      (tried == enough || provable(simplified(size) <= tried, limits::proof_steps / 100) ? enough : too_few) = tried;
      tried = round == 0 && tried == enough ? enough - 1 : std::midpoint(too_few + 1, enough - 1);
    }
    return entry->second = range.lo >= 0 ? std::max<std::int64_t>(enough, 1) : enough;
  }

  [[nodiscard]] bool always_holds(condition claim) const {
    if (claim.form().node() == nullptr) return proved(claim);
    const arena::scope supposed(*claim.form().node()->owner);
    (void)assume_bounds(claim.form());
    return provable(claim);
  }

 private:
  /// Of the symbols of a formula. The result has each bound by its name.
  [[nodiscard]] bindings assume_bounds(expr formula) const {
    bindings largest;
    for (const expr symbol : symbols_of(formula)) {
      if (!is_bounded(symbol)) continue;
      (void)assume(symbol <= most_.at(symbol));
      largest.emplace(symbol_name(symbol), most_.at(symbol));
    }
    return largest;
  }
  std::unordered_map<expr, std::int64_t> most_;
  std::unordered_map<expr, value_id> values_;
  std::unordered_map<expr, expr> stored_;
};

}  // namespace graft::detail
