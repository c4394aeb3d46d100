#pragma once

#include <cmath>
#include <graft/define/math/reductions.hpp>

namespace graft::math {

namespace detail {

[[nodiscard]] inline shape extents_along(node_context c, const integer_list& axes) {
  shape out;
  for (const std::int64_t axis : axes) out.push_back(c.dims(0)[to_index(axis)]);
  return out;
}

[[nodiscard]] inline shape with_all(shape at, const integer_list& axes, const shape& places) {
  for (std::size_t k = 0; k < axes.size(); ++k) at[to_index(axes[k])] = places[k];
  return at;
}

}  // namespace detail

GRAFT_INLINE scalar along_axes(defining_context c, reducer how, const integer_list& axes, const shape& at,
                               term_at term) {
  return c.reduce(how, detail::extents_along(c, axes),
                  [&](const shape& places) { return term(detail::with_all(at, axes, places)); });
}

GRAFT_INLINE shape first_reduced(defining_context c, const reduction& how) {
  shape at;
  for (std::size_t dim = 0, next = 0; dim < c.rank(0); ++dim) {
    const bool is_reduced = how.axes.contains(to_signed(dim));
    at.push_back(is_reduced ? 0 : c.index()[next]);
    if (how.keep_dims || !is_reduced) ++next;
  }
  return at;
}

GRAFT_INLINE scalar reduced(defining_context c, const reduction& over, reducer how, reduced_as form) {
  const shape first = first_reduced(c, over);
  if (over.axes.empty()) c.doubt({"versions of the specification differ on a reduction over no axes"});
  if (form == reduced_as::log_of_exponentials) {
    // An infinite largest element would turn every difference into NaN.
    const scalar largest =
        along_axes(c, reducer::max, over.axes, first, [&](const shape& at) { return c.load(0, at); });
    const scalar shift = where(abs(largest) == HUGE_VAL, 0, largest);
    return shift +
           log(along_axes(c, how, over.axes, first, [&](const shape& at) { return exp(c.load(0, at) - shift); }));
  }
  const scalar total = along_axes(c, how, over.axes, first, [&](const shape& at) {
    const scalar x = c.load(0, at);
    const bool squares = form == reduced_as::squares || form == reduced_as::root_of_squares;
    return squares ? x * x : form == reduced_as::magnitudes ? abs(x) : x;
  });
  return form == reduced_as::root_of_squares ? sqrt(total) : form == reduced_as::logarithm ? log(total) : total;
}

GRAFT_INLINE scalar place_of(defining_context c, const reduction& over, reducer how, bool takes_last) {
  const shape first = first_reduced(c, over);
  const auto element = [&](const shape& at) { return c.load(0, at); };
  if (!takes_last) return along_axes(c, how, over.axes, first, element);
  const scalar best =
      along_axes(c, how == reducer::place_of_max ? reducer::max : reducer::min, over.axes, first, element);
  return along_axes(c, reducer::max, over.axes, first,
                    [&](const shape& at) { return where(element(at) == best, at[to_index(over.axes[0])], 0); });
}

GRAFT_INLINE scalar accumulated(defining_context c, reducer how, bool exclusive, bool reverse) {
  const std::size_t axis = c.axis(c.constants(1)[0], c.rank(0));
  const shape at = c.index();
  const expr last = c.dims(0)[axis] - 1, before = reverse ? last - at[axis] : at[axis];
  if (is_floating(c.type(0))) c.doubt({"a runtime's roundings pile up along the axis"});
  return c.reduce(how, before + (exclusive ? 0 : 1),
                  [&](expr k) { return c.load(0, with(at, axis, reverse ? last - k : k)); });
}

GRAFT_INLINE softmax_parts softmax_of(defining_context c, const integer_list& axes, const shape& at) {
  const scalar largest = along_axes(c, reducer::max, axes, at, [&](const shape& place) { return c.load(0, place); });
  return {c.load(0, at) - largest,
          along_axes(c, reducer::sum, axes, at, [&](const shape& place) { return exp(c.load(0, place) - largest); })};
}

GRAFT_INLINE scalar softmax(defining_context c, const integer_list& axes, bool logarithmic) {
  const softmax_parts parts = softmax_of(c, axes, c.index());
  return logarithmic ? parts.shifted - log(parts.total) : exp(parts.shifted) / parts.total;
}

GRAFT_INLINE moments moments_of(defining_context c, const shape& extents, function_ref<shape(const shape&)> place,
                                bool centres) {
  const scalar mean =
      centres ? c.reduce(reducer::mean, extents, [&](const shape& k) { return c.load(0, place(k)); }) : 0;
  return {mean, c.reduce(reducer::mean, extents, [&](const shape& k) {
            const scalar deviation = centres ? c.load(0, place(k)) - mean : c.load(0, place(k));
            return deviation * deviation;
          })};
}

GRAFT_INLINE moments moments_of(defining_context c, const integer_list& axes, const shape& at, bool centres) {
  const auto place = [&](const shape& places) { return detail::with_all(at, axes, places); };
  return moments_of(c, detail::extents_along(c, axes), place, centres);
}

GRAFT_INLINE scalar standardized(defining_context c, const moments& of, double epsilon) {
  const scalar x = c.load(0, c.index());
  return (decompose(of.mean).adapts ? x : x - of.mean) * (1 / sqrt(of.variance + epsilon));
}

GRAFT_INLINE scalar layer_normalized(defining_context c, const integer_list& axes, double epsilon, bool centres,
                                     layer_ports ports) {
  const moments of = moments_of(c, axes, c.index(), centres);
  if (c.port() != 0) {
    for (const std::size_t port : {ports.scale, ports.bias})
      if (c.has(port)) c.ignore(port);
    return centres && c.port() == 1 ? of.mean : 1 / sqrt(of.variance + epsilon);
  }
  scalar out = standardized(c, of, epsilon);
  if (c.has(ports.scale)) out = out * c.load(ports.scale);
  return c.has(ports.bias) ? out + c.load(ports.bias) : out;
}

GRAFT_INLINE scalar loss(defining_context c, std::string_view reduction, std::optional<std::int64_t> ignored_label,
                         term_at score) {
  const auto of_label = [&](const shape& at, bool is_scored) {
    const scalar label = c.load(1, at);
    const scalar counted = c.lookup(label, c.dims(0)[1], [&](expr chosen) {
      shape place = at;
      place.insert(1, chosen);
      if (!is_scored) return c.has(2) ? c.load(2, {chosen}) : cast(1, c.type(0));
      return c.has(2) ? -score(place) * c.load(2, {chosen}) : -score(place);
    });
    return ignored_label ? where(label == *ignored_label, 0, counted) : counted;
  };
  if (reduction == "none") return of_label(c.index(), true);
  const auto total = [&](bool is_scored) {
    return c.reduce(reducer::sum, c.dims(1), [&](const shape& at) { return of_label(at, is_scored); });
  };
  return reduction == "sum" ? total(true) : total(true) / total(false);
}

}  // namespace graft::math
