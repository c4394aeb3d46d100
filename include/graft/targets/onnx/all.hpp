// Every raising from GE into ONNX. Each is written from the GE operator's own definition.
//
// A raising is refused where ONNX has no counterpart, as for DepthToSpace in NHWC, pools with `global_pooling`,
// symmetric padding and windows along the channels. So is an If or a While whose condition has no known rank, and a
// PRelu with a list of weights unless the dims show along which of them it runs. GE's ONNX plugins drop GRU's
// `linear_before_reset` and Resize's `nearest_mode`, so no raising can bring those back.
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
