#pragma once

#include <graft/expr/print.hpp>
#include <graft/infer/annotate.hpp>
#include <graft/infer/infer.hpp>
#include <graft/infer/rewriting.hpp>

namespace graft {

namespace detail {
[[nodiscard]] inline inference_options with_purpose(inference_options options, analysis_purpose purpose) {
  options.mode.purpose = purpose;
  return options;
}

/// The guards of the probe are still assumed, so the bounds show which sizes the model itself keeps from 0.
[[nodiscard]] inline inference_options options_after(const analysis& probe, const inference_options& options) {
  inference_options out = with_purpose(options, analysis_purpose::rewrite);
  out.may_be_zero.clear();
  for (const expr size : probe.input_sizes())
    if (bounds(simplified(size)).lo <= 0) out.may_be_zero.emplace(symbol_name(size));
  return out;
}

GRAFT_INLINE result<std::shared_ptr<const analysis>> infer_shared(std::shared_ptr<const model> source,
                                                                  const inference_table& rules,
                                                                  const inference_options& options) {
  result<analysis> known = infer(*source, rules, options);
  if (!known) return known.error();
  const auto both =
      std::make_shared<std::pair<std::shared_ptr<const model>, analysis>>(std::move(source), std::move(*known));
  return std::shared_ptr<const analysis>(both, &both->second);
}

[[nodiscard]] inline std::vector<std::string> stated(const inference_options& sizes) {
  std::vector<std::string> items;
  for (const auto& [name, dims] : sizes.inputs) {
    std::vector<std::string> listed;
    for (const dimension& dim : dims) listed.push_back(dim.size ? std::to_string(*dim.size) : dim.name.value_or("?"));
    items.push_back(concat({name, " is [", join(listed), "]"}));
  }
  for (const auto& [name, size] : sizes.sizes) items.push_back(concat({name, " == ", size}));
  items.insert(items.end(), sizes.assumptions.begin(), sizes.assumptions.end());
  return items;
}

GRAFT_INLINE std::vector<std::string> taken_for_granted(const analysis& known, const inference_options& options) {
  std::vector<std::string> items = known.bound_inputs().assumptions;
  for (std::string& item : stated(options)) items.push_back(std::move(item));
  for (const std::string& unused : known.bound_inputs().later) std::erase(items, unused);
  for (const guard& bound : known.presumptions()) items.push_back(to_string(bound.holds));
  return items;
}

/// The analysis that assumes what a probe has found.
[[nodiscard]] inline result<prepared_model> settle(const std::shared_ptr<const model>& source,
                                                   const std::shared_ptr<const analysis>& probe,
                                                   const inference_options& probing) {
  const inference_options settled = options_after(*probe, probing);
  const bool is_alike = settled.may_be_zero.size() == probe->input_sizes().size();
  const result<std::shared_ptr<const analysis>> known =
      is_alike ? probe : infer_shared(source, probe->rules(), settled);
  if (!known) return known.error();
  return prepared_model{*known, settled, taken_for_granted(**known, probing), probe};
}

/// A long model nearly always shows in its first layers which sizes it keeps from 0, so the probe can end there.
/// Nothing if the analysis that follows suggests that a whole probe would find more.
[[nodiscard]] inline std::optional<result<prepared_model>> prepared_by_first_nodes(
    const std::shared_ptr<const model>& source, const inference_table& rules, const inference_options& probing) {
  if (probing.mode.probes_every_node || source->main.nodes.size() < 4 * limits::probed_nodes) return {};
  inference_options start = probing;
  start.mode.most_nodes = limits::probed_nodes;
  const result<std::shared_ptr<const analysis>> probe = infer_shared(source, rules, start);
  if (!probe) return probe.error();
  if (!(*probe)->bound_inputs().later.empty() || has_stale_shapes(**probe)) return {};
  result<prepared_model> made = settle(source, *probe, probing);
  if (made && (made->known == *probe || made->known->space().has_spared_guard || has_stale_shapes(*made->known) ||
               options_after(*made->known, probing).may_be_zero != made->options.may_be_zero))
    return {};
  return made;
}
}  // namespace detail

GRAFT_INLINE result<prepared_model> prepare(model source, const inference_table& rules,
                                            const inference_options& options) {
  inference_options probing = detail::with_purpose(options, analysis_purpose::probe);
  probing.keep_subgraphs = true;
  const auto owned = std::make_shared<model>(std::move(source));
  if (std::optional<result<prepared_model>> early = detail::prepared_by_first_nodes(owned, rules, probing))
    return std::move(*early);
  result<std::shared_ptr<const analysis>> probe = detail::infer_shared(owned, rules, probing);
  if (!probe) return probe.error();
  std::vector<std::string> warnings = (*probe)->warnings();
  for (const std::string& unused : (*probe)->bound_inputs().later)
    warnings.push_back(
        concat({"no rewrite uses the assumption ", quote(unused), ", since the data decides a size in it"}));
  if (detail::has_stale_shapes(**probe)) {
    detail::keep_proved_shapes(*owned, **probe);
    probe = detail::infer_shared(owned, rules, probing);
    if (!probe) return probe.error();
  }
  result<prepared_model> made = detail::settle(owned, *probe, probing);
  if (made) made->known->space().warnings = std::move(warnings);
  return made;
}

GRAFT_INLINE result<std::shared_ptr<const analysis>> usual_analysis(const prepared_model& origin,
                                                                    inference_options options) {
  if (origin.probe->input_sizes().empty() && origin.known->coverage().vague.empty()) return origin.known;
  options.keep_subgraphs = true;
  options.mode.reads_formula_names = false;
  return detail::infer_shared({origin.known, &origin.source()}, origin.known->rules(), options);
}

GRAFT_INLINE result<rewriting_basis> basis_for_rewriting(const analysis& usual, const inference_table& rules,
                                                         const inference_options& options) {
  const result<analysis> probe = infer(usual.source(), rules, detail::with_purpose(options, analysis_purpose::probe));
  if (!probe) return probe.error();
  return rewriting_basis{detail::options_after(*probe, options)};
}

GRAFT_INLINE std::string to_string(const inference_options& sizes) { return join(detail::stated(sizes), "; "); }

}  // namespace graft
