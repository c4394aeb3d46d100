// Shapes of whole layers that more than one dialect has.
#pragma once

#include <graft/infer/math/broadcast.hpp>

namespace graft::math {

/// Names for `batch_first`.
struct leading_dim {
  enum : bool { time, batch };
};

/// Input 0 is the sequence, and inputs 5 and 6 are initial states. The outputs are all states, then the last ones.
void recurrent_shape(node_context c, std::string_view direction, expr hidden, bool batch_first);

/// Scores with the classes second, and labels. Output 1 is like the scores.
void loss_shape(node_context c, std::string_view reduction);

void grid_sample_shape(node_context c);

void determinant_shape(node_context c);

/// How many elements of an input are not zero, if it has a value.
[[nodiscard]] expr count_true(node_context c, std::size_t port);

namespace detail {
/// A symbol for the number of elements that are set, and the same one for each node that counts this value.
[[nodiscard]] expr size_of_mask(node_context c, std::size_t port, std::string_view hint);
}  // namespace detail

/// One row for each dim of input 0, and one column for each element that is not zero.
void nonzero_shape(node_context c);

/// Boxes, scores by class, and the most boxes to keep of a class.
void suppression_shape(node_context c);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/layers.ipp>
#endif
