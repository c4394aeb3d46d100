#pragma once

#include <graft/ir/splice.hpp>

namespace graft {

namespace detail {

GRAFT_INLINE attribute_list renamed(const attribute_list& attributes, renaming rename, attribute_change change) {
  attribute_list out = attributes;
  for (attribute& entry : out) {
    if (const auto* one = entry.value.get<graph>()) entry.value = renamed(*one, rename, change);
    if (const auto* many = entry.value.get<std::vector<graph>>()) {
      std::vector<graph> copies;
      for (const graph& part : *many) copies.push_back(renamed(part, rename, change));
      entry.value = std::move(copies);
    }
  }
  return change(out);
}

/// Appends the initializers of `body` to `target`, and its nodes, sorted unless they have a cycle.
inline void copy_contents(graph& target, const graph& body, renaming rename, attribute_change change) {
  const auto moved = [&](value_id id) {
    return id == value_id::none ? id : target.values[rename(body.values.name(id))];
  };
  for (const initializer& weight : body.initializers) target.initializers.push_back({moved(weight.value), weight.data});
  for (const sparse_tensor& weight : body.sparse_initializers)
    target.sparse_initializers.emplace_back(weight).values.name =
        target.values.name(moved(body.values.find(weight.values.name)));
  const result<std::vector<node_id>> order = topological_order(body);
  for (std::size_t k = 0; k < body.nodes.size(); ++k) {
    const node& op = body.nodes[order ? to_index((*order)[k]) : k];
    node& copy = target.nodes.emplace_back(op);
    for (value_list* values : {&copy.inputs, &copy.outputs})
      std::transform(values->begin(), values->end(), values->begin(), moved);
    copy.attributes = renamed(op.attributes, rename, change);
  }
}

GRAFT_INLINE graph renamed(const graph& source, renaming rename, attribute_change change) {
  graph out{.name = source.name, .inputs = source.inputs, .outputs = source.outputs, .rest = source.rest};
  copy_contents(out, source, rename, change);
  for (std::vector<declaration>* ports : {&out.inputs, &out.outputs})
    for (declaration& port : *ports) port.value = out.values[rename(source.values.name(port.value))];
  return out;
}

inline void splice(graph& target, const graph& body, const node& caller, attribute_change change) {
  std::map<std::string, std::string, std::less<>> names;
  for (const std::string_view name : captures(body)) names.emplace(name, name);
  for (std::size_t k = 0; k < body.inputs.size(); ++k)
    names.emplace(body.values.name(body.inputs[k].value),
                  k < caller.inputs.size() ? target.values.name(caller.inputs[k]) : "");
  const std::string prefix = !caller.name.empty()     ? caller.name
                             : caller.outputs.empty() ? caller.type
                                                      : std::string(target.values.name(caller.outputs[0]));
  const auto rename = [&](std::string_view name) {
    const auto [entry, added] = names.try_emplace(std::string(name));
    if (added) entry->second = target.values.name(target.values.add_unique(concat({prefix, "/", name})));
    return entry->second;
  };
  const std::size_t first = target.nodes.size();
  copy_contents(target, body, rename, change);
  for (std::size_t k = first; k < target.nodes.size(); ++k)
    if (!target.nodes[k].name.empty()) target.nodes[k].name.insert(0, prefix + "/");
  for (std::size_t k = 0; k < std::min(caller.outputs.size(), body.outputs.size()); ++k)
    if (caller.outputs[k] != value_id::none)
      target.nodes.push_back(
          {"Identity", {target.values[rename(body.values.name(body.outputs[k].value))]}, {caller.outputs[k]}});
}

GRAFT_INLINE void reserve_inner_names(value_table& names, const node& op) {
  for_each_subgraph(op, [&](const graph& inner) {
    for (std::size_t k = 0; k < inner.values.size(); ++k) names.avoid(inner.values.name(static_cast<value_id>(k)));
    for (const node& part : inner.nodes) reserve_inner_names(names, part);
  });
}

inline result<> inline_calls(graph& target, const function_index& functions, std::size_t depth, std::size_t& budget) {
  for (const node& op : target.nodes) reserve_inner_names(target.values, op);
  std::vector<std::pair<node, std::size_t>> pending;
  const auto push_reversed = [&](std::size_t first, std::size_t level) {
    for (; target.nodes.size() > first; target.nodes.pop_back())
      pending.emplace_back(std::move(target.nodes.back()), level);
  };
  for (push_reversed(0, depth); !pending.empty();) {
    auto [op, level] = std::move(pending.back());
    pending.pop_back();
    const function* callee = functions.find(op);
    if (level > limits::nesting || (callee != nullptr && callee->body.nodes.size() >= budget))
      return failure({"functions nest or expand past graft's limits"});
    if (callee != nullptr) {
      budget -= callee->body.nodes.size() + 1;
      const std::size_t first = target.nodes.size();
      const attribute_list& arguments = op.attributes;
      splice(target, callee->body, op,
             [&](const attribute_list& own) { return resolve_references(own, arguments, callee->defaults); });
      push_reversed(first, level + 1);
      continue;
    }
    for (attribute& entry : op.attributes) {
      if (entry.value.kind() != attribute_kind::graph) continue;
      graph inner = *entry.value.get<graph>();
      if (result<> done = inline_calls(inner, functions, level + 1, budget); !done) return done;
      entry.value = std::move(inner);
    }
    target.nodes.push_back(std::move(op));
  }
  return {};
}

}  // namespace detail

GRAFT_INLINE void splice(graph& target, const graph& body, const node& caller) {
  detail::splice(target, body, caller, [](const attribute_list& own) { return own; });
}

GRAFT_INLINE result<> inline_functions(model& target) {
  if (target.functions.empty()) return {};
  std::size_t budget = limits::nested_nodes;
  if (result<> done = detail::inline_calls(target.main, function_index(target), 0, budget); !done) return done;
  for (const function& entry : target.functions)
    for (const opset_import& needed : entry.opsets)
      if (!opset_of(target.opsets, needed.domain)) target.opsets.push_back(needed);
  target.functions.clear();
  return {};
}

}  // namespace graft
