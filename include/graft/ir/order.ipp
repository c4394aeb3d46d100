#pragma once

#include <graft/ir/order.hpp>

namespace graft {

GRAFT_INLINE std::vector<node_id> producers(const graph& source) {
  std::vector<node_id> out(source.values.size(), node_id::none);
  for (std::size_t k = 0; k < source.nodes.size(); ++k)
    for (const value_id output : source.nodes[k].outputs)
      if (output != value_id::none) out[to_index(output)] = static_cast<node_id>(k);
  return out;
}

GRAFT_INLINE std::vector<std::vector<node_id>> readers(const graph& source) {
  std::vector<std::vector<node_id>> out(source.values.size());
  for (std::size_t k = 0; k < source.nodes.size(); ++k)
    for (const value_id input : values_read(source, source.nodes[k]))
      if (std::vector<node_id>& own = out[to_index(input)]; own.empty() || to_index(own.back()) != k)
        own.push_back(static_cast<node_id>(k));
  return out;
}

GRAFT_INLINE std::vector<bool> given_values(const graph& source) {
  std::vector<bool> out(source.values.size());
  const auto mark = [&](value_id id) {
    if (id != value_id::none) out[to_index(id)] = true;
  };
  for (const declaration& input : source.inputs) mark(input.value);
  for (const initializer& weight : source.initializers) mark(weight.value);
  for (const sparse_tensor& weight : source.sparse_initializers) mark(source.values.find(weight.values.name));
  return out;
}

GRAFT_INLINE std::vector<std::string_view> captures(const graph& source) {
  std::vector<bool> settled = given_values(source);
  for (const node& op : source.nodes)
    for (const value_id output : op.outputs)
      if (output != value_id::none) settled[to_index(output)] = true;
  std::vector<std::string_view> out;
  const auto read = [&](value_id id) {
    if (id == value_id::none || settled[to_index(id)]) return;
    settled[to_index(id)] = true;
    out.push_back(source.values.name(id));
  };
  for (const node& op : source.nodes) {
    std::ranges::for_each(op.inputs, read);
    for (const std::string_view name : captures(op)) {
      if (const value_id id = source.values.find(name); id != value_id::none)
        read(id);
      else
        out.push_back(name);
    }
  }
  for (const declaration& output : source.outputs) read(output.value);
  std::sort(out.begin(), out.end());
  out.erase(std::unique(out.begin(), out.end()), out.end());
  return out;
}

/// The outer names that the subgraphs of `op` read.
GRAFT_INLINE std::vector<std::string_view> captures(const node& op) {
  std::vector<std::string_view> out;
  for_each_subgraph(op, [&](const graph& inner) {
    for (const std::string_view name : inner.captured.get([&] { return captures(inner); })) out.push_back(name);
  });
  return out;
}

GRAFT_INLINE value_list values_read(const graph& owner, const node& op) {
  value_list out = op.inputs;
  for (const std::string_view name : captures(op)) out.push_back(owner.values.find(name));
  out.erase(std::remove(out.begin(), out.end(), value_id::none), out.end());
  return out;
}

GRAFT_INLINE result<std::vector<node_id>> topological_order(const graph& source) {
  const std::vector<node_id> producer = producers(source);
  std::unordered_map<std::string_view, node_id> by_name;
  for (std::size_t k = 0; k < source.nodes.size(); ++k)
    if (source.nodes[k].ge) by_name[source.nodes[k].name] = static_cast<node_id>(k);
  const auto for_each_need = [&](node_id id, auto need) {
    const node& op = source.nodes[to_index(id)];
    for (const value_id input : values_read(source, op))
      if (producer[to_index(input)] != node_id::none) need(producer[to_index(input)]);
    if (op.ge)
      for (const std::string& name : op.ge->control_inputs)
        if (const auto found = by_name.find(name); found != by_name.end()) need(found->second);
  };
  dependency_order<node_id> order(source.nodes.size());
  for (std::size_t root = 0; root < source.nodes.size(); ++root)
    if (const std::optional<node_id> cyclic = order.place(static_cast<node_id>(root), for_each_need))
      return failure_at(source, source.nodes[to_index(*cyclic)], {" depends on its own output"});
  return std::move(order).finish();
}

GRAFT_INLINE result<> sort_nodes(graph& target) {
  const result<std::vector<node_id>> order = topological_order(target);
  if (!order) return order.error();
  std::vector<node> sorted;
  sorted.reserve(order->size());
  for (const node_id id : *order) sorted.push_back(std::move(target.nodes[to_index(id)]));
  target.nodes = std::move(sorted);
  return {};
}

namespace detail {

GRAFT_INLINE result<> verify_definitions(const graph& source) {
  std::vector<bool> defined = given_values(source);
  for (const node& op : source.nodes) {
    for (const value_id output : op.outputs) {
      if (output == value_id::none) continue;
      // A GE graph's inputs are defined by its Data nodes.
      if (defined[to_index(output)] && !op.ge)
        return failure_at(source, op, {" defines ", quote(source.values.name(output)), ", which is already defined"});
      defined[to_index(output)] = true;
    }
  }
  for (const std::vector<declaration>* list : {&source.inputs, &source.outputs})
    for (const declaration& port : *list)
      if (port.value == value_id::none)
        return failure({"graph ", quote(source.name), " has an input or output without a name"});
  return {};
}

inline result<> verify_nested(const graph& source) {
  result<> verdict = verify_definitions(source);
  if (const auto order = topological_order(source); !order) return order.error();
  for (const node& op : source.nodes)
    for_each_subgraph(op, [&](const graph& inner) {
      if (verdict) verdict = verify_nested(inner);
    });
  return verdict;
}

}  // namespace detail

GRAFT_INLINE result<> verify(const graph& source) {
  if (const std::vector<std::string_view> missing = captures(source); !missing.empty())
    return failure({quote(missing[0]), " is read, but nothing defines it"});
  return detail::verify_nested(source);
}

}  // namespace graft
