// What becomes of the guards that rules leave behind, at the end of a subgraph and of the model.
#pragma once

#include <graft/expr/guards.hpp>
#include <graft/expr/walk.hpp>
#include <graft/infer/workspace.hpp>
#include <graft/ir/graph.hpp>
#include <unordered_map>

namespace graft::detail {

/// Makes the guards from `first` on bind only where their subgraph runs, and drops them if that is not known.
inline void confine_guards(std::vector<guard>& guards, std::size_t first, condition runs) {
  const std::vector<guard> inside(guards.begin() + to_signed(first), guards.end());
  guards.resize(first);
  for (const guard& needed : inside) {
    // A division in such a guard could fail where the subgraph does not run.
    if (!runs.known() || is_partial(needed.holds.form())) continue;
    const condition overall = !runs || needed.holds;
    if (overall.known() && !proved(overall) && assume(overall))
      guards.push_back({overall, needed.node, needed.node_name});
  }
}

/// What each run of a subgraph took for granted. Guards that come later may rule all of them out.
class subgraph_runs {
 public:
  void note(const graph& body, condition when, std::span<const guard> inside) {
    std::vector<condition>& needs = needs_[&body].emplace_back();
    if (when.known()) needs.push_back(when);
    for (const guard& needed : inside) needs.push_back(needed.holds);
  }

  [[nodiscard]] bool excludes(const graph& body, arena& symbols) const {
    const auto possible = [&](const std::vector<condition>& needs) {
      const arena::scope supposed(symbols);
      return std::ranges::all_of(needs, [](condition needed) { return assume(needed); });
    };
    const auto found = needs_.find(&body);
    return found != needs_.end() && std::ranges::none_of(found->second, possible);
  }

 private:
  std::unordered_map<const graph*, std::vector<std::vector<condition>>> needs_;
};

inline void drop_implied(std::vector<guard>& list) {
  std::vector<condition> conditions;
  conditions.reserve(list.size());
  for (const guard& needed : list) conditions.push_back(needed.holds);
  reduce_conditions(conditions);
  for (std::size_t k = 0; k < list.size(); ++k) list[k].holds = conditions[k];
  std::erase_if(list, [](const guard& needed) { return proved(needed.holds); });
}

[[nodiscard]] inline bool is_on_lost_size(const guard& needed) {
  return origin_of(needed.holds.form()) == symbol_origin::lost;
}

/// Drops the guards that others imply, and those on sizes that nobody can know. The rest stay assumed.
inline void settle_guards(std::vector<guard>& guards) {
  std::erase_if(guards, is_on_lost_size);
  drop_implied(guards);
  for (const guard& needed : guards) (void)assume(needed.holds);
}

/// A formula in a lost size is unknown to a reader anyway. But a rewrite may use it, and has to own up to its bound.
inline void settle_presumptions(std::vector<guard>& presumed, analysis_purpose purpose) {
  for (guard& bound : presumed) bound.holds = simplified(bound.holds);
  if (purpose == analysis_purpose::report) std::erase_if(presumed, is_on_lost_size);
  drop_implied(presumed);
}

}  // namespace graft::detail
