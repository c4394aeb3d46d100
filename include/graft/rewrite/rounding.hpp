// Where a change in the last bits of a value does not stay in the last bits of an output.
//
// An unknown operator counts as discontinuous. So do Sin, Cos and Tan, since their angle may be large.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/ir/order.hpp>

namespace graft {

/// For each value of the main graph, whether it feeds something discontinuous, such as a Floor, a comparison, an ArgMax
/// or a Cast to integers. The outputs of a node whose subgraph or function has such a thing count too.
[[nodiscard]] std::vector<bool> values_before_jumps(const analysis& known);

/// Those, and the values that feed an output which is an exponential, such as a Sigmoid. Such an output can be tiny
/// everywhere, and then its relative error is the absolute error of the logits, not their relative one.
[[nodiscard]] std::vector<bool> magnified_values(const analysis& known);

/// Whether one of a node's outputs is marked.
[[nodiscard]] inline bool makes_any(const node& op, const std::vector<bool>& marked) {
  return std::ranges::any_of(op.outputs,
                             [&](value_id id) { return to_index(id) < marked.size() && marked[to_index(id)]; });
}

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/rounding.ipp>
#endif
