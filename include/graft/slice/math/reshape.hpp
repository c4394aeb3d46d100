// Slicing through a change of shape that keeps the elements in order.
//
// The dims of the input and of the output are split into the shortest groups with equal products, since no element
// moves from one group to another. Within a group, a box of the output lies between two flat positions, and the answer
// is a box of the input that covers them.
#pragma once

#include <graft/slice/inferer.hpp>

namespace graft::math {

namespace detail {
/// The box around the elements from flat position `first` to `last` of a tensor of these dims.
[[nodiscard]] region box_of_run(const shape& dims, expr first, expr last);
}  // namespace detail

/// Dims are matched in groups of equal size, and each group is sliced on its own.
struct reshape_inferer {
  static void apply(region_context c);

 private:
  /// How many leading dims of each hold the same, positive number of elements.
  static std::pair<std::size_t, std::size_t> group(const shape& from, const shape& to);
};

void slice_depth_to_space(region_context c, std::int64_t block, bool channel_major);

void slice_space_to_depth(region_context c, std::int64_t block);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/slice/math/reshape.ipp>
#endif
