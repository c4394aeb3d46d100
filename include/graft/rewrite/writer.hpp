// Writing a new main graph for a model, node by node, where sizes may be formulas.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/ir/sink.hpp>
#include <graft/slice/piece.hpp>

namespace graft {

/// A range along one dim.
struct dim_range {
  std::size_t dim = 0;
  range part{};
};

/// It starts with the values, ports and weights of the analysed ONNX model, and with none of its nodes. All nodes that
/// it adds are of ai.onnx, at the model's opset. As in a rule, the first fault sticks, and `finish` reports it.
class graph_writer : public node_sink {
 public:
  explicit graph_writer(const analysis& known);
  graph_writer(graph_writer&&) = default;
  virtual ~graph_writer() = default;

  [[nodiscard]] std::int64_t opset() const final { return opset_; }
  /// For its ports. Its nodes come with `finish`.
  [[nodiscard]] graph& target() { return graph_; }

  [[nodiscard]] value_id fresh(std::string_view hint) { return graph_.values.add_unique(hint); }
  [[nodiscard]] value_id new_value(std::string_view hint) final { return fresh(hint); }
  /// A node whose name is taken gets a number.
  void insert(node op) final;
  void define(value_id id, tensor data) final;
  void refuse(const error& why) final {
    if (outcome_) outcome_ = why;
  }
  /// Defines `name` as `value`, which nothing else may read.
  void give_name(value_id value, value_id name);
  /// `op` as its piece rule has edited it.
  [[nodiscard]] node edited(node op, piece_edits edits);

  // Constants and formulas. A formula is computed once, in the outermost graph that can.

  /// A list of int64.
  [[nodiscard]] value_id integers(std::span<const expr> numbers);
  [[nodiscard]] value_id integers(std::initializer_list<expr> numbers) {
    return integers({numbers.begin(), numbers.size()});
  }
  /// A tensor of rank 0.
  [[nodiscard]] value_id scalar(expr number, dtype type = dtype::int64);
  [[nodiscard]] value_id zeros(dtype type, std::span<const expr> dims);
  /// Whether nodes can compute `e` from the inputs and from the symbols that are defined.
  [[nodiscard]] bool can_compute(expr e) const;
  /// A list of one zero, from a node that fails unless `holds`, and has `text` in its name. It follows the check
  /// `earlier`, if there is one.
  [[nodiscard]] value_id check(condition holds, std::string_view text, value_id earlier = value_id::none);
  /// From here on, formulas may use `symbol`, whose value is this int64 scalar.
  void define_symbol(expr symbol, value_id value);

  // Nodes that nearly every pass needs.

  /// The ends of the ranges may lie past those of the tensor. A negative one counts from the end.
  [[nodiscard]] value_id slice(value_id source, std::span<const dim_range> parts);
  [[nodiscard]] value_id slice(value_id source, std::size_t dim, range part) {
    return slice(source, std::array{dim_range{dim, part}});
  }
  [[nodiscard]] value_id concat(const value_list& parts, std::size_t dim);
  [[nodiscard]] value_id unsqueeze(value_id source, std::size_t dim);
  /// Unlike a plain Reshape, it is right where a dim is 0. Before opset 14 it gives none if one may be.
  [[nodiscard]] value_id reshape(value_id source, std::span<const expr> dims);
  /// Combines the items along dim 0, which goes away. A weighted mean is a sum here.
  [[nodiscard]] value_id reduce(value_id source, combine how);

  // Subgraphs. What is added between these two calls goes into the subgraph.

  void open_body() { scopes_.emplace_back(); }
  /// Weights stay outside, since a runtime keeps further copies of those in a body. But it optimizes less around outer
  /// ones, so the body gets its own of short lists and of small filters.
  [[nodiscard]] graph close_body(std::vector<declaration> inputs, std::vector<declaration> outputs);

  /// For each value, whether computing `roots` needs it.
  [[nodiscard]] std::vector<bool> needed_for(const value_list& roots);
  enum class unread_nodes : std::uint8_t { dropped, kept };
  [[nodiscard]] result<model> finish(unread_nodes treatment = unread_nodes::dropped) &&;

 private:
  struct scope {
    std::vector<node> nodes;
    std::unordered_map<expr, value_id> formulas;  // each as a list of one
    std::vector<expr> symbols;
  };

  [[nodiscard]] value_id formula(expr e);
  [[nodiscard]] value_id input_size(expr symbol);
  [[nodiscard]] value_id copied_into(graph& body, std::map<value_id, value_id>& copies, value_id outer);

  const analysis& known_;
  graph graph_;
  std::int64_t opset_;
  std::vector<scope> scopes_{1};
  value_table node_names_;
  std::optional<std::size_t> hoisted_to_;  // the scope that takes the nodes of the formula that is being computed
  std::unordered_map<value_id, value_id> shapes_;      // of the inputs
  std::unordered_map<value_id, std::size_t> weights_;  // positions among the initializers
  std::unordered_map<value_id, node> restored_weights_;
  result<> outcome_;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/writer.ipp>
#endif
