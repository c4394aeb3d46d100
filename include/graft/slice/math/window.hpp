// Slicing convolutions and pools.
#pragma once

#include <graft/slice/inferer.hpp>

namespace graft::math {

void slice_convolution(region_context c, const window_spec& spec, window_ports ports = {}, bool transposed = false);

void slice_pool(region_context c, const window_spec& spec, bool channels_last = false);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/slice/math/window.ipp>
#endif
