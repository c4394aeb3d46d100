// Slicing matrix products and Einstein sums.
#pragma once

#include <graft/infer/math/matmul.hpp>
#include <graft/slice/inferer.hpp>

namespace graft::math {

/// Each label is an axis: elementwise if the output has it, and summed if not.
inline void slice_labels(region_context c, const einsum_labels& labels) {
  integer_list all = labels.output;
  for (const integer_list& term : labels.inputs)
    for (const std::int64_t label : term)
      if (!all.contains(label)) all.push_back(label);
  for (std::size_t k = 0; k < all.size(); ++k) {
    std::vector<cut> cuts;
    for (std::size_t port = 0; port < labels.inputs.size(); ++port)
      for (std::size_t dim = 0; dim < labels.inputs[port].size(); ++dim)
        if (labels.inputs[port][dim] == all[k]) cuts.push_back({port, dim});
    if (k < labels.output.size())
      c.broadcast(cuts, k);
    else
      c.along(axis_kind_of<axis::reduce_sum>, cuts, std::nullopt);
  }
}

/// `bias`, if there is such an input, broadcasts against the product.
inline void slice_matmul(region_context c, matmul_spec spec = {}, std::optional<std::size_t> bias = {}) {
  einsum_labels labels = matmul_labels(c, spec);
  if (!c.ok()) return;
  labels.inputs.resize(c.input_count());
  if (bias && c.input(*bias).ranked && c.rank(*bias) <= labels.output.size())
    labels.inputs[*bias] = std::span<const std::int64_t>(labels.output).last(c.rank(*bias));
  slice_labels(c, labels);
  if (bias && c.has(*bias)) c.once(*bias);  // the summed axis comes last
}

}  // namespace graft::math
