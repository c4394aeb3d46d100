// A picture of a model's main graph, for Graphviz.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/ir/ge.hpp>
#include <graft/ir/order.hpp>

namespace graft {

/// `data_flow` leaves out the nodes that compute only with weights and sizes, and the shapes that a node hands on
/// unchanged. It needs an analysis to tell them apart.
enum class dot_detail : std::uint8_t { all, data_flow };

/// With `known`, an analysis of the same model, the edges carry types and shapes, a node whose output is not known
/// exactly is red, and one that has a guard is yellow. Nodes are grouped by the scopes in their names, such as
/// `/encoder/layer.0/`, or else by `nests`; a node that is in several is drawn in the first. Initializers are not
/// drawn.
[[nodiscard]] std::string write_dot(const model& source, const analysis* known = nullptr,
                                    dot_detail shown = dot_detail::all,
                                    std::span<const std::vector<node_id>> nests = {});

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/dot.ipp>
#endif
