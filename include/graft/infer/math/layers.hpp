// Shapes of whole layers that more than one dialect has.
#pragma once

#include <graft/infer/math/broadcast.hpp>

namespace graft::math {

enum class leading_dim : bool { time, batch };

/// Input 0 is the sequence, and inputs 5 and 6 are initial states. The outputs are all states, then the last ones.
inline void recurrent_shape(node_context c, std::string_view direction, expr hidden, leading_dim leader) {
  const shape x = c.dims(0, 3, 3);
  const expr directions = direction == "bidirectional" ? 2 : 1;
  c.require(hidden >= 0, {"expected a hidden size, found ", hidden});
  const shape state = leader == leading_dim::batch ? shape{x[0], directions, hidden} : shape{directions, x[1], hidden};
  expect_dims(c, 5, state);
  expect_dims(c, 6, state);
  c.set(0,
        leader == leading_dim::batch ? shape{x[0], x[1], directions, hidden} : shape{x[0], directions, x[1], hidden});
  c.set(1, state);
  c.set(2, state);
}

/// Scores with the classes second, and labels. Output 1 is like the scores.
inline void loss_shape(node_context c, std::string_view reduction) {
  if (reduction != "none") c.set(0, shape());
  shape labels = c.dims(0, 2);
  labels.erase(1);
  expect_dims(c, 1, labels);
  if (reduction == "none") c.set(0, labels);
  c.set(1, c.dims(0));
}

inline void grid_sample_shape(node_context c) {
  const shape x = c.dims(0, 3), grid = c.dims(1, x.size(), x.size());
  c.same(grid.back(), to_signed(x.size()) - 2, "numbers of coordinates and of spatial dims");
  c.set(0, joined({c.same(x[0], grid[0], "batch sizes"), x[1]}, part_of(grid, 1, grid.size() - 1)));
}

inline void determinant_shape(node_context c) {
  const shape x = c.dims(0, 2);
  c.same(x[x.size() - 2], x.back(), "rows and columns");
  c.set(0, part_of(x, 0, x.size() - 2));
}

/// How many elements of an input are not zero, if it has a value.
[[nodiscard]] inline expr count_true(node_context c, std::size_t port) {
  if (!c.has_value(port)) return {};
  expr count = 0;
  for (const element item : c.value(port)) count += as_integer(truth(item));
  return count;
}

namespace detail {
/// A symbol for the number of elements that are set, and the same one for each node that counts this value.
[[nodiscard]] inline expr size_of_mask(node_context c, std::size_t port, std::string_view hint) {
  const fact& mask = c.input(port);
  const auto found = c.space().true_counts.find(mask.serial);
  if (found != c.space().true_counts.end()) return found->second;
  const expr size = c.data_size(hint, mask.ranked ? product(mask.dims) : expr());
  if (mask.serial != 0 && !size.is_constant()) c.space().true_counts.emplace(mask.serial, size);
  return size;
}
}  // namespace detail

/// One row for each dim of input 0, and one column for each element that is not zero.
inline void nonzero_shape(node_context c) {
  const bool ranked = c.input(0).ranked;
  expr count = count_true(c, 0);
  if (ranked && proved(c.input(0).least() > 0)) count = product(c.dims(0));
  // For a scalar the specification gives no rows, and onnxruntime one.
  c.set(0, {ranked && c.rank(0) > 0 ? to_signed(c.rank(0)) : expr(),
            count.known() ? count : detail::size_of_mask(c, 0, "nonzero")});
}

/// Boxes, scores by class, and the most boxes to keep of a class.
inline void suppression_shape(node_context c) {
  const shape scores = c.input(1).ranked ? c.dims(1, 3, 3) : shape();
  if (scores.size() == 3) expect_dims(c, 0, {scores[0], scores[2], 4});
  const expr allowed = c.has(2) ? max(c.scalar(2), 0) : 0;
  const expr each = allowed.known() && !proved(allowed >= 1 << 30) ? min(scores[2], allowed) : scores[2];
  c.set(0, {c.data_size("selected", scores[0] * scores[1] * each), 3});
}

}  // namespace graft::math
