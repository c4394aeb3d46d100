#pragma once

#include <graft/expr/print.hpp>
#include <graft/infer/infer.hpp>
#include <graft/infer/rewriting.hpp>

namespace graft {

namespace detail {
inline void add_input_sizes(const fact& input, size_signs& sizes) {
  for (const expr dim : input.dims)
    if (!symbol_name(dim).empty()) sizes.emplace(symbol_name(dim), declared_range(dim).lo > 0);
  for (const fact& item : input.items) add_input_sizes(item, sizes);
}

GRAFT_INLINE size_signs input_sizes_of(const analysis& usual) {
  size_signs sizes;
  for (const declaration& input : usual.source().main.inputs) add_input_sizes(usual[input.value], sizes);
  return sizes;
}

[[nodiscard]] inline inference_options with_purpose(inference_options options, analysis_purpose purpose) {
  options.purpose = purpose;
  return options;
}

[[nodiscard]] inline rewriting_basis basis_from(const analysis& probe, const size_signs& sizes,
                                                const inference_options& options) {
  rewriting_basis out{with_purpose(options, analysis_purpose::rewrite)};
  for (const auto& [name, is_usually_positive] : sizes) {
    // The guards of the probe are still assumed, so the bounds show which sizes the model itself keeps from 0.
    if (is_usually_positive && bounds(simplified(probe.space().symbols.find_symbol(name))).lo > 0) continue;
    out.options.may_be_zero.insert(out.options.may_be_zero.end(), name);
    if (is_usually_positive) out.seldom_zero.insert(out.seldom_zero.end(), name);
  }
  for (const expr cache : probe.space().may_be_zero) out.seldom_zero.erase(std::string(symbol_name(cache)));
  return out;
}

GRAFT_INLINE result<analysed_basis> analyse_for_rewriting(const model& source, const size_signs& sizes,
                                                          const inference_table& rules,
                                                          const inference_options& options) {
  rewriting_basis basis{with_purpose(options, analysis_purpose::rewrite)};
  if (!sizes.empty()) {
    result<analysis> probe = infer(source, rules, with_purpose(options, analysis_purpose::probe));
    if (!probe) return probe.error();
    basis = basis_from(*probe, sizes, options);
    const auto may_be_zero = [&](const auto& size) { return basis.options.may_be_zero.contains(size.first); };
    if (std::all_of(sizes.begin(), sizes.end(), may_be_zero) && !options.presumes_exact_floats) {
      // Another walk would start from the same inputs.
      probe->space().set_purpose(analysis_purpose::rewrite);
      return analysed_basis{std::move(basis), std::move(*probe)};
    }
  }
  result<analysis> known = infer(source, rules, basis.options);
  if (!known) return known.error();
  return analysed_basis{std::move(basis), std::move(*known)};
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
  for (const guard& bound : known.presumptions())
    items.push_back(origin_of(bound.holds.form()) == symbol_origin::input ? to_string(bound.holds)
                                                                          : "computed sizes fit their integer types");
  return items;
}
}  // namespace detail

GRAFT_INLINE result<rewriting_basis> basis_for_rewriting(const analysis& usual, const inference_table& rules,
                                                         const inference_options& options) {
  const detail::size_signs sizes = detail::input_sizes_of(usual);
  if (sizes.empty()) return rewriting_basis{detail::with_purpose(options, analysis_purpose::rewrite)};
  inference_options probing = detail::with_purpose(options, analysis_purpose::probe);
  probing.keep_subgraphs = false;
  const result<analysis> probe = infer(usual.source(), rules, probing);
  if (!probe) return probe.error();
  return detail::basis_from(*probe, sizes, options);
}

GRAFT_INLINE std::string to_string(const inference_options& sizes) { return join(detail::stated(sizes), "; "); }

}  // namespace graft
