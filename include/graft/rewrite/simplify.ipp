#pragma once

#include <graft/ir/references.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/rewrite/simplify/rounds.hpp>

namespace graft {

namespace detail {

/// Simplifies the graphs of a model. It analyses the result again only where that can tell more: after a branch was
/// inlined, or if some value was not known exactly.
class simplifier {
 public:
  simplifier(const prepared_model& origin, const rewrite_set& rewrites, const simplify_options& options)
      : origin_(origin),
        rules_(origin.known->rules()),
        options_(options),
        shared_{rewrites, options, to_signed(std::min<std::size_t>(options.most_growth, int64_max / 2))} {}

  result<simplified_model> run() && {
    std::shared_ptr<const analysis> known = origin_.known;
    for (std::size_t round = 1;; ++round) {
      for (std::string& item : taken_for_granted(*known, origin_.options)) assumed_.push_back(std::move(item));
      for (std::string& item : taken_for_granted(*known, {})) unasked_.insert(std::move(item));
      graph_editor editor(*known, rules_);
      shared_.withheld = 0;
      is_outdated_ = false;
      model out = simplify_graphs(editor);
      const bool may_know_more =
          !known->coverage().vague.empty() && out.main.nodes.size() < known->source().main.nodes.size();
      if (!(is_outdated_ || may_know_more) || shared_.has_given_up || round == 2 * limits::nesting) {
        annotate(out, *known, [&](value_id id) -> const fact& { return editor.about(id); });
        return report(std::move(out));
      }
      const auto next = infer_shared(std::make_shared<const model>(std::move(out)), rules_, origin_.options);
      if (!next) return next.error();
      known = *next;
    }
  }

 private:
  [[nodiscard]] model simplify_graphs(graph_editor& editor) {
    const analysis& known = editor.known();
    const std::vector<bool> magnified =
        options_.weights == weight_folding::unless_magnified ? magnified_values(known) : std::vector<bool>();
    const auto is_exact = [&](const node& op) {
      return options_.weights == weight_folding::never || makes_any(op, magnified);
    };
    model out = with_main(known.source(), simplified_graph(editor, is_exact));
    if (out.functions.empty()) return out;
    // A function is shared by its callers, so it keeps its roundings if any node does.
    const bool keeps_bits =
        options_.weights == weight_folding::never || std::ranges::find(magnified, true) != magnified.end();
    const bool knows_calls = knows_every_call(known);
    for (std::size_t k = 0; k < out.functions.size(); ++k) {
      const function& callee = known.source().functions[k];
      if (!knows_calls || known.facts_in(callee.body).empty() || opset_of(callee.opsets, "").value_or(0) < 9) continue;
      graph_editor inner(known, rules_, callee, known.facts_in(callee.body));
      out.functions[k].body = simplified_graph(inner, [&](const node&) { return keeps_bits; });
    }
    return out;
  }

  [[nodiscard]] graph simplified_graph(graph_editor& editor, function_ref<bool(const node&)> is_exact) {
    graph_simplifier(editor, shared_, is_exact).run();
    is_outdated_ = is_outdated_ || editor.outdates_analysis();
    return editor.finish_graph();
  }

  /// Whether the facts of each function's body hold in all its calls. The analysis does not enter the subgraphs of an
  /// operator that it does not know.
  [[nodiscard]] static bool knows_every_call(const analysis& known) {
    bool knows = known.has_seen_every_call() && enters_subgraphs(known, known.source().main);
    for (const function& callee : known.source().functions) knows = knows && enters_subgraphs(known, callee.body);
    return knows;
  }

  [[nodiscard]] static bool enters_subgraphs(const analysis& known, const graph& body) {
    bool enters = true;
    for (const node& op : body.nodes)
      for_each_subgraph(
          op, [&](const graph& inner) { enters = enters && known.operator_of(op) && enters_subgraphs(known, inner); });
    return enters;
  }

  [[nodiscard]] simplified_model report(model out) {
    std::vector<std::string> warnings = origin_.known->warnings();
    set_assumptions(out, assumed_);
    // onnx reads raw bytes into an array that is read-only, and RKNN's compiler writes into the target of a Reshape.
    for (initializer& weight : out.main.initializers)
      if (tensor& list = weight.data; list.type == dtype::int64 && list.storage == tensor_storage::raw &&
                                      list.dims.size() == 1 && list.dims[0] <= to_signed(limits::rank))
        list.storage = tensor_storage::typed;
    if (shared_.has_given_up || is_outdated_)
      warnings.emplace_back("the rewrites did not come to an end, so the result may not be the simplest");
    return {std::move(out),
            std::move(warnings),
            shared_.withheld,
            std::move(shared_.applied),
            {unasked_.begin(), unasked_.end()}};
  }

  const prepared_model& origin_;
  const inference_table& rules_;
  const simplify_options& options_;
  simplification_state shared_;
  std::vector<std::string> assumed_;
  std::set<std::string> unasked_;
  bool is_outdated_ = false;
};

/// Makes ports of what the training graphs need, so that it stays as it is: inputs of the weights that they update, and
/// outputs of the values that they read. They follow the model's own ports.
inline void expose_to_training(model& target) {
  graph& main = target.main;
  const auto [read, updated] = training_needs_of(target);
  std::set<value_id> open(updated.begin(), updated.end());
  for (const declaration& input : main.inputs) open.erase(input.value);
  for (const initializer& weight : main.initializers)
    if (open.contains(weight.value) && initializers_are_overridable(target))
      main.inputs.push_back(
          {weight.value, tensor_type(weight.data.type, {weight.data.dims.begin(), weight.data.dims.end()})});
  for (const value_id id : read) main.outputs.push_back({id});
}

GRAFT_INLINE result<simplified_model> simplify_prepared(const prepared_model& origin, const rewrite_set& rewrites,
                                                        const simplify_options& options) {
  if (origin.source().dialect != dialect::onnx)
    return failure(error_kind::request, {"only ONNX models can be simplified; lower this one to ONNX first"});
  return simplifier(origin, rewrites, options).run();
}

}  // namespace detail

GRAFT_INLINE std::vector<named_rewrite> rewrites_of(const rewrite_set& rewrites) {
  std::vector<named_rewrite> out{detail::folding_step, detail::sharing_step, detail::merging_step, detail::sizing_step};
  out.insert(out.end(), rewrites.begin(), rewrites.end());
  return out;
}

GRAFT_INLINE result<simplified_model> simplify_with_report(model source, const inference_table& rules,
                                                           const rewrite_set& rewrites,
                                                           const simplify_options& options) {
  const std::vector<named_rewrite> listed = rewrites_of(rewrites);
  for (const std::string& name : options.skip)
    if (std::ranges::none_of(listed, [&](const named_rewrite& row) { return row.name == name; }))
      return failure(error_kind::request, {"there is no rewrite ", quote(name), " to skip"});
  const std::size_t inputs = source.main.inputs.size(), outputs = source.main.outputs.size();
  detail::expose_to_training(source);
  const bool has_more_inputs = source.main.inputs.size() > inputs;
  const result<prepared_model> origin = prepare(std::move(source), rules, options.sizes);
  if (!origin) return origin.error();
  result<simplified_model> out = detail::simplify_prepared(*origin, rewrites, options);
  if (!out) return out;
  if (has_more_inputs) out->model.main.inputs.resize(inputs);
  out->model.main.outputs.resize(outputs);
  result<std::vector<std::string>> unchecked = finish_rewrite(out->model, *origin, options.checks);
  if (!unchecked) return unchecked.error();
  out->unchecked = std::move(*unchecked);
  return out;
}

GRAFT_INLINE result<model> simplify(model source, const inference_table& rules, const rewrite_set& rewrites,
                                    const simplify_options& options) {
  result<simplified_model> out = simplify_with_report(std::move(source), rules, rewrites, options);
  if (!out) return out.error();
  return std::move(out->model);
}

}  // namespace graft
