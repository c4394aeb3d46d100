// Which dims of a node's inputs run with the queries of an attention, and which with its keys.
#pragma once

#include <graft/define/stages.hpp>

namespace graft::detail {

enum class time_role : std::uint8_t { query, key };
using time_roles = std::map<std::size_t, time_role>;  // by dim

/// A node that can run on some queries and some keys as it is. A reduction along time runs over the keys.
class node_roles {
 public:
  /// `length` is that of every dim with a role. The error says why the node cannot run so.
  [[nodiscard]] static result<node_roles> of(const analysis& known, const node& op, const time_roles& output,
                                             expr length, expr time) {
    result<defined_tensor> defined = flat_definition(known, op);
    if (!defined) return defined.error();
    node_roles out;
    out.defined = std::move(*defined);
    for (const auto& [dim, role] : output) out.roles_.emplace(out.defined.indices()[dim], role);
    const std::vector<const scalar_parts*> all = parts_of(out.defined.element());
    for (const scalar_parts* parts : all)
      for (const expr index : parts->kind == scalar_kind::reduction ? parts->indices : std::vector<expr>())
        if (identical(simplified(extent_of(index)), length) && out.roles_.emplace(index, time_role::key).second)
          out.over_keys.emplace_back(parts, index);
    for (const scalar_parts* parts : all)
      if (!out.takes(known, op, *parts, length, time))
        return failure_at(
            known.source().main, op,
            {" cannot be streamed: in attention, a node may reduce over the keys, but may not reduce over the "
             "queries, shift or add keys, or compute with their positions"});
    return out;
  }

  defined_tensor defined;
  std::map<std::size_t, time_roles> inputs;                     // by port, for those that it loads
  std::vector<std::pair<const scalar_parts*, expr>> over_keys;  // reductions, each with its index

 private:
  [[nodiscard]] bool takes(const analysis& known, const node& op, const scalar_parts& parts, expr length, expr time) {
    const auto moves = [&](expr formula) {
      return any_symbol(simplified(formula),
                        [&](expr symbol) { return roles_.contains(symbol) || identical(symbol, time); });
    };
    if (moves(parts.formula) || moves(parts.when.form())) return false;
    if (parts.kind != scalar_kind::load)
      return std::ranges::all_of(parts.indices,
                                 [&](expr index) { return roles_.contains(index) || !moves(extent_of(index)); });
    time_roles own;
    for (std::size_t dim = 0; dim < parts.indices.size(); ++dim) {
      const expr position = parts.indices[dim], extent = simplified(known[op.inputs[parts.source]].dims[dim]);
      const auto role = roles_.find(position);
      if (role == roles_.end() ? moves(position) || moves(extent) : !identical(extent, length)) return false;
      if (role != roles_.end()) own[dim] = role->second;
    }
    const bool is_square = own.size() < 2 || (own.size() == 2 && own.begin()->second != own.rbegin()->second);
    return is_square && inputs.emplace(parts.source, own).first->second == own;
  }

  std::unordered_map<expr, time_role> roles_;
};

}  // namespace graft::detail
