// Inferring the type and the shape of every value of a model.
//
// In these cases onnxruntime gives other dims than the specification. graft follows the specification, and warns:
// - a pool with SAME padding and a dilation, or with VALID padding and `ceil_mode`;
// - a Resize by scales with `tf_crop_and_resize`;
// - a backward Slice whose end is the largest integer;
// - a ConvTranspose with SAME padding whose kernel is shorter than its stride.
//
// In these cases graft follows onnxruntime, and warns:
// - a Gemm whose first operand is a vector, which counts as one row;
// - a SplitToSequence with a split of 1 and `keepdims=0`, which drops the dim;
// - a pool of fixed sizes whose window overhangs its input by less than a stride. At symbolic sizes, a guard says that
//   the window fits.
//
// A Loop that stacks tensors of the dims [a, b] and runs no iteration gives [0, a, b], without a warning. onnxruntime
// takes `a` and `b` from the body's stored shapes, and gives 0 for those that are missing. If a Loop has no condition
// input, the specification ignores the body's condition and onnxruntime obeys it. graft then gives a trip count only if
// it is the same either way.
#pragma once

#include <graft/infer/analysis.hpp>

namespace graft {

/// Infers every value of the main graph. Partial knowledge is success; an error means that the model cannot run.
result<analysis> infer(const model& source, const inference_table& rules, const inference_options& options = {});

/// The analysis would outlive a temporary model.
result<analysis> infer(model&&, const inference_table&, const inference_options& = {}) = delete;

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/infer.ipp>
#endif
