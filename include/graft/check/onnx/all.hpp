// The contracts of ONNX's operators.
#pragma once

#include <graft/check/onnx/activations.hpp>
#include <graft/check/onnx/control.hpp>
#include <graft/check/onnx/elementwise.hpp>
#include <graft/check/onnx/generators.hpp>
#include <graft/check/onnx/indexing.hpp>
#include <graft/check/onnx/layers.hpp>
#include <graft/check/onnx/legacy.hpp>
#include <graft/check/onnx/ml.hpp>
#include <graft/check/onnx/movement.hpp>
#include <graft/check/onnx/normalization.hpp>
#include <graft/check/onnx/reductions.hpp>
#include <graft/check/onnx/windows.hpp>
