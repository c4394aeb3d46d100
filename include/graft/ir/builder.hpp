#pragma once

#include <graft/ir/model.hpp>
#include <graft/ir/sink.hpp>

namespace graft {

/// Writes a graph by hand.
class graph_builder final : public node_sink {
 public:
  /// `emit` spells operators for `opset`, which is the newest unless it is given.
  explicit graph_builder(std::string name = "main", std::int64_t opset = std::numeric_limits<std::int32_t>::max())
      : graph_{std::move(name)}, opset_(opset) {}

  value_id input(std::string_view name, value_type type) {
    return graph_.inputs.emplace_back(declaration{graph_.values[name], std::move(type)}).value;
  }
  value_id input(std::string_view name, dtype type, std::vector<dimension> dims) {
    return input(name, tensor_type(type, std::move(dims)));
  }
  void output(value_id value) { graph_.outputs.push_back({value}); }

  /// A value of an enclosing graph, or one that is defined later.
  [[nodiscard]] value_id value(std::string_view name) { return graph_.values[name]; }
  [[nodiscard]] std::string_view name(value_id id) const { return graph_.values.name(id); }
  value_id integers(const std::vector<std::int64_t>& elements) { return constant(make_vector(elements)); }

  [[nodiscard]] std::int64_t opset() const override { return opset_; }
  [[nodiscard]] value_id new_value(std::string_view hint) override { return graph_.values.add_unique(hint); }
  void insert(node op) override { graph_.nodes.push_back(std::move(op)); }
  void define(value_id id, tensor data) override { graph_.initializers.push_back({id, std::move(data)}); }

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
  std::int64_t opset_;
};

}  // namespace graft
