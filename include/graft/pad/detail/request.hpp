// What the user's sizes mean in the model, and the analysis that padding rests on.
#pragma once

#include <graft/pad/detail/pass.hpp>
#include <graft/pad/pad.hpp>
#include <graft/rewrite/pieces.hpp>

namespace graft::detail {

struct pad_source {
  prepared_model origin, plain;
  std::vector<pad_layout::size> sizes;
  std::unordered_map<expr, decided_size> decided;  // in the symbols of `plain`
  std::vector<std::string> guards, positive;       // the original's conditions; the second keep a size from 0
  std::vector<std::string> assumed;                // all but what padding itself takes for granted
  bool covers_empty_inputs = false;                // other than an empty cache
};

/// Simplifying numbers the sizes that the data decides anew, so each is found again by a value that has it.
[[nodiscard]] inline std::unordered_map<expr, decided_size> decided_sizes(const analysis& usual, const analysis& plain,
                                                                          const bindings& to) {
  std::unordered_map<expr, decided_size> out;
  for (const node_id id : usual.order()) {
    for (const value_id value : usual.source().main.nodes[to_index(id)].outputs) {
      const shape there = plain[usual.source().main.values.name(value)].dims;
      for (std::size_t dim = 0; dim < std::min(there.size(), usual[value].dims.size()); ++dim) {
        const std::vector<expr> named = symbols_of(simplified(usual[value].dims[dim])),
                                own = symbols_of(simplified(there[dim]));
        if (named.size() != 1 || own.size() != 1 || origin_of(named[0]) != symbol_origin::data ||
            origin_of(own[0]) != symbol_origin::data)
          continue;
        const auto given = to.find(symbol_name(named[0]));
        const decided_size size{std::string(symbol_name(named[0])),
                                given != to.end() ? std::optional(given->second) : std::nullopt};
        if (const auto [entry, is_new] = out.try_emplace(own[0], size); !entry->second.most && size.most)
          entry->second = size;
      }
    }
  }
  return out;
}

inline result<std::vector<pad_layout::size>> sizes_of_inputs(const analysis& usual, const bindings& to) {
  std::vector<pad_layout::size> out;
  for (const auto& [name, most] : to) {
    if (most < 1 || most > std::numeric_limits<std::int32_t>::max())
      return failure(error_kind::request, {"expected a size of 1 to 2^31 - 1 for ", quote(name), ", found ", most});
    const expr own = usual.space().symbols.find_symbol(name);
    if (own.known() && origin_of(own) == symbol_origin::data) continue;
    const result<std::vector<value_dim>> dims = dims_named(usual, name);
    if (!dims) return dims.error();
    const std::string symbol = own.known() ? name : to_identifier(name);
    if (!usual.space().symbols.find_symbol(symbol).known())
      return failure(error_kind::request,
                     {"the dim ", quote(name), " is ", usual[dims->front().value].dims[dims->front().dim], " already"});
    out.push_back({symbol, "size." + name, most});
  }
  std::vector<std::string> missing;
  for (const expr size : usual.input_sizes())
    if (identical(simplified(size), size) && std::ranges::count(out, symbol_name(size), &pad_layout::size::symbol) == 0)
      missing.emplace_back(symbol_name(size));
  if (missing.empty()) return out;
  return failure(error_kind::request, {"every dynamic size needs --to or --bind; missing: ", join(missing)});
}

/// What becomes of the inputs without elements on which the original runs. An empty cache is always covered.
enum class empty_inputs : std::uint8_t { covered, assumed_away };

inline result<pad_source> prepare_padding(model source, const padding_tools& tools, const pad_options& options,
                                          empty_inputs empties) {
  inference_options by_symbols = options.sizes;
  // As namesakes are taken to be equal, so is a dim and the formula that names it, unless it has a size of its own.
  if (const result<analysis> named = infer(source, tools.rules, options.sizes))
    for (const auto& [name, formula] : named->bound_inputs().formulas)
      if (!options.to.contains(name) && !options.to.contains(named->bound_inputs().spellings.at(name)))
        by_symbols.assumptions.push_back(concat({name, " == ", formula}));
  by_symbols.mode.reads_formula_names = false;
  const auto usual = infer_shared(std::make_shared<const model>(source), tools.rules, by_symbols);
  if (!usual) return usual.error();
  for (const declaration& input : source.main.inputs)
    if (const fact& about = (**usual)[input.value]; !about.ranked || about.kind != value_kind::tensor)
      return failure(error_kind::request, {"the input ", quote(source.main.values.name(input.value)),
                                           " is no tensor of a known rank; give its dims with --input"});
  result<std::vector<pad_layout::size>> sizes = sizes_of_inputs(**usual, options.to);
  if (!sizes) return sizes.error();
  result<prepared_model> origin = prepare(source, tools.rules, options.sizes);
  if (!origin) return origin.error();

  inference_options bounded = by_symbols;
  for (const auto& [name, first] : origin->known->bound_inputs().namesakes)
    bounded.assumptions.push_back(concat({name, " == ", first}));
  std::vector<std::string> positive, checked = origin->assumptions;
  bool covers_empty_inputs = false;
  for (const pad_layout::size& size : *sizes) {
    const bool runs_at_zero = origin->options.may_be_zero.contains(size.symbol);
    const bool is_cache = declared_range((*usual)->space().symbols.find_symbol(size.symbol)).lo <= 0;
    if (!is_cache && runs_at_zero && empties == empty_inputs::covered)
      covers_empty_inputs = true;
    else if (!is_cache)
      bounded.assumptions.push_back((runs_at_zero ? checked : positive).emplace_back(size.symbol + " >= 1"));
    bounded.assumptions.push_back(concat({size.symbol, " <= ", size.most}));
  }
  std::vector<std::string> own(bounded.assumptions.begin() + std::ssize(options.sizes.assumptions),
                               bounded.assumptions.end());
  std::erase_if(own, [&](const std::string& item) { return std::ranges::count(checked, item) > 0; });
  origin = prepare(std::move(source), tools.rules, bounded);
  if (!origin) return origin.error();
  result<simplified_model> simple = simplify_prepared(*origin, tools.rewrites, {});
  if (!simple) return simple.error();
  result<prepared_model> plain = prepare(std::move(simple->model), tools.rules,
                                         {.limits = bounded.limits,
                                          .mode = {.presumes_exact_floats = true, .bounds_data_sizes = true},
                                          .monitor = bounded.monitor});
  if (!plain) return plain.error();
  pad_source out{std::move(*origin),
                 *plain,
                 std::move(*sizes),
                 decided_sizes(**usual, *plain->known, options.to),
                 {},
                 std::move(positive),
                 plain->assumptions,
                 covers_empty_inputs};
  for (const guard& needed : (*usual)->guards())
    if (is_computable(needed.holds.form())) out.guards.push_back(to_python(needed.holds));
  std::erase_if(out.assumed, [&](const std::string& item) { return std::ranges::count(own, item) > 0; });
  return out;
}

}  // namespace graft::detail
