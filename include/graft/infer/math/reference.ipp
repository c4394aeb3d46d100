#pragma once

#include <graft/infer/math/reference.hpp>

namespace graft::math {

namespace detail {
/// Calls `visit` with each position in a box of these dims.
inline void for_each_position(const integer_list& dims, function_ref<void(const position&)> visit) {
  position at = position::filled(dims.size(), 0);
  for (bool more = !dims.contains(0); more; more = advance(at, dims)) visit(at);
}

[[nodiscard]] inline std::int64_t count_of(const integer_list& dims) {
  return checked_product(dims).value_or(int64_max);
}

/// The weight of a sample at this distance.
[[nodiscard]] inline double keys_kernel(double distance, double a) {
  return distance <= 1 ? ((a + 2) * distance - (a + 3)) * distance * distance + 1
                       : ((a * distance - 5 * a) * distance + 8 * a) * distance - 4 * a;
}
}  // namespace detail

GRAFT_INLINE reals::reals(node_context c, std::size_t port) {
  if (!c.has(port)) return;
  if (!is_real(c.type(port))) c.unsupported({"input ", port, " is not of a real type"});
  for (const expr dim : c.dims(port)) dims_.push_back(dim.constant().value_or(0));
  for (const element item : c.value(port)) {
    if (!item.literal()) c.unsupported({"input ", port, " is not constant"});
    numbers_.push_back(item.literal().value_or(0));
  }
}

GRAFT_INLINE double reals::operator()(const position& at) const {
  std::int64_t flat = 0;
  for (std::size_t k = 0; k < dims_.size(); ++k)
    flat = flat * dims_[k] + (dims_[k] == 1 ? 0 : at[at.size() - dims_.size() + k]);
  return to_index(flat) < numbers_.size() ? numbers_[to_index(flat)] : 0;
}

GRAFT_INLINE void fill_reals(node_context c, std::int64_t terms, function_ref<double(const position&)> compute) {
  if (checked_multiply(c.output(0).count().value_or(int64_max), terms).value_or(int64_max) > limits::folded_terms)
    return c.unsupported({"computing it would take too long"});
  fill(c, 0, [&](const position& at) {
    const double value = compute(at);
    // Runtimes differ in what they make of arguments that have no finite result.
    return std::isfinite(value) ? rounded(value, c.output(0).type) : element();
  });
}

GRAFT_INLINE void map_reals(node_context c, function_ref<double(double)> compute) {
  const reals x(c, 0);
  fill_reals(c, 1, [&](const position& at) { return compute(x(at)); });
}

GRAFT_INLINE double gelu(double x, bool by_tanh) {
  constexpr double root_of_two_over_pi = 0.7978845608028654, cubic_weight = 0.044715;
  return x / 2 *
         (1 +
          (by_tanh ? std::tanh(root_of_two_over_pi * (x + cubic_weight * x * x * x)) : std::erf(x / std::sqrt(2.0))));
}

GRAFT_INLINE void sum_products(node_context c, const einsum_labels& labels,
                               function_ref<double(double, const position&)> finish) {
  // Each label becomes a place in one long position: those of the output first, then those that are summed.
  integer_list order = labels.output, summed;
  std::vector<reals> factors;
  std::vector<integer_list> places = labels.inputs;
  for (integer_list& term : places) {
    const integer_list dims = factors.emplace_back(c, factors.size()).dims();
    for (std::size_t dim = 0; dim < term.size(); ++dim) {
      if (!order.contains(term[dim])) {
        order.push_back(term[dim]);
        summed.push_back(1);
      }
      term[dim] = std::ranges::find(order, term[dim]) - order.begin();
      if (to_index(term[dim]) >= labels.output.size() && dims[dim] != 1)
        summed[to_index(term[dim]) - labels.output.size()] = dims[dim];
    }
  }
  fill_reals(c, detail::count_of(summed), [&](const position& at) {
    double sum = 0;
    detail::for_each_position(summed, [&](const position& inner) {
      double term = 1;
      for (std::size_t port = 0; port < places.size(); ++port) {
        position own;
        for (const std::int64_t place : places[port])
          own.push_back(to_index(place) < at.size() ? at[to_index(place)] : inner[to_index(place) - at.size()]);
        term *= factors[port](own);
      }
      sum += term;
    });
    return finish(sum, at);
  });
}

GRAFT_INLINE void reduce_reals(node_context c, const reduction& how, function_ref<double(double)> term,
                               function_ref<double(double, double)> finish) {
  const reals x(c, 0);
  integer_list box = integer_list::filled(x.dims().size(), 1);
  for (const std::int64_t axis : how.axes) box[to_index(axis)] = x.dims()[to_index(axis)];
  if (how.axes.empty()) c.unsupported({"versions of the specification differ on a reduction over no axes"});
  fill_reals(c, detail::count_of(box), [&](const position& at) {
    double sum = 0;
    detail::for_each_position(box, [&](position source) {
      for (std::size_t dim = 0, next = 0; dim < source.size(); ++dim)
        if (how.keep_dims || !how.axes.contains(to_signed(dim))) source[dim] += at[next++];
      sum += term(x(source));
    });
    return finish(sum, static_cast<double>(detail::count_of(box)));
  });
}

GRAFT_INLINE void convolve_reals(node_context c, const window_spec& spec, convolution way) {
  const windows sweep = convolution_windows(c, spec, {}, way);
  const reals image(c, 0), filter(c, 1), bias(c, 2);
  if (!c.ok()) return;
  integer_list taps = std::span(filter.dims().begin() + 1, filter.dims().end());
  taps[0] = image.dims()[1] / spec.groups;
  const std::int64_t outputs_in_group = c.output(0).dims[1].offset() / spec.groups;
  fill_reals(c, detail::count_of(taps), [&](const position& at) {
    double sum = bias({at[1]});
    detail::for_each_position(taps, [&](const position& tap) {
      const std::int64_t channel = at[1] / outputs_in_group * taps[0] + tap[0];
      position source{at[0], channel}, weight = way == convolution::transposed
                                                    ? position{channel, at[1] % outputs_in_group}
                                                    : position{at[1], tap[0]};
      for (std::size_t k = 0; k < sweep.size(); ++k) {
        const window w = sweep[k];
        const std::int64_t shift = tap[k + 1] * w.dilation - w.before.offset();
        if (way == convolution::transposed && (at[k + 2] - shift) % w.stride != 0) return;
        source.push_back(way == convolution::transposed ? (at[k + 2] - shift) / w.stride
                                                        : at[k + 2] * w.stride + shift);
        if (source.back() < 0 || source.back() >= image.dims()[k + 2]) return;
        weight.push_back(tap[k + 1]);
      }
      sum += image(source) * filter(weight);
    });
    return sum;
  });
}

GRAFT_INLINE void resize_reals(node_context c, const resize_spec& spec, double cubic_coefficient) {
  const resize_plan plan = plan_resize(c, spec);
  const reals x(c, 0);
  if (spec.antialias || spec.aspect != "stretch" || spec.coordinates == "tf_crop_and_resize" ||
      spec.coordinates == "tf_half_pixel_for_nn")
    c.unsupported({"graft does not compute this kind of resizing"});
  if (!c.ok()) return;
  const std::int64_t width = spec.mode == "nearest" ? 1 : spec.mode == "linear" ? 2 : 4;
  integer_list taps;
  for (std::size_t dim = 0; dim < plan.dims.size(); ++dim) {
    const bool stays = identical(plan.dims[dim], x.dims()[dim]);
    const double exact_size = plan.scales[dim] * static_cast<double>(x.dims()[dim]);
    if ((exact_size != std::floor(exact_size) && (stays || spec.coordinates == "align_corners")) ||
        (!stays && identical(plan.dims[dim], 1)))
      return c.unsupported({"runtimes and the specification differ on these sizes"});
    taps.push_back(stays ? 1 : width);
  }
  const auto coordinate = [&]<std::floating_point Real>(Real, const position& at, std::size_t dim) {
    return source_coordinate<Real>(spec.coordinates, at[dim], x.dims()[dim], plan.dims[dim].offset(), plan.scales[dim]);
  };
  fill_reals(c, detail::count_of(taps), [&](const position& at) {
    double sum = 0;
    detail::for_each_position(taps, [&](const position& tap) {
      position source = at;
      double weight = 1;
      for (std::size_t dim = 0; dim < at.size(); ++dim) {
        if (identical(plan.dims[dim], x.dims()[dim])) continue;
        const double exact = coordinate(0.0, at, dim);
        const std::int64_t before = width / 2 - 1;
        const double sample = width == 1 ? nearest_position(spec.rounding, exact)
                                         : std::floor(exact) + static_cast<double>(tap[dim] - before);
        if (width == 1 && sample != nearest_position(spec.rounding, coordinate(0.0F, at, dim)))
          c.unsupported({"the nearest position depends on rounding"});
        if (width > 1)
          weight *= width == 2 ? 1 - std::abs(exact - sample)
                               : detail::keys_kernel(std::abs(exact - sample), cubic_coefficient);
        source[dim] = static_cast<std::int64_t>(std::clamp(sample, 0.0, static_cast<double>(x.dims()[dim] - 1)));
      }
      sum += weight * x(source);
    });
    return sum;
  });
}

}  // namespace graft::math
