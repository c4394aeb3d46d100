#pragma once

#include <graft/ir/model.hpp>

namespace graft {

/// Writes a graph by hand. Nodes are of `ai.onnx` unless their type is spelled `domain::Type`.
class graph_builder {
 public:
  explicit graph_builder(std::string name = "main") { graph_.name = std::move(name); }

  value_id input(std::string_view name, value_type type) {
    return graph_.inputs.emplace_back(declaration{graph_.values[name], std::move(type)}).value;
  }
  value_id input(std::string_view name, dtype type, std::vector<dimension> dims) {
    return input(name, tensor_type(type, std::move(dims)));
  }
  /// A value of an enclosing graph, or one that is defined later.
  [[nodiscard]] value_id value(std::string_view name) { return graph_.values[name]; }

  [[nodiscard]] std::string_view name(value_id id) const { return graph_.values.name(id); }

  value_id constant(tensor data, std::string_view name = "constant") {
    return graph_.initializers.emplace_back(initializer{graph_.values.add_unique(name), std::move(data)}).value;
  }
  value_id integers(const std::vector<std::int64_t>& elements) { return constant(make_vector(elements)); }

  /// Adds a node with one output, which is named after the operator.
  value_id add(std::string_view type, value_list inputs, attribute_list attributes = {}) {
    const value_id output = graph_.values.add_unique(type);
    add(type, std::move(inputs), std::move(attributes), {output});
    return output;
  }

  void add(std::string_view type, value_list inputs, attribute_list attributes, value_list outputs) {
    const std::size_t split = type.rfind("::");
    const bool qualified = split != std::string_view::npos;
    graph_.nodes.push_back({std::string(qualified ? type.substr(split + 2) : type),
                            std::move(inputs),
                            std::move(outputs),
                            std::move(attributes),
                            {},
                            std::string(type.substr(0, qualified ? split : 0))});
  }

  void output(value_id value) { graph_.outputs.push_back({value}); }

  [[nodiscard]] graph finish() && { return std::move(graph_); }

  /// An ONNX model of this opset, which imports version 1 of every other domain that its nodes use.
  [[nodiscard]] model finish(std::int64_t opset) && {
    model out{.main = std::move(graph_), .opsets = {{"", opset}}};
    for (const node& op : out.main.nodes)
      if (!opset_of(out.opsets, op.domain)) out.opsets.push_back({op.domain, 1});
    return out;
  }

 private:
  graph graph_;
};

}  // namespace graft
