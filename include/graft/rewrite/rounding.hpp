// Where a change in the last bits of a value does not stay in the last bits of an output.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/ir/order.hpp>

namespace graft {

/// For each value of the main graph, whether it feeds an output that is an exponential, such as a Sigmoid. Such an
/// output can be tiny everywhere, and then its relative error is the absolute error of the logits, not their relative
/// one.
[[nodiscard]] std::vector<bool> magnified_values(const analysis& known);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/rounding.ipp>
#endif
