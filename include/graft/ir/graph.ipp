#pragma once

#include <graft/ir/graph.hpp>

namespace graft {

GRAFT_INLINE value_id value_table::add_unique(std::string_view hint) {
  std::string name(hint);
  while (name.empty() || find(name) != value_id::none || avoided_.contains(name)) name = concat({hint, "_", ++suffix_});
  return (*this)[name];
}

GRAFT_INLINE std::string describe(const graph& owner, const node& op) {
  const bool by_output = op.name.empty() && !op.outputs.empty();
  return concat({by_output ? "the node of " : "node ", quote(by_output ? owner.values.name(op.outputs[0]) : op.name),
                 " (", printable(op.type), ")"});
}

}  // namespace graft
