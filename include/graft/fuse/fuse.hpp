// Grouping the steps of a program into loop nests.
//
// - A view is a step that only loads. It joins every reader, and so does a value that is a formula in its indices.
//   Where a position divides a loop by a factor of its extent, the loop is split in two.
// - Any other step joins its readers if they lie in one nest, and then compute each element once. A step without a
//   division, a lookup or a function such as `exp` may be computed three times.
// - A contraction takes in the pointwise work after it. Any other reduction also takes in the work before it.
// - A stage of a definition is stored. A running sum becomes a recurrence, so that it takes linear time.
#pragma once

#include <functional>
#include <graft/fuse/nest.hpp>

namespace graft {

/// What a host has to say. A function that is not set says no.
struct fusion_policy {
  /// Whether a node of a model is left alone for a kernel of the host. With an IR of your own, call `add_kernel`.
  std::function<bool(node_id)> claims_node{};
  /// Whether the host has a kernel for a contraction. Pointwise work after it still joins its nest, but a view before
  /// it only does if each position stays a sum of multiples of the reduced indices.
  std::function<bool(node_id, const contraction&)> claims_contraction{};
  /// Whether the result of the first node has to be stored before the second reads it.
  std::function<bool(node_id, node_id)> vetoes{};
};

struct fused_program {
  loop_program program;
  std::vector<loop_nest> nests{};  // in an order in which they can run; what no output needs is left out
};

[[nodiscard]] fused_program fuse(loop_program program, const fusion_policy& policy = {});
[[nodiscard]] fused_program fuse(const analysis& known, const fusion_policy& policy = {});

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/fuse/fuse.ipp>
#endif
