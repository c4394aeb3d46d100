// The built-in rules of `simplify`, for one translation unit to compile.
#pragma once

#include <graft/registry/registry.hpp>
#include <graft/rewrite/detail/convolution.hpp>

namespace graft {

struct simplified_operators
    : registry<family<onnx::Add, onnx::And, onnx::BatchNormalization, onnx::Cast, onnx::CastLike, onnx::Concat,
                      onnx::Conv, onnx::Div, onnx::Dropout, onnx::Expand, onnx::Flatten, onnx::Identity, onnx::If,
                      onnx::Mul, onnx::Or, onnx::Pad, onnx::Reshape, onnx::Slice, onnx::Squeeze, onnx::Sub, onnx::Tile,
                      onnx::Transpose, onnx::Unsqueeze, onnx::Where>> {};

}  // namespace graft
