#pragma once

#include <graft/define/copier.hpp>
#include <graft/define/define.hpp>
#include <graft/infer/node_call.hpp>

namespace graft {

GRAFT_INLINE result<defined_tensor> definition_of(const analysis& known, const node& op, std::size_t port) {
  node_call asked(known, op);
  const auto refusal = [&](const error& why) {
    error out = failure_at(known.source().main, op, {" has no definition: ", why.message});
    out.kind = why.kind;
    return out;
  };
  if (port >= op.outputs.size() || op.outputs[port] == value_id::none)
    return refusal(failure(error_kind::request, {"it lacks output ", port}));
  if (!asked.found.row) return refusal({asked.found.obstacle()});
  if (asked.found.row.entry->define == nullptr) return refusal({"its operator has none"});
  // A definition relies on what the shape rule has checked.
  if (asked.outputs[port].trusted || detail::is_compiled(op)) return refusal({"its shape is taken on trust"});
  result<defined_tensor> out = detail::define(asked.found.row.entry->define, asked.state, port);
  return out ? out : refusal(out.error());
}

GRAFT_INLINE result<defined_tensor> detail::define_call(workspace& space, const schema& decl,
                                                        const inference_entry& entry, const operator_call& given,
                                                        std::size_t port) {
  if (entry.define == nullptr) return failure({decl, " has no definition"});
  if (port >= given.outputs) return failure(error_kind::request, {decl, ": there is no output ", port});
  const trial_scope asking(space);
  const result<operator_outputs> outputs = infer_call(space, decl, entry, given);
  if (!outputs) return outputs.error();
  if (!outputs->unsupported.empty()) return failure({decl, ": ", outputs->unsupported});
  owned_call one(space, decl, given);
  if (const std::string doubt = unaccounted_attribute(one.state); !doubt.empty()) return error{doubt};
  std::ranges::copy(*outputs, one.outputs.begin());
  result<defined_tensor> out = define(entry.define, one.state, port);
  return out ? out : failure(out.error().kind, {decl, ": ", out.error().message});
}

GRAFT_INLINE result<defined_tensor> define_operator(workspace& space, const inference_table& rules,
                                                    std::string_view domain, std::string_view name,
                                                    const operator_call& given, std::size_t port) {
  const inference_table::row found = rules.find(domain, name, given.opset);
  if (!found) return failure({"unknown operator ", quote(name)});
  return detail::define_call(space, *found.decl, *found.entry, given, port);
}

GRAFT_INLINE result<defined_tensor> compose(const defined_tensor& reader, std::size_t port,
                                            const defined_tensor& producer, std::size_t first_port) {
  if (reader.symbols != producer.symbols)
    return failure(error_kind::request, {"the two definitions are of different workspaces"});
  defined_tensor out{.symbols = reader.symbols,
                     .doubt = reader.doubt.empty() ? producer.doubt : reader.doubt,
                     .needs_float64 = reader.needs_float64 || producer.needs_float64};
  const bool recurs = !recalls_of(producer, 0).empty();
  const std::size_t first_stage = reader.stages.size() - (recurs ? 0 : 1);
  const auto renumbered = [&](scalar_parts parts) {
    if (parts.kind == scalar_kind::load) parts.source += first_port;
    if (parts.kind == scalar_kind::recall) parts.source += first_stage;
    return tree_copier::remade(std::move(parts));
  };
  bool fits = true;
  const auto inlined = [&](scalar_parts parts) {
    if (parts.kind != scalar_kind::load || parts.source != port) return tree_copier::remade(std::move(parts));
    fits = fits && parts.indices.size() == producer.indices().size() && parts.type == producer.element().type();
    if (!fits) return scalar();
    if (!recurs) return tree_copier(out, renumbered).element_at(producer.stages[0], parts.indices);
    parts.kind = scalar_kind::recall;
    parts.source = first_stage;
    return scalar(std::move(parts));
  };

  for (const tensor_stage& one : reader.stages) out.stages.push_back(tree_copier(out, inlined).copy(one));
  for (const tensor_stage& one : std::span(producer.stages).subspan(recurs ? 0 : 1))
    out.stages.push_back(tree_copier(out, renumbered).copy(one));
  if (!fits) return failure(error_kind::request, {"the producer has another rank or type than input ", port});
  if (std::ranges::any_of(out.stages, [](const tensor_stage& one) { return !one.element.known(); }))
    return failure({"the two definitions together are too large"});
  return out;
}

}  // namespace graft
