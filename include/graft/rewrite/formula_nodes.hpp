// The nodes that a rewrite may replace by arithmetic on the sizes of the inputs.
#pragma once

#include <graft/expr/walk.hpp>
#include <graft/infer/analysis.hpp>

namespace graft::detail {

/// Whether a node only reads dims, and they are formulas. Its input then need not exist as a whole.
[[nodiscard]] inline bool is_formula_node(const analysis& known, const node& op) {
  return known.properties_of(op).measuring && known[op.outputs[0]].has_value &&
         std::ranges::all_of(known[op.outputs[0]].value, [](element size) { return is_computable(size.integer()); });
}

}  // namespace graft::detail
