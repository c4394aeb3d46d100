// Streaming a node that only reshapes.
//
// In row-major order a streamed value is [before, length, after], where the first and the last are the products of what
// stands on either side of time. A reshape keeps that order. So it streams if one dim of its output takes in all of
// time, perhaps with factors of `before` and `after`, or if it groups positions by a constant number.
#pragma once

#include <graft/stream/rule.hpp>
#include <numeric>

namespace graft::detail {

[[nodiscard]] inline std::optional<expr> exact_quotient(expr a, expr b) {
  const expr quotient = floor_div(a, b);
  return identical(quotient * b, a) ? std::optional(quotient) : std::nullopt;
}

/// What becomes of the elements that follow each position. A constant factor changes the rate, and any other is folded
/// in.
struct regrouping {
  std::int64_t grow = 1, shrink = 1;
  expr inner = 1;
};

/// Each position is followed by `before` elements in the input, and by `after` in the output.
[[nodiscard]] inline std::optional<regrouping> regrouping_of(expr before, expr after) {
  if (before.constant() > 0 && after.constant() > 0) {
    const std::int64_t shared = std::gcd(before.offset(), after.offset());
    return regrouping{before.offset() / shared, after.offset() / shared};
  }
  const std::optional<expr> merged = exact_quotient(before, after), parted = exact_quotient(after, before);
  if (merged && merged->constant() > 0) return regrouping{.grow = merged->offset()};
  if (parted && parted->constant() > 0) return regrouping{.shrink = parted->offset()};
  return merged ? std::optional(regrouping{.inner = *merged}) : std::nullopt;
}

/// A view stays one, so that padding before a Reshape adds no delay. `made` has the new layout.
[[nodiscard]] inline streamed_value reshaped_view(stream_writer& out, const streamed_value& source,
                                                  streamed_value made) {
  made.offset = 0;
  made.uniform = value_id::none;
  ++made.views;
  made.reader = nullptr;
  made.reader = [&out, source, layout = made](moving_range part) {
    return out.reshaped(source.read(part), layout.dims_of(out.stretched(layout.chunk, part.count)));
  };
  return made;
}

inline void stream_reshape(step_context c, const streamed_value& source) {
  const std::optional<std::size_t> dim = c.time_dim();
  shape dims = c.output(0).dims;
  for (expr& size : dims) size = simplified(size);
  const auto refuse = [&] { c.unsupported({"its output ", c.output(0), " does not keep time in order in one dim"}); };
  if (!dim) return refuse();
  const expr before = product(math::part_of(source.dims, 0, source.dim)) * source.outer,
             after = source.inner * product(math::part_of(source.dims, source.dim + 1)),
             rest = product(math::part_of(dims, *dim + 1));
  const std::optional<expr> outer = exact_quotient(before, product(math::part_of(dims, 0, *dim)));
  const std::optional<regrouping> regrouped = regrouping_of(after, rest);
  if (!outer || !regrouped) return refuse();
  const auto [grow, shrink, inner] = *regrouped;
  if (!c.fits(source.chunk, shrink)) return;

  stream_writer& out = c.writer();
  streamed_value made = source;
  made.dims = dims;
  made.dim = *dim;
  made.outer = *outer;
  made.inner = inner;
  if (source.views > 0 && source.views + 1 < limits::stream_views && grow == 1 && shrink == 1)
    return c.give(0, reshaped_view(out, source, made));
  const std::int64_t groups = divide_up(source.least_delay(), shrink);
  made.chunk = source.chunk / shrink * grow;
  made.delay = groups * grow;
  made.length = floor_div(source.length * grow, shrink);
  made.reach.history += static_cast<double>(grow - 1) * out.pace(made);
  made.reach.look_ahead += static_cast<double>(shrink - 1) * out.pace(source);
  c.give(
      0,
      out.reshaped(source.read({-groups * shrink, source.chunk}), made.dims_of(out.stretched(made.chunk, made.chunk))),
      made);
}

}  // namespace graft::detail
