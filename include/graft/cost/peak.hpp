// The largest of many formulas.
#pragma once

#include <graft/expr/print.hpp>
#include <graft/expr/walk.hpp>
#include <set>

namespace graft {

/// `e` at these sizes, with each size that the data decides at its worst. Nothing if that has no bound.
[[nodiscard]] std::optional<std::int64_t> at_most(expr e, const bindings& sizes = {});

/// For ranking formulas: the value where every size is some thousands.
[[nodiscard]] std::int64_t at_large_sizes(expr e);

/// Which formula is the largest may depend on the sizes, so it keeps each that is not proved to be below another.
class peak {
 public:
  void add(expr candidate);

  [[nodiscard]] std::span<const expr> cases() const { return cases_; }
  /// False once a candidate was unknown.
  [[nodiscard]] bool known() const { return known_; }
  /// The maximum of the cases; unknown if that is too long for one formula.
  [[nodiscard]] expr formula() const;
  /// The case that is the largest where all sizes are large.
  [[nodiscard]] expr at_large_sizes() const;
  [[nodiscard]] std::optional<std::int64_t> at_most(const bindings& sizes = {}) const;

 private:
  std::vector<expr> cases_{0};
  std::set<std::pair<const void*, std::int64_t>> seen_;
  bool known_ = true;
};

/// A Python expression, of any length.
[[nodiscard]] std::string to_python(const peak& highest);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/cost/peak.ipp>
#endif
