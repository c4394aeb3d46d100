// The operators of ONNX that have a pad rule. All others are padded by their definitions, or by their axes.
#pragma once

#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/images.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/recurrent.hpp>
#include <graft/ops/onnx/selection.hpp>
#include <graft/pad/rule.hpp>

namespace graft {

/// For `table_of<padding_entry, padded_operators>`.
struct padded_operators
    : registry<family<onnx::Compress, onnx::GRU, onnx::LSTM, onnx::NonMaxSuppression, onnx::NonZero, onnx::Range,
                      onnx::Resize, onnx::RNN, onnx::ScatterElements, onnx::ScatterND, onnx::TopK>> {};

}  // namespace graft
