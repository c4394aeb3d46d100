#pragma once

#include <graft/ir/model.hpp>

namespace graft {

/// Writes a graph by hand. Nodes are of `ai.onnx` unless their type is spelled `domain::Type`.
class graph_builder {
 public:
  explicit graph_builder(std::string name = "main") { graph_.name = std::move(name); }

  value_id input(std::string_view name, value_type type);
  value_id input(std::string_view name, dtype type, std::vector<dimension> dims);
  /// A value of an enclosing graph, or one that is defined later.
  [[nodiscard]] value_id value(std::string_view name) { return graph_.values[name]; }

  [[nodiscard]] std::string_view name(value_id id) const { return graph_.values.name(id); }

  value_id constant(tensor data, std::string_view name = "constant");
  value_id integers(const std::vector<std::int64_t>& elements) { return constant(make_vector(elements)); }

  /// Adds a node with one output, which is named after the operator.
  value_id add(std::string_view type, value_list inputs, attribute_list attributes = {});

  void add(std::string_view type, value_list inputs, attribute_list attributes, value_list outputs);

  void output(value_id value) { graph_.outputs.push_back({value}); }

  [[nodiscard]] graph finish() && { return std::move(graph_); }

  /// An ONNX model of this opset, which imports version 1 of every other domain that its nodes use.
  [[nodiscard]] model finish(std::int64_t opset) &&;

 private:
  graph graph_;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/ir/builder.ipp>
#endif
