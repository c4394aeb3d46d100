// The operators of ONNX that have a stream rule. All others stream by their axes.
#pragma once

#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/recurrent.hpp>
#include <graft/ops/onnx/reductions.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/ops/onnx/windows.hpp>
#include <graft/stream/rule.hpp>

namespace graft {

/// For `table_of<streaming_entry, streamed_operators>`.
struct streamed_operators
    : registry<family<onnx::Col2Im, onnx::Concat, onnx::ConvTranspose, onnx::CumSum, onnx::Gather, onnx::GRU,
                      onnx::LSTM, onnx::Pad, onnx::Range, onnx::RNN, onnx::Slice, onnx::Tile>> {};

}  // namespace graft
