#pragma once

#include <graft/ir/graph.hpp>

namespace graft {

GRAFT_INLINE value_id value_table::add_unique(std::string_view hint) {
  if (!hint.empty() && !is_taken(hint)) return (*this)[hint];
  std::string name = concat({hint, "_", ++suffix_});
  while (is_taken(name)) name = concat({hint, "_", ++suffix_});
  return (*this)[name];
}

GRAFT_INLINE std::string describe(const graph& owner, const node& op) {
  const bool by_output = op.name.empty() && !op.outputs.empty();
  return concat({by_output ? "the node of " : "node ", quote(node_name(owner, op)), " (", printable(op.type), ")"});
}

GRAFT_INLINE std::string_view node_name(const graph& owner, const node& op) {
  return op.name.empty() && !op.outputs.empty() ? owner.values.name(op.outputs[0]) : op.name;
}

GRAFT_INLINE error failure_at(const graph& owner, const node& op, text_parts what) {
  return {describe(owner, op) + concat(what), error_kind::model, std::string(node_name(owner, op))};
}

GRAFT_INLINE void value_table::avoid(std::string_view name) { avoided_.emplace(name); }

GRAFT_INLINE void value_table::reserve(std::size_t count) {
  names_.reserve(count);
  index_.reserve(count);
}

}  // namespace graft
