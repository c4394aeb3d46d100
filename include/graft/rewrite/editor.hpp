// Editing a graph in place, with the analysis at hand.
#pragma once

#include <deque>
#include <graft/infer/analysis.hpp>
#include <graft/ir/sink.hpp>
#include <graft/ir/splice.hpp>
#include <graft/rewrite/detail/live_graph.hpp>

namespace graft {

/// Edits a copy of a graph; the analysed model stays as it is. Values keep their ids, and new ones get facts at once.
/// Every edit belongs to the visit of one node, and takes full effect when that visit ends.
class graph_editor final : public node_sink {
 public:
  /// Of the main graph.
  graph_editor(const analysis& known, const inference_table& rules);
  /// Of a subgraph of one of the nodes of `outer`. The analysis must have kept its facts.
  graph_editor(const graph_editor& outer, const graph& body);
  /// Of the body of a function. `facts` hold in all of its calls.
  graph_editor(const analysis& known, const inference_table& rules, const function& callee,
               std::span<const fact> facts);
  graph_editor(analysis&&, const inference_table&) = delete;
  graph_editor(const graph_editor&) = delete;  // facts point into the original
  graph_editor& operator=(const graph_editor&) = delete;
  ~graph_editor() = default;

  // Values.

  [[nodiscard]] const analysis& known() const { return known_; }
  [[nodiscard]] const inference_table& rules() const { return rules_; }
  [[nodiscard]] std::int64_t opset() const override { return opset_.value_or(opset_range::open); }
  [[nodiscard]] std::string_view name(value_id id) const { return graph_.values.name(id); }
  [[nodiscard]] const std::vector<declaration>& inputs() const { return graph_.inputs; }
  [[nodiscard]] const fact& about(value_id id) const {
    if (id == value_id::none) return absent;
    if (live_[id].inferred != nullptr) return *live_[id].inferred;
    return to_index(id) < facts_.size() ? facts_[to_index(id)] : unknown;
  }
  /// How many inputs, subgraphs and graph outputs read a value. One from outside the graph counts one more.
  [[nodiscard]] std::size_t uses(value_id id) const { return live_[id].uses; }
  [[nodiscard]] std::vector<node_id> readers(value_id id) const { return live_.readers(id); }
  /// Whether a value is an output of the graph, or is read from a subgraph.
  [[nodiscard]] bool keeps_name(value_id id) const { return live_[id].is_output || live_[id].is_captured; }

  // Nodes.

  /// None for an input or an initializer.
  [[nodiscard]] node_id producer_id(value_id id) const {
    return id != value_id::none ? live_[id].producer : node_id::none;
  }
  [[nodiscard]] const node* producer(value_id id) const {
    return producer_id(id) != node_id::none ? &at(producer_id(id)) : nullptr;
  }
  [[nodiscard]] const node& at(node_id id) const { return live_[id].op; }
  [[nodiscard]] bool is_alive(node_id id) const { return live_[id].life == detail::node_life::alive; }
  /// The nodes that are left, each after its producers.
  [[nodiscard]] std::vector<node_id> order() const { return live_.order(source_nodes_); }
  /// The node of the source in whose place a node stands.
  [[nodiscard]] const node& origin(node_id id) const { return *sources_[to_index(live_[id].origin)]; }

  /// The operator of a node. It is nothing for one that graft does not know, for a call of a function, and for a node
  /// whose attributes are those of its function's caller.
  [[nodiscard]] inference_table::row operator_of(const node& op) const;
  [[nodiscard]] inference_table::row operator_of(node_id id) const {
    return id != node_id::none ? live_[id].row : inference_table::row{};
  }
  [[nodiscard]] operator_properties properties_of(node_id id) const {
    return operator_of(id) ? operator_of(id).entry->properties : operator_properties{};
  }
  /// The version of the node's domain.
  [[nodiscard]] std::int64_t opset_of(node_id id) const;
  /// Whether a node applies the operator that `decl` declares.
  [[nodiscard]] bool applies(node_id id, const schema& decl) const;
  /// Whether a node may be merged, folded or dropped: graft knows it, and it gives the same result on every run.
  [[nodiscard]] bool is_pure(node_id id) const { return live_[id].is_pure; }
  /// Whether a node is an Identity that has to stay, because its output needs its name.
  [[nodiscard]] bool is_renaming(const node& op) const;
  /// Whether the analysis has not seen the node's subgraphs as they are now.
  [[nodiscard]] bool has_new_subgraphs(node_id id) const { return live_[id].has_new_subgraphs; }
  /// Whether each output of a node can get its name from an Identity, which before opset 16 takes only tensors.
  [[nodiscard]] bool can_replace_outputs(const node& op) const;
  /// False for a model that does not import ai.onnx.
  [[nodiscard]] bool can_add_nodes() const { return opset_.has_value(); }
  /// Whether a constant has to be a node, as in a function, for an output, and before IR version 4.
  [[nodiscard]] bool needs_constant_node(value_id id) const;

  // Visits.

  /// Shows one node to `visit`, which may change it; what it adds comes before it. The node is dropped if it is erased,
  /// or if all its outputs are replaced or defined anew.
  void edit(node_id id, function_ref<void(node&)> visit);
  /// Edits each node once, in topological order.
  void sweep(function_ref<void(node&)> visit);
  /// Edits each node in topological order, and each node that this adds right away. It gives up, and says false, if the
  /// edits go on without end.
  [[nodiscard]] bool work_through(function_ref<void(node&)> visit);
  [[nodiscard]] node_id visited() const { return visited_; }

  /// Grows with every edit that changes what the graph computes with.
  [[nodiscard]] std::size_t edits() const { return edits_; }
  [[nodiscard]] bool changed() const { return edits_ > 0 || live_.size() > source_nodes_; }
  /// Whether a new analysis would know more, because a subgraph or what it reads has changed.
  [[nodiscard]] bool outdates_analysis() const { return outdates_analysis_; }

  // Edits.

  /// From here on no rewrite knows the node's operator. It still goes if it has a twin, or no reader.
  void keep_as_it_is(node_id id) {
    live_[id].is_kept = true;
    live_[id].row = {};
  }
  [[nodiscard]] bool is_kept(node_id id) const { return live_[id].is_kept; }
  /// Drops the node that is being visited. Its outputs must be replaced, defined anew, or unread.
  void erase();
  /// Says that the visited node has been changed in place.
  void touch() { ++edits_; }
  /// Says that the visited node has been given other subgraphs.
  void touch_subgraphs();
  void outdate_analysis() { outdates_analysis_ = true; }

  /// All nodes read `with` in place of `old`. A graph output keeps its name.
  void replace(value_id old, value_id with);

  [[nodiscard]] value_id new_value(std::string_view hint) override;
  /// A name for a new node that no other node has.
  [[nodiscard]] std::string new_node_name(std::string_view hint);

  /// It infers the outputs that are new.
  void insert(node op) override;
  /// `id` may be an output of the visited node.
  void define(value_id id, tensor data) override;
  value_id integers(const integer_list& numbers) {
    return shared_constant(make_vector(std::vector<std::int64_t>(numbers.begin(), numbers.end())));
  }

  /// Puts the contents of a subgraph of the visited node `op` in its place.
  void inline_graph(const node& op, const graph& body);

  /// The edited graph, without the pure nodes and the initializers that nothing reads. `about` still answers.
  [[nodiscard]] graph finish_graph();
  /// The analysed model with the edited main graph.
  [[nodiscard]] model finish() &&;

 private:
  enum class graph_role : std::uint8_t { main, subgraph, function };

  [[nodiscard]] value_id current(value_id id) const override { return live_.current(id); }
  void load(const graph& source, std::span<const node_id> order);
  [[nodiscard]] bool is_pure(const node& op, inference_table::row found) const;
  [[nodiscard]] bool is_pure(const graph& body) const;
  node_id append(node op);
  void refresh(node_id id);
  void commit();
  /// Drops a node that has lost all its outputs, and parts it from those that it has lost.
  void release_outputs(node_id id);
  [[nodiscard]] bool is_taken_outside(std::string_view name) const;
  [[nodiscard]] bool has_constant_node_for(dtype type) const;
  /// Where an Identity only restores a name, the node before it takes that name instead.
  void merge_renamings(std::span<const node_id> order);

  static constexpr fact absent{.kind = value_kind::absent}, unknown{};
  const analysis& known_;
  const inference_table& rules_;
  const graph_editor* outer_ = nullptr;
  mutable std::unordered_map<const graph*, bool> pure_graphs_;
  graph_role role_ = graph_role::main;
  std::span<const opset_import> imports_;
  std::optional<std::int64_t> opset_;
  std::span<const fact> facts_;

  graph graph_;  // all but the nodes
  detail::live_graph live_;
  std::vector<const node*> sources_;
  std::size_t source_nodes_ = 0;
  std::deque<fact> new_facts_;
  std::deque<tensor> constants_;  // which facts point to
  value_table node_names_;        // filled when first needed

  node_id visited_ = node_id::none;
  std::vector<node_id> bereft_;     // the nodes that have lost an output in this visit
  std::vector<value_id> nameless_;  // the values that were replaced in this visit, and need their names
  std::size_t edits_ = 0;
  bool outdates_analysis_ = false;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/editor.ipp>
#endif
