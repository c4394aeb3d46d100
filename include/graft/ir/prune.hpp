// Removing what no output needs.
#pragma once

#include <graft/ir/functions.hpp>
#include <graft/ir/order.hpp>

namespace graft {

/// For each value, whether the outputs need it. The search does not go past the graph's inputs, even where a node
/// defines one.
[[nodiscard]] std::vector<bool> needed_values(const graph& source);

/// Drops the nodes, initializers and stored types that the outputs do not need.
void prune(graph& target);

/// Drops the functions that the main graph does not call, directly or through others.
void prune_functions(model& target);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/ir/prune.ipp>
#endif
