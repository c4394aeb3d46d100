// The work and the memory of a model, as formulas in its input sizes.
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

/// A weight counts once, however often its function is called.
[[nodiscard]] expr weight_bytes_of(const model& source);

/// To count what happens in subgraphs and functions, the analysis must have been made with `keep_subgraphs`.
[[nodiscard]] cost_estimate estimate_cost(const analysis& known);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/cost/estimate.ipp>
#endif
