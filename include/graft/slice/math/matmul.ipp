#pragma once

#include <graft/slice/math/matmul.hpp>

namespace graft::math {

GRAFT_INLINE void slice_labels(region_context c, const einsum_labels& labels) {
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

GRAFT_INLINE void slice_matmul(region_context c, matmul_spec spec, std::optional<std::size_t> bias) {
  const auto term = [](std::size_t rank, std::int64_t outer, bool outer_first) {
    integer_list out;
    for (std::int64_t label = 2 - to_signed(rank); label < 0; ++label) out.push_back(label);
    out.push_back('k');
    if (rank > 1) out.insert(out.size() - (outer_first ? 1 : 0), outer);
    return out;
  };
  const std::size_t left = c.rank(spec.left), right = c.rank(spec.right);
  einsum_labels labels{std::vector<integer_list>(c.input_count()), {}};
  if (spec.takes_row && left == 1) c.unsupported({"its left operand is a vector"});
  if (!c.ok()) return;
  labels.inputs[spec.left] = term(left, 'm', !spec.transpose_left);
  labels.inputs[spec.right] = term(right, 'n', spec.transpose_right);
  for (std::int64_t label = 2 - to_signed(std::max(left, right)); label < 0; ++label) labels.output.push_back(label);
  if (left > 1) labels.output.push_back('m');
  if (right > 1) labels.output.push_back('n');
  if (bias && c.input(*bias).ranked && c.rank(*bias) <= labels.output.size())
    labels.inputs[*bias] = std::span<const std::int64_t>(labels.output).last(c.rank(*bias));
  slice_labels(c, labels);
}

}  // namespace graft::math
