// Graphs written as text, for tests:
//
//     x: float32[b, 3]; y = Reshape(x, [-1, 1]) {allowzero=1}; return y
//
// A number or a list as an operand is a constant: int64, or float32 if it has a point. `_` leaves an input out.
// `{body={...}}` is a subgraph, `@name` refers to a function's attribute, and `opset 11` chooses the opset.
// Without `return`, the outputs are those of the last node.
#pragma once

#include <graft/infer/analysis.hpp>

namespace graft::test {
[[nodiscard]] model parse_model(std::string_view text);
/// `float32[b, 3]`, and ` = 1, b` after it where there are integer elements.
[[nodiscard]] std::string show(const fact& known);
/// The outputs as `show` gives them, then the guards after ` if `; or `error: ` and the message.
[[nodiscard]] std::string outcome(const model& source, const inference_options& options = {});
[[nodiscard]] std::string outcome(std::string_view text, const inference_options& options = {});
/// The types of the nodes, with spaces between.
[[nodiscard]] std::string types_of(const graph& source);
[[nodiscard]] bool contains(std::string_view text, std::string_view part);
}  // namespace graft::test
