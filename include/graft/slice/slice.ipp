#pragma once

#include <graft/infer/node_call.hpp>
#include <graft/slice/slice.hpp>

namespace graft {

GRAFT_INLINE slice_answer slice_node(const analysis& known, const slicing_table& inferers, const node& op,
                                     std::size_t port, const region& wanted) {
  node_call asked(known, inferers, op);
  // An inferer relies on what the shape rule has checked, so it is not asked where a stored shape stood in for that.
  const bool checked = asked.found.row && !asked.outputs[port].trusted && !detail::is_compiled(op);
  return apply_inferer(checked ? *asked.found.row.entry : slicing_entry{}, asked.state, port, wanted);
}

GRAFT_INLINE std::vector<axis_description> axes_of(const analysis& known, const slicing_table& inferers,
                                                   const node& op) {
  constexpr std::size_t most_outputs = 64;  // each is asked about, and sees all ports
  std::vector<axis_description> out;
  for (std::size_t port = 0; port < std::min(op.outputs.size(), most_outputs); ++port) {
    if (op.outputs[port] == value_id::none) continue;
    std::vector<axis_description> own = slice_node(known, inferers, op, port, whole(known[op.outputs[port]].dims)).axes;
    if (out.empty()) {
      out = std::move(own);
      continue;
    }
    for (axis_description& along : out) {
      const auto same = std::ranges::find_if(own, [&](const axis_description& other) {
        return !along.inputs.empty() && other.inputs == along.inputs && other.kind.pieces == along.kind.pieces;
      });
      if (same != own.end()) along.outputs.insert(along.outputs.end(), same->outputs.begin(), same->outputs.end());
    }
  }
  return out;
}

GRAFT_INLINE std::optional<region> needs::operator[](value_id id) const {
  return parts_[to_index(id)] ? std::optional<region>(std::span<const range>(*parts_[to_index(id)])) : std::nullopt;
}

GRAFT_INLINE void needs::add(value_id id, const region& part) {
  if (id == value_id::none) return;
  std::optional<std::vector<range>>& kept = parts_[to_index(id)];
  if (!kept) kept.emplace(part.begin(), part.end());
  for (std::size_t k = 0; k < kept->size(); ++k)
    if ((*kept)[k] != part[k]) (*kept)[k] = hull((*kept)[k], part[k]);
}

namespace detail {
/// An inferer is asked once for each wanted output, and each time it sees all ports.
[[nodiscard]] inline bool is_too_wide(const node& op, const needs& wanted) {
  constexpr std::size_t most_ports_seen = 1 << 18;
  const auto is_wanted = [&](value_id id) { return id != value_id::none && wanted[id].has_value(); };
  const auto asked = op.outputs.size() > 1 ? std::ranges::count_if(op.outputs, is_wanted) : 0;
  return asked > 1 && to_index(asked) * (op.inputs.size() + op.outputs.size()) > most_ports_seen;
}
}  // namespace detail

GRAFT_INLINE result<needs> slice(const analysis& known, const slicing_table& inferers, value_id value,
                                 const region& wanted) {
  const graph& source = known.source().main;
  const fact target = known.space().refreshed(known[value]);
  if (!target.ranked)
    return failure(error_kind::request, {"the rank of ", quote(source.values.name(value)), " is not known"});
  const arena::scope supposed(known.space().symbols);
  const auto inside = [](range part, expr extent) {
    return assume(part.begin >= 0) && assume(part.begin <= part.end) && assume(part.end <= extent);
  };
  if (!std::equal(wanted.begin(), wanted.end(), target.dims.begin(), target.dims.end(), inside))
    return failure(error_kind::request,
                   {wanted, " is not a part of ", quote(source.values.name(value)), ", which is ", target});
  needs out(source.values.size());
  if (std::ranges::any_of(wanted, [](range part) { return part.proved_empty(); })) return out;
  for (const range part : wanted) (void)assume(part.begin < part.end);
  out.add(value, wanted);
  for (std::size_t step = known.order().size(); step-- > 0;) {
    const node& op = source.nodes[to_index(known.order()[step])];
    if (detail::is_too_wide(op, out)) {
      for (const value_id input : values_read(source, op)) out.add(input, whole(known[input].dims));
      continue;
    }
    for (std::size_t port = 0; port < op.outputs.size(); ++port) {
      std::optional<region> part = op.outputs[port] != value_id::none ? out[op.outputs[port]] : std::nullopt;
      if (!part) continue;
      for (std::size_t k = 0; k < part->size(); ++k) (*part)[k] = clip((*part)[k], known[op.outputs[port]].dims[k]);
      const slice_answer answer = slice_node(known, inferers, op, port, *part);
      if (!answer.fault.empty()) return failure(error_kind::rule, {describe(source, op), ": ", answer.fault});
      const std::span<const expr> dims = known[op.outputs[port]].dims;
      const bool is_part = !std::equal(part->begin(), part->end(), dims.begin(), dims.end(),
                                       [](range some, expr all) { return some == range{0, all}; });
      const bool reads_data = std::ranges::any_of(op.inputs, [&](value_id id) { return known[id].from_data; });
      if (answer.gave_up && is_part && reads_data) out.fallbacks.push_back(known.order()[step]);
      for (std::size_t k = 0; k < op.inputs.size(); ++k)
        if (answer.inputs[k].needed) out.add(op.inputs[k], answer.inputs[k].part);
      for (const std::string_view name : captures(op)) out.add(source.values.find(name), whole(known[name].dims));
    }
  }
  return out;
}

}  // namespace graft
