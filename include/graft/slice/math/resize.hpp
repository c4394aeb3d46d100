// Slicing a resampled tensor.
#pragma once

#include <graft/infer/math/resize.hpp>
#include <graft/slice/inferer.hpp>

namespace graft::math {

void slice_resize(region_context c, const resize_spec& spec);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/slice/math/resize.ipp>
#endif
