// Slicing windows of which graft has no definition, and the pieces of convolutions and pools.
#pragma once

#include <graft/slice/inferer.hpp>

namespace graft::math {

/// Each element is some function of its window.
void slice_pool(region_context c, const window_spec& spec, channels order);

/// Gives a piece the attributes `pads` and, if it is transposed, `output_padding`, in place of those that depend on the
/// size of the whole.
void set_window_padding(cut_context c, const windows& sweep, window_ports ports, convolution way);

/// The piece of a convolution, whose attributes are spelled as in ONNX.
void convolution_piece(cut_context c, const window_spec& spec, window_ports ports = {},
                       convolution way = convolution::plain);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/slice/math/window.ipp>
#endif
