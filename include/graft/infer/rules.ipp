#pragma once

#include <graft/infer/detail/regions.hpp>
#include <graft/infer/rules.hpp>

namespace graft {

namespace detail {

inline void check_ports(const call& state, node_context c) {
  const schema& decl = *state.decl;
  const auto fits = [](const auto& ports, std::size_t count) { return count == 0 || has_port(ports, count - 1); };
  if (!fits(decl.inputs, c.input_count()))
    c.invalid({"expected at most ", decl.inputs.size(), " inputs, found ", c.input_count()});
  if (!fits(decl.outputs, c.output_count()))
    c.invalid({"expected at most ", decl.outputs.size(), " outputs, found ", c.output_count()});
  for (std::size_t k = 0; k < decl.inputs.size(); ++k)
    if (!decl.inputs[k].optional && !c.has(k))
      c.invalid({"expected input ", k, " (", decl.inputs[k].name, "), found none"});
  for (std::size_t k = 0; k < c.input_count(); ++k)
    if (!c.has(k) && is_in_list(decl, k)) c.invalid({"expected input ", k, ", found none"});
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

[[nodiscard]] inline bool tries_kernel(const inference_entry& entry, std::span<const fact> inputs) {
  if (entry.kernel == nullptr) return false;
  if (!entry.reads_values || entry.rule == nullptr) return true;
  const auto has_elements = [](const fact& input) { return input.has_value || input.constant != nullptr; };
  const auto has_fixed_size = [](const fact& input) {
    return !input.present() ||
           (input.ranked && std::ranges::all_of(input.dims, [](expr dim) { return dim.is_constant(); }));
  };
  return std::ranges::all_of(inputs, has_fixed_size) && std::ranges::any_of(inputs, has_elements);
}

/// The faults of a rule that show only once it has returned.
inline void review_rule(call& state, std::size_t earlier_meetings) {
  const char* fault = nullptr;
  if (state.space->symbols.foreign_meetings() != earlier_meetings) fault = "it combines formulas of two workspaces";
  // A rule that several operators share may set more outputs than one of them has, but not instead of the first.
  else if (state.set_stray_port && state.state == status::answered && !state.outputs.empty() &&
           state.outputs[0].present() && !state.outputs[0].ranked)
    fault = "it sets an output that the schema lacks, and leaves output 0 unset";
  if (fault == nullptr) return;
  state.state = status::invalid;
  state.rule_at_fault = true;
  state.reason = concat({"its rule has a fault: ", fault});
}

/// A rule need not test every attribute whose sign reaches a dim.
inline void refuse_negative_dims(call& state) {
  for (fact& output : state.outputs) {
    if (std::ranges::none_of(output.dims, [](expr dim) { return dim.is_constant() && dim.offset() < 0; })) continue;
    node_context(state).invalid({"expected sizes of at least 0 in its output, found ", output});
    output = {.kind = output.kind, .type = output.type};
  }
}

[[nodiscard]] inline bool is_foreign(const fact& inferred, const workspace& space) {
  const auto elsewhere = [&](expr e) { return e.node() != nullptr && e.node()->owner != &space.symbols; };
  return std::ranges::any_of(inferred.dims, elsewhere) || elsewhere(inferred.length) ||
         std::ranges::any_of(inferred.value, [&](element item) { return elsewhere(item.numerator()); }) ||
         std::ranges::any_of(inferred.items, [&](const fact& item) { return is_foreign(item, space); });
}

GRAFT_INLINE void name_unknown_dims(workspace& space, fact& inferred) {
  if (std::ranges::all_of(inferred.dims, [](expr dim) { return dim.known(); })) return;
  const std::span<expr> dims = space.keep(inferred.dims);
  for (expr& dim : dims)
    if (!dim.known()) dim = space.fresh("unknown", symbol_origin::lost);
  inferred.dims = dims;
}

}  // namespace detail

GRAFT_INLINE void apply_rules(const inference_entry& entry, call& state) {
  const node_context c(state);
  detail::check_ports(state, c);
  if (!c.ok()) return;
  const std::size_t meetings = state.space->symbols.foreign_meetings();
  const bool computes = detail::tries_kernel(entry, state.inputs);
  detail::reset_outputs(state);
  if (computes) entry.kernel(c);
  if (entry.rule != nullptr && (!computes || state.state == status::unsupported)) {
    if (computes) detail::reset_outputs(state);
    state.state = status::answered;
    state.blamed.reset();
    entry.rule(c);
  }
  detail::review_rule(state, meetings);
  detail::refuse_negative_dims(state);
  if (state.disputed && c.ok()) state.reason = "runtimes disagree on its dims";
  if (entry.rule == nullptr && entry.kernel == nullptr) c.unsupported({"the operator has no shape rule"});
  for (fact& output : state.outputs) {
    if (!c.ok() && output.has_value)
      output = {.kind = value_kind::tensor, .type = output.type};  // it may be half filled
    if (state.disputed && output.ranked && state.space->purpose() != analysis_purpose::report)
      output = state.space->tensor_of(output.type, shape::filled(output.dims.size(), expr()));
    if (!output.value.empty() && std::ranges::none_of(output.value, [](element item) { return item.known(); })) {
      output.has_value = false;
      output.value = {};
    }
    detail::name_unknown_dims(*state.space, output);
  }
}

namespace detail {

GRAFT_INLINE std::string unaccounted_attribute(const call& state) {
  for (const attribute& given : *state.attributes)
    if (!accounts_for(*state.decl, given))
      return concat({*state.decl, ": no rule accounts for its attribute ", quote(given.name)});
  return {};
}

GRAFT_INLINE result<operator_outputs> infer_call(workspace& space, const schema& decl, const inference_entry& entry,
                                                 const operator_call& given) {
  owned_call one(space, decl, given);
  for (fact& input : one.inputs) {
    if (is_foreign(input, space))
      return failure(error_kind::request, {decl, ": an input has formulas of another workspace"});
  }
  std::optional<host_regions> regions;
  if (given.regions != nullptr) regions.emplace(given, one.state);
  const workspace::checkpoint before = space.mark();
  if (std::string doubt = unaccounted_attribute(one.state); !doubt.empty()) space.warnings.push_back(std::move(doubt));
  apply_rules(entry, one.state);
  if (one.state.state == status::invalid) {
    space.roll_back(before);
    return one.fault();
  }
  for (guard& added : std::span(space.guards).subspan(before.guards))
    if (added.node.empty()) added.node = to_string(decl);
  if (std::ranges::any_of(one.outputs, [](const fact& output) { return output.constant != nullptr; }))
    space.keep_alive(given.attributes);
  return operator_outputs{std::move(one.outputs), one.state.state == status::unsupported ? one.state.reason : ""};
}
}  // namespace detail

GRAFT_INLINE result<operator_outputs> infer_operator(workspace& space, const inference_table& rules,
                                                     std::string_view domain, std::string_view name,
                                                     const operator_call& given) {
  const inference_table::row found = rules.find(domain, name, given.opset);
  if (!found) return failure({"unknown operator ", quote(name)});
  return detail::infer_call(space, *found.decl, *found.entry, given);
}

}  // namespace graft
