// Rewriting a model to compute the same with fewer nodes.
//
// `simplify` and `tile` keep a model's interface:
// - Inputs keep their dims' names and denotations.
// - Opsets stay. New nodes exist at the model's opset, and have names that were free. If a domain is imported twice,
//   the higher version counts.
// - Before IR version 4 a weight is also listed as an input. That input comes and goes with its weight.
// - A quantization annotation keeps its scale and zero point. It goes when its value does, and so does a sharding spec.
// - If a stored shape is wrong, or a fixed input size is replaced, every stored size that is not proved is dropped.
//
// Whatever `weight_folding` allows, two constants are not merged if the result would swallow an epsilon or leave the
// normal range of float32. Running sums of reals, recurrences and attention are not folded, since runtimes differ on
// them.
#pragma once

#include <graft/infer/annotate.hpp>
#include <graft/infer/infer.hpp>
#include <graft/infer/rewriting.hpp>
#include <graft/ir/assumptions.hpp>
#include <graft/rewrite/checks.hpp>
#include <graft/rewrite/rewrite.hpp>
#include <graft/rewrite/rounding.hpp>

namespace graft {

/// Where to apply the rewrites that change the last bits of a result, such as folding a normalization into weights.
enum class weight_folding : std::uint8_t {
  never,
  unless_magnified,  // see `magnified_values`
  always
};

struct simplify_options {
  /// Facts that the result may rely on. They are recorded in its metadata, under `assumptions_key`.
  inference_options sizes{};
  /// How many bytes all folded tensors together may add to the file.
  std::size_t most_growth = 65536;
  weight_folding weights = weight_folding::unless_magnified;
  /// The names of rewrites to leave out. One that `rewrites_of` does not list is refused.
  std::set<std::string, std::less<>> skip{};
  checking checks = checking::by_nodes;
  /// Whether, at dynamic sizes, the chains of nodes stay that onnxruntime's transformer optimizer would fuse.
  bool spares_fusions = false;
};

struct simplified_model {
  graft::model model;
  std::vector<std::string> warnings{};
  /// How many folds into weights `simplify_options::weights` has prevented.
  std::size_t withheld_folds = 0;
  /// How often each rewrite was applied.
  std::map<std::string, std::size_t, std::less<>> applied{};
  std::vector<std::string> unasked{};    // those of its assumptions that `simplify_options::sizes` does not state
  std::vector<std::string> unchecked{};  // the conditions outside which the result may give other numbers
};

/// The steps that are part of every simplification, and then the named rewrites of the set.
[[nodiscard]] std::vector<named_rewrite> rewrites_of(const rewrite_set& rewrites);

namespace detail {
/// All but `finish_rewrite`, for a verb that goes on from the result.
result<simplified_model> simplify_prepared(const prepared_model& origin, const rewrite_set& rewrites,
                                           const simplify_options& options);
}  // namespace detail

/// As `simplify`, with what there is to say about the result.
result<simplified_model> simplify_with_report(model source, const inference_table& rules, const rewrite_set& rewrites,
                                              const simplify_options& options = {});

/// An ONNX model that computes the same wherever `source` runs, with its shapes written in. Outside its
/// assumptions it fails.
result<model> simplify(model source, const inference_table& rules, const rewrite_set& rewrites,
                       const simplify_options& options = {});

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/simplify.ipp>
#endif
