#pragma once

#include <graft/slice/math/window.hpp>

namespace graft::math {

namespace detail {

/// Where all numbers are constant, leaves out the cells at the edges of the range that no tap of the window touches.
inline void need_touched(region_context c, cut at, const window& w, range wanted, bool transposed) {
  constexpr std::int64_t most_taps = 4096;
  const expr extent = c.dims(at.port)[at.dim];
  if (!w.size.is_constant() || w.size.offset() > most_taps || !(w.before + extent).is_constant() ||
      !wanted.begin.is_constant() || !wanted.end.is_constant())
    return;
  std::optional<range> touched;
  for (std::int64_t tap = 0; tap < w.size.offset(); ++tap) {
    // This tap joins position p of the coarse side to p * stride + shift of the fine side.
    const expr shift = expr(tap) * w.dilation - w.before;
    const range coarse = transposed ? range{0, extent} : wanted, fine = transposed ? wanted : range{0, extent};
    range part{max(coarse.begin, ceil_div(fine.begin - shift, w.stride)),
               min(coarse.end, ceil_div(fine.end - shift, w.stride))};
    if (part.proved_empty()) continue;
    if (!transposed) part = {part.begin * w.stride + shift, (part.end - 1) * w.stride + shift + 1};
    touched = hull(touched.value_or(part), part);
  }
  c.need(at.port, at.dim, touched.value_or(range{0, 0}));
}

inline void slice_spatial(region_context c, const windows& sweep, window_ports ports, bool transposed) {
  c.pass(ports.image, 0, 0);
  for (std::size_t k = 0; k < sweep.size(); ++k) {
    const cut at{ports.image, k + (ports.channels_last ? 1 : 2)};
    c.along(transposed ? axis_kind_of<axis::sliding_window_grad> : axis_kind_of<axis::sliding_window>,
            std::span(&at, 1), at.dim, {sweep[k]});
    need_touched(c, at, sweep[k], c.wanted()[at.dim], transposed);
  }
}

}  // namespace detail

GRAFT_INLINE void slice_convolution(region_context c, const window_spec& spec, window_ports ports, bool transposed) {
  detail::slice_spatial(c, convolution_windows(c, spec, ports, transposed), ports, transposed);
  const std::size_t channel = ports.channels_last ? c.wanted().size() - 1 : 1;
  const cut filter_in{ports.filter, ports.filter_dim(transposed ? 0 : 1)},
      filter_out{ports.filter, ports.filter_dim(transposed ? 1 : 0)};
  if (spec.groups == 1) {
    c.along<axis::elementwise>({filter_out, {ports.bias, 0}}, channel);
    return c.along<axis::reduce_sum>({{ports.image, channel}, filter_in}, std::nullopt);
  }
  const range part = c.wanted()[channel];
  const expr produced = floor_div(c.output_dims()[channel], spec.groups),
             consumed = floor_div(c.dims(ports.image)[channel], spec.groups);
  const range read{floor_div(part.begin, produced) * consumed, ceil_div(part.end, produced) * consumed};
  c.need(ports.image, channel, read);
  c.need(ports.filter, ports.filter_dim(0), transposed ? read : part);
  c.need(ports.bias, 0, part);
}

GRAFT_INLINE void slice_pool(region_context c, const window_spec& spec, bool channels_last) {
  detail::slice_spatial(c, pool_windows(c, spec, channels_last), {.channels_last = channels_last}, false);
  const std::size_t channel = channels_last ? c.wanted().size() - 1 : 1;
  c.pass(0, channel, channel);
}

}  // namespace graft::math
