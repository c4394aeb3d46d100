// Reading and writing the elements of small tensors by position. Every kernel is built on these.
#pragma once

#include <graft/expr/walk.hpp>
#include <graft/infer/context.hpp>

namespace graft::math {

using position = integer_list;

/// The elements of an input of constant dims. Where it has no value they read as unknown.
class dense {
 public:
  dense(node_context c, std::size_t port);

  [[nodiscard]] const integer_list& dims() const { return dims_; }

  /// The element at `at`, which is aligned at the last dim and broadcasts.
  [[nodiscard]] element operator()(const position& at) const;

 private:
  integer_list dims_;
  std::span<const element> elements_;
};

/// Steps to the next position in row-major order; false after the last.
bool advance(position& at, const integer_list& dims);

/// Computes each element of an output whose dims have been set.
void fill(node_context c, std::size_t port, function_ref<element(const position&)> compute);

/// Output 0, whose dims have been set, holds the elements of input 0 in the same order.
void keep_elements(node_context c);

/// The smallest and the largest element of an integer input; either may be unknown.
[[nodiscard]] std::pair<expr, expr> extremes(node_context c, std::size_t port);

/// Output 0 has these dims, and each element of input 0 occurs in it unless it is empty.
void rearrange(node_context c, const shape& dims);

[[nodiscard]] shape part_of(const shape& dims, std::size_t first, std::size_t last = limits::rank);

[[nodiscard]] shape joined(shape first, const shape& second);

[[nodiscard]] shape with(shape dims, std::size_t axis, expr size);

[[nodiscard]] integer_list count_up(std::size_t first, std::size_t last);

[[nodiscard]] expr_list as_exprs(const integer_list& numbers);

/// Sizes that a model computes, as dims.
[[nodiscard]] shape as_dims(node_context c, const expr_list& sizes);
/// The dims that an input lists. One that is only known to lie under a ceiling gets a symbol.
[[nodiscard]] shape listed_dims(node_context c, std::size_t port);
/// A bound on all elements of an input. Its ceiling leaves out those that are known.
[[nodiscard]] inline expr ceiling_of_all(const fact& input) { return input.has_value ? expr() : input.ceiling; }

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/dense.ipp>
#endif
