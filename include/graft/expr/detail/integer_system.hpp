// Whether linear constraints have a solution in integers, by Pugh's Omega test.
//
// An equality is solved for a variable, after changes of variables that bring one of its coefficients to 1. An
// inequality is divided by the common factor of its coefficients, which rounds its constant down. Then one variable is
// eliminated by combining each of its lower bounds with each upper bound. Whatever solves the system solves those
// combinations, its real shadow, so if they have no solution neither has the system. The converse holds if each pair
// has a coefficient of
// 1. Otherwise a solution either leaves room for an integer between all bounds (the dark shadow), or lies within a few
// steps of one lower bound, and each such step is tried as an equality.
#pragma once

#include <algorithm>
#include <functional>
#include <graft/support/checked.hpp>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

namespace graft::detail {

/// What is left of the work that a proof may take.
class proof_budget {
 public:
  explicit proof_budget(std::size_t steps) : left_(steps) {}
  [[nodiscard]] bool spend(std::size_t steps) {
    left_ -= std::min(left_, steps);
    return left_ > 0;
  }

 private:
  std::size_t left_;
};

class integer_system {
 public:
  /// A coefficient for each variable, and then the constant. It says that their sum is at least 0.
  using row = std::vector<std::int64_t>;

  integer_system(std::vector<row> rows, proof_budget& budget) : rows_(std::move(rows)), budget_(&budget) {}

  /// False if there is a solution, and also if the budget runs out or a number grows too large.
  [[nodiscard]] bool is_unsolvable() && {
    for (;;) {
      if (!budget_->spend(rows_.size() * (rows_.empty() ? 0 : rows_[0].size()) + 1)) return false;
      std::optional<row> equality;
      if (!tidy(equality)) return true;
      if (rows_.empty()) return false;
      if (equality) {
        if (!substitute(std::move(*equality))) return false;
        continue;
      }
      const auto [variable, exact] = cheapest_variable();
      if (!exact) return is_unsolvable_by_shadows(variable);
      std::optional<std::vector<row>> rest = shadow(variable, shade::real);
      if (!rest) return false;
      rows_ = std::move(*rest);
    }
  }

 private:
  enum class shade : std::uint8_t { real, dark };

  /// Small enough that the sum of two products cannot overflow the wide type, and that negating is safe.
  [[nodiscard]] static bool store(std::int64_t& target, wide value) {
    target = static_cast<std::int64_t>(value);
    return value > -wide{int64_max} && value < int64_max;
  }

  [[nodiscard]] static std::span<const std::int64_t> coefficients(const row& r) { return {r.data(), r.size() - 1}; }

  /// Reduces each row, keeps the tightest of parallel ones, and finds two that make an equality. False if they clash.
  [[nodiscard]] bool tidy(std::optional<row>& equality) {
    bool holds = true;
    std::erase_if(rows_, [&](row& r) {
      std::int64_t common = 0;
      for (const std::int64_t coefficient : coefficients(r)) common = common == 1 ? 1 : std::gcd(common, coefficient);
      if (common > 1)
        for (std::int64_t& entry : r) entry = divide_down(entry, common);
      holds = holds && (common != 0 || r.back() >= 0);
      return common == 0;
    });
    std::sort(rows_.begin(), rows_.end());
    const auto parallel = [](const row& a, const row& b) { return std::equal(a.begin(), a.end() - 1, b.begin()); };
    rows_.erase(std::unique(rows_.begin(), rows_.end(), parallel), rows_.end());
    row opposite;
    for (const row& r : rows_) {
      opposite.assign(r.size(), int64_min);
      std::transform(r.begin(), r.end() - 1, opposite.begin(), std::negate());
      const auto twin = std::lower_bound(rows_.begin(), rows_.end(), opposite);
      if (twin == rows_.end() || !parallel(*twin, opposite)) continue;
      holds = holds && wide{r.back()} + twin->back() >= 0;
      if (wide{r.back()} + twin->back() == 0) equality = r;
    }
    return holds;
  }

  /// Removes a variable by way of `equality`, whose coefficients have no common factor. Its rows become 0 >= 0.
  [[nodiscard]] bool substitute(row equality) {
    const std::size_t constant = equality.size() - 1;
    for (;;) {
      std::size_t pivot = constant;
      for (std::size_t k = 0; k < constant; ++k)
        if (equality[k] != 0 && (pivot == constant || std::abs(equality[k]) < std::abs(equality[pivot]))) pivot = k;
      // As in Euclid's algorithm, multiples of the pivot's column reduce the others to their remainders.
      for (std::size_t k = 0; k <= constant; ++k) {
        const std::int64_t times = k != pivot ? equality[k] / equality[pivot] : 0;
        if (times == 0) continue;
        equality[k] -= times * equality[pivot];
        for (row& r : rows_)
          if (!store(r[k], r[k] - wide{times} * r[pivot])) return false;
      }
      if (std::abs(equality[pivot]) != 1) continue;
      for (row& r : rows_) r[pivot] = 0;  // nothing else is left of the equality
      return true;
    }
  }

  /// The one whose elimination makes the fewest rows, among those for which that is exact if there are any.
  [[nodiscard]] std::pair<std::size_t, bool> cheapest_variable() const {
    std::tuple best(true, int64_max, std::size_t{0});
    for (std::size_t k = 0; k + 1 < rows_[0].size(); ++k) {
      std::int64_t lower = 0, upper = 0, steepest_lower = 0, steepest_upper = 0;
      for (const row& r : rows_) {
        lower += r[k] > 0 ? 1 : 0;
        upper += r[k] < 0 ? 1 : 0;
        steepest_lower = std::max(steepest_lower, r[k]);
        steepest_upper = std::max(steepest_upper, -r[k]);
      }
      if (lower + upper > 0)
        best = std::min(best, std::tuple(steepest_lower > 1 && steepest_upper > 1, lower * upper - lower - upper, k));
    }
    return {std::get<2>(best), !std::get<0>(best)};
  }

  [[nodiscard]] std::optional<std::vector<row>> shadow(std::size_t variable, shade kind) const {
    std::vector<row> out, uppers;
    std::copy_if(rows_.begin(), rows_.end(), std::back_inserter(uppers), [&](const row& r) { return r[variable] < 0; });
    for (const row& lower : rows_) {
      if (lower[variable] == 0) out.push_back(lower);
      if (lower[variable] <= 0) continue;
      for (const row& upper : uppers) {
        if (!budget_->spend(lower.size())) return std::nullopt;
        const wide a = lower[variable], b = -upper[variable];
        row& sum = out.emplace_back(lower.size());
        for (std::size_t k = 0; k < sum.size(); ++k)
          if (!store(sum[k], b * lower[k] + a * upper[k])) return std::nullopt;
        if (kind == shade::dark && !store(sum.back(), sum.back() - (a - 1) * (b - 1))) return std::nullopt;
      }
    }
    return out;
  }

  [[nodiscard]] bool has_no_solution(std::optional<std::vector<row>> rows) const {
    return rows && integer_system(std::move(*rows), *budget_).is_unsolvable();
  }

  [[nodiscard]] bool is_unsolvable_by_shadows(std::size_t variable) const {
    if (has_no_solution(shadow(variable, shade::real))) return true;
    if (!has_no_solution(shadow(variable, shade::dark))) return false;
    wide steepest = 0;
    for (const row& r : rows_) steepest = std::max<wide>(steepest, -r[variable]);
    for (const row& lower : rows_) {
      const wide a = lower[variable];
      for (wide step = 0; a > 1 && step <= (a * steepest - a - steepest) / steepest; ++step) {
        std::vector<row> splinter = rows_;
        row at_least = lower, at_most(lower.size());
        if (!store(at_least.back(), lower.back() - step)) return false;
        std::transform(at_least.begin(), at_least.end(), at_most.begin(), std::negate());
        splinter.insert(splinter.end(), {at_least, at_most});
        if (!has_no_solution(std::move(splinter))) return false;
      }
    }
    return true;
  }

  std::vector<row> rows_;
  proof_budget* budget_;
};

}  // namespace graft::detail
