#pragma once

#include <graft/expr/print.hpp>
#include <graft/infer/infer.hpp>
#include <graft/infer/rewriting.hpp>

namespace graft {

namespace detail {
inline void add_input_symbols(const fact& input, std::vector<expr>& symbols) {
  for (const expr dim : input.dims)
    if (!symbol_name(dim).empty()) symbols.push_back(dim);
  for (const fact& item : input.items) add_input_symbols(item, symbols);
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
  std::vector<expr> sizes;
  for (const declaration& input : usual.source().main.inputs) detail::add_input_symbols(usual[input.value], sizes);
  rewriting_basis out{options};
  out.options.purpose = analysis_purpose::rewrite;
  if (sizes.empty()) return out;

  inference_options probing = options;
  probing.purpose = analysis_purpose::probe;
  probing.keep_subgraphs = false;
  const result<analysis> probe = infer(usual.source(), rules, probing);
  if (!probe) return probe.error();
  for (const expr size : sizes) {
    // The guards of the probe are still assumed, so the bounds show which sizes the model itself keeps from 0.
    const std::string_view name = symbol_name(size);
    if (declared_range(size).lo > 0 && bounds(simplified(probe->space().symbols.find_symbol(name))).lo > 0) continue;
    out.options.may_be_zero.emplace(name);
    if (declared_range(size).lo > 0) out.seldom_zero.emplace(name);
  }
  for (const expr cache : probe->space().may_be_zero) out.seldom_zero.erase(std::string(symbol_name(cache)));
  return out;
}

GRAFT_INLINE std::string to_string(const inference_options& sizes) { return join(detail::stated(sizes), "; "); }

}  // namespace graft
