#pragma once

#include <graft/infer/annotate.hpp>
#include <graft/infer/rewriting.hpp>
#include <graft/ir/assumptions.hpp>
#include <graft/lower/detail/pass.hpp>
#include <graft/lower/lower.hpp>
#include <unordered_set>

namespace graft::detail {

/// The target has no defaults for inputs, so an initializer that a caller may override becomes a constant.
inline void freeze_defaults(model& target, std::vector<std::string>& warnings) {
  const std::size_t frozen = drop_initialized_inputs(target.main);
  if (frozen > 0 && initializers_are_overridable(target))
    warnings.push_back(concat({"inputs that have an initializer become constants: ", frozen}));
}

/// Checks are nodes of ai.onnx, so they go into the source if the target can lower them all.
inline result<std::vector<std::string>> check_source(model& source, const inference_table& rules,
                                                     const erased_target& target, const lowering_options& options) {
  if (options.sizes.assumptions.empty() && assumptions_of(source).empty()) return std::vector<std::string>();
  model checked = source;
  result<std::vector<std::string>> unchecked = add_checks(checked, rules, options.checks, {}, options.sizes);
  const operator_resolver operators(checked);
  const auto is_lowered = [&](const node& op) {
    const bool is_new = !op.outputs.empty() && to_index(op.outputs[0]) >= source.main.values.size();
    return !is_new || target.domain.empty() || target.resolve(operators, op).entry.apply != nullptr;
  };
  if (!unchecked) return unchecked;
  if (!std::ranges::all_of(checked.main.nodes, is_lowered))
    return add_checks(source, rules, checking::none, {}, options.sizes);
  source = std::move(checked);
  return unchecked;
}

/// Whether a node outside the standard domain has a lowering or an expansion, here or in a subgraph.
[[nodiscard]] inline bool has_lowerable_nodes(const graph& part, std::span<const opset_import> imports,
                                              const inference_table& rules, const erased_target& target) {
  return std::ranges::any_of(part.nodes, [&](const node& op) {
    const auto [domain, type, opset] = identify(op, imports);
    const inference_table::row row = rules.find(domain, type, opset.value_or(opset_range::open));
    bool found = !domain.empty() && row && target.lowering_of(*row.decl, row.decl->opsets.first).apply != nullptr;
    for_each_subgraph(op,
                      [&](const graph& body) { found = found || has_lowerable_nodes(body, imports, rules, target); });
    return found;
  });
}

[[nodiscard]] inline bool is_finished(const model& source, const inference_table& rules, const erased_target& target) {
  if ((source.dialect == dialect::ge) != (target.domain == ge_domain)) return false;
  if (!target.domain.empty())
    return std::ranges::all_of(source.main.nodes,
                               [&](const node& op) { return identify(op, source.opsets).domain == target.domain; });
  return !has_lowerable_nodes(source.main, source.opsets, rules, target) &&
         std::ranges::none_of(source.functions, [&](const function& callee) {
           return has_lowerable_nodes(callee.body, callee.opsets, rules, target);
         });
}

/// Whether GE's descriptors can spell every shape of the main graph as this analysis has it.
[[nodiscard]] inline bool is_spellable(const analysis& known) {
  std::unordered_set<expr> seen;
  const auto has_spelling = [&](expr dim) {
    return dim.is_constant() || !seen.insert(dim).second || spelled_for_ge(shown_dim(known, dim));
  };
  return std::ranges::all_of(known.facts_in(known.source().main), [&](const fact& inferred) {
    return inferred.ranked && std::ranges::all_of(inferred.dims, has_spelling);
  });
}

GRAFT_INLINE result<lowered> lower_model(model source, const inference_table& rules, const erased_target& target,
                                         const lowering_options& options) {
  if (is_finished(source, rules, target))
    return lowered{std::move(source), {"the model is in the target dialect already"}};
  std::vector<std::string> warnings;
  if (const result<> inlined = inline_functions(source); !inlined) return inlined.error();
  freeze_defaults(source, warnings);
  const bool is_raised = source.dialect == dialect::ge && target.domain != ge_domain;
  result<std::vector<std::string>> unchecked = std::vector<std::string>();
  if (!is_raised) unchecked = check_source(source, rules, target, options);
  if (!unchecked) return unchecked.error();
  // A lowering keeps the arithmetic on sizes, so it has no need of a presumption.
  inference_options sizes = options.sizes;
  sizes.mode.presumes_no_wrap = false;
  result<prepared_model> origin = prepare(std::move(source), rules, sizes);
  if (!origin) return origin.error();
  const result<std::shared_ptr<const analysis>> usual = target.domain != ge_domain || is_spellable(*origin->known)
                                                            ? origin->known
                                                            : usual_analysis(*origin, options.sizes);
  if (!usual) return usual.error();
  origin->probe.reset();  // the result needs the memory
  warnings.insert(warnings.end(), origin->known->warnings().begin(), origin->known->warnings().end());
  const lowering_job job{*origin->known,     **usual, rules, target, options.keep_calls, sizes.monitor,
                         origin->assumptions};
  result<model> out = lowering_pass(job).run();
  if (!out) return out.error();
  if (is_raised) unchecked = add_checks(*out, rules, options.checks, {}, {.monitor = sizes.monitor});
  if (!unchecked) return unchecked.error();
  return lowered{std::move(*out), std::move(warnings), std::move(*unchecked)};
}

GRAFT_INLINE model model_of_operator(std::string_view domain, std::string_view name, const operator_call& given) {
  graph_builder g;
  value_list inputs, outputs;
  for (const fact& inferred : given.inputs) {
    const std::string label = concat({"input", inputs.size()});
    const std::optional<tensor> data = inferred.constant != nullptr ? *inferred.constant
                                       : inferred.has_value
                                           ? encode_elements(inferred.type, *constant_dims(inferred), inferred.value)
                                           : std::nullopt;
    inputs.push_back(!inferred.present() ? value_id::none
                     : data              ? g.constant(*data, label)
                                         : g.input(label, to_value_type(inferred)));
  }
  for (std::size_t k = 0; k < given.outputs; ++k) g.output(outputs.emplace_back(g.value(concat({"output", k}))));
  g.add(concat({domain, "::", name}), inputs, given.attributes, outputs);
  return {.main = std::move(g).finish(), .opsets = {{std::string(domain), given.opset}}};
}

}  // namespace graft::detail
