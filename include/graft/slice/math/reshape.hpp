// Slicing through a change of shape that keeps the elements in order.
//
// The dims of the input and of the output are split into the shortest groups with equal products, since no element
// moves from one group to another. Within a group, a box of the output lies between two flat positions, and the answer
// is a box of the input that covers them.
#pragma once

#include <graft/slice/inferer.hpp>

namespace graft::math {

/// Dims are matched in groups of equal size, and each group is sliced on its own.
struct reshape_inferer {
  static void apply(region_context c);
};

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/slice/math/reshape.ipp>
#endif
