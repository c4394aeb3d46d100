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

  /// Where it keeps the aspect ratio, onnxruntime does not resize an axis that counts from the end.
  [[nodiscard]] bool has_disputed_axes() const {
    return aspect != "stretch" && std::ranges::any_of(axes, [](std::int64_t axis) { return axis < 0; });
  }
  /// Whether the specification moves the samples even of a dim whose scale is 1.
  [[nodiscard]] bool is_shifted() const {
    return coordinates == "tf_crop_and_resize" || coordinates == "tf_half_pixel_for_nn";
  }
};

/// For each dim, its new size and, where that was given by a known scale, the scale; otherwise 0.
struct resize_plan {
  shape dims;
  fixed_vector<double, limits::rank> scales;
};

namespace detail {

[[nodiscard]] inline element as_real(expr size) { return cast(size, dtype::int64, dtype::float32); }
[[nodiscard]] inline float32 in_float32(expr size) {
  return float32::of(size.is_constant() ? size : as_real(size).integer());
}

/// One scale for all axes, so that the image fits into `sizes` or covers them.
inline void keep_aspect(const shape& input, const integer_list& axes, bool fit_inside, resize_plan& plan) {
  std::optional<float32> scale;
  for (const std::int64_t axis : axes) {
    const float32 ratio = in_float32(plan.dims[to_index(axis)]) / in_float32(input[to_index(axis)]);
    scale = !scale ? ratio : fit_inside ? min(*scale, ratio) : max(*scale, ratio);
  }
  for (const std::int64_t axis : axes) {
    // Halves round up.
    plan.dims[to_index(axis)] = floor_div(
        round_down(element::computed(*scale * in_float32(input[to_index(axis)]) * float32::of(2.0F)), dtype::float32)
                .integer() +
            1,
        2);
    plan.scales[to_index(axis)] = static_cast<double>(scale->literal().value_or(0));
  }
}

}  // namespace detail

[[nodiscard]] inline integer_list resized_axes(node_context c, const resize_spec& spec) {
  return spec.axes.empty() ? count_up(0, c.rank(0)) : c.axes(spec.axes, c.rank(0));
}

[[nodiscard]] inline bool has_sizes(node_context c, const resize_spec& spec) {
  return c.has(spec.sizes) && c.input(spec.sizes).count() != 0;
}

[[nodiscard]] inline resize_plan plan_resize(node_context c, const resize_spec& spec) {
  const shape input = c.dims(0);
  const integer_list axes = resized_axes(c, spec);
  resize_plan plan{input, fixed_vector<double, limits::rank>::filled(input.size(), 1)};
  if (has_sizes(c, spec)) {
    const shape sizes =
        c.input(spec.sizes).count() ? as_dims(c, c.integers(spec.sizes)) : shape::filled(axes.size(), expr());
    c.check(sizes.size() == axes.size(), {"expected ", axes.size(), " sizes, found ", sizes});
    for (std::size_t k = 0; k < axes.size(); ++k) {
      plan.dims[to_index(axes[k])] = sizes[k];
      plan.scales[to_index(axes[k])] = 0;
    }
    if (spec.aspect != "stretch" && c.ok()) detail::keep_aspect(input, axes, spec.aspect == "not_larger", plan);
    return plan;
  }
  const bool stated = !spec.stated_scales.empty(), listed = !stated && c.has_value(spec.scales);
  c.check(stated || c.has(spec.scales), {"expected scales or sizes, found neither"});
  const std::size_t count = stated ? spec.stated_scales.size() : listed ? c.value(spec.scales).size() : axes.size();
  c.check(count == axes.size(), {"expected ", axes.size(), " scales, found ", count});
  if (!stated && !listed) (void)c.single(spec.scales);  // so that `explain` blames them
  for (std::size_t k = 0; k < axes.size() && c.ok(); ++k) {
    const std::size_t axis = to_index(axes[k]);
    const element factor = stated ? element::real(spec.stated_scales[k]) : listed ? c.value(spec.scales)[k] : element();
    const std::optional<double> scale = factor.literal();
    c.check(!scale || *scale > 0, {"expected positive scales"});
    plan.scales[axis] = scale.value_or(0);
    if (scale == 1.0) continue;
    plan.dims[axis] =
        scale ? scaled_size(input[axis], *scale)
              : round_down(multiply(detail::as_real(input[axis]), factor, dtype::float32), dtype::float32).integer();
  }
  return plan;
}

/// onnxruntime copies an input that has the shape of the output, even where a scale or a crop would move samples.
[[nodiscard]] inline condition is_copied(node_context c, const resize_spec& spec, const resize_plan& plan) {
  const bool stretches = has_sizes(c, spec) && spec.aspect == "stretch";
  bool moves = false;
  condition same = true;
  for (const std::int64_t axis : resized_axes(c, spec)) {
    const double scale = plan.scales[to_index(axis)];
    if (scale > 0 && (scale < 1 || scale >= 2)) return false;
    // From 1.5 on, only a dim of 1 keeps its size.
    moves = moves || (scale > 0 ? scale > 1 && (scale < 1.5 || spec.is_shifted()) : !stretches);
    same = same && c.dims(0)[to_index(axis)] == c.output(0).dims[to_index(axis)];
  }
  return moves ? same : false;
}

/// Whether a runtime truncates a rounded sum to an integer, so that any other way to compute it may be off by 1. Only
/// bytes that are interpolated linearly by a small power of two are exact.
[[nodiscard]] inline bool truncates(node_context c, const resize_spec& spec, const resize_plan& plan) {
  if (spec.mode == "nearest" || !is_integer(c.type(0))) return false;
  const auto is_exact = [](double scale) {
    return scale >= 0x1p-4 && scale <= 0x1p4 && std::exp2(std::round(std::log2(scale))) == scale;
  };
  return spec.mode != "linear" || spec.antialias || spec.coordinates == "align_corners" || spec.is_shifted() ||
         spec.coordinates == "half_pixel_symmetric" || info(c.type(0)).bits > 8 ||
         !std::ranges::all_of(plan.scales, is_exact);
}

/// Within this of a half, a coordinate counts as a tie, as it does in onnxruntime 1.32. In 1.23 it does not.
inline constexpr double tie_slack = 1e-6;

/// Whether float32 divides by this scale exactly wherever a coordinate lies midway between two positions, or on one.
[[nodiscard]] inline bool keeps_ties_exact(double scale) { return std::floor(scale * 8) == scale * 8; }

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
