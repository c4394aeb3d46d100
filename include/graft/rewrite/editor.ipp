#pragma once

#include <graft/rewrite/editor.hpp>

namespace graft {

GRAFT_INLINE graph_editor::graph_editor(const analysis& known, const inference_table& rules)
    : known_(known), rules_(rules), out_(without_nodes(known.source())), graph_(out_.main) {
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

GRAFT_INLINE bool graph_editor::may_need_positive(expr size) {
  if (proved(size > 0)) return true;
  if (!size.known()) return false;
  const arena::scope supposed(known_.space().symbols);
  std::vector<std::string_view> needed;
  for (const expr symbol : symbols_of(size))
    if (!proved(symbol > 0) && seldom_zero.contains(symbol_name(symbol)) && assume(symbol > 0))
      needed.push_back(symbol_name(symbol));
  if (!proved(simplified(size) > 0)) return false;
  for (const std::string_view name : needed) excluded_zeros_.emplace(name);
  return true;
}

GRAFT_INLINE std::string graph_editor::new_node_name(std::string_view hint) {
  if (node_names_.size() == 0)
    for (const node& op : known_.source().main.nodes) (void)node_names_[op.name];
  return std::string(node_names_.name(node_names_.add_unique(hint)));
}

GRAFT_INLINE bool graph_editor::can_replace_outputs(const node& op) {
  if (!can_add_nodes())
    return std::none_of(op.outputs.begin(), op.outputs.end(),
                        [&](value_id id) { return id != value_id::none && keeps_name(id); });
  return opset() >= 16 || std::all_of(op.outputs.begin(), op.outputs.end(), [&](value_id id) {
           return id == value_id::none || about(id).kind == value_kind::tensor;
         });
}

GRAFT_INLINE inference_table::row graph_editor::operator_of(const node& op) const {
  return known_.operators().resolve(op, rules_).row;
}

GRAFT_INLINE std::optional<std::vector<node>> graph_editor::match(value_id value, const pattern& wanted) {
  std::vector<node> found;
  return collect(value, wanted, found) ? std::optional(std::move(found)) : std::nullopt;
}

GRAFT_INLINE void graph_editor::sweep(function_ref<void(node&)> visit) {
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

GRAFT_INLINE void graph_editor::replace(value_id old, value_id with) {
  at(old).replacement = with = current(with);
  const std::size_t readers = at(old).uses;
  at(with).uses += readers;
}

GRAFT_INLINE void graph_editor::insert(node op) {
  changed_ = true;
  std::vector<fact> inputs, outputs(op.outputs.size());
  for (const value_id id : op.inputs) inputs.push_back(about(id));
  for (const value_id id : op.inputs)
    if (id != value_id::none) ++at(id).uses;
  if (const resolution<inference_entry> found = known_.operators().resolve(op, rules_); found.row) {
    call state{&known_.space(), found.row.decl, found.opset(), &op.attributes, inputs, outputs};
    const trial_scope inferring(known_.space());
    apply_rules(*found.row.entry, state);
  }
  for (std::size_t k = 0; k < outputs.size(); ++k)
    if (op.outputs[k] != value_id::none && !about(op.outputs[k]).ranked)
      at(op.outputs[k]).known = &facts_.emplace_back(outputs[k]);
  append(std::move(op));
}

GRAFT_INLINE value_id graph_editor::add(std::string_view type, value_list inputs, attribute_list attributes) {
  const value_id output = new_value(type);
  insert({std::string(type), std::move(inputs), {output}, std::move(attributes)});
  return output;
}

GRAFT_INLINE value_id graph_editor::constant(tensor data, std::string_view hint) {
  data.name.clear();
  const value_id id = new_value(hint);
  at(id).known = &facts_.emplace_back(known_.space().constant_of(constants_.emplace_back(data)));

  // Before IR version 4 an initializer had to be an input too.
  if (!initializers_are_overridable(out_) && has_constant_node_for(data.type)) {
    append({"Constant", {}, {id}, {{"value", std::move(data)}}});
    return id;
  }
  if (!initializers_are_overridable(out_))
    graph_.inputs.push_back({id, tensor_type(data.type, {data.dims.begin(), data.dims.end()})});
  graph_.initializers.push_back({id, std::move(data)});
  return id;
}

GRAFT_INLINE void graph_editor::define(value_id id, tensor data) {
  if (keeps_name(id) && has_constant_node_for(data.type))
    insert({"Constant", {}, {id}, {{"value", std::move(data)}}});
  else
    replace(id, constant(std::move(data), name(id)));
}

GRAFT_INLINE bool graph_editor::has_constant_node_for(dtype type) const {
  return can_add_nodes() && (opset() >= 9 || is_real(type) || type == dtype::float16);
}

GRAFT_INLINE value_id graph_editor::integers(const integer_list& numbers) {
  return constant(make_vector(std::vector<std::int64_t>(numbers.begin(), numbers.end())));
}

GRAFT_INLINE void graph_editor::inline_graph(const node& op, const graph& body) {
  const std::size_t first_node = graph_.nodes.size(), first_weight = graph_.initializers.size();
  splice(graph_, body, {.type = op.type, .outputs = op.outputs, .name = op.name});
  for (node& added : std::span(graph_.nodes).subspan(first_node))
    if (!added.name.empty()) added.name = new_node_name(added.name);
  for (const auto& [id, data] : std::span(graph_.initializers).subspan(first_weight))
    if (!initializers_are_overridable(out_))
      graph_.inputs.push_back({id, tensor_type(data.type, {data.dims.begin(), data.dims.end()})});
  erase();
}

GRAFT_INLINE bool graph_editor::is_renaming(const node& op) {
  if (op.type != "Identity" || !operator_of(op) || op.outputs.empty() || op.outputs[0] == value_id::none) return false;
  return keeps_name(op.outputs[0]) && (keeps_name(op.inputs[0]) || producer(op.inputs[0]) == nullptr);
}

GRAFT_INLINE bool graph_editor::is_pure(const node& op) const {
  const inference_table::row found = operator_of(op);
  bool pure = found && (!found.decl->random || (op.type == "Dropout" && op.inputs.size() < 3));
  for_each_subgraph(op, [&](const graph& inner) {
    for (const node& part : inner.nodes) pure = pure && is_pure(part);
  });
  return pure;
}

GRAFT_INLINE model graph_editor::finish() && {
  merge_renamings();
  std::vector<bool> needed(graph_.values.size());
  for (const declaration& input : graph_.inputs) needed[to_index(input.value)] = true;
  // Before IR version 4 a weight is an input in name only.
  for (const initializer& weight : graph_.initializers)
    if (weight.value != value_id::none && !initializers_are_overridable(out_)) needed[to_index(weight.value)] = false;
  for (const declaration& output : graph_.outputs) needed[to_index(output.value)] = true;
  const auto is_needed = [&](value_id id) { return id != value_id::none && needed[to_index(id)]; };
  auto live = graph_.nodes.rbegin();
  for (auto op = live; op != graph_.nodes.rend(); ++op) {
    if (op->type.empty() || (std::none_of(op->outputs.begin(), op->outputs.end(), is_needed) && is_pure(*op))) continue;
    for (const value_id id : values_read(graph_, *op)) needed[to_index(id)] = true;
    if (live != op) *live = std::move(*op);
    ++live;
  }
  graph_.nodes.erase(graph_.nodes.begin(), live.base());
  std::erase_if(graph_.initializers, [&](const initializer& weight) { return !is_needed(weight.value); });
  std::erase_if(graph_.inputs, [&](const declaration& input) { return !is_needed(input.value); });
  std::erase_if(graph_.value_info, [&](const declaration& stored) { return !is_needed(stored.value); });
  return std::move(out_);
}

GRAFT_INLINE model graph_editor::without_nodes(const model& source) {
  const auto& [dialect, main, ir_version, opsets, functions, producer, version, doc, metadata, name, subgraphs,
               attributes, rest, workspaces] = source;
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

GRAFT_INLINE void graph_editor::append(node op) {
  for (value_id& output : op.outputs) {
    if (output == value_id::none) continue;
    if (at(output).replacement != value_id::none) output = new_value("unused");
    at(output).producer = static_cast<node_id>(graph_.nodes.size());
  }
  graph_.nodes.push_back(std::move(op));
}

GRAFT_INLINE void graph_editor::restore_name(value_id id) {
  if (!at(id).keeps_name || at(id).replacement == value_id::none) return;
  renamings_.push_back(graph_.nodes.size());
  graph_.nodes.push_back({"Identity", {at(id).replacement}, {id}});
}

GRAFT_INLINE void graph_editor::merge_renamings() {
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

GRAFT_INLINE bool graph_editor::collect(value_id value, const pattern& wanted, std::vector<node>& found) {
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

}  // namespace graft
