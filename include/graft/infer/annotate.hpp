// Writing what was inferred into a model, where other tools look for shapes.
#pragma once

#include <graft/expr/ge_spelling.hpp>
#include <graft/infer/analysis.hpp>
#include <graft/ir/order.hpp>

namespace graft {

/// Formulas become dim names. A size that was lost stays blank.
[[nodiscard]] value_type to_value_type(const fact& known);

/// Sets the type, the dims and their formulas in a GE descriptor, and the formulas of a short list of integers.
void describe_port(descriptor& port, const fact& known);

namespace detail {
/// `out` is the analysed model, or a copy of it.
void annotate(model& out, const analysis& known);
}  // namespace detail

/// A copy of the analysed model with the inferred types on its inputs, its outputs and all values between.
[[nodiscard]] model annotated(const analysis& known);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/annotate.ipp>
#endif
