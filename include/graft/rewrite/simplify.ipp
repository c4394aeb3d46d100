#pragma once

#include <graft/rewrite/detail/folding.hpp>
#include <graft/rewrite/detail/merging.hpp>
#include <graft/rewrite/detail/sizes.hpp>
#include <graft/rewrite/simplify.hpp>

namespace graft {

namespace detail {

/// Sweeps over a model until nothing changes, with a new analysis for each sweep.
class simplifier {
 public:
  simplifier(const inference_table& rules, const rewrite_table<simplification>& rewrites,
             const simplify_options& options)
      : rules_(rules), rewrites_(rewrites), options_(options) {}

  result<simplified_model> run(model source) && {
    constexpr std::size_t most_rounds = 2 * limits::nesting;
    if (const result<> prepared = prepare(source); !prepared) return prepared.error();
    for (std::size_t round = 0;; ++round) {
      const result<analysis> known = infer(source, rules_, basis_.options);
      if (!known) return known.error();
      for (std::string& item : taken_for_granted(*known, options_.sizes))
        if (std::find(assumed_.begin(), assumed_.end(), item) == assumed_.end()) assumed_.push_back(std::move(item));
      std::optional<model> next = round < most_rounds ? reduce_nodes(*known) : std::nullopt;
      if (!next && round < most_rounds) next = rebuild_sizes(*known);
      if (!next) {
        annotate(source, *known);
        set_assumptions(source, assumed_);
        return simplified_model{std::move(source), std::move(warnings_), withheld_folds_};
      }
      source = std::move(*next);
    }
  }

 private:
  result<> prepare(model& source) {
    inference_options sizes = options_.sizes;
    sizes.keep_subgraphs = true;
    const result<analysis> usual = infer(source, rules_, sizes);
    if (!usual) return usual.error();
    result<rewriting_basis> basis = basis_for_rewriting(*usual, rules_, sizes);
    if (!basis) return basis.error();
    basis_ = std::move(*basis);
    warnings_ = usual->warnings();
    most_bytes_ = bytes_of_tensors(source) + to_signed(std::min<std::size_t>(options_.most_growth, int64_max / 2));
    drop_stale_shapes(source, *usual);
    return {};
  }

  /// Nothing if the sweep changes nothing.
  [[nodiscard]] std::optional<model> reduce_nodes(const analysis& known) {
    graph_editor editor(known, rules_);
    editor.seldom_zero = basis_.seldom_zero;
    const std::vector<bool> magnified =
        options_.weights == weight_folding::unless_magnified ? magnified_values(known) : std::vector<bool>();
    constant_pool constants(editor);
    constant_folder folder(editor, most_bytes_ - bytes_of_tensors(known.source()));
    common_nodes twins(editor);
    editor.sweep([&](node& op) {
      const std::size_t result = op.outputs.empty() ? magnified.size() : to_index(op.outputs[0]);
      editor.exact = options_.weights == weight_folding::never || (result < magnified.size() && magnified[result]);
      constants.share(op);
      if (editor.is_pure(op) && (folder.fold(op) || twins.merge(op))) return;
      if (!editor.is_renaming(op)) apply_rewrite(editor, rewrites_, op);
    });
    withheld_folds_ = editor.withheld();
    for (const std::string& size : editor.excluded_zeros()) assumed_.push_back(size + " >= 1");
    const bool changed = editor.changed();
    model out = std::move(editor).finish();
    const auto parts = [](const model& m) { return m.main.nodes.size() + m.main.initializers.size(); };
    return changed || parts(out) < parts(known.source()) ? std::optional(std::move(out)) : std::nullopt;
  }

  /// Nothing unless it saves nodes, so that simplifying comes to an end.
  [[nodiscard]] std::optional<model> rebuild_sizes(const analysis& known) const {
    // Before opset 7, arithmetic does not broadcast as the builder needs.
    if (opset_of(known.source().opsets, "").value_or(0) < 7) return std::nullopt;
    graph_editor editor(known, rules_);
    size_builder sizes(editor);
    editor.sweep([&](node& op) { sizes.visit(op); });
    model out = std::move(editor).finish();
    const auto computing = [](const model& m) {
      return std::count_if(m.main.nodes.begin(), m.main.nodes.end(),
                           [](const node& op) { return op.type != "Constant"; });
    };
    return computing(out) < computing(known.source()) ? std::optional(std::move(out)) : std::nullopt;
  }

  const inference_table& rules_;
  const rewrite_table<simplification>& rewrites_;
  const simplify_options& options_;
  rewriting_basis basis_;
  std::vector<std::string> assumed_, warnings_;
  std::int64_t most_bytes_ = 0;  // of all tensors
  std::size_t withheld_folds_ = 0;
};

}  // namespace detail

GRAFT_INLINE result<simplified_model> simplify_with_report(model source, const inference_table& rules,
                                                           const rewrite_table<simplification>& rewrites,
                                                           const simplify_options& options) {
  if (source.dialect != dialect::onnx)
    return failure(error_kind::request, {"only ONNX models can be simplified; lower this one to ONNX first"});
  return detail::simplifier(rules, rewrites, options).run(std::move(source));
}

GRAFT_INLINE result<model> simplify(model source, const inference_table& rules,
                                    const rewrite_table<simplification>& rewrites, const simplify_options& options) {
  result<simplified_model> out = simplify_with_report(std::move(source), rules, rewrites, options);
  if (!out) return out.error();
  return std::move(out->model);
}

}  // namespace graft
