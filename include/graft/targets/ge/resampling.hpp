// The kinds of Resize that GE's lacks: with antialiasing, or keeping the aspect ratio. They go dim by dim.
#pragma once

#include <graft/targets/ge/taps.hpp>

namespace graft::ge {

class resampling {
 public:
  resampling(builder c, math::resize_spec spec, float cubic_coefficient, bool excludes_outside)
      : c_(c),
        spec_(std::move(spec)),
        a_(static_cast<double>(cubic_coefficient)),
        excludes_outside_(excludes_outside) {}

  [[nodiscard]] term apply() const {
    // onnxruntime finds the nearest position of symmetric coordinates in float64.
    if (spec_.is_shifted() || (spec_.mode == "nearest" && spec_.coordinates == "half_pixel_symmetric"))
      c_.unsupported({"it also has the coordinates ", quote(spec_.coordinates)});
    if (spec_.has_disputed_axes() && is_fed(c_, spec_.sizes)) c_.unsupported({"runtimes disagree on its dims"});
    if (spec_.mode != "nearest" && is_integer(c_.type(0))) c_.unsupported({"runtimes round such integers differently"});
    term x = c_.in(0);
    for (stretch& dim : stretches()) {
      // Against aliasing, onnxruntime copies a dim that keeps its size.
      if (spec_.antialias && spec_.mode != "nearest")
        dim.scale = emit<SelectV2>(c_, {emit<Equal>(c_, {real(dim.to), dim.from}), number(c_, 1, dim.from), dim.scale});
      x = spec_.mode == "nearest" ? nearest(x, dim) : filtered(x, dim);
    }
    return x;
  }

 private:
  /// Lists of one; `to` is an int64, and the others are float32.
  struct stretch {
    std::size_t axis;
    term from, to, scale;
  };

  [[nodiscard]] term real(term x) const { return cast(c_, x, dtype::float32); }
  [[nodiscard]] term floored(term x) const { return cast(c_, emit<Floor>(c_, {x}), dtype::int64); }

  [[nodiscard]] std::vector<stretch> stretches() const {
    const integer_list axes = math::resized_axes(c_, spec_);
    const math::resize_plan plan = math::plan_resize(c_, spec_);
    const bool sized = is_fed(c_, spec_.sizes), keeps_aspect = sized && spec_.aspect != "stretch";
    std::vector<stretch> out;
    for (std::size_t k = 0; k < axes.size(); ++k) {
      const std::size_t axis = to_index(axes[k]);
      if (!keeps_aspect && (sized ? identical(plan.dims[axis], c_.dims(0)[axis]) : plan.scales[axis] == 1)) continue;
      const term from = real(dim_of(c_, c_.in(0), axis));
      const term given = gather(c_, c_.in(sized ? spec_.sizes : spec_.scales), c_.constant({to_signed(k)}), 0);
      out.push_back(sized ? stretch{axis, from, given, divide(c_, real(given), from)}
                          : stretch{axis, from, floored(multiply(c_, from, given)), given});
    }
    if (!keeps_aspect || out.empty()) return out;
    const schema& choice = spec_.aspect == "not_larger" ? Minimum::decl : Maximum::decl;
    term scale = out[0].scale;
    for (const stretch& dim : std::span(out).subspan(1)) scale = c_.add(choice, {scale, dim.scale}, {})[0];
    for (stretch& dim : out) {
      dim.scale = scale;
      dim.to = divide(c_, shifted(c_, floored(scaled(c_, multiply(c_, dim.from, scale), 2)), 1), c_.index(2));
    }
    return out;
  }

  /// Where each place of the output lies in the input.
  [[nodiscard]] term sources(const stretch& dim) const {
    const term places = real(positions(c_, dim.to)), to = real(dim.to), one = number(c_, 1, to);
    if (spec_.coordinates == "asymmetric") return divide(c_, places, dim.scale);
    if (spec_.coordinates == "align_corners")
      return divide(c_, multiply(c_, places, shifted(c_, dim.from, -1)), emit<Maximum>(c_, {shifted(c_, to, -1), one}));
    const term centres = shifted(c_, divide(c_, shifted(c_, places, 0.5), dim.scale), -0.5);
    if (spec_.coordinates == "pytorch_half_pixel")
      return emit<SelectV2>(c_, {emit<Greater>(c_, {to, one}), centres, number(c_, 0, to)});
    if (spec_.coordinates != "half_pixel_symmetric") return centres;
    const term lost = subtract(c_, one, divide(c_, to, multiply(c_, dim.scale, dim.from)));
    return add(c_, multiply(c_, scaled(c_, dim.from, 0.5), lost), centres);
  }

  [[nodiscard]] term nearest(term x, const stretch& dim) const {
    const term place = sources(dim);
    term chosen = spec_.rounding == "ceil" ? term(emit<Ceil>(c_, {place})) : term(emit<Floor>(c_, {place}));
    if (spec_.rounding.starts_with("round")) {
      const double half = 0.5 + (spec_.rounding == "round_prefer_ceil" ? -math::tie_slack : math::tie_slack);
      chosen = add(c_, chosen, real(emit<Greater>(c_, {subtract(c_, place, chosen), number(c_, half, place)})));
    }
    const taps one(c_, x, dim.axis, cast(c_, chosen, dtype::int64), c_.constant({0}));
    return squeeze(c_, one.read(x), {one.cell_axis()});
  }

  /// Antialiasing widens the filter by as much as the dim shrinks.
  [[nodiscard]] term filtered(term x, const stretch& dim) const {
    const term one = number(c_, 1, dim.scale), centres = sources(dim);
    const term narrowing = spec_.antialias ? emit<Minimum>(c_, {squeeze(c_, dim.scale, {0}), one}) : one;
    const term radius =
        floored(emit<Ceil>(c_, {divide(c_, number(c_, spec_.mode == "cubic" ? 2 : 1, one), narrowing)}));
    const term offsets = emit<Range>(c_, {subtract(c_, c_.index(1), radius), shifted(c_, radius, 1), c_.index(1)});
    const taps windows(c_, x, dim.axis, floored(centres), offsets);
    const term distances = emit<Abs>(c_, {subtract(c_, real(windows.places()), unsqueeze(c_, centres, {1}))});
    term weights = filter(multiply(c_, distances, narrowing));
    if (excludes_outside_) weights = multiply(c_, weights, real(windows.inside()));
    weights = cast(c_, divide(c_, weights, reduce<ReduceSum>(c_, weights, {1})), c_.type(0));
    return windows.total(multiply(c_, windows.read(x), windows.aligned(weights)));
  }

  [[nodiscard]] term filter(term distance) const {
    const bool cubic = spec_.mode == "cubic";
    const term one = number(c_, 1, distance), t = emit<Minimum>(c_, {distance, number(c_, cubic ? 2 : 1, distance)});
    if (!cubic) return subtract(c_, one, t);
    const auto polynomial = [&](double cube, double square, double linear, double constant) {
      const term inner = shifted(c_, multiply(c_, shifted(c_, scaled(c_, t, cube), square), t), linear);
      return shifted(c_, multiply(c_, inner, t), constant);
    };
    return emit<SelectV2>(c_, {emit<LessEqual>(c_, {t, one}), polynomial(a_ + 2, -a_ - 3, 0, 1),
                               polynomial(a_, -5 * a_, 8 * a_, -4 * a_)});
  }

  builder c_;
  math::resize_spec spec_;
  double a_;
  bool excludes_outside_;
};

}  // namespace graft::ge
