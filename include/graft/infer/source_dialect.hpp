// What the passes leave to the dialect of their source. ONNX's nodes are as their schemas say. GE's are not always:
// they store other kinds of attribute, keep their tensors in storage layouts, and may have been fused.
#pragma once

#include <graft/infer/math/layout.hpp>
#include <graft/infer/rules.hpp>
#include <graft/infer/stored.hpp>

namespace graft::detail {

/// GE's compiler removes Reshapes, and leaves the two ends of an edge with different dims for the same elements.
[[nodiscard]] inline bool is_viewed(const fact& input, const descriptor& port) {
  return port.dims && !port.dims->empty() && input.count() && checked_product(*port.dims) == input.count() &&
         constant_dims(input) != port.dims;
}

/// In a compiled node those dims are all that is left of the Reshape. Elsewhere they may just be stale.
inline void view_as_stored(workspace& space, fact& input, const descriptor& port, bool compiled) {
  if (!is_viewed(input, port)) return;
  const bool trusted = input.trusted || !compiled;
  input = trusted_fact(space, to_value_type(port));
  input.trusted = trusted;
}

[[nodiscard]] inline bool has_storage_layout(const node& op) {
  const auto is_laid_out = [](const shared_descriptor& port) { return is_relaid(*port); };
  return op.ge && (std::ranges::any_of(op.ge->inputs, is_laid_out) || std::ranges::any_of(op.ge->outputs, is_laid_out));
}

/// GE's compiler notes on each node which kind of kernel runs it.
[[nodiscard]] inline bool is_compiled(const node& op) {
  return op.ge && (op.attributes.find("imply_type") != nullptr || has_storage_layout(op));
}

/// Whether GE's compiler has made the node of several.
[[nodiscard]] inline bool is_fused(const attribute_list& attributes) {
  const auto* parts = attributes.get<std::vector<std::string>>("_datadump_original_op_names");
  return parts != nullptr && parts->size() > 1;
}

/// GE's plugins and dumps store bools and types as integers, and the reverse. Empty where there is no such mix-up.
[[nodiscard]] inline attribute_value as_kind(const attribute_value& value, attribute_kind wanted) {
  const auto* number = value.get<std::int64_t>();
  if (number != nullptr && wanted == attribute_kind::boolean) return *number != 0;
  if (number != nullptr && wanted == attribute_kind::type) return from_ge_number(*number);
  if (wanted != attribute_kind::integer) return {};
  if (const auto* truth = value.get<bool>()) return *truth ? 1 : 0;
  if (const auto* type = value.get<dtype>()) return info(*type).ge_number;
  return {};
}

/// Gives the call the node's descriptors, and attributes of the kinds that its schema has. `storage` may hold those.
inline void adapt_call(call& state, const node& op, attribute_list& storage) {
  if (!op.ge || state.decl == nullptr) return;
  state.input_descriptors = op.ge->inputs;
  state.output_descriptors = op.ge->outputs;
  for (const attribute_spec& spec : state.decl->attributes) {
    const attribute* given = state.attributes->find(spec.name);
    attribute_value fitted = given != nullptr ? as_kind(given->value, spec.kind) : attribute_value();
    if (fitted.kind() == attribute_kind::none) continue;
    if (state.attributes != &storage) storage = *state.attributes;
    storage.set(spec.name, std::move(fitted));
    state.attributes = &storage;
  }
}

/// Whether a tensor of `dims`, in the port's origin format, has the dims that the port stores.
[[nodiscard]] inline bool is_stored_as(const shape& dims, const descriptor& port) {
  if (!port.dims || port.dims->empty() || port.dims->back() < 1) return false;
  const std::optional<shape> stored = math::laid_out(dims, origin_format(port), port.layout, port.dims->back());
  return stored && std::equal(stored->begin(), stored->end(), port.dims->begin(), port.dims->end(),
                              [](expr dim, std::int64_t size) { return size >= 0 && dim.constant() == size; });
}

[[nodiscard]] inline fact with_dims(workspace& space, dtype type, const std::vector<std::int64_t>& dims) {
  shape out;
  for (const std::int64_t size : dims) out.push_back(size);
  return space.tensor_of(type, out);
}

/// A compiled node keeps its tensors in storage layouts, and may stand for a chain of operators, with the name of the
/// first and the inputs of all. So the rule sees the origin dims, and its answer counts where it gives the stored dims.
inline void apply_to_compiled(const inference_entry& entry, call& state) {
  const node_context c(state);
  std::vector<fact> inputs(state.inputs.begin(), state.inputs.end()),
      outputs(state.outputs.begin(), state.outputs.end());
  while (!inputs.empty() && !has_port(state.decl->inputs, inputs.size() - 1)) inputs.pop_back();
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const descriptor* port = c.input_descriptor(k);
    if (port == nullptr || !inputs[k].present() || !is_relaid(*port)) continue;
    const auto* origin = port->attributes.get<std::vector<std::int64_t>>(origin_dims_attribute);
    if (origin == nullptr || origin->size() > limits::rank || constant_dims(inputs[k]) != port->dims)
      return c.unsupported({"input ", k, " is in a storage layout, and its origin is not known"});
    inputs[k] = with_dims(c.space(), inputs[k].type, *origin);
    if (!is_stored_as(inputs[k].dims, *port)) return c.unsupported({"graft does not know the layout of input ", k});
  }

  call plain = state;
  plain.inputs = inputs;
  plain.outputs = outputs;
  apply_rules(entry, plain);
  if (plain.state != status::answered) return c.unsupported({plain.reason});

  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const descriptor* port = c.output_descriptor(k);
    if (port == nullptr || !outputs[k].ranked || is_placeholder(*port)) continue;
    // A constant's value is in the storage layout already.
    if (is_relaid(*port) && !inputs.empty()) {
      if (!is_stored_as(outputs[k].dims, *port))
        return c.unsupported({"it is fused, or output ", k, " has a layout that graft does not know"});
      outputs[k] = with_dims(c.space(), outputs[k].type, *port->dims);
    }
    if (contradicts(to_value_type(*port), outputs[k]))
      return c.unsupported({"it is fused, or output ", k, " is stale"});
    if (is_fused(*state.attributes)) outputs[k] = c.space().tensor_of(outputs[k].type, outputs[k].dims);
  }
  std::copy(outputs.begin(), outputs.end(), state.outputs.begin());
}

// The functions below take a node of any dialect.

/// Whether a node only stands for inputs or outputs of its graph.
[[nodiscard]] inline bool is_boundary(const node& op) { return is_ge_input(op) || is_ge_output(op); }

/// Turns the facts of the values that a node reads into what it sees of them.
inline void view_inputs(workspace& space, const node& op, std::span<fact> inputs) {
  for (std::size_t k = 0; op.ge && k < std::min(inputs.size(), op.ge->inputs.size()); ++k)
    view_as_stored(space, inputs[k], *op.ge->inputs[k], is_compiled(op));
}

inline void apply_to_node(const inference_entry& entry, const node& op, call& state) {
  attribute_list adapted;
  adapt_call(state, op, adapted);
  if (is_compiled(op))
    apply_to_compiled(entry, state);
  else
    apply_rules(entry, state);
}

/// Whether a node states the types of its own outputs. They then also stand in where its rule gives up.
[[nodiscard]] inline bool stores_own_types(const node& op) { return static_cast<bool>(op.ge); }

[[nodiscard]] inline std::optional<value_type> own_type(const node& op, std::size_t port) {
  if (!op.ge || port >= op.ge->outputs.size() || is_placeholder(*op.ge->outputs[port])) return std::nullopt;
  return to_value_type(*op.ge->outputs[port]);
}

/// Whether a node has all the outputs of its operator, whether or not anyone reads them.
[[nodiscard]] inline bool has_every_output(const node& op) { return static_cast<bool>(op.ge); }

/// An error if a compiler has made the node mean something else than its operator does.
inline result<> check_uncompiled(const node& op, std::span<const fact> inputs) {
  if (!op.ge) return {};
  if (has_storage_layout(op)) return failure({"its tensors are in a storage layout"});
  if (is_fused(op.attributes)) return failure({"GE's compiler has fused it with others"});
  for (std::size_t k = 0; is_compiled(op) && k < std::min(inputs.size(), op.ge->inputs.size()); ++k)
    if (is_viewed(inputs[k], *op.ge->inputs[k])) return failure({"GE's compiler has removed a Reshape before it"});
  return {};
}

}  // namespace graft::detail
