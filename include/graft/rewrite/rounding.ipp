#pragma once

#include <graft/rewrite/rounding.hpp>

namespace graft {

GRAFT_INLINE std::vector<bool> magnified_values(const analysis& known) {
  const graph& main = known.source().main;
  std::vector<bool> returned(main.values.size()), magnified(main.values.size());
  for (const declaration& output : main.outputs) returned[to_index(output.value)] = true;
  // Most models have no such output, which shows as soon as the nodes of all outputs have been seen.
  auto open = std::count(returned.begin(), returned.end(), true);
  bool found = false;
  for (auto id = known.order().rbegin(); id != known.order().rend() && (open > 0 || found); ++id) {
    const node& op = main.nodes[to_index(*id)];
    const auto writes = [&](const std::vector<bool>& marks) {
      return std::any_of(op.outputs.begin(), op.outputs.end(),
                         [&](value_id output) { return output != value_id::none && marks[to_index(output)]; });
    };
    const operator_properties returned_by = writes(returned) ? known.properties_of(op) : operator_properties{};
    if ((returned_by.only_moves() || returned_by.casting) && !op.inputs.empty() && op.inputs[0] != value_id::none &&
        !returned[to_index(op.inputs[0])]) {
      returned[to_index(op.inputs[0])] = true;
      ++open;
    }
    open -= writes(returned) ? 1 : 0;
    if (!writes(magnified) && !returned_by.exponential) continue;
    found = true;
    for (const value_id input : values_read(main, op)) magnified[to_index(input)] = true;
  }
  return magnified;
}

}  // namespace graft
