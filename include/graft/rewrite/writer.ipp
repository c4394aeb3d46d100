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

GRAFT_INLINE bool graph_writer::can_compute(expr e) const {
  const auto is_missing = [&](expr symbol) {
    const auto has_it = [&](const declaration& input) { return shape(known_[input.value].dims).contains(symbol); };
    return !scopes_[0].formulas.contains({symbol.node(), 0}) && std::ranges::none_of(graph_.inputs, has_it);
  };
  return e.known() && !any_symbol(e, is_missing);
}

GRAFT_INLINE value_id graph_writer::check(condition holds, std::string_view text, value_id earlier) {
  const value_id index = add("Cast", {formula((!holds).form())}, {{"to", static_cast<std::int64_t>(dtype::int64)}});
  const value_id zero = fresh("checked");
  insert({"Gather",
          {earlier != value_id::none ? earlier : integers({0}), index},
          {zero},
          {},
          graft::concat({"requires ", text})});
  return zero;
}

GRAFT_INLINE void graph_writer::define_symbol(expr symbol, value_id value) {
  const value_id listed = unsqueeze(value, 0);
  scopes_.back().symbols.push_back(symbol);
  scopes_.back().formulas[{symbol.node(), 0}] = listed;
}

GRAFT_INLINE value_id graph_writer::formula(expr e) {
  if (e.is_constant()) return integers({e});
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
    value_id out = operand(0);
    for (std::size_t k = 1; k < parts.operands.size(); ++k) out = apply(type, {out, operand(k)});
    return out;
  };
  const auto extreme = [&](std::string_view type, expr sign) {
    constexpr std::int64_t has_integer_extremes = 12;
    if (opset_ >= has_integer_extremes) return fold(type);
    expr rest = parts.operands[1];
    for (const expr other : std::span(parts.operands).subspan(2)) rest = sign * max(sign * rest, sign * other);
    return choose(compare(expr_kind::non_negative, sign * (parts.operands[0] - rest), depth), operand(0), formula(rest),
                  depth);
  };
  // A division by 0 would end the process. Where a formula has one, the rest of it says that it does not count.
  const auto divisor = [&] {
    const expr by = parts.operands[1];
    return formula(refuted(equal(by, 0)) ? by : select(equal(by, 0), 1, by));
  };
  const auto remainder = [&] {
    constexpr std::int64_t has_mod = 10;
    if (opset_ >= has_mod) return apply("Mod", {operand(0), divisor()});
    const auto rest_of = [&](value_id x) {
      return apply("Sub", {x, apply("Mul", {apply("Div", {x, divisor()}), divisor()})});
    };
    return rest_of(apply("Add", {rest_of(operand(0)), divisor()}));
  };
  switch (parts.kind) {
    case expr_kind::symbol: return input_size(e);
    case expr_kind::sum: return fold("Add");
    case expr_kind::product: return fold("Mul");
    case expr_kind::min: return extreme("Min", -1);
    case expr_kind::max: return extreme("Max", 1);
    case expr_kind::all: return fold("And");
    case expr_kind::any: return fold("Or");
    case expr_kind::mod: return remainder();
    case expr_kind::floor_div:
      // Div rounds towards zero, so the remainder goes first where that would be another way.
      if (proved(parts.operands[0] >= 0 && parts.operands[1] >= 0)) return apply("Div", {operand(0), divisor()});
      return apply("Div", {apply("Sub", {operand(0), remainder()}), divisor()});
    case expr_kind::select: return choose(operand(0), operand(1), operand(2), depth);
    case expr_kind::zero:
    case expr_kind::non_zero:
    case expr_kind::non_negative: return compare(parts.kind, parts.operands[0], depth);
    default:
      if (outcome_) outcome_ = failure({"the size ", e, " cannot be computed in integers"});
      return formula(0);
  }
}

GRAFT_INLINE value_id graph_writer::compare(expr_kind kind, expr tested, std::size_t depth) {
  constexpr std::int64_t orders_integers = 9, equates_int64 = 11;
  const auto cast = [&](value_id id, dtype type) {
    return add_at(depth, "Cast", {id}, {{"to", static_cast<std::int64_t>(type)}});
  };
  // What is subtracted goes to the other side, which spares a negation.
  expr other = -tested.offset();
  for (const detail::summand term : detail::terms_of(tested))
    if (term.coefficient < 0) other += detail::whole(term.factor) * -term.coefficient;
  const expr own = tested + other;
  if (kind == expr_kind::non_negative) {
    if (opset_ >= orders_integers)
      return own.is_constant()
                 ? add_at(depth, "Less", {formula(other - other.offset()), formula(own - other.offset() + 1)})
                 : add_at(depth, "Greater", {formula(own), formula(other - 1)});
    return add_at(depth, "Greater", {cast(formula(tested), dtype::float32), cast(formula(-1), dtype::float32)});
  }
  const bool by_equal = opset_ >= equates_int64 && (kind == expr_kind::zero || !other.is_same_formula(0));
  const value_id test =
      by_equal ? add_at(depth, "Equal", {formula(own), formula(other)}) : cast(formula(tested), dtype::boolean);
  return by_equal == (kind == expr_kind::zero) ? test : add_at(depth, "Not", {test});
}

GRAFT_INLINE value_id graph_writer::choose(value_id when, value_id if_true, value_id if_false, std::size_t depth) {
  constexpr std::int64_t has_where = 9;
  if (opset_ >= has_where) return add_at(depth, "Where", {when, if_true, if_false});
  const value_id one_or_zero = add_at(depth, "Cast", {when}, {{"to", static_cast<std::int64_t>(dtype::int64)}});
  return add_at(depth, "Add",
                {if_false, add_at(depth, "Mul", {one_or_zero, add_at(depth, "Sub", {if_true, if_false})})});
}

GRAFT_INLINE value_id graph_writer::input_size(expr symbol) {
  for (const declaration& input : graph_.inputs) {
    const std::span<const expr> dims = known_[input.value].dims;
    const auto found = std::find(dims.begin(), dims.end(), symbol);
    if (found == dims.end()) continue;
    const auto [whole_shape, is_new] = shapes_.try_emplace(input.value);
    if (is_new) whole_shape->second = add_at(0, "Shape", {input.value});
    return dims.size() == 1 ? whole_shape->second
                            : add_at(0, "Gather", {whole_shape->second, formula(found - dims.begin())});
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

GRAFT_INLINE result<model> graph_writer::finish(unread_nodes treatment) && {
  if (!outcome_) return outcome_.error();
  graph_.nodes = std::move(scopes_[0].nodes);
  if (treatment == unread_nodes::dropped) prune(graph_);
  return detail::with_main(known_.source(), std::move(graph_));
}

}  // namespace graft
