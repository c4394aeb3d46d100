#pragma once

#include <graft/infer/node_call.hpp>
#include <graft/slice/detail/any_length.hpp>
#include <graft/slice/detail/derived_needs.hpp>
#include <graft/slice/masks.hpp>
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
        return !along.inputs.empty() && other.inputs == along.inputs && has_same_geometry(other, along);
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
/// Narrows an answer to what the terms read that no mask hides.
inline void leave_out_hidden(const analysis& known, const node& op, const defined_tensor& visible, const region& wanted,
                             slice_answer& answer) {
  node_call asked(known, op);
  const definition_reads whole(visible, asked.state);
  derived_needs shown(node_context(asked.state), whole.defined, whole.reads, wanted);
  for (std::size_t port = 0; port < visible.loaded.size(); ++port) {
    const std::optional<region> part = visible.loaded[port] ? shown.of(port) : std::nullopt;
    for (std::size_t dim = 0; part && dim < part->size(); ++dim)
      if (range& own = answer.inputs[port].part[dim]; own == range{0, asked.inputs[port].dims[dim]})
        own = (*part)[dim];
      else if (const range both{max(own.begin, (*part)[dim].begin), min(own.end, (*part)[dim].end)}; both.known())
        own = both;
  }
}

/// Takes a part of a reshaped value back through several reshapes at once, since a box between two of them may be far
/// larger than the one before both.
class reshape_chains {
 public:
  reshape_chains(const analysis& known, const slicing_table& inferers) : known_(known), inferers_(inferers) {
    for (const node& op : known.source().main.nodes)
      if (known.properties_of(op).reshaping && !is_compiled(op) && !op.inputs.empty() && !op.outputs.empty() &&
          known[op.inputs[0]].ranked && !known[op.outputs[0]].trusted)
        makers_.emplace(op.outputs[0], &op);
  }

  /// Adds to `out` what `wanted` needs before the chain that ends in `op`. False if there is no such chain.
  [[nodiscard]] bool skip_back(const node& op, const region& wanted, needs& out) {
    constexpr std::size_t longest = 8;
    if (!makers_.contains(op.outputs[0]) || !makers_.contains(op.inputs[0])) return false;
    value_id source = op.inputs[0];
    for (std::size_t count = 0; count < longest && makers_.contains(source); ++count) {
      const node& earlier = *makers_.at(source);
      between_.emplace_back(source, part_of(source, op, wanted));
      for (std::size_t port = 1; port < earlier.inputs.size(); ++port)
        out.add(earlier.inputs[port], graft::whole(known_[earlier.inputs[port]].dims));
      source = earlier.inputs[0];
    }
    out.add(source, part_of(source, op, wanted));
    return true;
  }

  /// The values inside the chains come last, so that nothing is derived from their boxes.
  void finish(needs& out) const {
    for (const auto& [id, part] : between_) out.add(id, part);
  }

 private:
  [[nodiscard]] region part_of(value_id source, const node& op, const region& wanted) const {
    node_call asked(known_, inferers_, op);
    asked.inputs[0] = known_.space().refreshed(known_[source]);
    return apply_inferer(asked.found.row ? *asked.found.row.entry : slicing_entry{}, asked.state, 0, wanted)
        .inputs[0]
        .part;
  }

  const analysis& known_;
  const slicing_table& inferers_;
  std::unordered_map<value_id, const node*> makers_;
  std::vector<std::pair<value_id, region>> between_;
};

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
  const detail::masked_nodes masks(known, detail::mask_reading::as_meant);
  needs out(source.values.size());
  if (std::ranges::any_of(wanted, [](range part) { return part.proved_empty(); })) return out;
  for (const range part : wanted) (void)assume(part.begin < part.end);
  out.add(value, wanted);
  detail::reshape_chains chains(known, inferers);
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
      slice_answer answer = slice_node(known, inferers, op, port, *part);
      if (const defined_tensor* visible = masks.visible_part(op))
        detail::leave_out_hidden(known, op, *visible, *part, answer);
      if (!answer.fault.empty()) return failure(error_kind::rule, {describe(source, op), ": ", answer.fault});
      const std::span<const expr> dims = known[op.outputs[port]].dims;
      const bool is_part = !std::equal(part->begin(), part->end(), dims.begin(), dims.end(),
                                       [](range some, expr all) { return some == range{0, all}; });
      const bool reads_data = std::ranges::any_of(op.inputs, [&](value_id id) { return known[id].from_data; });
      if (answer.gave_up && is_part && reads_data) out.fallbacks.push_back(known.order()[step]);
      for (std::size_t k = port == 0 && chains.skip_back(op, *part, out) ? 1 : 0; k < op.inputs.size(); ++k)
        if (answer.inputs[k].needed) out.add(op.inputs[k], answer.inputs[k].part);
      for (const std::string_view name : captures(op)) out.add(source.values.find(name), whole(known[name].dims));
    }
  }
  chains.finish(out);
  return out;
}

}  // namespace graft
