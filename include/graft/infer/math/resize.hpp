// Resampling by scales or to sizes.
#pragma once

#include <graft/infer/math/arithmetic.hpp>
#include <graft/infer/math/dense.hpp>

namespace graft::math {

struct resize_spec {
  std::size_t scales = 2, sizes = 3;  // the ports
  integer_list axes{};
  std::string_view mode = "nearest", coordinates = "half_pixel", rounding = "round_prefer_floor", aspect = "stretch";
  bool antialias = false;
  fixed_vector<double, limits::rank> stated_scales{};  // where they are attributes
  bool excludes_outside = false;
};

/// For each dim, its new size and, where that was given by a known scale, the scale; otherwise 0.
struct resize_plan {
  shape dims;
  fixed_vector<double, limits::rank> scales;
};

[[nodiscard]] resize_plan plan_resize(node_context c, const resize_spec& spec);

/// Where output position `place` lies in the input, computed in `Real`.
template <std::floating_point Real>
[[nodiscard]] double source_coordinate(std::string_view mode, std::int64_t place, std::int64_t input_size,
                                       std::int64_t output_size, double given_scale) {
  const auto x = static_cast<Real>(place), from = static_cast<Real>(input_size), to = static_cast<Real>(output_size);
  const Real scale = given_scale > 0 ? static_cast<Real>(given_scale) : to / from, half = 0.5;
  Real out = (x + half) / scale - half;
  if (mode == "asymmetric") out = x / scale;
  if (mode == "tf_half_pixel_for_nn") out = (x + half) / scale;
  if (mode == "half_pixel_symmetric") out += from / 2 * (1 - to / (scale * from));
  if (mode == "align_corners") out = output_size > 1 ? x * (from - 1) / (to - 1) : 0;
  if (mode == "pytorch_half_pixel" && output_size == 1) out = 0;
  return static_cast<double>(out);
}

/// The position that `nearest_mode` chooses for a coordinate.
[[nodiscard]] inline double nearest_position(std::string_view rounding, double x) {
  if (rounding == "floor") return std::floor(x);
  if (rounding == "ceil") return std::ceil(x);
  return rounding == "round_prefer_ceil" ? std::floor(x + 0.5) : std::ceil(x - 0.5);
}

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/resize.ipp>
#endif
