#pragma once

#include <graft/slice/trace.hpp>

namespace graft {

GRAFT_INLINE axis_graph::axis_graph(const analysis& known, const slicing_table& inferers)
    : known_(known), neighbours_(known.source().main.values.size()) {
  for (const node& op : known.source().main.nodes) {
    const auto id = static_cast<node_id>(axes_.size());
    axes_.push_back(axes_of(known, inferers, op));
    for (const value_list& values : {op.outputs, values_read(known.source().main, op)})
      for (const value_id value : values)
        if (value != value_id::none &&
            (neighbours_[to_index(value)].empty() || neighbours_[to_index(value)].back() != id))
          neighbours_[to_index(value)].push_back(id);
  }
}

namespace detail {
/// The dims that an axis joins. A dim of 1 that only broadcasts is not among them.
[[nodiscard]] inline std::set<value_dim> joined_dims(const analysis& known, const node& op,
                                                     const axis_description& along) {
  std::set<value_dim> out;
  if (along.kind.pieces != combine::concatenate || along.outputs.empty()) return out;
  for (const cut at : along.outputs) out.insert({op.outputs[at.port], at.dim});
  const expr extent = known[op.outputs[along.outputs[0].port]].dims[along.outputs[0].dim];
  for (const cut at : along.inputs)
    if (along.kind.overhangs || identical(extent, 1) || !identical(known[op.inputs[at.port]].dims[at.dim], 1))
      out.insert({op.inputs[at.port], at.dim});
  for (const cut at : along.beside) out.insert({op.inputs[at.port], at.dim});
  return out;
}
}  // namespace detail

GRAFT_INLINE axis_trace axis_graph::trace(value_dim start) const {
  if (start.dim >= known_[start.value].dims.size()) return {};
  axis_trace out{{start}, {}};
  std::set<value_dim> reached{start};
  std::set<std::pair<node_id, value_dim>> passed;
  std::set<node_id> ends;
  for (std::size_t next = 0; next < out.dims.size(); ++next) {
    const value_dim from = out.dims[next];
    for (const node_id id : neighbours_[to_index(from.value)]) {
      const node& op = known_.source().main.nodes[to_index(id)];
      if (passed.contains({id, from}) || known_.properties_of(op).measuring) continue;
      for (const axis_description& along : axes(id)) {
        const std::set<value_dim> joined = detail::joined_dims(known_, op, along);
        if (!joined.contains(from)) continue;
        for (const value_dim other : joined) {
          passed.emplace(id, other);
          if (reached.insert(other).second) out.dims.push_back(other);
        }
      }
      if (!passed.contains({id, from})) ends.insert(id);
    }
  }
  out.ends.assign(ends.begin(), ends.end());
  return out;
}

GRAFT_INLINE axis_trace trace_axis(const analysis& known, const slicing_table& inferers, value_id value,
                                   std::size_t dim) {
  return axis_graph(known, inferers).trace({value, dim});
}

}  // namespace graft
