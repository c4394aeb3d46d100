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
};

/// For each dim, its new size and, where that was given by a known scale, the scale; otherwise 0.
struct resize_plan {
  shape dims;
  fixed_vector<double, limits::rank> scales;
};

[[nodiscard]] resize_plan plan_resize(node_context c, const resize_spec& spec);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/resize.ipp>
#endif
