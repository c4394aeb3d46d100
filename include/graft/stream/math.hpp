// How the operators stream that move or accumulate along time. Each function gives nothing if time is not what the
// node works along. Ports are in ONNX's order.
#pragma once

#include <graft/infer/math/concat.hpp>
#include <graft/infer/math/strided.hpp>
#include <graft/stream/rule.hpp>

namespace graft::math {

void stream_running_sum(step_context c, std::size_t dim, bool exclusive);
void stream_transposed_convolution(step_context c, const windows& sweep);
void stream_padding(step_context c, const padding& pads);
void stream_slice(step_context c, const progressions& plan);
void stream_concat(step_context c, std::size_t dim);
void stream_range(step_context c);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/stream/math.ipp>
#endif
