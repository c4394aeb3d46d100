// A picture of a model's main graph, for Graphviz.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/ir/ge.hpp>
#include <graft/ir/order.hpp>

namespace graft {

/// With `known`, an analysis of the same model, the edges carry types and shapes. Initializers are not drawn.
[[nodiscard]] std::string write_dot(const model& source, const analysis* known = nullptr);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/dot.ipp>
#endif
