#pragma once

#include <graft/infer/math/resize.hpp>

namespace graft::math {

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

GRAFT_INLINE resize_plan plan_resize(node_context c, const resize_spec& spec) {
  const shape input = c.dims(0);
  const integer_list axes = spec.axes.empty() ? count_up(0, input.size()) : c.axes(spec.axes, input.size());
  resize_plan plan{input, fixed_vector<double, limits::rank>::filled(input.size(), 1)};
  if (c.has(spec.sizes) && c.input(spec.sizes).count() != 0) {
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

}  // namespace graft::math
