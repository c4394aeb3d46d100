#pragma once

#include <graft/expr/presume.hpp>
#include <graft/infer/math/strided.hpp>

namespace graft::math {

namespace detail {
/// Whether the elements are unknown by their nature, and not because graft lost track of them.
[[nodiscard]] inline bool is_decided_at_run_time(const fact& input) { return input.from_data || input.ceiling.known(); }
}  // namespace detail

GRAFT_INLINE progression slice_of(expr extent, expr start, expr end, expr step) {
  const bool forward = proved(step > 0);
  if (!forward && !proved(step < 0)) return {};
  const auto place = [&](expr index, expr least, expr most) {
    const auto stops_short = [&](std::int64_t far) {
      return !extent.known() || presume(extent, {int64_min, far}, presumption_kind::no_wrap);
    };
    const interval reach = bounds(index);
    if (!extent.is_constant() && reach.lo >= past_any_end && stops_short(reach.lo)) return most;
    if (!extent.is_constant() && reach.hi <= -past_any_end && stops_short(-(reach.hi + 1))) return min(least, most);
    if (index.is_constant() && extent.is_constant())
      index = std::clamp(index.offset(), -extent.offset() - 1, extent.offset());
    return clamp(select(index < 0, index + extent, index), least, most);
  };
  if (step.is_constant() && extent.is_constant())
    step = std::clamp(step.offset(), -extent.offset() - 1, std::min(extent.offset(), int64_max - 1) + 1);
  const expr first = place(start, 0, forward ? extent : extent - 1);
  const expr stop = forward ? place(end, 0, extent) : place(end, -1, extent - 1);
  // The last seven of `n` are `n - max(n - 7, 0)`, and a person says `min(n, 7)`.
  const auto* inner = graft::detail::match(first, expr_kind::max);
  const expr span = inner != nullptr && inner->operands.size() == 2 && identical(stop, extent)
                        ? min(stop - inner->operands[0], stop - inner->operands[1])
                        : stop - first;
  return {first, step, max(forward ? ceil_div(span, step) : ceil_div(first - stop, -step), 0)};
}

GRAFT_INLINE progressions slice_plan(node_context c, const expr_list& starts, const expr_list& ends, integer_list axes,
                                     expr_list steps) {
  const shape dims = c.dims(0);
  axes = c.axes(axes.empty() ? count_up(0, starts.size()) : axes, dims.size());
  if (steps.empty()) steps = expr_list::filled(starts.size(), 1);
  c.check(ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
          {"expected as many ends, axes and steps as the ", starts.size(), " starts, found ", ends.size(), ", ",
           axes.size(), " and ", steps.size()});
  progressions out;
  for (const expr dim : dims) out.push_back({0, 1, dim});
  for (std::size_t k = 0; k < axes.size() && c.ok(); ++k) {
    c.require(not_equal(steps[k], 0), {"expected a step other than 0"});
    out[to_index(axes[k])] = slice_of(dims[to_index(axes[k])], starts[k], ends[k], simplified(steps[k]));
  }
  return out;
}

GRAFT_INLINE progressions slice_plan(node_context c) {
  return slice_plan(c, c.integers(1), c.integers(2), c.has(3) ? c.constants(3) : integer_list(),
                    c.has(4) ? c.integers(4) : expr_list());
}

GRAFT_INLINE void slice_shape(node_context c, const progressions& plan) {
  shape out;
  const bool is_named = c.space().purpose() == analysis_purpose::report &&
                        std::ranges::any_of(c.inputs().subspan(1), detail::is_decided_at_run_time);
  for (const progression& along : plan)
    out.push_back(along.count.known() || !is_named ? along.count : c.data_size("sliced", c.dims(0)[out.size()]));
  c.set(0, out);
}

GRAFT_INLINE void slice_elements(node_context c, const progressions& plan) {
  slice_shape(c, plan);
  const dense in(c, 0);
  fill(c, 0, [&](position at) {
    for (std::size_t k = 0; k < at.size(); ++k) {
      const expr index = plan[k].first + at[k] * plan[k].step;
      if (!index.is_constant()) return element();
      at[k] = index.offset();
    }
    return in(at);
  });
}

GRAFT_INLINE void range_rule::apply(node_context c) {
  const element start = c.single(0), limit = c.single(1), delta = c.single(2);
  c.require(truth(delta), {"expected a delta other than 0"});
  const element span = is_real(c.type(0)) ? subtract(limit, start, c.type(0)) : limit.integer() - start.integer();
  expr count = ceil_div(span.integer(), delta.integer());
  // Runtimes subtract in the type of the inputs, and divide in double.
  if (!count.known()) count = round_up(divide(span, delta, dtype::float64), dtype::float64).integer();
  if (!count.known() && std::ranges::any_of(c.inputs(), detail::is_decided_at_run_time))
    count = c.data_size("range", proved(delta.integer() > 0)
                                     ? max(ceil_div(c.input(1).ceiling - start.integer(), delta.integer()), 0)
                                     : expr());
  c.set(0, {max(count, 0)});
  const expr last = start.integer() + (count - 1) * delta.integer();
  if (is_integer(c.type(0)) && proved(delta.integer() > 0)) c.set_extremes(0, start.integer(), last);
}

GRAFT_INLINE void range_kernel::apply(node_context c) {
  if (!c.has_value(0) || !c.has_value(1) || !c.has_value(2)) return c.unsupported({"its ends have no value"});
  range_rule::apply(c);
  element next = c.single(0);
  fill(c, 0, [&](const position&) { return std::exchange(next, add(next, c.single(2), c.type(0))); });
}

GRAFT_INLINE void shape_elements(node_context c, std::int64_t start, std::int64_t end) {
  const shape dims = c.dims(0);
  const progression part = slice_of(to_signed(dims.size()), start, end, 1);
  c.set(0, {part.count});
  fill(c, 0, [&](const position& at) { return element(dims[to_index(part.first.offset() + at[0])]); });
}

GRAFT_INLINE void size_element(node_context c) {
  c.set(0, shape());
  if (c.input(0).ranked) fill(c, 0, [&](const position&) { return element(product(c.dims(0))); });
}

GRAFT_INLINE void full(node_context c, element filler) {
  const shape dims = listed_dims(c, 0);
  c.set(0, dims);
  if (filler.known() && c.space().small_count(dims))
    fill(c, 0, [&](const position&) { return filler; });
  else if (is_integer(c.output(0).type))
    c.set_extremes(0, filler.integer(), filler.integer());
}

}  // namespace graft::math
