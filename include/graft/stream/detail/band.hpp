// Which keys a query can see, from the condition under which a key is hidden.
#pragma once

#include <graft/expr/prove.hpp>
#include <graft/fuse/nest.hpp>
#include <graft/stream/value.hpp>
#include <numeric>

namespace graft::detail {

/// A mask of blocks repeats with a *period*. For each position in one, these say how far a visible key may lie from it.
class key_band {
 public:
  /// `hidden` is a condition on the symbols `query` and `key`.
  [[nodiscard]] static result<key_band> of(condition hidden, expr query, expr key) {
    key_band out;
    const std::int64_t period = period_of(hidden.form());
    if (period > longest_period)
      return failure({"its mask repeats only after more than ", longest_period, " positions"});
    for (std::int64_t place = 0; place < period; ++place) {
      const expr own = query * period + place;
      const condition there(substitute(hidden.form(), query, own));
      const std::optional<std::int64_t> ahead =
          least_distance([&](std::int64_t gap) { return provable(key <= own + gap || there); });
      if (!ahead)
        return failure({"graft finds no mask that hides all keys past some distance, so a query sees the future"});
      // A query that sees no key at all gets the mean of every one, if the mask is finite.
      if (!provable(!condition(substitute(there.form(), key, own))))
        return failure({"its mask may hide a query's own key"});
      out.ahead_.push_back(*ahead);
      out.back_.push_back(least_distance([&](std::int64_t gap) { return provable(key >= own - gap || there); }));
    }
    // Where no query gains from its place in the period, a step may start anywhere.
    if (std::ranges::min(out.ahead_) != out.most_ahead()) return out;
    out.back_ = {out.most_back()};
    out.ahead_.resize(1);
    return out;
  }

  [[nodiscard]] std::int64_t period() const { return std::ssize(ahead_); }
  [[nodiscard]] std::int64_t most_ahead() const { return std::ranges::max(ahead_); }
  /// Nothing if a query sees all earlier keys.
  [[nodiscard]] std::optional<std::int64_t> most_back() const {
    return std::ranges::min(back_).has_value() ? std::ranges::max(back_) : std::nullopt;
  }
  void look_back_at_most(std::int64_t distance) {
    for (std::optional<std::int64_t>& own : back_) own = std::min(own.value_or(distance), distance);
  }

  /// The keys that these queries see, where a step is a whole number of periods. Without a bound, they start with the
  /// queries.
  [[nodiscard]] moving_range keys_of(moving_range queries) const {
    std::int64_t first = queries.first, end = queries.end();
    for (std::int64_t k = 0; k < period(); ++k) {
      const std::int64_t early = queries.first + k, late = queries.end() - 1 - k;
      first = std::min(first, early - back_[to_index(remainder_down(early, period()))].value_or(0));
      end = std::max(end, late + 1 + ahead_[to_index(remainder_down(late, period()))]);
    }
    return {first, end - first};
  }

 private:
  static constexpr std::int64_t longest_period = 1024;

  [[nodiscard]] static std::int64_t period_of(expr formula) {
    const expr_parts parts = decompose(formula);
    std::int64_t period =
        parts.kind == expr_kind::floor_div
            ? std::clamp<std::int64_t>(parts.operands[1].constant().value_or(1), 1, longest_period + 1)
            : 1;
    for (const expr operand : parts.operands)
      period = std::min(std::lcm(period, period_of(operand)), longest_period + 1);
    return period;
  }

  [[nodiscard]] static std::optional<std::int64_t> least_distance(function_ref<bool(std::int64_t)> is_enough) {
    std::int64_t least = 0, most = limits::stream_chunk / 2;
    if (is_enough(0)) return 0;
    if (!is_enough(most)) return std::nullopt;
    while (most - least > 1) {
      const std::int64_t middle = std::min(least + (most - least) / 2, 2 * least + 8);
      (is_enough(middle) ? most : least) = middle;
    }
    return most;
  }

  std::vector<std::int64_t> ahead_;
  std::vector<std::optional<std::int64_t>> back_;
};

}  // namespace graft::detail
