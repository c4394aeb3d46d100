// The analysis on which tiles and streams rest, and the sizes that they are cut along.
#pragma once

#include <graft/expr/parse.hpp>
#include <graft/infer/infer.hpp>
#include <graft/infer/namesakes.hpp>
#include <graft/infer/rewriting.hpp>
#include <graft/ir/assumptions.hpp>
#include <graft/ir/references.hpp>
#include <graft/ir/splice.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/slice/trace.hpp>
#include <unordered_set>

namespace graft::detail {

/// The dims of the inputs that have this name, in the file or in the analysis.
inline result<std::vector<value_dim>> dims_named(const analysis& known, const std::string& name) {
  std::vector<value_dim> out;
  std::set<std::string> others;
  for (const declaration& input : known.source().main.inputs) {
    const std::span<const expr> dims = known[input.value].dims;
    for (std::size_t k = 0; k < dims.size(); ++k) {
      const bool is_declared = input.type.dims && k < input.type.dims->size() && (*input.type.dims)[k].name;
      const std::string declared = is_declared ? *(*input.type.dims)[k].name : "",
                        inferred(symbol_name(joining_namesakes(known, dims[k])));
      if (!name.empty() && (name == declared || name == inferred)) out.push_back({input.value, k});
      if (!inferred.empty() || is_declared) others.insert(inferred.empty() ? declared : inferred);
    }
  }
  if (!out.empty()) return out;
  return failure(error_kind::request,
                 {"no input has a dim ", quote(name),
                  others.empty() ? "; name one with --input" : "; there are " + printable(join(others))});
}

/// The sizes whose 0 is a case of its own in some formula. A piece needs plain formulas.
[[nodiscard]] inline std::set<std::string_view> sizes_with_special_zero(const analysis& known) {
  std::set<std::string_view> out;
  std::unordered_set<expr> seen;
  for (const fact& value : known.facts_in(known.source().main)) {
    for (const expr given : value.dims) {
      const expr dim = simplified(given);
      if (dim.node() == nullptr || dim.node()->branches == 0 || !seen.insert(dim).second) continue;
      for (const expr size : symbols_of(dim)) {
        const arena::scope supposed(known.space().symbols);
        if (origin_of(size) == symbol_origin::input && !proved(size > 0) && assume(size > 0) &&
            !simplified(dim).is_same_formula(dim))
          out.insert(symbol_name(size));
      }
    }
  }
  return out;
}

/// A model as tiling and streaming take it.
struct piece_source {
  prepared_model origin;
  /// It has no functions, and no nodes that only compute constants, which would stand between the others. Equal nodes
  /// are not merged, since their one result would live longer.
  prepared_model plain;
  std::vector<std::string> warnings;
};

/// The symbol of the dims that are named `signal`, if they have one.
[[nodiscard]] inline std::string_view symbol_named(const analysis& known, const std::string& signal) {
  const result<std::vector<value_dim>> named = dims_named(known, signal);
  return named ? symbol_name(known[named->front().value].dims[named->front().dim]) : "";
}

/// Whether some value has two dims that grow with a size or with its namesakes.
[[nodiscard]] inline bool has_square_in(const analysis& known, expr size) {
  return std::ranges::any_of(known.facts_in(known.source().main), [&](const fact& value) {
    return std::ranges::count_if(value.dims, [&](expr dim) { return mentions(joining_namesakes(known, dim), size); }) >=
           2;
  });
}

/// The first half of a `piece_source`. Pieces of namesakes that meet in a broadcast have to be equal, so that is
/// assumed. A `signal` names dims that all have one positive length.
inline result<piece_source> prepare_pieces(model source, const inference_table& rules, inference_options sizes,
                                           const std::string& signal = {}) {
  piece_source out;
  drop_training(source, out.warnings);
  if (!source.functions.empty())
    if (model inlined = source; inline_functions(inlined)) source = std::move(inlined);
  result<prepared_model> origin = prepare(std::move(source), rules, sizes);
  if (!origin) return origin.error();
  std::vector<std::string> ties = broadcast_namesakes(*origin->known).ties();
  const std::string_view time = symbol_named(*origin->known, signal);
  // Attention reads its padding mask at the positions of another input, so their other dims have to agree too.
  const bool ties_all =
      !time.empty() && has_square_in(*origin->known, origin->known->space().symbols.find_symbol(time));
  for (const auto& [name, first] : origin->known->bound_inputs().namesakes)
    if (ties_all || symbol_name(first) == time) ties.push_back(concat({name, " == ", first}));
  sizes.assumptions.insert(sizes.assumptions.end(), ties.begin(), ties.end());
  if (!ties.empty()) origin = prepare(origin->source(), rules, sizes);
  if (!origin) return origin.error();
  out.origin = std::move(*origin);
  return out;
}

/// The second half, which takes longer.
inline result<> make_plain(piece_source& out, const rewrite_set& rewrites, const std::string& signal = {}) {
  const inference_table& rules = out.origin.known->rules();
  const inference_options& sizes = out.origin.options;

  result<simplified_model> simple =
      simplify_prepared(out.origin, rewrites, {.weights = weight_folding::never, .skip = {"merge-twins"}});
  if (!simple) return simple.error();
  const auto plain = std::make_shared<const model>(std::move(simple->model));
  inference_options& options = out.plain.options = {.may_be_zero = out.origin.options.may_be_zero,
                                                    .limits = sizes.limits,
                                                    .keep_subgraphs = true,
                                                    .mode = {analysis_purpose::rewrite, true},
                                                    .monitor = sizes.monitor};
  std::vector<std::string> positive;
  const auto make_positive = [&](std::string_view name) {
    if (options.may_be_zero.erase(std::string(name)) > 0) positive.push_back(concat({name, " >= 1"}));
  };
  make_positive(symbol_named(*out.origin.known, signal));
  result<std::shared_ptr<const analysis>> known = infer_shared(plain, rules, options);
  if (!known) return known.error();
  const std::size_t earlier = positive.size();
  std::ranges::for_each(sizes_with_special_zero(**known), make_positive);
  if (positive.size() > earlier) known = infer_shared(plain, rules, options);
  if (!known) return known.error();
  out.plain.known = *known;
  out.plain.assumptions = taken_for_granted(**known, {.assumptions = positive});
  return {};
}

}  // namespace graft::detail
