#pragma once

#include <graft/slice/math/resize.hpp>

namespace graft::math {

namespace detail {

/// The input positions that have a weight in the sample at `x`.
[[nodiscard]] inline range sampled(const resize_spec& spec, double x, double scale, std::int64_t size) {
  double first = 0, last = 0;
  if (spec.mode == "nearest") {
    first = last = nearest_position(spec.rounding, x);
    if (spec.rounding == "legacy") {
      first = std::floor(x);
      last = scale < 1 ? std::ceil(x) : first;
    }
  } else {
    const double radius = (spec.mode == "cubic" ? 2 : 1) / (spec.antialias ? std::min(scale, 1.0) : 1);
    first = std::floor(x - radius) + 1;
    last = std::ceil(x + radius) - 1;
  }
  const auto inside = [&](double at) {
    return static_cast<std::int64_t>(std::clamp(at, 0.0, static_cast<double>(size - 1)));
  };
  return {inside(first), inside(last) + 1};
}

/// Runtimes compute coordinates in float32 or in float64, so the answer covers both.
[[nodiscard]] inline range resampled(const resize_spec& spec, range wanted, std::int64_t from, std::int64_t to,
                                     double given_scale) {
  const double scale = given_scale > 0 ? given_scale : static_cast<double>(to) / static_cast<double>(from);
  // onnxruntime may copy a dim that keeps its size.
  range out = from == to ? wanted : range{from, 0};
  for (const std::int64_t x : {wanted.begin.offset(), wanted.end.offset() - 1}) {
    out = hull(out, sampled(spec, source_coordinate<float>(spec.coordinates, x, from, to, given_scale), scale, from));
    out = hull(out, sampled(spec, source_coordinate<double>(spec.coordinates, x, from, to, given_scale), scale, from));
    // The specification aligns corners with the size before it is rounded down.
    if (spec.coordinates == "align_corners" && scale * static_cast<double>(from) > 1)
      out = hull(out, sampled(spec,
                              static_cast<double>(x) * static_cast<double>(from - 1) /
                                  std::max(scale * static_cast<double>(from) - 1, static_cast<double>(to - 1)),
                              scale, from));
    if (spec.coordinates == "pytorch_half_pixel" && to == 1)
      out = hull(out, sampled(spec, 0.5 / scale - 0.5, scale, from));
  }
  return out;
}

}  // namespace detail

GRAFT_INLINE void slice_resize(region_context c, const resize_spec& spec) {
  const resize_plan plan = plan_resize(c, spec);
  if (spec.coordinates == "tf_crop_and_resize") return;
  const bool to_sizes = has_sizes(c, spec) && spec.aspect == "stretch";
  const bool centred = spec.coordinates == "half_pixel" || spec.coordinates == "pytorch_half_pixel" ||
                       spec.coordinates == "half_pixel_symmetric";
  const bool repeats = spec.mode == "nearest" && (centred ? spec.rounding.starts_with("round")
                                                          : spec.rounding == "floor" || spec.rounding == "legacy");
  for (std::size_t dim = 0; dim < c.rank(0); ++dim) {
    const expr from = c.dims(0)[dim], to = c.output_dims()[dim];
    const range wanted = c.wanted()[dim];
    const double scale = plan.scales[dim];
    const std::int64_t factor = floor_div(to, from).constant().value_or(0);
    const bool whole_factor =
        factor >= 1 && identical(from * factor, to) && (scale == 0 ? to_sizes : scale == static_cast<double>(factor));
    if (whole_factor && factor == 1 && spec.coordinates != "tf_half_pixel_for_nn") {
      c.along<axis::elementwise>({{0, dim}}, dim, {.touches_neighbours = spec.mode != "nearest"});
      continue;
    }
    // A piece has other coordinates than the whole, which round differently.
    const bool is_cut_exactly = !truncates(c, spec, plan);
    if (whole_factor && is_cut_exactly && (centred || spec.coordinates == "asymmetric"))
      c.along<axis::elementwise_with_factor>(
          {{0, dim}}, dim,
          {.grow = factor,
           .halo = repeats                ? 0
                   : spec.mode == "cubic" ? 2
                                          : 1,
           .outside = {spec.antialias || spec.excludes_outside ? border::kind::unstated : border::kind::edge}});
    // To shrink by a whole factor, each output samples inside its own group of inputs. Only powers of two are exact as
    // a scale.
    const double divisor = scale > 0 ? 1 / scale : 0;
    const bool shrinks = divisor >= 2 && divisor <= 1024 && std::exp2(std::round(std::log2(divisor))) == divisor;
    if (shrinks && is_cut_exactly && !to_sizes && !spec.antialias && spec.mode != "cubic" && spec.aspect == "stretch" &&
        (spec.coordinates == "half_pixel" || spec.coordinates == "asymmetric"))
      c.along<axis::elementwise_with_factor>({{0, dim}}, dim, {.shrink = static_cast<std::int64_t>(divisor)});
    const bool constant =
        from.constant() > 0 && to.constant() > 0 && wanted.begin.is_constant() && wanted.end.is_constant();
    if (constant && (scale > 0 || to_sizes))
      c.need(0, dim, detail::resampled(spec, wanted, from.offset(), to.offset(), scale));
  }
}

}  // namespace graft::math
