// What a rewrite may rely on. A report takes input sizes to be positive, dims of one name to be equal, and float32 not
// to round, because its formulas would otherwise be unreadable. A rewritten model has to be right wherever the original
// runs, so it gets an analysis of its own.
//
// `simplify` and `lower` rely on no presumption about float32, so sizes that a model computes in floats go on being
// computed that way. New nodes do not reshape, cut or join tensors of the types that only store quantized numbers, such
// as int4 and float8, since runtimes lack the operators. Tiles and streams also leave bfloat16, complex numbers and
// strings whole.
#pragma once

#include <graft/infer/analysis.hpp>

namespace graft {

/// A model with all that a verb needs in order to rewrite it. Copies share the model and the analyses.
struct prepared_model {
  /// It holds at every size at which the model runs, within `assumptions`.
  std::shared_ptr<const analysis> known;
  /// They give such an analysis of whatever the model is rewritten to.
  inference_options options;
  /// What the result takes for granted, for `set_assumptions`.
  std::vector<std::string> assumptions;
  /// In this analysis every size may be 0. Of a long model it may cover only the inputs and the first nodes.
  std::shared_ptr<const analysis> probe;

  [[nodiscard]] const model& source() const { return known->source(); }
};

/// It drops the stored shapes that are stale, and infers again only if the model needs some size to be positive.
result<prepared_model> prepare(model source, const inference_table& rules, const inference_options& options = {});

/// The analysis that `infer` gives for a report, whose formulas are short. A model of fixed sizes has it already.
result<std::shared_ptr<const analysis>> usual_analysis(const prepared_model& origin, inference_options options);

struct rewriting_basis {
  /// For `infer`, on the model and on everything that it is rewritten to.
  inference_options options;
};

/// Only the options, for a model that the caller keeps. `usual` is the analysis that `options` give.
result<rewriting_basis> basis_for_rewriting(const analysis& usual, const inference_table& rules,
                                            const inference_options& options);

/// The options as a person would state them; empty if there are none.
[[nodiscard]] std::string to_string(const inference_options& sizes);

namespace detail {
/// An analysis that owns its model.
result<std::shared_ptr<const analysis>> infer_shared(std::shared_ptr<const model> source, const inference_table& rules,
                                                     const inference_options& options);

/// What a model that is rewritten with this analysis takes for granted.
[[nodiscard]] std::vector<std::string> taken_for_granted(const analysis& known, const inference_options& options);
}  // namespace detail

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/rewriting.ipp>
#endif
