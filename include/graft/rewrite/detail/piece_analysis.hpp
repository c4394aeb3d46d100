// The analysis on which tiles and streams rest, and the sizes that they are cut along.
#pragma once

#include <graft/expr/parse.hpp>
#include <graft/infer/infer.hpp>
#include <graft/infer/rewriting.hpp>
#include <graft/ir/assumptions.hpp>
#include <graft/ir/splice.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/slice/trace.hpp>

namespace graft::detail {

[[nodiscard]] inline std::vector<expr> input_symbols(const analysis& known) {
  std::vector<expr> out;
  for (const declaration& input : known.source().main.inputs)
    for (const expr dim : known[input.value].dims)
      for (const expr symbol : symbols_of(dim))
        if (std::find(out.begin(), out.end(), symbol) == out.end()) out.push_back(symbol);
  return out;
}

/// The dims of the inputs that have this name, in the file or in the analysis.
inline result<std::vector<value_dim>> dims_named(const analysis& known, const std::string& name) {
  std::vector<value_dim> out;
  std::set<std::string> others;
  for (const declaration& input : known.source().main.inputs) {
    const std::span<const expr> dims = known[input.value].dims;
    for (std::size_t k = 0; k < dims.size(); ++k) {
      const bool is_declared = input.type.dims && k < input.type.dims->size() && (*input.type.dims)[k].name;
      const std::string declared = is_declared ? *(*input.type.dims)[k].name : "", inferred(symbol_name(dims[k]));
      if (!name.empty() && (name == declared || name == inferred)) out.push_back({input.value, k});
      if (!inferred.empty() || is_declared) others.insert(inferred.empty() ? declared : inferred);
    }
  }
  if (!out.empty()) return out;
  return failure(error_kind::request,
                 {"no input has a dim ", quote(name),
                  others.empty() ? "; name one with --input" : "; there are " + printable(join(others))});
}

/// The source without its functions and without the nodes that only compute constants, which would stand between the
/// others. Equal nodes are not merged, since their one result would live longer.
inline result<model> plain_form(model source, const inference_table& rules, const rewrite_set& rewrites,
                                const inference_options& sizes) {
  if (!source.functions.empty())
    if (model inlined = source; inline_functions(inlined)) source = std::move(inlined);
  return simplify(std::move(source), rules, rewrites,
                  {.sizes = sizes, .weights = weight_folding::never, .skip = {"merge-twins"}});
}

/// Options for `plain_form` of the model that `original` analyses. A piece needs exact formulas, so they take sizes to
/// be positive and float32 not to round, as a report does. They rely on nothing that runtimes disagree on.
[[nodiscard]] inline inference_options options_for_pieces(const analysis& original, progress_monitor* monitor) {
  inference_options out{
      .keep_subgraphs = true, .purpose = analysis_purpose::rewrite, .monitor = monitor, .presumes_exact_floats = true};
  for (const expr symbol : input_symbols(original))
    if (declared_range(symbol).lo <= 0) out.may_be_zero.emplace(symbol_name(symbol));
  return out;
}

/// Records in `made` what an analysis with those options has taken for granted.
inline void record_assumptions(model& made, const analysis& known) {
  std::vector<std::string> assumed = assumptions_of(known.source());
  for (std::string& item : taken_for_granted(known, {})) assumed.push_back(std::move(item));
  for (const expr symbol : input_symbols(known))
    if (declared_range(symbol).lo > 0) assumed.push_back(concat({symbol, " >= 1"}));
  set_assumptions(made, assumed);
}

}  // namespace graft::detail
