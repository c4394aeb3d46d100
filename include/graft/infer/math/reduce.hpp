// Reductions, running totals and selection of the largest.
#pragma once

#include <graft/infer/math/broadcast.hpp>

namespace graft::math {

struct reduction {
  integer_list axes;
  bool keep_dims = true;
};

enum class reduced_dims : bool { dropped, kept };

/// No axes means all of them, or none if `empty_is_noop`.
[[nodiscard]] reduction reduction_of(node_context c, const integer_list& given, reduced_dims dims,
                                     bool empty_is_noop = false);

void reduce_shape(node_context c, const reduction& how);

/// Whether the axes, in input 1, are decided only at run time. The rank is then set, as far as it is known.
[[nodiscard]] bool reduces_unknown_axes(node_context c, bool keep_dims);

/// `identity` is the result for no elements. Reals are left alone, since their sum depends on its order.
void reduce_elements(node_context c, const reduction& how, binary_function combine, element identity);

/// For an operator whose dialect has a `reduction_of(context<Op>)`.
template <operator_type Op, binary_function Combine> struct reduction_kernel {
  static void apply(context<Op> c) {
    reduce_elements(c, reduction_of(c), Combine, Combine == add ? 0 : Combine == multiply ? 1 : element());
  }
};

/// Gives a sum of integers the ceiling that follows from that of its terms.
void bound_sum(node_context c, const reduction& how);

/// A running total along the axis in input 1.
void accumulate_elements(node_context c, binary_function combine, element identity, bool exclusive, bool reverse);

/// Values and indices. An unknown `k` is a size that the data decides.
void top_k_shape(node_context c, std::int64_t given_axis, expr k);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/reduce.ipp>
#endif
