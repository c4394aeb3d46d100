// Every raising from GE into ONNX. Each is written from the GE operator's own definition.
#pragma once

#include <graft/targets/onnx/arithmetic.hpp>
#include <graft/targets/onnx/control.hpp>
#include <graft/targets/onnx/formulas.hpp>
#include <graft/targets/onnx/layers.hpp>
#include <graft/targets/onnx/movement.hpp>
#include <graft/targets/onnx/older.hpp>
#include <graft/targets/onnx/reductions.hpp>
#include <graft/targets/standard/all.hpp>

template <> inline constexpr bool graft::detail::sees_builtin_lowerings<graft::onnx::target> = true;
