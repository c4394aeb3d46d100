#pragma once

#include <graft/ir/prune.hpp>
#include <graft/rewrite/editor.hpp>

namespace graft {

namespace detail {
/// The analysis has sorted every graph that it has facts for, so a cycle leaves only the order as it is.
[[nodiscard]] inline std::vector<node_id> sorted_nodes(const graph& body) {
  if (result<std::vector<node_id>> order = topological_order(body)) return std::move(*order);
  std::vector<node_id> out;
  for (std::size_t k = 0; k < body.nodes.size(); ++k) out.push_back(static_cast<node_id>(k));
  return out;
}
}  // namespace detail

GRAFT_INLINE graph_editor::graph_editor(const analysis& known, const inference_table& rules)
    : known_(known), rules_(rules), imports_(known.source().opsets), facts_(known.facts_in(known.source().main)) {
  load(known.source().main, known.order());
}

GRAFT_INLINE graph_editor::graph_editor(const graph_editor& outer, const graph& body)
    : known_(outer.known_),
      rules_(outer.rules_),
      outer_(&outer),
      role_(graph_role::subgraph),
      imports_(outer.imports_),
      facts_(known_.facts_in(body)) {
  load(body, detail::sorted_nodes(body));
}

GRAFT_INLINE graph_editor::graph_editor(const analysis& known, const inference_table& rules, const function& callee,
                                        std::span<const fact> facts)
    : known_(known), rules_(rules), role_(graph_role::function), imports_(callee.opsets), facts_(facts) {
  load(callee.body, detail::sorted_nodes(callee.body));
}

GRAFT_INLINE void graph_editor::load(const graph& source, std::span<const node_id> order) {
  opset_ = graft::opset_of(imports_, "");
  graph_ = detail::without_nodes(source);
  live_.reserve_values(source.values.size());
  for (const declaration& output : source.outputs) {
    if (output.value == value_id::none) continue;
    live_[output.value].is_output = true;
    ++live_[output.value].uses;
  }
  for (const node_id id : order) {
    const node& op = *sources_.emplace_back(&source.nodes[to_index(id)]);
    if (outer_ == nullptr) detail::reserve_inner_names(graph_.values, op);  // at every depth, for all inner editors too
    refresh(live_.add({.op = op, .origin = static_cast<node_id>(sources_.size() - 1)}));
  }
  source_nodes_ = sources_.size();
  if (role_ != graph_role::main) {
    // What comes from outside may have further readers there.
    for (std::size_t k = 0; k < source.values.size(); ++k)
      if (live_[static_cast<value_id>(k)].producer == node_id::none) ++live_[static_cast<value_id>(k)].uses;
    for (const initializer& weight : source.initializers)
      if (weight.value != value_id::none && live_[weight.value].producer == node_id::none) --live_[weight.value].uses;
  }
  live_.collect();
}

GRAFT_INLINE void graph_editor::refresh(node_id id) {
  detail::live_node& entry = live_[id];
  const inference_table::row found = operator_of(entry.op);
  entry.row = entry.is_kept ? inference_table::row{} : found;
  entry.is_pure = entry.restores_name || is_pure(entry.op, found);
  value_list captured;
  for (const std::string_view read : captures(entry.op)) {
    const value_id outer = graph_.values.find(read);
    if (outer != value_id::none) live_[captured.emplace_back(outer)].is_captured = true;
  }
  live_.link(id, captured);
}

GRAFT_INLINE bool graph_editor::is_taken_outside(std::string_view name) const {
  return outer_ != nullptr && (outer_->graph_.values.is_taken(name) || outer_->is_taken_outside(name));
}

GRAFT_INLINE value_id graph_editor::new_value(std::string_view hint) {
  // The name of the node that owns a subgraph sets its values apart from those of all other subgraphs.
  const std::string own =
      outer_ != nullptr ? concat({node_name(outer_->graph_, outer_->at(outer_->visited_)), "/", hint}) : "";
  value_id id = graph_.values.add_unique(own.empty() ? hint : own);
  while (is_taken_outside(name(id))) id = graph_.values.add_unique(own);
  live_.reserve_values(graph_.values.size());
  return id;
}

GRAFT_INLINE std::string graph_editor::new_node_name(std::string_view hint) {
  if (node_names_.size() == 0)
    for (const node* op : sources_) (void)node_names_[op->name];
  return std::string(node_names_.name(node_names_.add_unique(hint)));
}

GRAFT_INLINE bool graph_editor::can_replace_outputs(const node& op) const {
  if (!can_add_nodes())
    return std::ranges::none_of(op.outputs, [&](value_id id) { return id != value_id::none && keeps_name(id); });
  return std::ranges::all_of(op.outputs, [&](value_id id) {
    if (id == value_id::none) return true;
    const fact& output = about(id);
    const bool is_narrow = info(output.type).bits > 0 && info(output.type).bits < 8;
    return (opset() >= 16 || output.kind == value_kind::tensor) && !(is_narrow && keeps_name(id));
  });
}

GRAFT_INLINE inference_table::row graph_editor::operator_of(const node& op) const {
  const auto is_reference = [](const attribute& entry) { return entry.value.kind() == attribute_kind::reference; };
  if (std::ranges::any_of(op.attributes, is_reference)) return {};
  return known_.operators().resolve(op, rules_, imports_).row;
}

GRAFT_INLINE std::int64_t graph_editor::opset_of(node_id id) const {
  return at(id).domain.empty() ? opset() : known_.operators().resolve(at(id), rules_, imports_).opset();
}

GRAFT_INLINE bool graph_editor::applies(node_id id, const schema& decl) const {
  const schema* found = operator_of(id).decl;
  return found == &decl || (found != nullptr && found->name == decl.name && found->domain == decl.domain &&
                            decl.opsets.contains(opset_of(id)));
}

GRAFT_INLINE bool graph_editor::is_pure(const node& op, inference_table::row found) const {
  bool pure = found && (!found.decl->random ||
                        (found.entry->properties.random_in_training && op.inputs.size() < found.decl->inputs.size()));
  for_each_subgraph(op, [&](const graph& inner) { pure = pure && is_pure(inner); });
  return pure;
}

/// The editors of all enclosing graphs ask too, so the outermost remembers the answer for each graph of the source.
GRAFT_INLINE bool graph_editor::is_pure(const graph& body) const {
  if (outer_ != nullptr) return outer_->is_pure(body);
  if (const auto found = pure_graphs_.find(&body); found != pure_graphs_.end()) return found->second;
  const bool pure = std::ranges::all_of(body.nodes, [&](const node& op) { return is_pure(op, operator_of(op)); });
  if (!known_.facts_in(body).empty()) pure_graphs_.emplace(&body, pure);
  return pure;
}

GRAFT_INLINE bool graph_editor::is_renaming(const node& op) const {
  if (op.outputs.empty() || op.outputs[0] == value_id::none || !keeps_name(op.outputs[0])) return false;
  const node_id id = producer_id(op.outputs[0]);
  if (id == node_id::none || live_[id].restores_name) return id != node_id::none;
  return properties_of(id).identity && (keeps_name(op.inputs[0]) || producer(op.inputs[0]) == nullptr);
}

GRAFT_INLINE void graph_editor::edit(node_id id, function_ref<void(node&)> visit) {
  visited_ = id;
  const std::size_t earlier = edits_;
  detail::live_node& entry = live_[id];
  visit(entry.op);
  const bool has_other_inputs = entry.op.inputs.size() > entry.linked.size() ||
                                !std::equal(entry.op.inputs.begin(), entry.op.inputs.end(), entry.linked.begin());
  if (has_other_inputs) ++edits_;
  if (edits_ != earlier) commit();
  live_.collect();
}

GRAFT_INLINE void graph_editor::commit() {
  for (const node_id id : bereft_) release_outputs(id);
  bereft_.clear();
  if (is_alive(visited_)) refresh(visited_);
  for (const value_id id : nameless_) {
    refresh(live_.add(
        {.op = {"Identity", {live_.current(id)}, {id}}, .origin = live_[visited_].origin, .restores_name = true}));
  }
  nameless_.clear();
}

GRAFT_INLINE void graph_editor::release_outputs(node_id id) {
  const auto is_lost = [&](value_id output) {
    return output == value_id::none || live_[output].producer != id ||
           (live_[output].replacement != value_id::none && !live_[id].restores_name);
  };
  value_list& outputs = live_[id].op.outputs;
  if (std::ranges::all_of(outputs, is_lost)) return live_.erase(id);
  for (value_id& output : outputs) {
    if (output == value_id::none || !is_lost(output)) continue;
    const fact& inferred = about(output);
    output = new_value("unused");
    live_[output] = {.inferred = &inferred, .producer = id};
  }
}

GRAFT_INLINE void graph_editor::sweep(function_ref<void(node&)> visit) {
  for (const node_id id : order())
    if (is_alive(id)) edit(id, visit);
}

GRAFT_INLINE bool graph_editor::work_through(function_ref<void(node&)> visit) {
  constexpr std::size_t visits_for_each_node = 64;
  std::vector<node_id> pending = order();  // the next at the back
  std::ranges::reverse(pending);
  for (std::size_t visits = visits_for_each_node * (source_nodes_ + 1); !pending.empty() && visits > 0; --visits) {
    const node_id id = pending.back();
    pending.pop_back();
    const std::size_t first_new = live_.size();
    if (is_alive(id)) edit(id, visit);
    for (std::size_t k = live_.size(); k-- > first_new;) pending.push_back(static_cast<node_id>(k));
  }
  return pending.empty();
}

GRAFT_INLINE void graph_editor::erase() {
  ++edits_;
  live_.erase(visited_);
}

GRAFT_INLINE void graph_editor::touch_subgraphs() {
  ++edits_;
  live_[visited_].has_new_subgraphs = true;
}

GRAFT_INLINE void graph_editor::replace(value_id old, value_id with) {
  with = live_.current(with);
  if (with == old) return;
  ++edits_;
  live_.redirect(old, with);
  if (live_[old].producer != node_id::none) bereft_.push_back(live_[old].producer);
  if (keeps_name(old)) nameless_.push_back(old);
}

GRAFT_INLINE node_id graph_editor::append(node op) {
  for (const value_id output : op.outputs)
    if (const node_id earlier = producer_id(output); earlier != node_id::none) {
      bereft_.push_back(earlier);
      ++edits_;
    }
  const bool is_unseen = has_subgraphs(op);
  const node_id origin = visited_ != node_id::none ? live_[visited_].origin : node_id{0};
  const node_id id = live_.add({.op = std::move(op), .origin = origin, .has_new_subgraphs = is_unseen});
  refresh(id);
  return id;
}

GRAFT_INLINE void graph_editor::insert(node op) {
  const node_id id = append(std::move(op));
  const detail::live_node& added = live_[id];
  const auto is_new = [&](value_id output) { return output != value_id::none && !about(output).ranked; };
  if (!added.row || added.has_new_subgraphs || std::ranges::none_of(added.op.outputs, is_new)) return;
  std::vector<fact> inputs, outputs;
  for (const value_id input : added.op.inputs) inputs.push_back(about(input));
  for (const value_id output : added.op.outputs) outputs.push_back(output != value_id::none ? unknown : absent);
  call state{&known_.space(), added.row.decl, opset_of(id), &added.op.attributes, inputs, outputs};
  const trial_scope inferring(known_.space());
  apply_rules(*added.row.entry, state);
  const bool trusted = std::ranges::any_of(inputs, [](const fact& input) { return input.trusted; });
  const bool reads_data = std::ranges::any_of(inputs, [](const fact& input) { return input.from_data; });
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    outputs[k].trusted = trusted;
    outputs[k].from_data = reads_data && !outputs[k].has_value;
    if (is_new(added.op.outputs[k])) live_[added.op.outputs[k]].inferred = &new_facts_.emplace_back(outputs[k]);
  }
}

GRAFT_INLINE bool graph_editor::has_constant_node_for(dtype type) const {
  return can_add_nodes() && (opset() >= 9 || is_real(type) || type == dtype::float16);
}

GRAFT_INLINE bool graph_editor::needs_constant_node(value_id id) const {
  return live_[id].is_output || role_ == graph_role::function || !initializers_are_overridable(known_.source());
}

GRAFT_INLINE void graph_editor::define(value_id id, tensor data) {
  if (live_[id].is_output && !has_constant_node_for(data.type)) return replace(id, constant(std::move(data), name(id)));
  data.name.clear();
  outdates_analysis_ = outdates_analysis_ || (live_[id].is_captured && about(id).constant == nullptr);
  // A fact that points to the same data in the source is as good.
  if (about(id).constant == nullptr || producer_id(id) == node_id::none || !properties_of(producer_id(id)).constant)
    live_[id].inferred = &new_facts_.emplace_back(known_.space().constant_of(constants_.emplace_back(data)));
  if (needs_constant_node(id) && has_constant_node_for(data.type)) {
    append({"Constant", {}, {id}, {{"value", std::move(data)}}});
    return;
  }
  if (const node_id earlier = std::exchange(live_[id].producer, node_id::none); earlier != node_id::none) {
    bereft_.push_back(earlier);
    ++edits_;
  }
  // Before IR version 4 an initializer had to be an input too.
  if (!initializers_are_overridable(known_.source()))
    graph_.inputs.push_back({id, tensor_type(data.type, {data.dims.begin(), data.dims.end()})});
  graph_.initializers.push_back({id, std::move(data)});
}

GRAFT_INLINE void graph_editor::inline_graph(const node& op, const graph& body) {
  std::map<std::string, std::string, std::less<>> names;
  for (const std::string_view read : captures(body)) names.emplace(read, read);
  const std::string prefix = concat({node_name(graph_, op), "/"});
  const auto rename = [&](std::string_view inner) {
    const auto [entry, added] = names.try_emplace(std::string(inner));
    if (added) entry->second = name(new_value(concat({prefix, inner})));
    return entry->second;
  };
  graph copy = detail::renamed(body, rename, [](const attribute_list& own) { return own; });
  const auto moved = [&](value_id inner) { return graph_.values[copy.values.name(inner)]; };
  // A subgraph may read a value from further out that this graph has not named yet.
  for (std::size_t k = 0; k < copy.values.size(); ++k) (void)moved(static_cast<value_id>(k));
  live_.reserve_values(graph_.values.size());
  for (initializer& weight : copy.initializers) define(moved(weight.value), std::move(weight.data));
  graph_.sparse_initializers.insert(graph_.sparse_initializers.end(), copy.sparse_initializers.begin(),
                                    copy.sparse_initializers.end());
  for (node& inner : copy.nodes) {
    for (value_list* ports : {&inner.inputs, &inner.outputs})
      std::transform(ports->begin(), ports->end(), ports->begin(), moved);
    if (!inner.name.empty()) inner.name = new_node_name(prefix + inner.name);
    insert(std::move(inner));
  }
  for (std::size_t k = 0; k < std::min(op.outputs.size(), copy.outputs.size()); ++k)
    if (op.outputs[k] != value_id::none) replace(op.outputs[k], moved(copy.outputs[k].value));
  outdates_analysis_ = true;
  erase();
}

GRAFT_INLINE void graph_editor::merge_renamings(std::span<const node_id> order) {
  std::unordered_map<value_id, value_id> renamed;
  for (const node_id id : order) {
    const detail::live_node& copy = live_[id];
    if (!copy.restores_name) continue;
    const value_id from = copy.op.inputs[0];
    if (producer_id(from) != node_id::none && !keeps_name(from) && renamed.emplace(from, copy.op.outputs[0]).second)
      live_[id].life = detail::node_life::erased;
  }
  if (renamed.empty()) return;
  for (const node_id id : order)
    for (value_list* ports : {&live_[id].op.inputs, &live_[id].op.outputs})
      for (value_id& port : *ports)
        if (const auto found = renamed.find(port); found != renamed.end()) port = found->second;
}

GRAFT_INLINE graph graph_editor::finish_graph() {
  live_.collect();
  const std::vector<node_id> sorted = order();
  merge_renamings(sorted);
  graph_.nodes.reserve(sorted.size());
  for (const node_id id : sorted)
    if (is_alive(id)) graph_.nodes.push_back(std::move(live_[id].op));
  drop_unread(graph_, initializers_are_overridable(known_.source()) ? weighted_inputs::kept : weighted_inputs::dropped);
  return std::move(graph_);
}

GRAFT_INLINE model graph_editor::finish() && { return detail::with_main(known_.source(), finish_graph()); }

}  // namespace graft
