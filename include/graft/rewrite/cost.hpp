// What it costs to run a model of constant sizes. cost/estimate.hpp has the same as formulas.
#pragma once

#include <graft/cost/estimate.hpp>

namespace graft {

struct run_cost {
  /// The most bytes of intermediate tensors alive at once, with the nodes run in order. Inputs, outputs and whatever
  /// does not depend on an input are not counted. A size that the data decides counts at its largest.
  std::int64_t peak_bytes = 0;
  std::int64_t multiply_adds = 0;
  /// Where one of these is false, the figure leaves out some nodes.
  bool knows_memory = true, knows_work = true;
};

/// It is an error if the size of some value is not known.
result<run_cost> cost_of(const analysis& known);

namespace detail {
/// The figures at these sizes, as far as they are known.
[[nodiscard]] run_cost cost_at(const cost_estimate& cost, const bindings& sizes);
/// An error that names the first value which has no size, or none at these sizes.
result<> check_sizes_known(const analysis& known, const bindings& sizes);
/// The same, or else one that names the first node whose scratch memory is not known.
result<> check_memory_known(const analysis& known, const cost_estimate& cost, const bindings& sizes);
}  // namespace detail

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/cost.ipp>
#endif
