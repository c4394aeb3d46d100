#pragma once

#include <graft/rewrite/detail/folding.hpp>
#include <graft/rewrite/detail/sizes.hpp>
#include <graft/rewrite/simplify.hpp>

namespace graft {

GRAFT_INLINE std::string to_string(const inference_options& sizes) {
  std::vector<std::string> facts;
  for (const auto& [name, dims] : sizes.inputs) {
    std::vector<std::string> listed;
    for (const dimension& dim : dims) listed.push_back(dim.size ? std::to_string(*dim.size) : dim.name.value_or("?"));
    facts.push_back(concat({name, " is [", join(listed), "]"}));
  }
  for (const auto& [name, size] : sizes.sizes) facts.push_back(concat({name, " == ", size}));
  facts.insert(facts.end(), sizes.assumptions.begin(), sizes.assumptions.end());
  return join(facts, "; ");
}

namespace detail {

[[nodiscard]] inline std::pair<std::size_t, std::size_t> bulk(const model& source) {
  return {source.main.nodes.size(), source.main.initializers.size()};
}

/// Nothing if the sweep changes nothing.
[[nodiscard]] inline std::optional<model> reduce_nodes(const analysis& known, const inference_table& rules,
                                                       const rewrite_table<simplification>& rewrites,
                                                       const simplify_options& options, std::size_t& withheld_folds) {
  graph_editor editor(known, rules);
  const std::vector<bool> magnified =
      options.weights == weight_folding::unless_magnified ? magnified_values(known) : std::vector<bool>();
  folder constants(editor, options.most_growth);
  editor.sweep([&](node& op) {
    const std::size_t result = op.outputs.empty() ? magnified.size() : to_index(op.outputs[0]);
    editor.exact = options.weights == weight_folding::never || (result < magnified.size() && magnified[result]);
    constants.share_constants(op);
    if (editor.is_pure(op) && (constants.fold(op) || constants.merge(op))) return;
    if (!editor.is_renaming(op)) apply_rewrite(editor, rewrites, op);
  });
  withheld_folds = editor.withheld();
  const bool changed = editor.changed();
  model out = std::move(editor).finish();
  return changed || bulk(out) < bulk(known.source()) ? std::optional(std::move(out)) : std::nullopt;
}

/// Nothing unless it saves nodes, so that simplifying comes to an end.
[[nodiscard]] inline std::optional<model> rebuild_sizes(const analysis& known, const inference_table& rules) {
  graph_editor editor(known, rules);
  size_builder sizes(editor);
  editor.sweep([&](node& op) { sizes.visit(op); });
  model out = std::move(editor).finish();
  const auto computing = [](const model& m) {
    return std::count_if(m.main.nodes.begin(), m.main.nodes.end(),
                         [](const node& op) { return op.type != "Constant"; });
  };
  return computing(out) < computing(known.source()) ? std::optional(std::move(out)) : std::nullopt;
}

inline void record_assumptions(model& target, const std::string& facts) {
  if (facts.empty()) return;
  const auto old = std::find_if(target.metadata.begin(), target.metadata.end(),
                                [](const auto& entry) { return entry.first == assumptions_key; });
  if (old == target.metadata.end())
    target.metadata.emplace_back(assumptions_key, facts);
  else if (old->second.find(facts) == std::string::npos)
    old->second += "; " + facts;
}

}  // namespace detail

GRAFT_INLINE result<simplified_model> simplify_with_report(model source, const inference_table& rules,
                                                           const rewrite_table<simplification>& rewrites,
                                                           const simplify_options& options) {
  constexpr std::size_t most_rounds = 2 * limits::nesting;
  if (source.dialect != dialect::onnx)
    return failure(error_kind::request, {"only ONNX models can be simplified; lower this one to ONNX first"});
  inference_options sizes = options.sizes;
  sizes.keep_subgraphs = true;
  std::size_t withheld_folds = 0;
  for (std::size_t round = 0;; ++round) {
    const result<analysis> known = infer(source, rules, sizes);
    if (!known) return known.error();
    // A cache stays one that may be empty, even if the node that showed it to be a cache goes.
    for (const declaration& input : round == 0 ? source.main.inputs : std::vector<declaration>())
      for (const expr dim : (*known)[input.value].dims)
        if (!symbol_name(dim).empty() && declared_range(dim).lo == 0) sizes.may_be_zero.emplace(symbol_name(dim));
    std::optional<model> next =
        round < most_rounds ? detail::reduce_nodes(*known, rules, rewrites, options, withheld_folds) : std::nullopt;
    if (!next && round < most_rounds) next = detail::rebuild_sizes(*known, rules);
    if (!next) {
      detail::annotate(source, *known);
      detail::record_assumptions(source, to_string(options.sizes));
      return simplified_model{std::move(source), known->warnings(), withheld_folds};
    }
    source = std::move(*next);
  }
}

GRAFT_INLINE result<model> simplify(model source, const inference_table& rules,
                                    const rewrite_table<simplification>& rewrites, const simplify_options& options) {
  result<simplified_model> out = simplify_with_report(std::move(source), rules, rewrites, options);
  if (!out) return out.error();
  return std::move(out->model);
}

}  // namespace graft
