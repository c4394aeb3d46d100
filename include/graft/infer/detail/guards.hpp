// What becomes of the guards that rules leave behind, at the end of a subgraph and of the model.
#pragma once

#include <graft/expr/guards.hpp>
#include <graft/infer/workspace.hpp>

namespace graft::detail {

/// Makes the guards from `first` on bind only where their subgraph runs, and drops them if that is not known.
inline void confine_guards(std::vector<guard>& guards, std::size_t first, condition runs) {
  const std::vector<guard> inside(guards.begin() + to_signed(first), guards.end());
  guards.resize(first);
  for (const guard& needed : inside) {
    // A division in such a guard could fail where the subgraph does not run.
    if (!runs.known() || is_partial(needed.holds.form())) continue;
    const condition overall = !runs || needed.holds;
    if (overall.known() && !proved(overall) && assume(overall)) guards.push_back({overall, needed.node});
  }
}

/// Drops the guards that others imply, and those on sizes that nobody can know. The rest stay assumed.
inline void settle_guards(std::vector<guard>& guards) {
  std::erase_if(guards, [](const guard& needed) { return origin_of(needed.holds.form()) == symbol_origin::lost; });
  std::vector<condition> conditions;
  conditions.reserve(guards.size());
  for (const guard& needed : guards) conditions.push_back(needed.holds);
  reduce_conditions(conditions);
  for (std::size_t k = 0; k < guards.size(); ++k) guards[k].holds = conditions[k];
  std::erase_if(guards, [](const guard& needed) { return proved(needed.holds); });
  for (const guard& needed : guards) (void)assume(needed.holds);
}

}  // namespace graft::detail
