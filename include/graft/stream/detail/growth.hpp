// How a formula in the length of a signal behaves once the signal is long.
//
// Sums, quotients and remainders by constants, minima and maxima all end up *periodic*: some number of further input
// positions always adds the same amount. So a question about all long signals is settled by evaluating one period.
#pragma once

#include <graft/expr/prove.hpp>
#include <graft/expr/walk.hpp>
#include <graft/support/text.hpp>
#include <numeric>

namespace graft::detail {

class growth {
 public:
  /// Nothing if `e` has another symbol than `time`, or is not proved to grow in proportion to it.
  [[nodiscard]] static std::optional<growth> of(expr e, expr time) {
    const std::optional<growth> guess = guessed(e, time);
    if (!guess || e.is_constant()) return guess;
    const expr length = guess->any_number("long signal", far);
    return provable(equal(guess->at(length + guess->period_), guess->at(length) + guess->gain_)) ? guess : std::nullopt;
  }

  /// It grows by `gain` for each `period` positions of the input.
  [[nodiscard]] std::int64_t period() const { return period_; }
  [[nodiscard]] std::int64_t gain() const { return gain_; }
  /// Whether a whole number of periods gives that many gains, and nothing more or less.
  [[nodiscard]] bool is_proportional() const {
    if (gain_ <= 0) return false;
    const expr periods = any_number("periods", 1);
    return provable(equal(at(periods * period_), periods * gain_));
  }

  /// For a formula that does not grow: its largest value where the length is long, and a multiple of `step`. A short
  /// signal may give more.
  [[nodiscard]] std::int64_t most(std::int64_t step) const {
    std::int64_t out = int64_min;
    for (std::int64_t k = 0; k < period_ / std::gcd(period_, step); ++k)
      out = std::max(out, at((far / step + k) * step).value_or(0));
    return out;
  }

 private:
  static constexpr std::int64_t far = std::int64_t{1} << 30, longest_period = std::int64_t{1} << 22;

  /// The period follows from the divisors, and the gain from three points.
  [[nodiscard]] static std::optional<growth> guessed(expr e, expr time) {
    if (!e.known() || any_symbol(e, [&](expr symbol) { return !identical(symbol, time); })) return std::nullopt;
    growth out(e, time);
    const std::vector<expr> operands = e.is_constant() ? std::vector<expr>() : decompose(e).operands;
    std::optional<growth> first;
    for (const expr operand : operands) {
      const std::optional<growth> inner = guessed(operand, time);
      if (!inner) return std::nullopt;
      out.period_ = std::lcm(out.period_, inner->period_);
      if (out.period_ > longest_period) return std::nullopt;
      if (!first) first = inner;
    }
    if (const expr_kind kind = decompose(e).kind; first && (kind == expr_kind::floor_div || kind == expr_kind::mod)) {
      const std::int64_t divisor = operands[1].constant().value_or(0);
      if (divisor <= 0 || divisor > longest_period) return std::nullopt;
      out.period_ = first->period_ * (divisor / std::gcd(divisor, first->gain_));
    }
    if (out.period_ > longest_period) return std::nullopt;
    const std::optional<std::int64_t> a = out.at(far), b = out.at(far + out.period_), c = out.at(far + 2 * out.period_);
    if (!a || !b || !c || *c - *b != *b - *a || std::abs(*b - *a) > longest_period) return std::nullopt;
    out.gain_ = *b - *a;
    return out;
  }

  growth(expr e, expr time) : formula_(e), time_(time) {}
  [[nodiscard]] std::optional<std::int64_t> at(std::int64_t length) const {
    return evaluate(formula_, {{std::string(symbol_name(time_)), length}});
  }

  [[nodiscard]] expr at(expr length) const { return substitute(formula_, time_, length); }
  /// A symbol of which nothing is assumed.
  [[nodiscard]] expr any_number(std::string_view name, std::int64_t least) const {
    return time_.node()->owner->symbol(concat({name, "?"}), {least, limits::stream_length}, symbol_origin::lost);
  }

  expr formula_, time_;
  std::int64_t period_ = 1, gain_ = 0;
};

}  // namespace graft::detail
