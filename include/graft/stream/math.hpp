// How the operators stream that move or accumulate along time. Each function gives nothing if time is not what the
// node works along. Ports are in ONNX's order. stream/rule.hpp brings the definitions.
#pragma once

#include <graft/infer/math/concat.hpp>
#include <graft/infer/math/strided.hpp>
#include <graft/infer/math/window.hpp>
#include <graft/stream/trait.hpp>

namespace graft::math {

GRAFT_INLINE void stream_running_sum(step_context c, std::size_t dim, bool exclusive);
GRAFT_INLINE void stream_transposed_convolution(step_context c, const windows& sweep);
GRAFT_INLINE void stream_overlap_add(step_context c, const windows& blocks);
GRAFT_INLINE void stream_gather(step_context c, std::size_t dim);
GRAFT_INLINE void stream_padding(step_context c, const padding& pads);
GRAFT_INLINE void stream_slice(step_context c, const progressions& plan);
GRAFT_INLINE void stream_concat(step_context c, std::size_t dim);
GRAFT_INLINE void stream_range(step_context c);

}  // namespace graft::math
