// The built-in rewrites of `simplify`, for one translation unit to compile.
#pragma once

#include <graft/registry/registry.hpp>
#include <graft/rewrite/patterns/arithmetic.hpp>
#include <graft/rewrite/patterns/fusions.hpp>
#include <graft/rewrite/patterns/idle.hpp>
#include <graft/rewrite/patterns/movement.hpp>
#include <graft/rewrite/patterns/products.hpp>
#include <graft/rewrite/patterns/reshaping.hpp>
#include <graft/rewrite/patterns/weights.hpp>
#include <graft/rewrite/rewrite.hpp>

namespace graft::rewrites {
/// In the order in which they are tried on a node.
struct all : rewrite_list<drop_identity, drop_dropout, drop_cast, cast_like_to_cast, drop_ceil_mode, inline_if,
                          drop_reshape, merge_reshapes, constant_reshape, reshapes_around_pointwise, merge_transposes,
                          transposes_around_pointwise, transpose_of_ones, constant_expand, expand_before_broadcast,
                          drop_slice, merge_slices, reordered_pads_to_gather, slices_to_split, sequence_to_split,
                          drop_split, drop_pad, flatten_concat, concat_of_split, fuse_gelu, fuse_hard_swish,
                          fuse_hard_sigmoid, fuse_layer_norm, fuse_rms_norm, drop_neutral, drop_zero_bias,
                          scale_into_weights, batch_norm_into_weights, pad_into_convolution, merge_factors, merge_terms,
                          divide_by_root, drop_double_negation, merge_clamps, decided_where, where_of_not,
                          matmul_to_gemm, transpose_into_gemm, reshaped_gemm_to_matmul, merge_projections> {};
}  // namespace graft::rewrites
