// Who defines and who reads each value: the verifier and the topological sort.
#pragma once

#include <graft/ir/graph.hpp>
#include <unordered_map>

namespace graft {

/// For each value, the node that defines it, or `none`.
[[nodiscard]] std::vector<node_id> producers(const graph& source);

/// For each value, whether it is an input or an initializer.
[[nodiscard]] std::vector<bool> given_values(const graph& source);

[[nodiscard]] std::vector<std::string_view> captures(const node& op);

/// The names that `source` reads but does not define, each once.
[[nodiscard]] std::vector<std::string_view> captures(const graph& source);

/// The values of `owner` that `op` reads, directly or from inside its subgraphs.
[[nodiscard]] value_list values_read(const graph& owner, const node& op);

/// The nodes, each after those that it depends on, and otherwise as they stand. A cycle is an error.
[[nodiscard]] result<std::vector<node_id>> topological_order(const graph& source);

/// Puts the nodes in topological order.
result<> sort_nodes(graph& target);

namespace detail {
result<> verify_definitions(const graph& source);
}  // namespace detail

/// Checks that every value is defined exactly once and that there is no cycle, in subgraphs too.
result<> verify(const graph& source);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/ir/order.ipp>
#endif
