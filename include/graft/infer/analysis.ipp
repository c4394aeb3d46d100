#pragma once

#include <graft/infer/analysis.hpp>

namespace graft {

GRAFT_INLINE std::span<const fact> analysis::facts_in(const graph& part) const {
  if (&part == &source_->main) return facts_;
  const auto found = subgraphs_.find(&part);
  return found != subgraphs_.end() ? found->second : std::span<const fact>();
}

GRAFT_INLINE const loss* analysis::loss_at(node_id id) const {
  const auto found = losses_.find(id);
  return found != losses_.end() ? &found->second : nullptr;
}

GRAFT_INLINE std::vector<expr> analysis::input_sizes() const {
  std::vector<expr> out;
  std::set<std::string_view> seen;
  for (const declaration& input : source_->main.inputs) {
    const fact& given = (*this)[input.value];
    for (const expr dim : given.items.empty() ? given.dims : given.items[0].dims)
      if (!symbol_name(dim).empty() && seen.insert(symbol_name(dim)).second) out.push_back(dim);
  }
  return out;
}

GRAFT_INLINE result<> analysis::check(const bindings& sizes) const {
  for (const auto& [name, size] : sizes)
    if (const std::int64_t least = declared_range(space_->symbols.find_symbol(name)).lo; size < least)
      return failure(error_kind::request,
                     {"the analysis holds for ", name, " >= ", least, ", but ", name, " = ", size});
  for (const assumption& assumed : inputs_.conditions)
    if (evaluate(assumed.holds, sizes) == false)
      return failure(error_kind::request, {"these sizes break the assumption ", quote(assumed.text)});
  if (result<> runs = detail::check_conditions(guards(), sizes, " needs "); !runs) return runs;
  return detail::check_conditions(presumptions(), sizes, " has a formula that presumes ");
}

GRAFT_INLINE result<> detail::check_conditions(const std::vector<guard>& conditions, const bindings& sizes,
                                               const char* relation) {
  const std::vector<error> broken = broken_conditions(conditions, sizes, relation);
  return broken.empty() ? result<>() : broken[0];
}

GRAFT_INLINE std::vector<error> detail::broken_conditions(const std::vector<guard>& conditions, const bindings& sizes,
                                                          const char* relation) {
  std::vector<std::pair<std::vector<expr>, const guard*>> broken;
  for (const guard& needed : conditions)
    if (!evaluate(needed.holds, sizes).value_or(true)) broken.emplace_back(symbols_of(needed.holds.form()), &needed);
  std::stable_sort(broken.begin(), broken.end(),
                   [](const auto& a, const auto& b) { return a.first.size() < b.first.size(); });
  std::vector<error> out;
  std::set<std::string_view> blamed;
  for (const auto& [symbols, needed] : broken) {
    if (std::ranges::any_of(symbols, [&](expr symbol) { return blamed.contains(symbol_name(symbol)); })) continue;
    std::vector<std::string> given;
    for (const expr symbol : symbols) {
      blamed.insert(symbol_name(symbol));
      if (const std::optional<std::int64_t> size = evaluate(symbol, sizes))
        given.push_back(concat({symbol_name(symbol), " = ", *size}));
    }
    out.push_back({concat({needed->node, relation, needed->holds, ", but ", join(given)}), error_kind::request,
                   needed->node_name});
  }
  return out;
}

}  // namespace graft
