#pragma once

#include <graft/cost/liveness.hpp>
#include <numeric>

namespace graft {

GRAFT_INLINE expr bytes_of(const fact& inferred) {
  if (inferred.kind == value_kind::sequence || inferred.kind == value_kind::optional) {
    expr all = 0;
    for (const fact& item : inferred.items) all += bytes_of(item);
    if (!inferred.lists_items()) all = inferred.items.empty() ? expr() : all * inferred.length;
    return origin_of(all) != symbol_origin::lost ? all : expr();
  }
  const int bits = inferred.type != dtype::string ? info(inferred.type).bits : 0;
  if (inferred.kind != value_kind::tensor || !inferred.ranked || bits <= 0) return {};
  const expr count = product(inferred.dims);
  if (origin_of(count) == symbol_origin::lost) return {};
  return bits % 8 == 0 ? count * (bits / 8) : ceil_div(count * bits, 8);
}

GRAFT_INLINE bool detail::has_one_scale(const node& op, function_ref<const fact&(value_id)> about) {
  const auto is_one_constant = [&](value_id id) {
    return id == value_id::none || (about(id).constant != nullptr && about(id).count() == 1);
  };
  return op.inputs.size() > 1 && op.outputs.size() == 1 && op.inputs[0] != value_id::none &&
         op.outputs[0] != value_id::none && std::all_of(op.inputs.begin() + 1, op.inputs.end(), is_one_constant);
}

GRAFT_INLINE liveness::liveness(const analysis& known) : order_(known.order().begin(), known.order().end()) {
  follow(known, known.source().main, [&](value_id id) -> const fact& { return known[id]; });
}

GRAFT_INLINE liveness::liveness(const analysis& known, const graph& body) {
  if (result<std::vector<node_id>> sorted = topological_order(body)) order_ = std::move(*sorted);
  const std::span<const fact> facts = known.facts_in(body);
  const fact unseen;
  follow(known, body,
         [&](value_id id) -> const fact& { return to_index(id) < facts.size() ? facts[to_index(id)] : unseen; });
}

GRAFT_INLINE void liveness::follow(const analysis& known, const graph& body,
                                   function_ref<const fact&(value_id)> about) {
  values_.resize(body.values.size());
  for (std::size_t k = 0; k < values_.size(); ++k) {
    const fact& value = about(static_cast<value_id>(k));
    values_[k] = {value.constant != nullptr ? value_role::constant : value_role::input, bytes_of(value)};
  }
  for (const initializer& weight : body.initializers)
    if (weight.value != value_id::none) values_[to_index(weight.value)].role = value_role::constant;
  for (const sparse_tensor& weight : body.sparse_initializers)
    if (const value_id id = body.values.find(weight.values.name); id != value_id::none)
      values_[to_index(id)].role = value_role::constant;

  for (std::size_t step = 0; step < order_.size(); ++step) {
    const node& op = body.nodes[to_index(order_[step])];
    const inference_table::row row = known.operator_of(op);
    bool varies = row && row.decl->random && !row.entry->properties.random_in_training;
    for (const value_id input : values_read(body, op)) {
      values_[to_index(input)].last_use = step;
      varies = varies || (*this)[input].role != value_role::constant;
    }
    const value_role role = is_ge_input(op) ? value_role::input
                            : varies        ? value_role::intermediate
                                            : value_role::constant;
    for (const value_id output : op.outputs)
      if (output != value_id::none) values_[to_index(output)] = {role, (*this)[output].bytes, step, step};
  }
  for (const declaration& output : body.outputs) {
    if (output.value == value_id::none || (*this)[output.value].role != value_role::intermediate) continue;
    values_[to_index(output.value)].role = value_role::output;
    values_[to_index(output.value)].last_use = order_.size() - 1;
  }
  find_quantized_groups(known, body, about);

  for (const node_id id : order_)
    for (const value_id output : body.nodes[to_index(id)].outputs)
      if (output != value_id::none && !(*this)[output].bytes.known() &&
          ((*this)[output].role == value_role::intermediate || (*this)[output].role == value_role::output))
        unknown_.push_back(output);
}

GRAFT_INLINE void liveness::find_quantized_groups(const analysis& known, const graph& body,
                                                  function_ref<const fact&(value_id)> about) {
  std::vector<std::size_t> readers(values_.size()), readers_in_groups(values_.size());
  std::vector<value_id> stored_as(values_.size(), value_id::none), restored_from = stored_as;
  for (const node& op : body.nodes) {
    for (const value_id input : values_read(body, op)) ++readers[to_index(input)];
    const operator_properties kind = known.properties_of(op);
    if (kind.quantizing && detail::has_one_scale(op, about)) stored_as[to_index(op.inputs[0])] = op.outputs[0];
    if (kind.dequantizing && detail::has_one_scale(op, about)) restored_from[to_index(op.outputs[0])] = op.inputs[0];
  }
  for (const node& op : body.nodes) {
    if (op.outputs.size() != 1 || op.outputs[0] == value_id::none) continue;
    lifetime& real = values_[to_index(op.outputs[0])];
    const value_id stored = stored_as[to_index(op.outputs[0])];
    const value_list read = values_read(body, op);
    const auto is_restored = [&](value_id id) {
      return (*this)[id].role == value_role::constant || restored_from[to_index(id)] != value_id::none;
    };
    if (real.role != value_role::intermediate || stored == value_id::none || readers[to_index(op.outputs[0])] != 1 ||
        restored_from[to_index(op.outputs[0])] != value_id::none || !std::ranges::all_of(read, is_restored))
      continue;
    real.role = value_role::unstored;
    values_[to_index(stored)].born = real.born;
    for (const value_id input : read) ++readers_in_groups[to_index(input)];
  }
  for (std::size_t k = 0; k < values_.size(); ++k) {
    if (values_[k].role != value_role::intermediate || readers[k] == 0 || readers_in_groups[k] != readers[k]) continue;
    values_[k].role = value_role::unstored;
    std::size_t& last_use = values_[to_index(restored_from[k])].last_use;
    last_use = std::max(last_use, values_[k].last_use);
  }
}

GRAFT_INLINE std::vector<expr> liveness::alive(value_role role) const {
  std::vector<expr> changes(order_.size() + 1, 0);
  for (const lifetime& value : values_) {
    if (value.role != role || !value.bytes.known() || order_.empty()) continue;
    changes[value.born] += value.bytes;
    changes[value.last_use + 1] += -value.bytes;
  }
  changes.pop_back();
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return changes;
}

}  // namespace graft
