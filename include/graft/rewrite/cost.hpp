// What it costs to run a model of constant sizes.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/ir/order.hpp>

namespace graft {

struct run_cost {
  /// The most bytes of intermediate tensors alive at once, with the nodes run in order. Inputs, outputs and whatever
  /// does not depend on an input are not counted.
  std::int64_t peak_bytes = 0;
  std::int64_t multiply_adds = 0;  // of convolutions
};

result<run_cost> cost_of(const analysis& known);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/cost.ipp>
#endif
