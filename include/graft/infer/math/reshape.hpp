// Changes of shape that keep the elements in order, and transposition.
#pragma once

#include <graft/infer/math/dense.hpp>

namespace graft::math {

/// In `target`, -1 takes the remaining elements, and 0 copies the input's dim unless it is `literal_zero`.
void reshape(node_context c, const expr_list& target, bool literal_zero);

void flatten(node_context c, std::int64_t axis);

/// Without axes, every dim of 1 goes.
void squeeze(node_context c, const integer_list& axes);

void unsqueeze(node_context c, const integer_list& axes);

/// For each dim of the output, the dim of input 0. An empty list reverses them.
[[nodiscard]] integer_list permutation(node_context c, const integer_list& given);

void transpose_shape(node_context c, const integer_list& given);

void transpose_elements(node_context c, const integer_list& given);

/// Moves blocks of `block` by `block` pixels into the channels of an NCHW tensor, or back out of them.
void space_to_depth(node_context c, std::int64_t block);

void depth_to_space(node_context c, std::int64_t block);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/reshape.ipp>
#endif
