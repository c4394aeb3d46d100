// Writing what was inferred into a model, where other tools look for shapes.
#pragma once

#include <graft/expr/ge_spelling.hpp>
#include <graft/infer/analysis.hpp>
#include <graft/ir/order.hpp>

namespace graft {

/// Formulas become dim names. A size that was lost stays blank.
[[nodiscard]] value_type to_value_type(const fact& inferred);

/// Sets the type, the dims and their formulas in a GE descriptor, and the formulas of a short list of integers.
void describe_port(descriptor& port, const fact& inferred);

namespace detail {
/// A size as a descriptor spells it. Nothing if GE has no spelling for it, or if it was lost.
[[nodiscard]] std::optional<std::string> spelled_for_ge(expr size);

/// The entry of a `shape_range` for a dim within these bounds.
[[nodiscard]] std::vector<std::int64_t> to_ge_range(interval sizes);

/// For the descriptor of a Data operator, after `describe_port`.
void name_input_dims(descriptor& port, const fact& inferred);

/// `out` is an edited copy of the model that `known` analyses for a rewrite, and `about` describes its values. The
/// model's interface stays as it is declared, but for output dims that are proved constant.
void annotate(model& out, const analysis& known, function_ref<const fact&(value_id)> about);

/// Whether the analysis contradicts a stored shape, or a fixed input size was replaced.
[[nodiscard]] bool has_stale_shapes(const analysis& known);
/// Removes every stored size that the analysis does not prove. `out` is the analysed model, or a copy of it.
void keep_proved_shapes(model& out, const analysis& known);

}  // namespace detail

/// A copy of the analysed model with the inferred types on its inputs, its outputs and all values between. Runtimes
/// trust those, so they hold at every size: also at 0, and outside the analysis' assumptions.
[[nodiscard]] model annotated(const analysis& known);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/annotate.ipp>
#endif
