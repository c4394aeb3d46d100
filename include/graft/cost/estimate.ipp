#pragma once

#include <graft/cost/estimate.hpp>
#include <graft/cost/work.hpp>
#include <graft/infer/node_call.hpp>

namespace graft {

namespace detail {

/// Adds up the graphs of a model, each once, however often it is called.
class cost_meter {
 public:
  explicit cost_meter(const analysis& known) : known_(known) {}

  [[nodiscard]] cost_estimate measure(const graph& body, const liveness& lives, function_ref<fact(value_id)> about) {
    cost_estimate out{.unknown_sizes = lives.unknown()};
    const std::vector<expr> inner = lives.alive(value_role::intermediate), outputs = lives.alive(value_role::output);
    for (std::size_t step = 0; step < lives.order().size(); ++step) {
      node_cost& cost = out.nodes.emplace_back(node_cost{lives.order()[step]});
      cost.multiply_adds = work_of(body.nodes[to_index(cost.id)], about, cost.scratch);
      if (origin_of(cost.multiply_adds) == symbol_origin::lost) cost.multiply_adds = {};
      if (origin_of(cost.scratch) == symbol_origin::lost) cost.scratch = {};
      if (cost.multiply_adds.known())
        out.multiply_adds += cost.multiply_adds;
      else
        out.unknown_work.push_back(cost.id);
      if (!cost.scratch.known()) out.unknown_scratch.push_back(cost.id);
      const expr held = inner[step] + (cost.scratch.known() ? cost.scratch : 0);
      cost.alive = held + outputs[step];
      out.intermediates.add(held);
      out.memory.add(cost.alive);
    }
    return out;
  }

 private:
  struct graph_cost {
    expr multiply_adds, bytes;
  };

  [[nodiscard]] expr work_of(const node& op, function_ref<fact(value_id)> about, expr& scratch) {
    const auto meter = [&](const graph& body) {
      const graph_cost inner = cost_of_graph(body);
      scratch = max(scratch, inner.bytes);
      return inner.multiply_adds;
    };
    node_call asked(known_, known_.rules(), op, about);
    if (asked.found.callee != nullptr) return meter(asked.found.callee->body);
    if (op.ge && (is_ge_input(op) || op.outputs.empty())) return 0;
    if (asked.found.row && !is_compiled(op)) {
      const expr work = work_by(*asked.found.row.entry, work_context(asked.state, meter, scratch));
      if (asked.state.state == status::answered) return work;
    }
    // GE plans the workspaces of its kernels apart from the tensors, so there only a subgraph hides any.
    if (!op.ge || !op.ge->subgraphs.empty()) scratch = {};
    return {};
  }

  [[nodiscard]] graph_cost cost_of_graph(const graph& body) {
    // While a graph is being measured its entry is unknown, which is also the answer for a function that calls itself.
    const auto [entry, is_new] = graphs_.try_emplace(&body);
    const std::span<const fact> facts = known_.facts_in(body);
    if (!is_new || facts.empty()) return entry->second;
    const cost_estimate inner = measure(body, liveness(known_, body), [&](value_id id) { return facts[to_index(id)]; });
    entry->second = {inner.unknown_work.empty() ? inner.multiply_adds : expr(),
                     inner.knows_memory() ? inner.memory.formula() : expr()};
    return entry->second;
  }

  const analysis& known_;
  std::map<const graph*, graph_cost> graphs_;
};

[[nodiscard]] inline expr weight_bytes_of(const graph& body) {
  const auto size = [](const tensor& data) {
    expr bytes = data.byte_size().value_or(0);
    for (const std::string& text : data.strings) bytes += text.size();
    return bytes;
  };
  expr out = 0;
  for (const initializer& weight : body.initializers) out += size(weight.data);
  for (const sparse_tensor& weight : body.sparse_initializers) out += size(weight.values) + size(weight.indices);
  for (const node& op : body.nodes) {
    for (const attribute& entry : op.attributes)
      if (const auto* data = entry.value.get<tensor>()) out += size(*data);
    for_each_subgraph(op, [&](const graph& inner) { out += weight_bytes_of(inner); });
  }
  return out;
}

}  // namespace detail

GRAFT_INLINE result<operator_cost> detail::cost_call(workspace& space, const schema& decl, const inference_entry& entry,
                                                     const operator_call& given) {
  const trial_scope asking(space);
  const result<operator_outputs> outputs = infer_call(space, decl, entry, given);
  if (!outputs) return outputs.error();
  owned_call one(space, decl, given);
  std::ranges::copy(*outputs, one.outputs.begin());
  if (!outputs->unsupported.empty() || !unaccounted_attribute(one.state).empty()) return operator_cost{};
  // The rule of an operator with regions asks for a graph that the host does not have.
  operator_cost out{.scratch = given.regions == nullptr ? 0 : expr()};
  const auto meter = [&](const graph&) { return out.scratch = expr(); };
  out.multiply_adds = work_by(entry, work_context(one.state, meter, out.scratch));
  return one.state.state == status::answered ? out : operator_cost{};
}

GRAFT_INLINE result<operator_cost> cost_operator(workspace& space, const inference_table& rules,
                                                 std::string_view domain, std::string_view name,
                                                 const operator_call& given) {
  const inference_table::row found = rules.find(domain, name, given.opset);
  if (!found) return failure({"unknown operator ", quote(name)});
  return detail::cost_call(space, *found.decl, *found.entry, given);
}

GRAFT_INLINE expr weight_bytes_of(const model& source) {
  expr out = detail::weight_bytes_of(source.main);
  for (const function& callee : source.functions) out += detail::weight_bytes_of(callee.body);
  for (const graph& inner : source.subgraphs) out += detail::weight_bytes_of(inner);
  return out;
}

GRAFT_INLINE cost_estimate estimate_cost(const analysis& known) {
  const graph& source = known.source().main;
  const liveness lives(known);
  cost_estimate out = detail::cost_meter(known).measure(source, lives, [&](value_id id) { return known[id]; });
  out.weight_bytes = weight_bytes_of(known.source());
  for (const declaration& input : source.inputs)
    if (input.value != value_id::none && lives[input.value].role == value_role::input)
      out.input_bytes += lives[input.value].bytes;
  for (const declaration& output : source.outputs) out.output_bytes += bytes_of(known[output.value]);
  return out;
}

}  // namespace graft
