#pragma once

#include <graft/ir/builder.hpp>

namespace graft {

GRAFT_INLINE value_id graph_builder::input(std::string_view name, value_type type) {
  return graph_.inputs.emplace_back(declaration{graph_.values[name], std::move(type)}).value;
}

GRAFT_INLINE value_id graph_builder::input(std::string_view name, dtype type, std::vector<dimension> dims) {
  return input(name, tensor_type(type, std::move(dims)));
}

GRAFT_INLINE value_id graph_builder::constant(tensor data, std::string_view name) {
  return graph_.initializers.emplace_back(initializer{graph_.values.add_unique(name), std::move(data)}).value;
}

GRAFT_INLINE value_id graph_builder::add(std::string_view type, value_list inputs, attribute_list attributes) {
  const value_id output = graph_.values.add_unique(type);
  add(type, std::move(inputs), std::move(attributes), {output});
  return output;
}

GRAFT_INLINE void graph_builder::add(std::string_view type, value_list inputs, attribute_list attributes,
                                     value_list outputs) {
  const std::size_t split = type.rfind("::");
  const bool qualified = split != std::string_view::npos;
  graph_.nodes.push_back({std::string(qualified ? type.substr(split + 2) : type),
                          std::move(inputs),
                          std::move(outputs),
                          std::move(attributes),
                          {},
                          std::string(type.substr(0, qualified ? split : 0))});
}

GRAFT_INLINE model graph_builder::finish(std::int64_t opset) && {
  model out{.main = std::move(graph_), .opsets = {{"", opset}}};
  for (const node& op : out.main.nodes)
    if (!opset_of(out.opsets, op.domain)) out.opsets.push_back({op.domain, 1});
  return out;
}

}  // namespace graft
