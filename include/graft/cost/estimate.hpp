// The work and the memory of a model, as formulas in its input sizes.
//
// Padding counts as any other input does. The work of an attention counts every pair of a query and a key, masked or
// not. Its scratch is what onnxruntime holds on a CPU; a flash kernel needs less. Where an input gives the length of a
// cache at run time, the cache counts as full.
//
// The work is unknown for an unknown operator, an Einsum of three operands and GE's own operators. The peak is unknown
// where a node's scratch is, as for PagedAttention, and in a Loop whose sizes differ between iterations.
#pragma once

#include <graft/cost/liveness.hpp>
#include <graft/cost/peak.hpp>

namespace graft {

struct node_cost {
  node_id id = node_id::none;
  expr multiply_adds{};  // unknown if graft cannot say
  expr scratch = 0;      // the bytes that it holds while it runs, such as those of its subgraphs; may be unknown
  expr alive = 0;        // the bytes of all intermediates and outputs while it runs, and its scratch
};

/// Each total leaves out what is unknown, so it is a lower bound unless the lists at the end are empty.
struct cost_estimate {
  std::vector<node_cost> nodes{};  // in the order in which they run
  expr multiply_adds = 0, weight_bytes = 0, input_bytes = 0, output_bytes = 0;
  peak memory{};         // of `node_cost::alive`
  peak intermediates{};  // the same without the outputs

  std::vector<node_id> unknown_work{}, unknown_scratch{};
  std::vector<value_id> unknown_sizes{};

  [[nodiscard]] bool knows_memory() const { return unknown_scratch.empty() && unknown_sizes.empty() && memory.known(); }
};

/// The multiply-adds and the scratch bytes of one operator. Either may be unknown.
struct operator_cost {
  expr multiply_adds{}, scratch{};
};

namespace detail {
result<operator_cost> cost_call(workspace& space, const schema& decl, const inference_entry& entry,
                                const operator_call& given);
}

/// For an operator in a host's own IR. It takes what `infer_operator` does, and leaves `space` as it was.
template <operator_type Op> result<operator_cost> cost_operator(workspace& space, const operator_call& given) {
  return detail::cost_call(space, Op::decl, inference_entry::of<Op>(), given);
}
result<operator_cost> cost_operator(workspace& space, const inference_table& rules, std::string_view domain,
                                    std::string_view name, const operator_call& given);

/// A weight counts once, however often its function is called.
[[nodiscard]] expr weight_bytes_of(const model& source);

/// To count what happens in subgraphs and functions, the analysis must have been made with `keep_subgraphs`.
[[nodiscard]] cost_estimate estimate_cost(const analysis& known);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/cost/estimate.ipp>
#endif
