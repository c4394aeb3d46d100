// What an analysis says about the main graph besides its facts: how many are exact, and where knowledge was lost.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/infer/detail/frame.hpp>

namespace graft::detail {

class ledger {
 public:
  ledger(workspace& space, coverage& tally, std::unordered_map<node_id, loss>& losses)
      : space_(space), tally_(tally), losses_(losses) {}

  /// Counts the outputs of the current node, after bringing them up to date with the guards.
  void record(frame& main, const call& state) {
    const node& op = main.current();
    if (revision_ != space_.symbols.revision()) outdated_nodes_ = main.position;
    revision_ = space_.symbols.revision();
    const std::size_t earlier_vague = tally_.vague.size();
    for (const value_id id : op.outputs) {
      if (id == value_id::none) continue;
      fact& output = main.facts[to_index(id)];
      space_.refresh(output);
      ++tally_.computed;
      if (output.trusted) ++tally_.trusted;
      if (!is_exact(output)) tally_.vague.push_back(id);
    }
    if (tally_.vague.size() == earlier_vague) return;
    const bool blames_input = state.blamed && *state.blamed < op.inputs.size();
    losses_[main.current_id()] = {state.reason, blames_input ? op.inputs[*state.blamed] : value_id::none};
  }

  /// Lets the values that came before the last guard profit from it.
  void close(frame& main) {
    for (main.position = 0; main.position < outdated_nodes_; ++main.position)
      for (const value_id id : main.current().outputs)
        if (id != value_id::none && !is_ge_input(main.current())) space_.refresh(main.facts[to_index(id)]);
    std::erase_if(tally_.vague, [&](value_id id) { return is_exact(main.facts[to_index(id)]); });
  }

 private:
  workspace& space_;
  coverage& tally_;
  std::unordered_map<node_id, loss>& losses_;
  std::uint64_t revision_ = 0;      // of the arena, after the last node; each new guard changes it
  std::size_t outdated_nodes_ = 0;  // those before the last node that changed it
};

}  // namespace graft::detail
