// Grouping the steps of a program into loop nests.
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
