// The definition of resampling.
#pragma once

#include <graft/infer/definition.hpp>
#include <graft/infer/math/resize.hpp>

namespace graft::math {

/// `cubic_coefficient` is that of Keys' kernel. `outside` is what lies beyond a region of interest, which is input 1.
[[nodiscard]] scalar resized(defining_context c, const resize_spec& spec, double cubic_coefficient = 0,
                             double outside = 0);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/define/math/resize.ipp>
#endif
