// Branches and loops, for every dialect.
//
// A branch that the sizes do not decide is inferred both ways, and the results are joined. A loop is inferred by
// induction. Its first iteration suggests that each carried size changes by the same amount every time. The body is
// then inferred once for a symbolic iteration on that guess. Where it gives the guess for the next iteration, the guess
// is proved. Any other part becomes unknown, and the proof is tried again without it.
#pragma once

#include <graft/expr/walk.hpp>
#include <graft/infer/join.hpp>
#include <graft/infer/math/arithmetic.hpp>
#include <graft/infer/rules.hpp>

namespace graft::math {

/// The facts that `body` returns, or none after a fault.
[[nodiscard]] std::span<const fact> run(node_context c, const graph* body, std::span<const fact> inputs,
                                        condition when);

void set_all(node_context c, std::span<const fact> results);

/// A size that the data decides inside one branch does not exist where the other runs. So each formula in such a size,
/// which is one born after `first_inner`, gives way to a symbol of the node's own.
void rename_inner_sizes(node_context c, std::span<fact> results, std::size_t first_inner);

/// Input 0 is the condition; both branches are given `inputs`.
void branch(node_context c, const graph* if_true, const graph* if_false, std::span<const fact> inputs);
/// For an operator that reads its condition in a way of its own.
void branch(node_context c, condition taken, const graph* if_true, const graph* if_false, std::span<const fact> inputs);

/// The values that a loop carries, as formulas in the number of the iteration.
class loop_analysis {
 public:
  /// One iteration: from the carried values to the next ones, and then whatever else the body returns.
  using iteration = function_ref<std::span<const fact>(expr index, std::span<const fact> carried, condition when)>;

  /// `entered` says where the body runs at least once.
  loop_analysis(node_context c, std::span<const fact> initial, condition entered, iteration iterate);

  /// A carried value after `trips` iterations, which may be unknown.
  [[nodiscard]] fact carried(std::size_t k, expr trips) const { return at(carried_[k], trips); }
  /// Result `k` of the body, as far as it is the same in every iteration.
  [[nodiscard]] fact invariant(std::size_t k) const;
  /// Result `k` of the body as a formula in `index()`.
  [[nodiscard]] fact varying(std::size_t k) const { return k < results_.size() ? outside(results_[k]) : fact{}; }
  [[nodiscard]] expr index() const { return index_; }

 private:
  [[nodiscard]] bool has_results() const;

  [[nodiscard]] fact at(const fact& inferred, expr trips) const;

  /// Without the symbols that were born inside the body, which stand for another size in each iteration.
  [[nodiscard]] fact outside(const fact& inferred) const;

  /// Guesses that every size goes on changing as it did in the first iteration.
  [[nodiscard]] fact extrapolated(const fact& before, const fact& after) const;

  /// Keeps of each guess what the body turns into the guess for the next iteration. True if that is all of it.
  bool confirm();

  /// Whether `kept`, which is `guess` joined with something else, has given up nothing of it.
  [[nodiscard]] static bool keeps_all(const fact& guess, const fact& kept);

  node_context c_;
  expr index_;
  std::vector<fact> carried_;
  std::span<const fact> results_;
};

/// `count` tensors like `item`, stacked along a new dim at `given_axis`.
[[nodiscard]] fact stacked(node_context c, const fact& item, expr count, std::int64_t given_axis = 0);

[[nodiscard]] fact scalar_of(node_context c, dtype type, element value);
[[nodiscard]] condition truth(const fact& inferred);

/// The first `index` from 0 on at which `goes_on` fails, if it is a bound that `index` runs into; otherwise unknown.
[[nodiscard]] expr first_failure(condition goes_on, expr index);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/control.ipp>
#endif
