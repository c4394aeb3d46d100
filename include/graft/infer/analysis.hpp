// The result of inference on a model.
#pragma once

#include <graft/expr/walk.hpp>
#include <graft/infer/rules.hpp>
#include <graft/ir/model.hpp>
#include <graft/registry/resolve.hpp>
#include <graft/support/progress.hpp>
#include <set>
#include <unordered_map>

namespace graft {

namespace detail {
struct analysis_mode {
  analysis_purpose purpose = analysis_purpose::report;
  /// Whether an analysis for a rewrite may presume that sizes are too small for float32 to round, or for an integer to
  /// wrap.
  bool presumes_exact_floats = false, presumes_no_wrap = true;
  /// Whether it may presume that of sizes too that the data decides, since the rewrite gives them bounds.
  bool bounds_data_sizes = false;
  /// Whether a report takes a dim that is named `past + seq` for that formula.
  bool reads_formula_names = true;
  /// If this is false, assumptions are only listed, so that the guards show what the nodes themselves enforce.
  bool assumes = true;
  /// Whether `prepare` needs all the guards of its probe, and not only the sizes that they keep from 0.
  bool probes_every_node = false;
  /// If this is set, the walk ends after so many nodes of the main graph. The later values stay unknown.
  std::optional<std::size_t> most_nodes{};
  /// If this is set, it gets the faults of the main graph's nodes, and inference goes on with their outputs unknown.
  std::vector<error>* faults = nullptr;
};
}  // namespace detail

struct inference_options {
  /// Dims, as numbers or names, in place of those that the model declares.
  std::map<std::string, std::vector<dimension>, std::less<>> inputs{};
  bindings sizes{};
  /// Conditions on the input sizes, such as `height % 32 == 0`. One that admits 0, `n >= 0`, lets that size be 0.
  std::vector<std::string> assumptions{};
  /// Symbols that may be 0 besides; those that no input has are ignored.
  std::set<std::string, std::less<>> may_be_zero{};
  value_limits limits{};
  /// Whether to keep facts about the values inside subgraphs, for `analysis::facts_in`.
  bool keep_subgraphs = false;
  /// For the passes. `prepare` sets it together with the sizes that may be 0.
  detail::analysis_mode mode{};
  /// Told of the progress of this analysis, and of the pass that it is part of. It must outlive the call.
  progress_monitor* monitor = nullptr;
};

/// A condition on the input sizes that is taken for granted.
struct assumption {
  condition holds;
  std::string text;  // as it was stated
};

/// Why a node's outputs are not fully known.
struct loss {
  std::string reason;
  value_id blamed = value_id::none;  // the input whose rank or value was missed
};

/// How much is known of the values that the nodes of the main graph compute.
struct coverage {
  std::size_t computed = 0, trusted = 0;
  std::vector<value_id> vague{};  // those that are not exact, in topological order
};

namespace detail {

class inference_pass;

/// The inputs of a model once the user's options are applied.
struct bound_inputs {
  std::vector<value_type> types;  // by input
  /// The name that the model gives a symbol's dim, where that is no identifier.
  std::map<std::string, std::string, std::less<>> spellings;
  std::set<std::string, std::less<>> replaced_names;
  /// A dim that repeats the name of an earlier one is its *namesake*. In an analysis for a rewrite it has a symbol of
  /// its own. By the name of that symbol, this gives the symbol of the earlier dim.
  std::map<std::string, expr, std::less<>> namesakes;
  /// The dims that a report takes for the formulas which their names spell, by the identifiers of those names.
  std::map<std::string, expr, std::less<>> formulas;
  /// All assumptions that are conditions: the model's own, and the user's.
  std::vector<assumption> conditions;
  /// The user's assumptions about sizes that the data decides, which have no symbols yet.
  std::vector<std::string> later;
  /// Those of the model's own assumptions that still say something, in the new names.
  std::vector<std::string> assumptions;
  /// A size that the model fixes was replaced, or two that it ties were parted, so the shapes that it stores are for
  /// other inputs.
  bool resized = false;
};
}  // namespace detail

/// It refers to the model, which must outlive it and stay as it is. Use each analysis from one thread at a time.
class analysis {
 public:
  analysis() = default;
  analysis(analysis&&) = default;
  analysis& operator=(analysis&&) = default;

  [[nodiscard]] const model& source() const { return *source_; }
  [[nodiscard]] const operator_resolver& operators() const { return *operators_; }
  /// The table that the analysis was made with, which has to be alive still.
  [[nodiscard]] const inference_table& rules() const { return *rules_; }
  /// The operator of a node, from `rules`.
  [[nodiscard]] inference_table::row operator_of(const node& op) const { return operators_->resolve(op, *rules_).row; }
  /// All false for an operator that graft does not know.
  [[nodiscard]] operator_properties properties_of(const node& op) const {
    const inference_table::row found = operator_of(op);
    return found ? found.entry->properties : operator_properties{};
  }
  /// False if the limits on nesting kept the analysis out of some graph, so that `facts_in` may not cover every call.
  [[nodiscard]] bool has_seen_every_call() const { return has_seen_every_call_; }
  /// Not const, since even reading a formula fills caches. Put calls of rules inside a `trial_scope`.
  [[nodiscard]] workspace& space() const { return *space_; }

  /// Of a value of the main graph.
  [[nodiscard]] const fact& operator[](value_id id) const& {
    return to_index(id) < facts_.size() ? facts_[to_index(id)] : unknown;
  }
  [[nodiscard]] const fact& operator[](std::string_view name) const& {
    return (*this)[source_->main.values.find(name)];
  }
  /// The fact would outlive the analysis that holds its dims.
  const fact& operator[](value_id) const&& = delete;
  const fact& operator[](std::string_view) const&& = delete;

  /// By value, what holds on every run of a graph; empty for a subgraph that cannot run, or without `keep_subgraphs`.
  [[nodiscard]] std::span<const fact> facts_in(const graph& part) const;

  [[nodiscard]] const std::vector<guard>& guards() const { return space_->guards; }
  /// Bounds past which the model still runs, but the formulas may not hold. Each names the node that it comes from.
  [[nodiscard]] const std::vector<guard>& presumptions() const { return presumptions_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return space_->warnings; }
  [[nodiscard]] const graft::coverage& coverage() const { return coverage_; }
  /// The nodes of the main graph in topological order.
  [[nodiscard]] std::span<const node_id> order() const { return order_; }
  [[nodiscard]] const loss* loss_at(node_id id) const;

  /// An error that names the first thing that these sizes break: a lower bound, an assumption, or a guard or a
  /// presumption with its node. Conditions on other symbols pass.
  result<> check(const bindings& sizes) const;

  /// The symbols of the inputs' dims, each once. `declared_range` gives the least that each may be.
  [[nodiscard]] std::vector<expr> input_sizes() const;

  /// For the passes that write models.
  [[nodiscard]] const detail::bound_inputs& bound_inputs() const { return inputs_; }

 private:
  friend class detail::inference_pass;
  static constexpr fact unknown{};

  const model* source_ = nullptr;
  std::optional<operator_resolver> operators_;
  std::optional<inference_table> rules_;
  bool has_seen_every_call_ = true;
  std::unique_ptr<workspace> space_ = std::make_unique<workspace>();
  std::vector<fact> facts_;
  std::vector<node_id> order_;
  graft::coverage coverage_;
  std::vector<guard> presumptions_;
  detail::bound_inputs inputs_;
  std::unordered_map<node_id, loss> losses_;
  std::unordered_map<const graph*, std::vector<fact>> subgraphs_;
};

namespace detail {
/// The sizes that `options` give to the symbols of an analysis that was made without them.
/// Nothing if they replace a size that the model fixes, or part two that it ties, since its guards are then for another
/// model.
[[nodiscard]] inline std::optional<bindings> given_sizes(const analysis& general, const inference_options& options) {
  bindings sizes = options.sizes, of_inputs;
  for (const auto& [name, dims] : options.inputs) {
    const std::span<const expr> declared = general[name].dims;
    if (general[name].ranked && declared.size() != dims.size()) return std::nullopt;
    for (std::size_t k = 0; k < std::min(dims.size(), declared.size()); ++k) {
      if (declared[k].is_constant() && dims[k].size != declared[k].offset()) return std::nullopt;
      const std::string_view symbol = symbol_name(declared[k]);
      if (dims[k].size && !symbol.empty() && of_inputs.emplace(symbol, *dims[k].size).first->second != *dims[k].size)
        return std::nullopt;
    }
  }
  sizes.merge(of_inputs);
  return sizes;
}

/// `relation` stands between the node and the condition in the error.
result<> check_conditions(const std::vector<guard>& conditions, const bindings& sizes, const char* relation);
/// A guard is simplified with the help of the others, and may then fail only because one of them does. So each symbol
/// is blamed once, by the condition with the fewest symbols.
[[nodiscard]] std::vector<error> broken_conditions(const std::vector<guard>& conditions, const bindings& sizes,
                                                   const char* relation);
}  // namespace detail

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/analysis.ipp>
#endif
