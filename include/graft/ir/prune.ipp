#pragma once

#include <graft/ir/prune.hpp>

namespace graft {

GRAFT_INLINE std::vector<bool> needed_values(const graph& source) {
  std::vector<node_id> producer = producers(source);
  for (const declaration& input : source.inputs)
    if (input.value != value_id::none) producer[to_index(input.value)] = node_id::none;
  std::vector<bool> needed(source.values.size()), is_searched(source.nodes.size());
  value_list pending;
  for (const declaration& output : source.outputs) pending.push_back(output.value);
  while (!pending.empty()) {
    const value_id id = pending.back();
    pending.pop_back();
    if (id == value_id::none) continue;
    needed[to_index(id)] = true;
    const std::size_t op = to_index(producer[to_index(id)]);
    if (op >= source.nodes.size() || is_searched[op]) continue;
    is_searched[op] = true;
    for (const value_id input : values_read(source, source.nodes[op])) pending.push_back(input);
  }
  return needed;
}

GRAFT_INLINE void prune(graph& target) {
  std::vector<bool> needed = needed_values(target), is_input(target.values.size());
  for (const declaration& input : target.inputs)
    if (input.value != value_id::none) is_input[to_index(input.value)] = true;
  const auto is_defined_here = [&](value_id id) {
    return id != value_id::none && needed[to_index(id)] && !is_input[to_index(id)];
  };
  std::erase_if(target.nodes,
                [&](const node& op) { return std::none_of(op.outputs.begin(), op.outputs.end(), is_defined_here); });
  std::erase_if(target.value_info, [&](const declaration& stored) { return !is_defined_here(stored.value); });
  std::erase_if(target.initializers, [&](const initializer& weight) {
    return weight.value == value_id::none || !(needed[to_index(weight.value)] || is_input[to_index(weight.value)]);
  });
  std::erase_if(target.sparse_initializers,
                [&](const sparse_tensor& weight) { return !is_defined_here(target.values.find(weight.values.name)); });
}

namespace detail {
inline void note_calls(const graph& body, const function_index& functions, std::set<const function*>& called,
                       std::vector<const function*>& pending) {
  for (const node& op : body.nodes) {
    if (const function* callee = functions.find(op); callee != nullptr && called.insert(callee).second)
      pending.push_back(callee);
    for_each_subgraph(op, [&](const graph& inner) { note_calls(inner, functions, called, pending); });
  }
}
}  // namespace detail

GRAFT_INLINE void prune_functions(model& target) {
  const function_index functions(target);
  std::set<const function*> called;
  std::vector<const function*> pending;
  detail::note_calls(target.main, functions, called, pending);
  for (std::size_t k = 0; k < pending.size(); ++k) detail::note_calls(pending[k]->body, functions, called, pending);
  std::vector<function> kept;
  for (function& entry : target.functions)
    if (called.contains(&entry)) kept.push_back(std::move(entry));
  target.functions = std::move(kept);
}

}  // namespace graft
