// Which keys a query can see, from the condition under which a key is hidden.
#pragma once

#include <graft/expr/index.hpp>
#include <graft/expr/prove.hpp>
#include <graft/support/checked.hpp>
#include <graft/support/result.hpp>
#include <graft/support/text.hpp>
#include <numeric>

namespace graft::detail {

/// A mask of blocks repeats with a *period*. For each position in one, these say how far a visible key may lie from it.
class key_band {
 public:
  /// `hidden` is a condition on the symbols `query` and `key`.
  [[nodiscard]] static result<key_band> of(condition hidden, expr query, expr key) {
    key_band out;
    const std::int64_t period =
        std::lcm(period_in(hidden.form(), query, longest_period), period_in(hidden.form(), key, longest_period));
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

  /// The first key that the queries from `begin` up to `end` see, and the one after the last. Those are a whole number
  /// of periods. Without a bound, the keys start with the queries.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> keys_of(std::int64_t begin, std::int64_t end) const {
    std::pair out(begin, end);
    for (std::int64_t k = 0; k < period(); ++k) {
      const std::int64_t early = begin + k, late = end - 1 - k;
      out.first = std::min(out.first, early - back_[to_index(remainder_down(early, period()))].value_or(0));
      out.second = std::max(out.second, late + 1 + ahead_[to_index(remainder_down(late, period()))]);
    }
    return out;
  }

 private:
  static constexpr std::int64_t longest_period = 1024;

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
