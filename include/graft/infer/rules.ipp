#pragma once

#include <graft/infer/rules.hpp>

namespace graft {

namespace detail {

inline void check_ports(const call& state, node_context c) {
  const schema& decl = *state.decl;
  const auto fits = [](const auto& ports, std::size_t count) {
    return count <= ports.size() || (ports.size() > 0 && ports[ports.size() - 1].variadic);
  };
  if (!fits(decl.inputs, c.input_count()))
    c.invalid({"expected at most ", decl.inputs.size(), " inputs, found ", c.input_count()});
  if (!fits(decl.outputs, c.output_count()))
    c.invalid({"expected at most ", decl.outputs.size(), " outputs, found ", c.output_count()});
  for (std::size_t k = 0; k < decl.inputs.size(); ++k)
    if (!decl.inputs[k].optional && !c.has(k))
      c.invalid({"expected input ", k, " (", decl.inputs[k].name, "), found none"});
  if (const result<> verdict = verify(decl, *state.attributes); !verdict) c.invalid({verdict.error().message});
}

inline void reset_outputs(call& state) {
  const output_ports& ports = state.decl->outputs;
  for (std::size_t k = 0; k < state.outputs.size(); ++k) {
    if (!state.outputs[k].present()) continue;
    const port& spec = ports[std::min(k, ports.size() - 1)];
    const dtype type = spec.type_source < 0 ? spec.type : node_context(state).type(to_index(spec.type_source));
    state.outputs[k] = {.kind = type == dtype::undefined ? value_kind::unknown : value_kind::tensor, .type = type};
  }
}

GRAFT_INLINE void name_unknown_dims(workspace& space, fact& known) {
  if (std::all_of(known.dims.begin(), known.dims.end(), [](expr dim) { return dim.known(); })) return;
  const std::span<expr> dims = space.keep(known.dims);
  for (expr& dim : dims)
    if (!dim.known()) dim = space.fresh("unknown", symbol_origin::lost);
  known.dims = dims;
}

}  // namespace detail

GRAFT_INLINE void apply_rules(const inference_entry& entry, call& state) {
  const node_context c(state);
  detail::check_ports(state, c);
  if (!c.ok()) return;
  const auto valued = [](const fact& input) { return input.has_value || input.constant != nullptr; };
  const auto bounded = [](const fact& input) {
    return !input.present() || (input.ranked && std::all_of(input.dims.begin(), input.dims.end(),
                                                            [](expr dim) { return dim.is_constant(); }));
  };
  const bool computes = entry.kernel != nullptr && (!entry.reads_values || entry.rule == nullptr ||
                                                    (std::all_of(state.inputs.begin(), state.inputs.end(), bounded) &&
                                                     std::any_of(state.inputs.begin(), state.inputs.end(), valued)));
  detail::reset_outputs(state);
  if (computes) entry.kernel(c);
  if (entry.rule != nullptr && (!computes || state.state == status::unsupported)) {
    if (computes) detail::reset_outputs(state);
    state.state = status::answered;
    state.blamed.reset();
    entry.rule(c);
  }
  if (state.disputed && c.ok()) state.reason = "runtimes disagree on its dims";
  if (entry.rule == nullptr && entry.kernel == nullptr) c.unsupported({"the operator has no shape rule"});
  for (fact& output : state.outputs) {
    if (!c.ok() && output.has_value)
      output = {.kind = value_kind::tensor, .type = output.type};  // it may be half filled
    if (state.disputed && output.ranked && state.space->purpose() != analysis_purpose::report)
      output = state.space->tensor_of(output.type, shape::filled(output.dims.size(), expr()));
    if (!output.value.empty() &&
        std::none_of(output.value.begin(), output.value.end(), [](element item) { return item.known(); })) {
      output.has_value = false;
      output.value = {};
    }
    detail::name_unknown_dims(*state.space, output);
  }
}

namespace detail {

GRAFT_INLINE result<std::vector<fact>> infer_call(workspace& space, const schema& decl, const inference_entry& entry,
                                                  const operator_call& given) {
  owned_call one(space, decl, given);
  const std::size_t known_guards = space.guards.size();
  apply_rules(entry, one.state);
  if (one.state.state == status::invalid) return one.fault();
  for (std::size_t k = known_guards; k < space.guards.size(); ++k) space.guards[k].node = to_string(decl);
  return std::move(one.outputs);
}

}  // namespace detail

GRAFT_INLINE result<std::vector<fact>> infer_operator(workspace& space, const inference_table& rules,
                                                      std::string_view domain, std::string_view name,
                                                      const operator_call& given) {
  const inference_table::row found = rules.find(domain, name, given.opset);
  if (!found) return failure({"unknown operator ", quote(name)});
  return detail::infer_call(space, *found.decl, *found.entry, given);
}

}  // namespace graft
