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

GRAFT_INLINE result<> analysis::check(const bindings& sizes) const {
  if (result<> runs = detail::check_conditions(guards(), sizes, " needs "); !runs) return runs;
  return detail::check_conditions(presumptions(), sizes, " has a formula that presumes ");
}

GRAFT_INLINE result<> detail::check_conditions(const std::vector<guard>& conditions, const bindings& sizes,
                                               const char* relation) {
  for (const guard& needed : conditions) {
    if (evaluate(needed.holds, sizes).value_or(true)) continue;
    std::vector<std::string> given;
    for (const expr symbol : symbols_of(needed.holds.form()))
      if (const std::optional<std::int64_t> size = evaluate(symbol, sizes))
        given.push_back(concat({symbol_name(symbol), " = ", *size}));
    return error{concat({needed.node, relation, needed.holds, ", but ", join(given)}), error_kind::request,
                 needed.node_name};
  }
  return {};
}

}  // namespace graft
