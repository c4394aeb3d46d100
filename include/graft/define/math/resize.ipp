#pragma once

#include <graft/define/math/movement.hpp>
#include <graft/define/math/resize.hpp>
#include <graft/define/math/sampling.hpp>

namespace graft::math {

namespace detail {

/// Resamples one dim after the other. Coordinates are of float32, as runtimes have them.
class resampler {
 public:
  resampler(defining_context c, const resize_spec& spec, double cubic_coefficient)
      : c_(c),
        spec_(spec),
        plan_(plan_resize(c, spec)),
        axes_(resized_axes(c, spec)),
        cubic_coefficient_(cubic_coefficient),
        crops_(spec.coordinates == "tf_crop_and_resize") {
    if (spec.antialias || spec.aspect != "stretch" || spec.is_shifted())
      c.doubt({"runtimes differ on this kind of resizing"});
  }

  [[nodiscard]] scalar run(double outside) {
    scalar value = sampled({});
    if (is_outside_) value = where(*is_outside_, outside, value);
    const condition copies = is_copied(c_, spec_, plan_);
    return proved(!copies) ? value : where(copies, c_.load(0, c_.index()), value);
  }

 private:
  [[nodiscard]] static scalar real(expr size) { return cast(size, dtype::float32); }
  [[nodiscard]] expr listed_at(std::size_t dim) const {
    return std::ranges::find(axes_, to_signed(dim)) - axes_.begin();
  }
  [[nodiscard]] bool has_sizes() const { return math::has_sizes(c_, spec_); }

  [[nodiscard]] scalar scale_of(std::size_t dim) const {
    if (plan_.scales[dim] > 0) return plan_.scales[dim];
    if (!has_sizes()) return c_.load(spec_.scales, {listed_at(dim)});
    return spec_.aspect == "stretch" ? real(c_.output_dims()[dim]) / real(c_.dims(0)[dim]) : scalar();
  }

  /// Whether onnxruntime leaves a dim as it is, though its coordinates would move samples. It does so where the scale
  /// is 1, and against aliasing also where only the size stays.
  [[nodiscard]] scalar is_left_alone(std::size_t dim) const {
    const condition keeps_size = c_.dims(0)[dim] == c_.output_dims()[dim];
    if (spec_.antialias && spec_.mode != "nearest") return keeps_size;
    if (!spec_.is_shifted()) return condition(false);
    if (plan_.scales[dim] > 0) return condition(plan_.scales[dim] == 1);
    return has_sizes() && spec_.aspect == "stretch" ? scalar(keeps_size) : scale_of(dim) == 1;
  }

  [[nodiscard]] scalar coordinate(std::size_t dim) {
    const scalar place = where(is_left_alone(dim), real(c_.index()[dim]), moved_coordinate(dim));
    if (crops_) is_outside_ = is_outside_.value_or(condition(false)) || place < 0 || place > real(c_.dims(0)[dim] - 1);
    return place;
  }

  [[nodiscard]] scalar moved_coordinate(std::size_t dim) const {
    const expr from = c_.dims(0)[dim], to = c_.output_dims()[dim];
    const scalar x = real(c_.index()[dim]), scale = scale_of(dim), last = real(from - 1);
    const double exact = plan_.scales[dim] * static_cast<double>(from.constant().value_or(0));
    if (identical(to, 1) ||
        (exact != std::floor(exact) && (identical(from, to) || spec_.coordinates == "align_corners")))
      c_.doubt({"runtimes and the specification differ on these sizes"});

    if (spec_.coordinates == "asymmetric") return x / scale;
    if (spec_.coordinates == "tf_half_pixel_for_nn") return (x + 0.5) / scale;
    if (spec_.coordinates == "align_corners") return where(to == 1, 0, x * last / real(to - 1));
    if (crops_) {
      const scalar begin = c_.load(1, {listed_at(dim)}), end = c_.load(1, {listed_at(dim) + axes_.size()});
      return where(to == 1, (begin + end) * last / 2, begin * last + x * (end - begin) * last / real(to - 1));
    }
    const scalar centred = (x + 0.5) / scale - 0.5;
    if (spec_.coordinates == "half_pixel_symmetric") {
      const scalar offset = real(from) / 2 * (1 - real(to) / (scale * real(from)));
      if (spec_.mode != "nearest") return offset + centred;
      // The middle of an odd dim falls on a whole position, so the last bit matters. onnxruntime sums in float64.
      c_.need_float64();
      const auto wide = [](const scalar& value) { return cast(value, dtype::float64); };
      return cast(wide(offset) + (wide(x) + 0.5) / wide(scale) - 0.5, dtype::float32);
    }
    return spec_.coordinates == "pytorch_half_pixel" ? where(to == 1, 0, centred) : centred;
  }

  /// Whether some coordinate lies where its nearest position changes, and float32 may put it on either side.
  [[nodiscard]] bool has_fragile_tie(std::size_t dim) const {
    constexpr double margin = 1e-3;
    const std::int64_t from = c_.dims(0)[dim].constant().value_or(0), to = c_.output_dims()[dim].constant().value_or(0);
    if (from == 0 || to_index(to) > limits::folded_elements) return true;
    const double scale =
        plan_.scales[dim] > 0 ? plan_.scales[dim] : static_cast<double>(to) / static_cast<double>(from);
    const bool only_divides = spec_.coordinates != "align_corners" && spec_.coordinates != "half_pixel_symmetric";
    if (only_divides && keeps_ties_exact(scale)) return false;
    for (std::int64_t place = 0; place < to; ++place) {
      const double x = source_coordinate<double>(spec_.coordinates, place, from, to, plan_.scales[dim]);
      if (x != 0 && nearest_position(spec_.rounding, x - margin) != nearest_position(spec_.rounding, x + margin))
        return true;
    }
    return false;
  }

  [[nodiscard]] scalar nearest(std::size_t dim) {
    const expr from = c_.dims(0)[dim], to = c_.output_dims()[dim], factor = floor_div(to, from);
    const bool rounds_down = spec_.rounding == "floor" || spec_.rounding == "legacy";
    const bool is_centred = spec_.coordinates.starts_with("half_pixel") || spec_.coordinates == "pytorch_half_pixel";
    // A power of two is exact as a scale, so that each position is just repeated.
    const bool is_exact =
        factor.constant() > 0 && std::has_single_bit(to_index(factor.offset())) && identical(from * factor, to) &&
        (plan_.scales[dim] == 0 ? has_sizes() : plan_.scales[dim] == static_cast<double>(factor.offset()));
    if (is_exact &&
        (is_centred ? spec_.rounding.starts_with("round") : rounds_down && spec_.coordinates == "asymmetric"))
      return floor_div(c_.index()[dim], factor);

    const scalar x = coordinate(dim);
    if (has_fragile_tie(dim)) c_.doubt({"the nearest position depends on rounding"});
    if (spec_.rounding == "legacy" && plan_.scales[dim] < 1)
      c_.doubt({"runtimes round this coordinate in different ways"});
    const scalar rest = x - floor(x);
    const scalar place = spec_.rounding == "legacy"              ? where(scale_of(dim) < 1, ceil(x), floor(x))
                         : spec_.rounding == "floor"             ? floor(x)
                         : spec_.rounding == "ceil"              ? ceil(x)
                         : spec_.rounding == "round_prefer_ceil" ? where(rest < 0.5 - tie_slack, floor(x), ceil(x))
                                                                 : where(rest <= 0.5 + tie_slack, floor(x), ceil(x));
    return clamp(cast(place, dtype::int64), 0, from - 1);
  }

  /// Of a sample at this distance.
  [[nodiscard]] scalar weight(const scalar& d) const {
    return spec_.mode == "cubic" ? cubic_weight(d, cubic_coefficient_) : max(1 - d, 0);
  }

  /// `chosen` has the positions along the dims that come before.
  [[nodiscard]] scalar sampled(std::vector<scalar> chosen) {
    const std::size_t dim = chosen.size();
    if (dim == c_.rank(0) || !c_.ok()) return load_at(c_, 0, chosen);
    const auto at = [&](const scalar& position) {
      std::vector<scalar> longer = chosen;
      longer.push_back(position);
      return sampled(std::move(longer));
    };
    const expr from = c_.dims(0)[dim], to = c_.output_dims()[dim];
    const bool keeps_size = identical(from, to) && (plan_.scales[dim] == 1 || (plan_.scales[dim] == 0 && has_sizes()));
    if (!axes_.contains(to_signed(dim)) || keeps_size) return at(c_.index()[dim]);
    if (spec_.mode == "nearest") return at(nearest(dim));
    if (!is_floating(c_.type(0))) c_.doubt({"runtimes round interpolated integers in different ways"});

    // Against aliasing, the kernel is widened by as much as the dim shrinks.
    const std::int64_t radius = spec_.mode == "cubic" ? 2 : 1;
    expr reach = radius;
    if (spec_.antialias && plan_.scales[dim] > 0)
      reach =
          static_cast<std::int64_t>(std::ceil(static_cast<double>(radius) / std::clamp(plan_.scales[dim], 1e-9, 1.0)));
    else if (spec_.antialias)
      reach = has_sizes() ? max(ceil_div(radius * from, to), radius) : radius * ceil_div(from + 1, to);
    const scalar x = coordinate(dim), first = cast(floor(x), dtype::int64) - (reach - 1);
    const auto weight_of = [&](expr tap) {
      const scalar place = first + tap, distance = abs(x - place);
      const scalar own = weight(spec_.antialias ? distance * where(from == to, 1, min(scale_of(dim), 1)) : distance);
      return spec_.excludes_outside ? where(place >= 0 && place < from, own, 0) : own;
    };
    // The later dims are interpolated inside the lookup, which shows that they can be done by themselves.
    const scalar sum = c_.sum(2 * reach, [&](expr tap) {
      return weight_of(tap) * c_.lookup(clamp(first + tap, 0, from - 1), from, [&](expr place) { return at(place); });
    });
    return spec_.antialias || spec_.excludes_outside ? sum / c_.sum(2 * reach, weight_of) : sum;
  }

  defining_context c_;
  const resize_spec& spec_;
  resize_plan plan_;
  integer_list axes_;
  double cubic_coefficient_;
  bool crops_;
  std::optional<scalar> is_outside_;
};

}  // namespace detail

GRAFT_INLINE scalar resized(defining_context c, const resize_spec& spec, double cubic_coefficient, double outside) {
  return detail::resampler(c, spec, cubic_coefficient).run(outside);
}

}  // namespace graft::math
