#pragma once

#include <graft/expr/print.hpp>
#include <graft/ir/prune.hpp>
#include <graft/ir/splice.hpp>
#include <graft/rewrite/writer.hpp>

namespace graft {

GRAFT_INLINE graph_writer::graph_writer(const analysis& known)
    : known_(known),
      graph_(detail::without_nodes(known.source().main)),
      opset_(opset_of(known.source().opsets, "").value_or(0)) {
  for (const node& op : known.source().main.nodes) detail::reserve_inner_names(graph_.values, op);
  for (std::size_t k = 0; k < graph_.initializers.size(); ++k) weights_[graph_.initializers[k].value] = k;
  for (const declaration& input : graph_.inputs) weights_.erase(input.value);
}

GRAFT_INLINE void graph_writer::insert(node op) {
  if (!op.name.empty()) op.name = node_names_.name(node_names_.add_unique(op.name));
  const auto is_weight = [&](value_id id) { return id == value_id::none || weights_.contains(id); };
  if (op.outputs.size() == 1 && std::all_of(op.inputs.begin(), op.inputs.end(), is_weight) &&
      known_.properties_of(op).dequantizing)
    restored_weights_.emplace(op.outputs[0], op);
  scopes_.back().nodes.push_back(std::move(op));
}

GRAFT_INLINE value_id graph_writer::add_at(std::size_t depth, std::string_view type, value_list inputs,
                                           attribute_list attributes) {
  if (opset_ == 0 && outcome_) outcome_ = failure({"the model does not import ai.onnx, so it cannot have a ", type});
  const value_id output = fresh(lower_case(std::string(type)));
  scopes_[depth].nodes.push_back({std::string(type), std::move(inputs), {output}, std::move(attributes)});
  return output;
}

GRAFT_INLINE value_id graph_writer::add(std::string_view type, value_list inputs, attribute_list attributes) {
  return add_at(scopes_.size() - 1, type, std::move(inputs), std::move(attributes));
}

GRAFT_INLINE void graph_writer::give_name(value_id value, value_id name) {
  constexpr std::size_t most_searched = 64;
  std::vector<node>& nodes = scopes_.back().nodes;
  for (std::size_t back = 1; back <= std::min(nodes.size(), most_searched); ++back) {
    for (value_id& output : nodes[nodes.size() - back].outputs) {
      if (output != value) continue;
      output = name;
      return;
    }
  }
  insert({"Identity", {value}, {name}});
}

GRAFT_INLINE node graph_writer::edited(node op, piece_edits edits) {
  op.attributes = std::move(edits.attributes);
  for (const piece_edits::sizes& given : edits.inputs) {
    op.inputs.resize(std::max(op.inputs.size(), given.port + 1), value_id::none);
    op.inputs[given.port] = given.is_scalar ? scalar(given.elements[0]) : integers(given.elements);
  }
  for (const std::size_t port : edits.dropped_inputs)
    if (port < op.inputs.size()) op.inputs[port] = value_id::none;
  while (!op.inputs.empty() && op.inputs.back() == value_id::none) op.inputs.pop_back();
  return op;
}

GRAFT_INLINE value_id graph_writer::constant(tensor data) {
  const value_id id = fresh("constant");
  if (initializers_are_overridable(known_.source()))
    weights_[id] = graph_.initializers.size();
  else
    graph_.inputs.push_back({id, tensor_type(data.type, {data.dims.begin(), data.dims.end()})});
  graph_.initializers.push_back({id, std::move(data)});
  return id;
}

GRAFT_INLINE value_id graph_writer::integers(std::span<const expr> numbers) {
  if (std::all_of(numbers.begin(), numbers.end(), [](expr e) { return e.is_constant(); })) {
    std::vector<std::int64_t> listed;
    for (const expr e : numbers) listed.push_back(e.offset());
    const auto [entry, is_new] = lists_.try_emplace(listed);
    if (is_new) entry->second = constant(make_vector(listed));
    return entry->second;
  }
  value_list parts;
  for (const expr e : numbers) parts.push_back(formula(e));
  return parts.size() == 1 ? parts[0] : concat(parts, 0);
}

GRAFT_INLINE value_id graph_writer::scalar(expr number, dtype type) {
  const element one(number);
  if (std::optional<tensor> data = number.is_constant() ? encode_elements(type, {}, std::span(&one, 1)) : std::nullopt)
    return constant(std::move(*data));
  const value_id whole_number = add("Reshape", {formula(number), integers({})});
  return type == dtype::int64 ? whole_number : add("Cast", {whole_number}, {{"to", static_cast<std::int64_t>(type)}});
}

GRAFT_INLINE value_id graph_writer::zeros(dtype type, std::span<const expr> dims) {
  const tensor zero{type, {1}, blob(std::string(to_index(std::max(info(type).bits / 8, 1)), '\0'))};
  return add("ConstantOfShape", {integers(dims)}, {{"value", zero}});
}

GRAFT_INLINE value_id graph_writer::unless_empty(value_id sizes) {
  if (!zero_unless_empty_) {
    value_list positive;
    for (const declaration& input : graph_.inputs)
      for (const expr dim : known_[input.value].dims)
        if (!symbol_name(dim).empty() && declared_range(dim).lo > 0) positive.push_back(formula(dim));
    if (positive.empty()) return sizes;
    // Each size that is 0 gives an index past the end of a list of one zero.
    const value_id is_empty = add_at(0, "Equal", {add_at(0, "Concat", positive, {{"axis", 0}}), integers({0})});
    const value_id zeros = add_at(
        0, "Gather", {integers({0}), add_at(0, "Cast", {is_empty}, {{"to", static_cast<std::int64_t>(dtype::int64)}})});
    zero_unless_empty_ = add_at(0, "Gather", {zeros, scalar(0)});
  }
  return add("Add", {sizes, *zero_unless_empty_});
}

GRAFT_INLINE void graph_writer::define_symbol(expr symbol, value_id value) {
  const value_id listed = unsqueeze(value, 0);
  scopes_.back().symbols.push_back(symbol);
  scopes_.back().formulas[{symbol.node(), 0}] = listed;
}

GRAFT_INLINE value_id graph_writer::formula(expr e) {
  constexpr std::int64_t first_opset = 11;  // in which Equal takes int64
  if (e.is_constant()) return integers({e});
  if (opset_ < first_opset && outcome_)
    outcome_ =
        failure(error_kind::request, {"computing sizes takes opset ", first_opset, ", and the model has ", opset_});
  std::size_t depth = scopes_.size() - 1;
  const auto is_in = [&](expr symbol) { return mentions(e, symbol); };
  while (depth > 0 && std::none_of(scopes_[depth].symbols.begin(), scopes_[depth].symbols.end(), is_in)) --depth;
  const std::pair<const void*, std::int64_t> key(e.node(), e.offset());
  if (const auto found = scopes_[depth].formulas.find(key); found != scopes_[depth].formulas.end())
    return found->second;
  const value_id made = compute(e, depth);
  return scopes_[depth].formulas[key] = made;
}

GRAFT_INLINE value_id graph_writer::compute(expr e, std::size_t depth) {
  const expr_parts parts = decompose(e);
  const auto apply = [&](std::string_view type, value_list inputs) { return add_at(depth, type, std::move(inputs)); };
  const auto operand = [&](std::size_t k) { return formula(parts.operands[k]); };
  const auto fold = [&](std::string_view type) {
    constexpr std::int64_t has_integer_extremes = 12;
    const bool chooses =
        opset_ < has_integer_extremes && (parts.kind == expr_kind::min || parts.kind == expr_kind::max);
    value_id out = operand(0);
    for (std::size_t k = 1; k < parts.operands.size(); ++k) {
      const value_id next = operand(k);
      out = chooses ? apply("Where", {apply(parts.kind == expr_kind::min ? "Less" : "Greater", {out, next}), out, next})
                    : apply(type, {out, next});
    }
    return out;
  };
  switch (parts.kind) {
    case expr_kind::symbol: return input_size(e);
    case expr_kind::sum: return fold("Add");
    case expr_kind::product: return fold("Mul");
    case expr_kind::min: return fold("Min");
    case expr_kind::max: return fold("Max");
    case expr_kind::all: return fold("And");
    case expr_kind::any: return fold("Or");
    case expr_kind::mod: return fold("Mod");
    case expr_kind::floor_div:
      // Div rounds towards zero, so the remainder goes first where that would be another way.
      if (proved(parts.operands[0] >= 0 && parts.operands[1] > 0)) return fold("Div");
      return apply("Div", {apply("Sub", {operand(0), fold("Mod")}), operand(1)});
    case expr_kind::select: return apply("Where", {operand(0), operand(1), operand(2)});
    case expr_kind::zero: return apply("Equal", {operand(0), formula(0)});
    case expr_kind::non_zero: return apply("Not", {apply("Equal", {operand(0), formula(0)})});
    case expr_kind::non_negative: return apply("Greater", {operand(0), formula(-1)});
    default:
      if (outcome_) outcome_ = failure({"the size ", e, " cannot be computed in integers"});
      return formula(0);
  }
}

GRAFT_INLINE value_id graph_writer::input_size(expr symbol) {
  for (const declaration& input : graph_.inputs) {
    const std::span<const expr> dims = known_[input.value].dims;
    const auto found = std::find(dims.begin(), dims.end(), symbol);
    if (found != dims.end())
      return add_at(0, "Gather", {add_at(0, "Shape", {input.value}), formula(found - dims.begin())});
  }
  if (outcome_) outcome_ = failure({"the size ", symbol, " is no dim of an input"});
  return formula(0);
}

GRAFT_INLINE value_id graph_writer::slice(value_id source, std::span<const dim_range> parts) {
  std::vector<expr> starts, ends, axes;
  for (const dim_range& along : parts) {
    starts.push_back(along.part.begin);
    ends.push_back(along.part.end);
    axes.emplace_back(along.dim);
  }
  if (opset_ >= 10) return add("Slice", {source, integers(starts), integers(ends), integers(axes)});
  const auto numbers = [](const std::vector<expr>& constants) {
    std::vector<std::int64_t> out;
    out.reserve(constants.size());
    for (const expr e : constants) out.push_back(e.offset());
    return out;
  };
  return add("Slice", {source}, {{"starts", numbers(starts)}, {"ends", numbers(ends)}, {"axes", numbers(axes)}});
}

GRAFT_INLINE value_id graph_writer::unsqueeze(value_id source, std::size_t dim) {
  return opset_ >= 13 ? add("Unsqueeze", {source, integers({dim})})
                      : add("Unsqueeze", {source}, {{"axes", std::vector{to_signed(dim)}}});
}

GRAFT_INLINE value_id graph_writer::reduce(value_id source, combine how) {
  const bool sums = how == combine::sum || how == combine::weighted_mean;
  const char* type = sums                  ? "ReduceSum"
                     : how == combine::max ? "ReduceMax"
                     : how == combine::min ? "ReduceMin"
                                           : "ReduceProd";
  if (opset_ >= (sums ? 13 : 18)) return add(type, {source, integers({0})}, {{"keepdims", 0}});
  return add(type, {source}, {{"axes", std::vector<std::int64_t>{0}}, {"keepdims", 0}});
}

GRAFT_INLINE value_id graph_writer::copied_into(graph& body, std::map<value_id, value_id>& copies, value_id outer) {
  const bool is_weight = weights_.contains(outer);
  if (!is_weight && !restored_weights_.contains(outer)) return body.values[graph_.values.name(outer)];
  if (const auto found = copies.find(outer); found != copies.end()) return found->second;
  const value_id renamed = fresh(graph_.values.name(outer));
  const value_id copy = body.values[graph_.values.name(renamed)];
  if (is_weight) {
    body.initializers.push_back({copy, graph_.initializers[weights_.at(outer)].data});
  } else {
    node op = restored_weights_.at(outer);
    for (value_id& input : op.inputs) input = copied_into(body, copies, input);
    op.outputs = {copy};
    op.name.clear();
    body.nodes.push_back(std::move(op));
  }
  return copies[outer] = copy;
}

GRAFT_INLINE graph graph_writer::close_body(std::vector<declaration> inputs, std::vector<declaration> outputs) {
  graph body{.name = "body", .inputs = std::move(inputs), .outputs = std::move(outputs)};
  std::map<value_id, value_id> copies;
  for (std::vector<declaration>* ports : {&body.inputs, &body.outputs})
    for (declaration& port : *ports) port.value = body.values[graph_.values.name(port.value)];
  for (node& op : scopes_.back().nodes) {
    for (value_id& input : op.inputs) input = copied_into(body, copies, input);
    for (value_id& output : op.outputs) output = body.values[graph_.values.name(output)];
    for (const std::string_view name : captures(op)) (void)body.values[name];
    body.nodes.push_back(std::move(op));
  }
  scopes_.pop_back();
  prune(body);
  return body;
}

GRAFT_INLINE std::vector<bool> graph_writer::needed_for(const value_list& roots) {
  graph trial{.name = graph_.name, .values = graph_.values, .nodes = std::move(scopes_[0].nodes)};
  for (const value_id id : roots) trial.outputs.push_back({id});
  std::vector<bool> needed = needed_values(trial);
  scopes_[0].nodes = std::move(trial.nodes);
  return needed;
}

GRAFT_INLINE result<model> graph_writer::finish() && {
  if (!outcome_) return outcome_.error();
  graph_.nodes = std::move(scopes_[0].nodes);
  prune(graph_);
  return detail::with_main(known_.source(), std::move(graph_));
}

}  // namespace graft
