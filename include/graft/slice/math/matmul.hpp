// Slicing matrix products and Einstein sums.
#pragma once

#include <graft/infer/math/matmul.hpp>
#include <graft/slice/inferer.hpp>

namespace graft::math {

/// Each label is an axis: elementwise if the output has it, and summed if not.
void slice_labels(region_context c, const einsum_labels& labels);

/// `bias`, if there is such an input, broadcasts against the product.
void slice_matmul(region_context c, matmul_spec spec = {}, std::optional<std::size_t> bias = {});

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/slice/math/matmul.ipp>
#endif
