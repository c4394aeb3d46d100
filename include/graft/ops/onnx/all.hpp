// Every operator of the ONNX standard.
#pragma once

#include <graft/ops/onnx/activations.hpp>
#include <graft/ops/onnx/attention.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/containers.hpp>
#include <graft/ops/onnx/control.hpp>
#include <graft/ops/onnx/experimental.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/images.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/legacy.hpp>
#include <graft/ops/onnx/linear.hpp>
#include <graft/ops/onnx/ml.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/normalization.hpp>
#include <graft/ops/onnx/packing.hpp>
#include <graft/ops/onnx/recurrent.hpp>
#include <graft/ops/onnx/reductions.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/ops/onnx/selection.hpp>
#include <graft/ops/onnx/stateful.hpp>
#include <graft/ops/onnx/strings.hpp>
#include <graft/ops/onnx/training.hpp>
#include <graft/ops/onnx/unary.hpp>
#include <graft/ops/onnx/windows.hpp>

namespace graft::onnx {

struct all : registry<activation_family, attention_family, binary_family, cast_family, container_family, control_family,
                      experimental_family, generator_family, image_family, indexing_family, legacy_family,
                      linear_family, ml_family, normalization_family, packing_family, movement_family, recurrent_family,
                      reduction_family, reshaping_family, selection_family, stateful_family, string_family,
                      training_family, unary_family, window_family> {};

}  // namespace graft::onnx
