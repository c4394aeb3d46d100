// What a rewrite may rely on. A report takes input sizes to be positive and float32 not to round, because its formulas
// would otherwise be unreadable. A rewritten model has to be right wherever the original runs, so it gets an analysis
// of its own.
#pragma once

#include <graft/infer/analysis.hpp>

namespace graft {

struct rewriting_basis {
  /// For `infer`, on the model and on everything that it is rewritten to.
  inference_options options;
  /// The input sizes that can be 0, though neither a cache nor an assumption suggests that they will be.
  std::set<std::string, std::less<>> seldom_zero{};
};

/// `usual` is the analysis that `options` give.
result<rewriting_basis> basis_for_rewriting(const analysis& usual, const inference_table& rules,
                                            const inference_options& options);

/// The options as a person would state them; empty if there are none.
[[nodiscard]] std::string to_string(const inference_options& sizes);

namespace detail {
/// The names of the input sizes of a report, each with whether the report takes it to be positive.
using size_signs = std::map<std::string, bool, std::less<>>;
[[nodiscard]] size_signs input_sizes_of(const analysis& usual);

struct analysed_basis {
  rewriting_basis basis;
  analysis known;  // what its options give
};

/// `basis_for_rewriting` and then `infer`. That is one walk less if the model needs none of its sizes to be positive.
result<analysed_basis> analyse_for_rewriting(const model& source, const size_signs& sizes, const inference_table& rules,
                                             const inference_options& options);

/// What a model that is rewritten with this analysis takes for granted, for `set_assumptions`.
[[nodiscard]] std::vector<std::string> taken_for_granted(const analysis& known, const inference_options& options);
}  // namespace detail

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/rewriting.ipp>
#endif
