// What it costs to run a model at given sizes. estimate.hpp has the same as formulas.
#pragma once

#include <graft/cost/estimate.hpp>
#include <graft/infer/explain.hpp>

namespace graft {

struct run_cost {
  /// The most bytes of intermediate tensors alive at once, with the nodes run in order. Inputs, outputs and whatever
  /// does not depend on an input are not counted. A size that the data decides counts at its largest.
  std::int64_t peak_bytes = 0;
  std::int64_t multiply_adds = 0;
  /// Where one of these is false, the figure leaves out some nodes.
  bool knows_memory = true, knows_work = true;
  std::int64_t with_outputs = 0;  // the peak where the outputs count too
};

/// The figures at these sizes, as far as they are known.
[[nodiscard]] inline run_cost cost_at(const cost_estimate& cost, const bindings& sizes) {
  const std::optional<std::int64_t> bytes = cost.intermediates.at_most(sizes),
                                    work = at_most(cost.multiply_adds, sizes);
  return {bytes.value_or(0), work.value_or(0), bytes && cost.knows_memory(), work && cost.unknown_work.empty(),
          cost.memory.at_most(sizes).value_or(0)};
}
/// An error that names the first value which has no size, or none at these sizes.
inline result<> check_sizes_known(const analysis& known, const bindings& sizes) {
  const graph& source = known.source().main;
  const liveness lives(known);
  for (const node_id id : lives.order()) {
    for (const value_id output : source.nodes[to_index(id)].outputs) {
      if (output == value_id::none || lives[output].role == value_role::constant || at_most(lives[output].bytes, sizes))
        continue;
      if (!is_exact(known[output])) return failure({"every size has to be known, but ", explain(known, output)});
      const bool is_open = any_symbol(lives[output].bytes, [&](expr symbol) {
        return origin_of(symbol) == symbol_origin::input && !sizes.contains(symbol_name(symbol));
      });
      return failure(error_kind::request, {quote(source.values.name(output)), " is ", known[output],
                                           is_open ? ", which has no fixed size; give the size of every input"
                                                   : ", whose bytes have no bound"});
    }
  }
  return {};
}
/// The same, or else one that names the first node whose scratch memory is not known.
inline result<> check_memory_known(const analysis& known, const cost_estimate& cost, const bindings& sizes) {
  if (result<> sized = check_sizes_known(known, sizes); !sized) return sized;
  const graph& source = known.source().main;
  for (const node_cost& one : cost.nodes)
    if (!at_most(one.scratch, sizes))
      return failure_at(source, source.nodes[to_index(one.id)],
                        {": graft cannot count the memory inside it, which a budget needs"});
  return {};
}

}  // namespace graft
