// Writing a definition as nodes of ONNX. That stands in for an operator which an opset lacks, or which cannot run on
// padded tensors.
#pragma once

#include <graft/infer/definition.hpp>
#include <graft/rewrite/indexed.hpp>

namespace graft {

/// A value with the dims that it has in the graph.
struct stored_tensor {
  value_id value = value_id::none;
  shape dims{};
  shape sizes{};  // the true ones, if it has padding
};

/// Whether `e` mentions a symbol that is no index.
[[nodiscard]] inline bool has_size(expr e) {
  return any_symbol(e, [](expr symbol) { return !is_index(symbol); });
}

/// Whether a load that is written out never reads the padding of a dim of this true size.
[[nodiscard]] inline bool is_held_in_size(expr position, expr size) { return proved(size >= 1) && has_size(position); }

/// What a part of a tree gives where these of its indices, or the positions that it computes, lie in padding.
using junk_finder = function_ref<junk_kind(const scalar&, std::span<const expr>)>;

/// `inputs` are by port. The error says why there are no such
/// nodes; some may have been added by then.
result<stored_tensor> write_out(indexed_writer& out, defined_tensor defined, std::span<const stored_tensor> inputs,
                                junk_finder junk_of);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/written_out.ipp>
#endif
