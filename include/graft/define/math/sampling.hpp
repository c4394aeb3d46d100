// Sampling an image at coordinates that run from -1 to 1. The first coordinate is that of the last dim.
#pragma once

#include <graft/infer/definition.hpp>

namespace graft::math {

struct sampling_spec {
  std::string_view mode, padding;  // as GridSample spells them
  bool aligns_corners = false;     // whether -1 and 1 are the centres of the outer elements, and not their edges
};

/// Input 0 is the image, and input 1 has the coordinates.
[[nodiscard]] scalar sampled_at_grid(defining_context c, const sampling_spec& spec);

/// The coordinates of each position of an image, after the matrices of input 0.
[[nodiscard]] scalar affine_grid(defining_context c, bool aligns_corners);

/// The weight of a sample at this distance, in a cubic interpolation.
[[nodiscard]] inline scalar cubic_weight(const scalar& d, double a) {
  return where(d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1, where(d < 2, ((a * d - 5 * a) * d + 8 * a) * d - 4 * a, 0));
}

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/define/math/sampling.ipp>
#endif
