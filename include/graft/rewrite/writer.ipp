#pragma once

#include <graft/expr/print.hpp>
#include <graft/ir/prune.hpp>
#include <graft/ir/splice.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/reductions.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/formulas.hpp>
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
  if (opset_ == 0 && op.domain.empty())
    refuse(failure({"the model does not import ai.onnx, so it cannot have a ", op.type}));
  if (!op.name.empty()) op.name = node_names_.name(node_names_.add_unique(op.name));
  const auto is_weight = [&](value_id id) { return id == value_id::none || weights_.contains(id); };
  if (op.outputs.size() == 1 && std::ranges::all_of(op.inputs, is_weight) && known_.properties_of(op).dequantizing)
    restored_weights_.emplace(op.outputs[0], op);
  scopes_[hoisted_to_.value_or(scopes_.size() - 1)].nodes.push_back(std::move(op));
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
  emit_into<onnx::Identity>(*this, {name}, {value});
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

GRAFT_INLINE void graph_writer::define(value_id id, tensor data) {
  if (initializers_are_overridable(known_.source()))
    weights_[id] = graph_.initializers.size();
  else
    graph_.inputs.push_back({id, tensor_type(data.type, {data.dims.begin(), data.dims.end()})});
  graph_.initializers.push_back({id, std::move(data)});
}

GRAFT_INLINE value_id graph_writer::integers(std::span<const expr> numbers) {
  if (std::ranges::all_of(numbers, [](expr e) { return e.is_constant(); })) {
    std::vector<std::int64_t> listed;
    for (const expr e : numbers) listed.push_back(e.offset());
    return shared_constant(make_vector(listed));
  }
  value_list parts;
  for (const expr e : numbers) parts.push_back(formula(e));
  return parts.size() == 1 ? parts[0] : concat(parts, 0);
}

GRAFT_INLINE value_id graph_writer::scalar(expr number, dtype type) {
  const element one(number);
  if (std::optional<tensor> data = number.is_constant() ? encode_elements(type, {}, std::span(&one, 1)) : std::nullopt)
    return constant(std::move(*data));
  const value_id whole_number = emit<onnx::Reshape>(*this, {formula(number), integers({})});
  return type == dtype::int64 ? whole_number : emit_cast(*this, whole_number, type);
}

GRAFT_INLINE value_id graph_writer::zeros(dtype type, std::span<const expr> dims) {
  const tensor zero{type, {1}, blob(std::string(to_index(std::max(info(type).bits / 8, 1)), '\0'))};
  return emit<onnx::ConstantOfShape>(*this, {integers(dims)}, {{"value", zero}});
}

GRAFT_INLINE bool graph_writer::can_compute(expr e) const {
  const auto is_missing = [&](expr symbol) {
    const auto has_it = [&](const declaration& input) { return shape(known_[input.value].dims).contains(symbol); };
    return !scopes_[0].formulas.contains(symbol) && std::ranges::none_of(graph_.inputs, has_it);
  };
  return e.known() && !any_symbol(e, is_missing);
}

GRAFT_INLINE value_id graph_writer::check(condition holds, std::string_view text, value_id earlier) {
  // ONNX has no operator for `!=`, so an equality is not negated.
  const expr_kind kind = decompose(holds.form()).kind;
  const value_id index = (kind == expr_kind::zero || kind == expr_kind::any) && opset_ >= 9
                             ? emit<onnx::Where>(*this, {formula(holds.form()), integers({0}), integers({1})})
                             : emit_cast(*this, formula((!holds).form()), dtype::int64);
  node lookup = node_of<onnx::Gather>(*this, {earlier != value_id::none ? earlier : integers({0}), index});
  lookup.name = graft::concat({"requires ", text});
  const value_id zero = lookup.outputs.emplace_back(fresh("checked"));
  insert(std::move(lookup));
  return zero;
}

GRAFT_INLINE void graph_writer::define_symbol(expr symbol, value_id value) {
  const value_id listed = unsqueeze(value, 0);
  scopes_.back().symbols.push_back(symbol);
  scopes_.back().formulas[symbol] = listed;
}

GRAFT_INLINE value_id graph_writer::formula(expr e) {
  if (e.is_constant()) return integers({e});
  std::size_t depth = scopes_.size() - 1;
  const auto is_in = [&](expr symbol) { return mentions(e, symbol); };
  while (depth > 0 && std::ranges::none_of(scopes_[depth].symbols, is_in)) --depth;
  if (const auto found = scopes_[depth].formulas.find(e); found != scopes_[depth].formulas.end()) return found->second;

  const std::optional<std::size_t> outer = std::exchange(hoisted_to_, depth);
  const auto value_of = [&](expr part) { return formula(part); };
  const value_id made = symbol_name(e).empty() ? formula_emitter(*this, value_of)(e) : input_size(e);
  hoisted_to_ = outer;
  if (made != value_id::none) return scopes_[depth].formulas[e] = made;
  refuse(failure({"the size ", e, " cannot be computed in integers"}));
  return formula(0);
}

GRAFT_INLINE value_id graph_writer::input_size(expr symbol) {
  for (const declaration& input : graph_.inputs) {
    const std::span<const expr> dims = known_[input.value].dims;
    const auto found = std::ranges::find_if(dims, is_formula(symbol));
    if (found == dims.end()) continue;
    const auto [whole_shape, is_new] = shapes_.try_emplace(input.value);
    if (is_new) whole_shape->second = emit<onnx::Shape>(*this, {input.value});
    return dims.size() == 1 ? whole_shape->second
                            : emit<onnx::Gather>(*this, {whole_shape->second, formula(found - dims.begin())});
  }
  refuse(failure({"the size ", symbol, " is no dim of an input"}));
  return formula(0);
}

GRAFT_INLINE value_id graph_writer::slice(value_id source, std::span<const dim_range> parts) {
  std::vector<expr> starts, ends, axes;
  for (const dim_range& along : parts) {
    starts.push_back(along.part.begin);
    ends.push_back(along.part.end);
    axes.emplace_back(along.dim);
  }
  const auto numbers = [](const std::vector<expr>& formulas) {
    return constant_dims({.ranked = true, .dims = formulas});
  };
  if (!numbers(starts) || !numbers(ends))
    return emit<onnx::Slice>(*this, {source, integers(starts), integers(ends), integers(axes)});
  return emit<onnx::Slice>(*this, {source},
                           {{"starts", *numbers(starts)}, {"ends", *numbers(ends)}, {"axes", *numbers(axes)}});
}

GRAFT_INLINE value_id graph_writer::concat(const value_list& parts, std::size_t dim) {
  return emit<onnx::Concat>(*this, parts, {{"axis", to_signed(dim)}});
}

GRAFT_INLINE value_id graph_writer::unsqueeze(value_id source, std::size_t dim) {
  return emit<onnx::Unsqueeze>(*this, {source}, {{"axes", integer_list{to_signed(dim)}}});
}

GRAFT_INLINE value_id graph_writer::reshape(value_id source, std::span<const expr> dims) {
  if (std::ranges::all_of(dims, [](expr dim) { return proved(dim > 0); }))
    return emit<onnx::Reshape>(*this, {source, integers(dims)});
  if (!opsets_with(clauses_of<onnx::Reshape>(), clause::subject::attribute, "allowzero").contains(opset_))
    return value_id::none;
  return emit<onnx::Reshape>(*this, {source, integers(dims)}, {{"allowzero", 1}});
}

GRAFT_INLINE value_id graph_writer::reduce(value_id source, combine how) {
  const auto by = [&]<class Op>(Op) { return emit<Op>(*this, {source}, {{"axes", integer_list{0}}, {"keepdims", 0}}); };
  if (how == combine::sum || how == combine::weighted_mean) return by(onnx::ReduceSum{});
  return how == combine::max   ? by(onnx::ReduceMax{})
         : how == combine::min ? by(onnx::ReduceMin{})
                               : by(onnx::ReduceProd{});
}

GRAFT_INLINE value_id graph_writer::copied_into(graph& body, std::map<value_id, value_id>& copies, value_id outer) {
  const auto is_small = [](const tensor& data) {
    constexpr std::int64_t short_list = 1 << 10, small_filter = 1 << 16;
    return checked_product(data.dims).value_or(int64_max) <= (data.dims.size() > 2 ? small_filter : short_list);
  };
  const bool is_weight = weights_.contains(outer) && is_small(graph_.initializers[weights_.at(outer)].data);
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
