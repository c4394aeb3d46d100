// The built-in rewrites of `simplify`, for one translation unit to compile.
#pragma once

#include <graft/registry/registry.hpp>
#include <graft/rewrite/patterns/arithmetic.hpp>
#include <graft/rewrite/patterns/fusions.hpp>
#include <graft/rewrite/patterns/idle.hpp>
#include <graft/rewrite/patterns/pieces.hpp>
#include <graft/rewrite/patterns/products.hpp>
#include <graft/rewrite/patterns/reshaping.hpp>
#include <graft/rewrite/patterns/weights.hpp>
#include <graft/rewrite/rewrite.hpp>

namespace graft {

namespace rewrites {
/// In the order in which they are tried on a node.
struct all
    : rewrite_list<drop_identity, drop_dropout, drop_cast, cast_like_to_cast, drop_ceil_mode, inline_if, drop_reshape,
                   merge_reshapes, constant_reshape, reshapes_around_pointwise, merge_transposes,
                   transposes_around_pointwise, transpose_of_ones, constant_expand, expand_before_broadcast, drop_slice,
                   merge_slices, slices_to_split, drop_split, drop_pad, flatten_concat, concat_of_split, fuse_gelu,
                   fuse_hard_swish, fuse_hard_sigmoid, fuse_layer_norm, fuse_rms_norm, drop_neutral, drop_zero_bias,
                   scale_into_weights, batch_norm_into_weights, pad_into_convolution, merge_factors, merge_terms,
                   divide_by_root, drop_double_negation, merge_clamps, decided_where, where_of_not, matmul_to_gemm,
                   transpose_into_gemm, reshaped_gemm_to_matmul, merge_projections> {};
}  // namespace rewrites

/// A table of these operators carries `rewrites::all`, for a program that passes `simplify` a table.
struct simplified_operators
    : registry<family<onnx::Add, onnx::And, onnx::BatchNormalization, onnx::Cast, onnx::CastLike, onnx::Concat,
                      onnx::Conv, onnx::Div, onnx::Dropout, onnx::Expand, onnx::Flatten, onnx::Identity, onnx::If,
                      onnx::Mul, onnx::Or, onnx::Pad, onnx::Reshape, onnx::Slice, onnx::Squeeze, onnx::Sub, onnx::Tile,
                      onnx::Transpose, onnx::Unsqueeze, onnx::Where>> {};

template <class Op>
  requires simplified_operators::contains<Op>
struct rewrite_rule<Op, simplification> : rewrites::all {};

}  // namespace graft
