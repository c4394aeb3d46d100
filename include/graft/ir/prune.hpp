// Removing what no output needs.
#pragma once

#include <graft/ir/functions.hpp>
#include <graft/ir/order.hpp>

namespace graft {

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

/// For each value, whether the outputs need it. The search does not go past the graph's inputs, even where a node
/// defines one.
[[nodiscard]] inline std::vector<bool> needed_values(const graph& source) {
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

/// Before IR version 4 an input that has an initializer is one in name only, and goes with it.
enum class weighted_inputs : std::uint8_t { kept, dropped };

/// Drops the initializers and stored types of the values that neither a node nor an output reads.
inline void drop_unread(graph& target, weighted_inputs treatment = weighted_inputs::kept) {
  std::vector<bool> is_read(target.values.size());
  const auto mark = [&](value_id id) {
    if (id != value_id::none) is_read[to_index(id)] = true;
  };
  const auto is_unread = [&](value_id id) { return id == value_id::none || !is_read[to_index(id)]; };
  for (const node& op : target.nodes) std::ranges::for_each(values_read(target, op), mark);
  for (const declaration& output : target.outputs) mark(output.value);
  std::erase_if(target.value_info, [&](const declaration& stored) { return is_unread(stored.value); });

  std::set<value_id> unread_weights;
  for (const initializer& weight : target.initializers)
    if (treatment == weighted_inputs::dropped && is_unread(weight.value)) unread_weights.insert(weight.value);
  std::erase_if(target.inputs, [&](const declaration& input) { return unread_weights.contains(input.value); });
  for (const declaration& input : target.inputs) mark(input.value);
  std::erase_if(target.initializers, [&](const initializer& weight) { return is_unread(weight.value); });
  std::erase_if(target.sparse_initializers,
                [&](const sparse_tensor& weight) { return is_unread(target.values.find(weight.values.name)); });
}

/// Drops the nodes, initializers and stored types that the outputs do not need.
inline void prune(graph& target) {
  std::vector<bool> needed = needed_values(target), is_input(target.values.size());
  for (const declaration& input : target.inputs)
    if (input.value != value_id::none) is_input[to_index(input.value)] = true;
  const auto is_defined_here = [&](value_id id) {
    return id != value_id::none && needed[to_index(id)] && !is_input[to_index(id)];
  };
  std::erase_if(target.nodes, [&](const node& op) { return std::ranges::none_of(op.outputs, is_defined_here); });
  std::erase_if(target.value_info, [&](const declaration& stored) { return !is_defined_here(stored.value); });
  drop_unread(target);
  std::erase_if(target.sparse_initializers,
                [&](const sparse_tensor& weight) { return !is_defined_here(target.values.find(weight.values.name)); });
}

/// Drops the functions that the main graph does not call, directly or through others.
inline void prune_functions(model& target) {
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
