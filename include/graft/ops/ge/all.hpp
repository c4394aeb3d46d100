// The GE operators that graft knows.
#pragma once

#include <graft/ops/ge/activations.hpp>
#include <graft/ops/ge/binary.hpp>
#include <graft/ops/ge/control.hpp>
#include <graft/ops/ge/detection.hpp>
#include <graft/ops/ge/fused.hpp>
#include <graft/ops/ge/generators.hpp>
#include <graft/ops/ge/images.hpp>
#include <graft/ops/ge/indexing.hpp>
#include <graft/ops/ge/layers.hpp>
#include <graft/ops/ge/movement.hpp>
#include <graft/ops/ge/quantization.hpp>
#include <graft/ops/ge/recurrent.hpp>
#include <graft/ops/ge/reductions.hpp>
#include <graft/ops/ge/reshaping.hpp>
#include <graft/ops/ge/slices.hpp>
#include <graft/ops/ge/training.hpp>
#include <graft/ops/ge/unary.hpp>
#include <graft/ops/ge/windows.hpp>

namespace graft::ge {

struct all
    : registry<activation_family, binary_family, control_family, detection_family, fused_family, generator_family,
               image_family, indexing_family, layer_family, movement_family, quantization_family, recurrent_family,
               reduction_family, reshaping_family, slice_family, training_family, unary_family, window_family> {};

}  // namespace graft::ge
