// Nodes that make a rewritten model fail where it might give other numbers.
//
// A *check* is a Gather from a list of one zero, at an index that is 1 where its condition is false. Its name states
// the condition. The zero is then added to the shape of some value, so that no optimizer takes the check for dead code.
#pragma once

#include <graft/infer/rewriting.hpp>

namespace graft {

enum class checking : std::uint8_t { by_nodes, none };

/// Checks what an ONNX model assumes, and the conditions that its source `enforced`, unless its own nodes do so
/// already. `sizes` has further assumptions. The result lists the conditions that nothing checks.
result<std::vector<std::string>> add_checks(model& made, const inference_table& rules, checking how,
                                            std::span<const guard> enforced = {}, const inference_options& sizes = {});

/// The last step of a verb, after `made` has been given its assumptions: `mend_references`, and `add_checks`.
result<std::vector<std::string>> finish_rewrite(model& made, const prepared_model& origin, checking how);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/checks.ipp>
#endif
