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
  graph_editor(const analysis& known, const inference_table& rules)
      : known_(known),
        rules_(rules),
        out_(without_nodes(known.source())),
        graph_(out_.main),
        functions_(known.source()) {
    const graph& source = known.source().main;
    graph_.nodes.reserve(source.nodes.size());
    values_.resize(source.values.size());
    for (const node& op : source.nodes) {
      for (const value_id id : values_read(source, op)) ++at(id).uses;
      detail::reserve_inner_names(graph_.values, op);
      for (const std::string_view name : captures(op)) at(source.values.find(name)).keeps_name = true;
    }
    for (const declaration& output : source.outputs) {
      at(output.value).keeps_name = true;
      ++at(output.value).uses;
    }
  }

  /// Asks rewrites to leave every rounding of the model as it is.
  bool exact = false;

  [[nodiscard]] const analysis& known() const { return known_; }
  [[nodiscard]] std::int64_t opset() const { return opset_of(out_.opsets, "").value_or(opset_range::open); }
  [[nodiscard]] std::string_view name(value_id id) const { return graph_.values.name(id); }
  [[nodiscard]] const fact& about(value_id id) const {
    const fact* own = to_index(id) < values_.size() ? values_[to_index(id)].known : nullptr;
    return id == value_id::none ? absent : own != nullptr ? *own : known_[id];
  }
  /// Never less than the number of readers that will be left.
  [[nodiscard]] std::size_t uses(value_id id) { return at(id).uses; }
  /// Among the nodes visited so far; null for an input or a constant. Valid until the next edit.
  [[nodiscard]] const node* producer(value_id id) {
    return id != value_id::none && at(id).producer != node_id::none ? &graph_.nodes[to_index(at(id).producer)]
                                                                    : nullptr;
  }
  /// Whether a value is an output of the graph, or is read from a subgraph.
  [[nodiscard]] bool keeps_name(value_id id) { return at(id).keeps_name; }
  /// Whether each output of a node can get its name from an Identity, which before opset 16 takes only tensors.
  [[nodiscard]] bool can_replace_outputs(const node& op) {
    return opset() >= 16 || std::all_of(op.outputs.begin(), op.outputs.end(), [&](value_id id) {
             return id == value_id::none || about(id).kind == value_kind::tensor;
           });
  }
  [[nodiscard]] bool changed() const { return changed_; }

  /// The operator of a node; nothing for one that graft does not know, and for a call of a function.
  [[nodiscard]] inference_table::row operator_of(const node& op) const {
    if (functions_.find(op) != nullptr) return {};
    return rules_.find(canonical_domain(op.domain), op.type,
                       opset_of(out_.opsets, op.domain).value_or(opset_range::open));
  }

  /// If `wanted` computes `value`, copies of its nodes, outermost first. Its types are those of ai.onnx.
  [[nodiscard]] std::optional<std::vector<node>> match(value_id value, const pattern& wanted) {
    std::vector<node> found;
    return collect(value, wanted, found) ? std::optional(std::move(found)) : std::nullopt;
  }

  /// Shows each node to `visit` in topological order, its inputs already replaced. `visit` may change it; what it adds
  /// comes before it. The node is dropped if it is erased or all its outputs are replaced.
  void sweep(function_ref<void(node&)> visit) {
    for (const node_id id : known_.order()) {
      node op = known_.source().main.nodes[to_index(id)];
      for (value_id& input : op.inputs) input = current(input);
      erased_ = false;
      visit(op);
      const auto replaced = [&](value_id output) {
        return output == value_id::none || at(output).replacement != value_id::none;
      };
      if (!erased_ && (op.outputs.empty() || !std::all_of(op.outputs.begin(), op.outputs.end(), replaced)))
        append(std::move(op));
      else
        changed_ = true;
      for (const value_id output : known_.source().main.nodes[to_index(id)].outputs)
        if (output != value_id::none) restore_name(output);
    }
  }

  /// Drops the node that is being visited. Its outputs must be replaced, defined anew, or unread.
  void erase() { erased_ = true; }
  /// Says that the visited node has been changed in place.
  void touch() { changed_ = true; }

  /// The nodes after this point read `with` in place of `old`. A graph output keeps its name.
  void replace(value_id old, value_id with) {
    at(old).replacement = with = current(with);
    const std::size_t readers = at(old).uses;
    at(with).uses += readers;
  }

  /// A value that no node defines yet.
  [[nodiscard]] value_id new_value(std::string_view hint) { return graph_.values.add_unique(hint); }

  /// Adds a node whose outputs are given, and infers those that are new.
  void insert(node op) {
    changed_ = true;
    std::vector<fact> inputs, outputs(op.outputs.size());
    for (const value_id id : op.inputs) inputs.push_back(about(id));
    for (const value_id id : op.inputs)
      if (id != value_id::none) ++at(id).uses;
    if (const inference_table::row found = operator_of(op)) {
      call state{&known_.space(), found.decl, opset_of(out_.opsets, op.domain).value_or(opset_range::open),
                 &op.attributes,  inputs,     outputs};
      const std::size_t guards = known_.space().guards.size();
      apply_rules(*found.entry, state);
      known_.space().guards.resize(guards);
    }
    for (std::size_t k = 0; k < outputs.size(); ++k)
      if (op.outputs[k] != value_id::none && !about(op.outputs[k]).ranked)
        at(op.outputs[k]).known = &facts_.emplace_back(outputs[k]);
    append(std::move(op));
  }

  /// Adds a node of ai.onnx with one output.
  value_id add(std::string_view type, value_list inputs, attribute_list attributes = {}) {
    const value_id output = new_value(type);
    insert({std::string(type), std::move(inputs), {output}, std::move(attributes)});
    return output;
  }

  value_id constant(tensor data, std::string_view hint = "constant") {
    data.name.clear();
    const value_id id = new_value(hint);
    at(id).known = &facts_.emplace_back(known_.space().constant_of(constants_.emplace_back(data)));

    // Before IR version 4 an initializer had to be an input too.
    if (initializers_are_overridable(out_))
      graph_.initializers.push_back({id, std::move(data)});
    else
      append({"Constant", {}, {id}, {{"value", std::move(data)}}});
    return id;
  }
  value_id integers(const integer_list& numbers) {
    return constant(make_vector(std::vector<std::int64_t>(numbers.begin(), numbers.end())));
  }

  /// Puts the contents of a subgraph of the visited node `op` in its place.
  void inline_graph(const node& op, const graph& body) {
    splice(graph_, body, {.type = op.type, .outputs = op.outputs, .name = op.name});
    erase();
  }

  /// Whether a node is an Identity that has to stay, because both its input and its output need their names.
  [[nodiscard]] bool is_renaming(const node& op) {
    if (op.type != "Identity" || !operator_of(op) || op.outputs.empty() || op.outputs[0] == value_id::none)
      return false;
    return keeps_name(op.outputs[0]) && (keeps_name(op.inputs[0]) || producer(op.inputs[0]) == nullptr);
  }

  /// Whether a node may be merged, folded or dropped: graft knows it, and it gives the same result on every run.
  [[nodiscard]] bool is_pure(const node& op) const {
    const inference_table::row found = operator_of(op);
    bool pure = found && (!found.decl->random || (op.type == "Dropout" && op.inputs.size() < 3));
    for_each_subgraph(op, [&](const graph& inner) {
      for (const node& part : inner.nodes) pure = pure && is_pure(part);
    });
    return pure;
  }

  /// The edited model, without the pure nodes and the initializers that nothing reads.
  [[nodiscard]] model finish() && {
    merge_renamings();
    std::vector<bool> needed(graph_.values.size());
    for (const std::vector<declaration>* ports : {&graph_.inputs, &graph_.outputs})
      for (const declaration& port : *ports) needed[to_index(port.value)] = true;
    const auto is_needed = [&](value_id id) { return id != value_id::none && needed[to_index(id)]; };
    auto live = graph_.nodes.rbegin();
    for (auto op = live; op != graph_.nodes.rend(); ++op) {
      if (op->type.empty() || (std::none_of(op->outputs.begin(), op->outputs.end(), is_needed) && is_pure(*op)))
        continue;
      for (const value_id id : values_read(graph_, *op)) needed[to_index(id)] = true;
      if (live != op) *live = std::move(*op);
      ++live;
    }
    graph_.nodes.erase(graph_.nodes.begin(), live.base());
    std::erase_if(graph_.initializers, [&](const initializer& weight) { return !is_needed(weight.value); });
    std::erase_if(graph_.value_info, [&](const declaration& stored) { return !is_needed(stored.value); });
    return std::move(out_);
  }

 private:
  struct value_state {
    const fact* known = nullptr;  // unless the analysis has it
    value_id replacement = value_id::none;
    node_id producer = node_id::none;
    std::size_t uses = 0;
    bool keeps_name = false;  // an output, or read from a subgraph
  };

  /// The bindings name every member, so that a new one cannot be forgotten here.
  [[nodiscard]] static model without_nodes(const model& source) {
    const auto& [dialect, main, ir_version, opsets, functions, producer, version, doc, metadata, name, subgraphs,
                 attributes, rest] = source;
    const auto& [title, values, nodes, inputs, outputs, value_info, weights, sparse, listed_inputs, listed_outputs,
                 own_attributes, own_rest, captured] = main;
    return {dialect,
            {title,
             values,
             {},
             inputs,
             outputs,
             value_info,
             weights,
             sparse,
             listed_inputs,
             listed_outputs,
             own_attributes,
             own_rest},
            ir_version,
            opsets,
            functions,
            producer,
            version,
            doc,
            metadata,
            name,
            subgraphs,
            attributes,
            rest};
  }

  value_state& at(value_id id) {
    if (to_index(id) >= values_.size()) values_.resize(graph_.values.size());
    return values_[to_index(id)];
  }
  [[nodiscard]] value_id current(value_id id) {
    return id != value_id::none && at(id).replacement != value_id::none ? at(id).replacement : id;
  }

  void append(node op) {
    for (value_id& output : op.outputs) {
      if (output == value_id::none) continue;
      if (at(output).replacement != value_id::none) output = new_value("unused");
      at(output).producer = static_cast<node_id>(graph_.nodes.size());
    }
    graph_.nodes.push_back(std::move(op));
  }

  void restore_name(value_id id) {
    if (!at(id).keeps_name || at(id).replacement == value_id::none) return;
    renamings_.push_back(graph_.nodes.size());
    graph_.nodes.push_back({"Identity", {at(id).replacement}, {id}});
  }

  /// Where an Identity only restores a name, the node before it takes that name instead.
  void merge_renamings() {
    if (renamings_.empty()) return;
    std::vector<value_id> renamed(graph_.values.size(), value_id::none);
    for (const std::size_t index : renamings_) {
      node& copy = graph_.nodes[index];
      const value_id from = copy.inputs[0];
      if (at(from).producer == node_id::none || at(from).keeps_name || renamed[to_index(from)] != value_id::none)
        continue;
      renamed[to_index(from)] = copy.outputs[0];
      copy = {};
    }
    for (node& op : graph_.nodes)
      for (value_list* ports : {&op.inputs, &op.outputs})
        for (value_id& id : *ports)
          if (id != value_id::none && renamed[to_index(id)] != value_id::none) id = renamed[to_index(id)];
  }

  bool collect(value_id value, const pattern& wanted, std::vector<node>& found) {
    if (wanted.type.empty()) return true;
    const node* op = producer(value);
    if (op == nullptr || op->type != wanted.type || !canonical_domain(op->domain).empty() ||
        op->inputs.size() < wanted.inputs.size())
      return false;
    found.push_back(*op);
    for (std::size_t k = 0; k < wanted.inputs.size(); ++k)
      if (!collect(op->inputs[k], wanted.inputs[k], found)) return false;
    return true;
  }

  static constexpr fact absent{.kind = value_kind::absent};
  const analysis& known_;
  const inference_table& rules_;
  model out_;
  graph& graph_;
  function_index functions_;
  std::deque<value_state> values_;
  std::deque<fact> facts_;
  std::deque<tensor> constants_;  // which facts point to
  std::vector<std::size_t> renamings_;
  bool erased_ = false, changed_ = false;
};

}  // namespace graft
