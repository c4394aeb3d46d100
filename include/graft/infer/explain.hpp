// Tracing an unknown shape back to where the knowledge was lost.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/ir/order.hpp>

namespace graft {

/// One sentence on how much is known of `value`, and if not all, at which node that was first lost and why.
[[nodiscard]] std::string explain(const analysis& known, value_id value);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/explain.ipp>
#endif
