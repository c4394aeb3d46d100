#pragma once

#include <graft/slice/swept_axis.hpp>

namespace graft::detail {

GRAFT_INLINE bool swept_axis::is_regular() const {
  const window& w = sweep();
  if (along.is<axis::sliding_window>() || along.is<axis::sliding_window_grad>())
    return w.size.is_constant() && w.before.constant() >= 0 && w.after.constant() >= 0 &&
           (along.is<axis::sliding_window>() || cropped_at_end(w, input_extent).constant() > -w.stride);
  if (along.is<axis::elementwise_with_factor>()) return along.geometry.halo == 0 || along.geometry.shrink == 1;
  return along.is<axis::elementwise>() || along.is<axis::transpose>() || along.is<axis::element_with_shape_value>();
}

GRAFT_INLINE axis_cycle swept_axis::cycle() const {
  const window& w = sweep();
  const axis_geometry& g = along.geometry;
  if (along.is<axis::sliding_window>()) return {w.stride, 1, w.before, w.reach()};
  if (!along.is<axis::sliding_window_grad>()) return {g.shrink, g.grow, g.halo, g.shrink + 2 * g.halo};
  const range first = along.kind.input_range({0, w.stride}, input_extent, g);
  return {1, w.stride, -first.begin, first.size()};
}

GRAFT_INLINE expr swept_axis::row_length() const {
  return max((output_extent - 1) * sweep().stride + sweep().reach() - sweep().before - sweep().after, 0);
}

GRAFT_INLINE bool swept_axis::pads_past_reach() const {
  return proved(max(sweep().before, sweep().after) >= sweep().reach());
}

/// The last window then ends where the padding does, so it does not matter which way the operator rounds.
GRAFT_INLINE expr swept_axis::aligned_end(expr end) const {
  const expr unpadded = sweep().reach() - sweep().before - sweep().after;
  return ceil_div(end - unpadded, sweep().stride) * sweep().stride + unpadded;
}

GRAFT_INLINE range swept_axis::reads(range wanted) const {
  const window& w = sweep();
  const range touched = along.kind.input_range(wanted, input_extent, along.geometry);
  if (along.is<axis::sliding_window>()) {
    // A wanted part that is all padding still has to read something, and a reflection reads as much as it pads.
    const expr twice = 2 * max(w.before, w.after);
    const bool mirrors_more = along.geometry.outside.mirrors != border::mirroring::never && proved(twice >= w.reach());
    const expr spare = pads_past_reach() || mirrors_more ? twice : 0;
    return {floor_div(touched.begin - spare, w.stride) * w.stride, aligned_end(touched.end + spare)};
  }
  if (!along.is<axis::sliding_window_grad>()) return touched;
  // The piece drops outputs at both of its ends, and none of those may be wanted.
  const expr dropped = cropped_at_end(w, input_extent);
  return {floor_div(wanted.begin + min(w.before - w.reach() + 1, 0), w.stride),
          floor_div(wanted.end - 1 + w.before + max(dropped - w.reach() + w.stride, 0), w.stride) + 1};
}

GRAFT_INLINE bool swept_axis::is_aligned(range read) const {
  if (along.is<axis::sliding_window>())
    return identical(floor_mod(read.begin, sweep().stride), 0) && identical(aligned_end(read.end), read.end);
  return identical(floor_mod(read.begin, along.geometry.shrink), 0) &&
         identical(floor_mod(read.end, along.geometry.shrink), 0);
}

GRAFT_INLINE range swept_axis::makes(range read) const {
  const window& w = sweep();
  if (along.is<axis::sliding_window>())
    return {floor_div(read.begin, w.stride), floor_div(read.end + w.before + w.after - w.reach(), w.stride) + 1};
  if (along.is<axis::sliding_window_grad>())
    return {read.begin * w.stride, (read.end - 1) * w.stride + w.reach() - w.before - cropped_at_end(w, input_extent)};
  const axis_geometry& g = along.geometry;
  return {floor_div(read.begin, g.shrink) * g.grow, floor_div(read.end, g.shrink) * g.grow};
}

GRAFT_INLINE bool swept_axis::may_pad_exactly() const {
  if (along.is<axis::sliding_window>()) return sweep().stride == 1 || !pads_past_reach();
  return along.is<axis::sliding_window_grad>();
}

GRAFT_INLINE swept_axis::step swept_axis::padded_exactly(range wanted) const {
  const window& w = sweep();
  const range touched = along.kind.input_range(wanted, input_extent, along.geometry);
  range read = clip(touched, input_extent);
  if (along.is<axis::sliding_window_grad>()) {
    // Where the stride is longer than the window, the wanted part may start in a gap.
    read.begin = min(min(read.begin, floor_div(wanted.begin + w.before, w.stride)), input_extent - 1);
    read.end = max(read.end, read.begin + 1);
    const range spread{read.begin * w.stride - w.before, (read.end - 1) * w.stride - w.before + w.reach()};
    if (proved(wanted.end - spread.end >= w.stride)) return padded_as_whole(wanted);
    return {read, wanted, margins{wanted.begin - spread.begin, spread.end - wanted.end}};
  }
  const margins pads{max(-touched.begin, 0), clamp(touched.end - input_extent, 0, w.after)};
  if (!pads_past_reach()) return {read, wanted, pads};
  read = {min(read.begin, input_extent - 1), max(read.end, 1)};
  if (!identical(pads.before, 0)) read = hull(read, clip({0, pads.before + 1}, input_extent));
  if (!identical(pads.after, 0)) read = hull(read, clip({input_extent - pads.after - 1, input_extent}, input_extent));
  return {read, {read.begin - pads.before + w.before, read.end + pads.after + w.before - w.reach() + 1}, pads};
}

GRAFT_INLINE swept_axis::step swept_axis::padded_as_whole(range wanted) const {
  const range read = reads(wanted);
  return {clip(read, input_extent), clip(makes(read), output_extent)};
}

}  // namespace graft::detail
