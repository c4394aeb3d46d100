#pragma once

#include <graft/define/math/movement.hpp>
#include <graft/define/math/sampling.hpp>

namespace graft::math {

namespace detail {

class grid_sampler {
 public:
  grid_sampler(defining_context c, const sampling_spec& spec) : c_(c), spec_(spec) {}

  /// `chosen` has the positions along the dims that come before.
  [[nodiscard]] scalar sampled(const std::vector<scalar>& chosen) const {
    constexpr double cubic_coefficient = -0.75;
    const std::size_t dim = chosen.size();
    if (dim == c_.rank(0) || !c_.ok()) return load_at(c_, 0, chosen);
    const expr extent = c_.dims(0)[dim];
    const auto at = [&](const scalar& place) {
      std::vector<scalar> longer = chosen;
      longer.push_back(clamp(spec_.padding == "reflection" ? mirrored(place, extent) : place, 0, extent - 1));
      return spec_.padding == "zeros" ? where(place >= 0 && place < extent, sampled(longer), 0) : sampled(longer);
    };
    const scalar x = coordinate(dim);
    if (spec_.mode == "nearest") return at(cast(round(x), dtype::int64));
    const bool is_cubic = spec_.mode.ends_with("cubic");
    const scalar below = floor(x);
    return c_.sum(is_cubic ? 4 : 2, [&](expr k) {
      const expr tap = is_cubic ? k - 1 : k;
      const scalar distance = abs(x - below - tap);
      return (is_cubic ? cubic_weight(distance, cubic_coefficient) : 1 - distance) *
             at(cast(below, dtype::int64) + tap);
    });
  }

 private:
  [[nodiscard]] scalar coordinate(std::size_t dim) const {
    const shape at = c_.index();
    const scalar given = c_.load(1, joined(joined({at[0]}, part_of(at, 2)), {at.size() - 1 - dim}));
    const expr extent = c_.dims(0)[dim];
    return spec_.aligns_corners ? (given + 1) / 2 * (extent - 1) : ((given + 1) * extent - 1) / 2;
  }

  [[nodiscard]] scalar mirrored(const scalar& place, expr extent) const {
    const expr period = max(spec_.aligns_corners ? 2 * extent - 2 : 2 * extent, 1);
    const scalar own = scalar::of(scalar_function::modulo, place, period);
    return min(own, (spec_.aligns_corners ? period : period - 1) - own);
  }

  defining_context c_;
  const sampling_spec& spec_;
};

}  // namespace detail

GRAFT_INLINE scalar sampled_at_grid(defining_context c, const sampling_spec& spec) {
  c.doubt({"runtimes round its coordinates in their own way"});
  if (!is_floating(c.type(0))) c.unsupported({"runtimes differ on how they sample integers"});
  return detail::grid_sampler(c, spec).sampled({c.index()[0], c.index()[1]});
}

GRAFT_INLINE scalar affine_grid(defining_context c, bool aligns_corners) {
  c.doubt({"runtimes round its coordinates in their own way"});
  const shape at = c.index();
  const std::size_t spatial = at.size() - 2;
  scalar sum = c.load(0, {at[0], at.back(), spatial});
  for (std::size_t k = 0; k < spatial && c.ok(); ++k) {
    const expr place = at[spatial - k], extent = c.output_dims()[spatial - k];
    if (aligns_corners && !proved(extent > 1)) c.unsupported({"runtimes differ on where a single position lies"});
    const scalar own = aligns_corners ? scalar(2 * place) / (extent - 1) - 1 : scalar(2 * place + 1) / extent - 1;
    sum = sum + c.load(0, {at[0], at.back(), k}) * own;
  }
  return sum;
}

}  // namespace graft::math
