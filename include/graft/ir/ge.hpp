// GE's conventions for the boundary of a graph.
#pragma once

#include <graft/ir/model.hpp>

namespace graft {

/// On a subgraph's Data, the input of the calling operator; on the inputs of its NetOutput, the output.
inline constexpr std::string_view parent_index_attribute = "_parent_node_index";

[[nodiscard]] inline bool is_ge_input(const node& op) { return op.ge && (op.type == "Data" || op.type == "RefData") && !op.outputs.empty() && op.outputs[0] != value_id::none; }
[[nodiscard]] inline bool is_ge_output(const node& op) { return op.ge && op.type == "NetOutput"; }

/// The type that a descriptor states. A symbolic dim is named by its formula.
[[nodiscard]] inline value_type to_value_type(const descriptor& port) {
  value_type out{value_kind::tensor, port.type};
  if (!port.dims || *port.dims == std::vector<std::int64_t>{-2}) return out;
  out.dims.emplace(port.dims->begin(), port.dims->end());
  for (std::size_t k = 0; k < out.dims->size() && port.symbolic_shape.size() == out.dims->size(); ++k) if ((*port.dims)[k] < 0) (*out.dims)[k] = port.symbolic_shape[k];
  return out;
}

/// Sets the inputs and outputs of a GE graph from its Data and NetOutput operators.
inline void declare_ge_boundary(graph& target) {
  std::vector<std::pair<std::int64_t, declaration>> inputs, outputs;
  const auto index_in = [](const attribute_list& attributes, std::string_view name, std::size_t otherwise) { return attributes.get<std::int64_t>(name) != nullptr ? *attributes.get<std::int64_t>(name) : to_signed(otherwise); };
  for (const node& op : target.nodes) {
    if (is_ge_input(op)) inputs.push_back({index_in(op.attributes, "index", inputs.size()), {op.outputs[0], op.ge->outputs.empty() ? value_type() : to_value_type(op.ge->outputs[0])}});
    for (std::size_t k = 0; is_ge_output(op) && k < op.inputs.size(); ++k)
      if (op.inputs[k] != value_id::none) outputs.push_back({k < op.ge->inputs.size() ? index_in(op.ge->inputs[k].attributes, parent_index_attribute, k) : to_signed(k), {op.inputs[k]}});
  }
  for (auto [found, declared] : {std::pair(&inputs, &target.inputs), std::pair(&outputs, &target.outputs)}) {
    std::stable_sort(found->begin(), found->end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    declared->clear();
    for (auto& entry : *found) declared->push_back(std::move(entry.second));
  }
}

}  // namespace graft
