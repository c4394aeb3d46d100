// One graph while it is being inferred, and how its values get their first facts.
#pragma once

#include <graft/infer/detail/plan.hpp>
#include <graft/ir/ge.hpp>

namespace graft::detail {

struct frame {
  const graph* body;
  std::span<fact> facts;  // by value
  const frame* outer;     // whose values a subgraph may read; null for the main graph and for a function
  std::span<const opset_import> opsets;
  /// The attributes of the function call that this graph is part of, and that function's defaults for them.
  const attribute_list* arguments = nullptr;
  const attribute_list* defaults = nullptr;
  graph_plan* plan = nullptr;
  std::size_t position = 0;  // of the current node in the plan

  [[nodiscard]] node_id current_id() const { return (*plan)[position]; }
  [[nodiscard]] const node& current() const { return body->nodes[to_index(current_id())]; }
};

/// Sorts the nodes, and gives the values that the graph reads from outside the facts that they have there.
inline result<> bind_captures(frame& here) {
  if (result<> settled = here.plan->settle(); !settled) return settled;
  for (const std::string_view name : here.plan->captured()) {
    const frame* owner = here.outer;
    while (owner != nullptr && owner->body->values.find(name) == value_id::none) owner = owner->outer;
    if (owner == nullptr) return failure({quote(name), " is read, but nothing defines it"});
    if (const value_id local = here.body->values.find(name); local != value_id::none)
      here.facts[to_index(local)] = owner->facts[to_index(owner->body->values.find(name))];
  }
  return {};
}

/// An initializer that is also an input keeps the input's fact, if a caller may override it.
inline void bind_weights(frame& here, const model& source, workspace& space) {
  for (const initializer& weight : here.body->initializers) {
    if (weight.value == value_id::none) continue;
    fact& value = here.facts[to_index(weight.value)];
    if (value.kind == value_kind::unknown || !initializers_are_overridable(source))
      value = space.constant_of(weight.data);
  }
  for (const sparse_tensor& weight : here.body->sparse_initializers) {
    shape dims;
    for (const std::int64_t dim : weight.dims) dims.push_back(dim >= 0 ? dim : expr());
    if (const value_id id = here.body->values.find(weight.values.name); id != value_id::none)
      here.facts[to_index(id)] = space.tensor_of(weight.values.type, dims);
  }
}

/// Gives the inputs of a subgraph or of a function the facts that its caller passes.
inline void bind_arguments(frame& here, std::span<const fact> passed) {
  const graph& body = *here.body;
  for (std::size_t k = 0; k < body.inputs.size(); ++k)
    if (body.inputs[k].value != value_id::none)
      here.facts[to_index(body.inputs[k].value)] = k < passed.size() ? passed[k] : fact{.kind = value_kind::absent};
  for (const node& op : body.nodes) {
    const std::int64_t* port = caller_port(op);
    if (port != nullptr)
      here.facts[to_index(op.outputs[0])] = to_index(*port) < passed.size() ? passed[to_index(*port)] : fact{};
  }
}

}  // namespace graft::detail
