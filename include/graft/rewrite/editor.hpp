// Editing a model's main graph in one sweep, with the analysis at hand.
#pragma once

#include <deque>
#include <graft/infer/analysis.hpp>
#include <graft/ir/splice.hpp>

namespace graft {

/// A tree of operators to look for: `{"Relu", {{"Add"}}}`. An empty type matches any value.
struct pattern {
  std::string_view type{};
  std::vector<pattern> inputs{};
};

/// Builds an edited copy; the analysed model stays as it is. Values keep their ids, and new ones get facts at once.
class graph_editor {
 public:
  graph_editor(const analysis& known, const inference_table& rules);
  graph_editor(analysis&&, const inference_table&) = delete;
  graph_editor(const graph_editor&) = delete;  // a copy would edit the original's graph
  graph_editor& operator=(const graph_editor&) = delete;
  ~graph_editor() = default;

  /// Asks rewrites to leave every rounding of the model as it is.
  bool exact = false;
  /// For a rewrite that is about to change a rounding. Each refusal is counted in `withheld`.
  [[nodiscard]] bool may_round() {
    if (exact) ++withheld_;
    return !exact;
  }
  [[nodiscard]] std::size_t withheld() const { return withheld_; }

  /// The input sizes at whose 0 the result may fail to run, if a rewrite gains by that.
  std::set<std::string, std::less<>> seldom_zero;

  /// For a rewrite whose nodes fail unless `size` is positive. If it is granted, `excluded_zeros` lists what it costs.
  [[nodiscard]] bool may_need_positive(expr size);
  [[nodiscard]] const std::set<std::string, std::less<>>& excluded_zeros() const { return excluded_zeros_; }

  [[nodiscard]] const analysis& known() const { return known_; }
  [[nodiscard]] std::int64_t opset() const { return opset_of(out_.opsets, "").value_or(opset_range::open); }
  [[nodiscard]] std::string_view name(value_id id) const { return graph_.values.name(id); }
  [[nodiscard]] const fact& about(value_id id) const {
    const fact* own = to_index(id) < values_.size() ? values_[to_index(id)].known : nullptr;
    return id == value_id::none ? absent : own != nullptr ? *own : known_[id];
  }
  /// Never less than the number of readers that will be left.
  [[nodiscard]] std::size_t uses(value_id id) { return at(id).uses; }
  /// For a rewrite that makes the visited node, or later ones, read a value without `replace`.
  void count_uses(value_id id, std::size_t more) { at(id).uses += more; }

  /// Among the nodes visited so far; null for an input or a constant. Valid until the next edit.
  [[nodiscard]] const node* producer(value_id id) {
    return id != value_id::none && at(id).producer != node_id::none ? &graph_.nodes[to_index(at(id).producer)]
                                                                    : nullptr;
  }
  /// Whether a value is an output of the graph, or is read from a subgraph.
  [[nodiscard]] bool keeps_name(value_id id) { return at(id).keeps_name; }
  /// Whether each output of a node can get its name from an Identity, which before opset 16 takes only tensors.
  [[nodiscard]] bool can_replace_outputs(const node& op);
  /// False for a model that does not import ai.onnx.
  [[nodiscard]] bool can_add_nodes() const { return opset_of(out_.opsets, "").has_value(); }

  [[nodiscard]] bool changed() const { return changed_; }

  /// The operator of a node; nothing for one that graft does not know, and for a call of a function.
  [[nodiscard]] inference_table::row operator_of(const node& op) const;

  /// If `wanted` computes `value`, copies of its nodes, outermost first. Its types are those of ai.onnx.
  [[nodiscard]] std::optional<std::vector<node>> match(value_id value, const pattern& wanted);

  /// Shows each node to `visit` in topological order, its inputs already replaced. `visit` may change it; what it adds
  /// comes before it. The node is dropped if it is erased or all its outputs are replaced.
  void sweep(function_ref<void(node&)> visit);

  /// Drops the node that is being visited. Its outputs must be replaced, defined anew, or unread.
  void erase() { erased_ = true; }
  /// Says that the visited node has been changed in place.
  void touch() { changed_ = true; }

  /// The nodes after this point read `with` in place of `old`. A graph output keeps its name.
  void replace(value_id old, value_id with);

  /// A value that no node defines yet.
  [[nodiscard]] value_id new_value(std::string_view hint) { return graph_.values.add_unique(hint); }

  /// A name for a new node that no other node has.
  [[nodiscard]] std::string new_node_name(std::string_view hint);

  /// Adds a node whose outputs are given, and infers those that are new.
  void insert(node op);

  /// Adds a node of ai.onnx with one output.
  value_id add(std::string_view type, value_list inputs, attribute_list attributes = {});

  value_id constant(tensor data, std::string_view hint = "constant");
  /// Defines `id`, an output of the visited node, as a constant.
  void define(value_id id, tensor data);
  value_id integers(const integer_list& numbers);

  /// Puts the contents of a subgraph of the visited node `op` in its place.
  void inline_graph(const node& op, const graph& body);

  /// Whether a node is an Identity that has to stay, because both its input and its output need their names.
  [[nodiscard]] bool is_renaming(const node& op);

  /// Whether a node may be merged, folded or dropped: graft knows it, and it gives the same result on every run.
  [[nodiscard]] bool is_pure(const node& op) const;

  /// The edited model, without the pure nodes and the initializers that nothing reads.
  [[nodiscard]] model finish() &&;

 private:
  struct value_state {
    const fact* known = nullptr;  // unless the analysis has it
    value_id replacement = value_id::none;
    node_id producer = node_id::none;
    std::size_t uses = 0;
    bool keeps_name = false;  // an output, or read from a subgraph
  };

  /// The bindings name every member, so that a new one cannot be forgotten here.
  [[nodiscard]] static model without_nodes(const model& source);

  value_state& at(value_id id) {
    if (to_index(id) >= values_.size()) values_.resize(graph_.values.size());
    return values_[to_index(id)];
  }
  [[nodiscard]] value_id current(value_id id) {
    return id != value_id::none && at(id).replacement != value_id::none ? at(id).replacement : id;
  }

  [[nodiscard]] bool has_constant_node_for(dtype type) const;

  void append(node op);

  void restore_name(value_id id);

  /// Where an Identity only restores a name, the node before it takes that name instead.
  void merge_renamings();

  bool collect(value_id value, const pattern& wanted, std::vector<node>& found);

  static constexpr fact absent{.kind = value_kind::absent};
  const analysis& known_;
  const inference_table& rules_;
  model out_;
  graph& graph_;

  std::deque<value_state> values_;
  std::deque<fact> facts_;
  std::deque<tensor> constants_;  // which facts point to
  std::vector<std::size_t> renamings_;
  value_table node_names_;  // filled when first needed
  std::set<std::string, std::less<>> excluded_zeros_;
  std::size_t withheld_ = 0;
  bool erased_ = false, changed_ = false;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/editor.ipp>
#endif
