#pragma once

#include <graft/slice/math/window.hpp>

namespace graft::math {

namespace detail {

/// Where all numbers are constant, leaves out the cells at the edges of the range that no tap of the window touches.
inline void need_touched(region_context c, cut at, const window& w, range wanted, convolution way) {
  constexpr std::int64_t most_taps = 4096;
  const expr extent = c.dims(at.port)[at.dim];
  if (!w.size.is_constant() || w.size.offset() > most_taps || !(w.before + extent).is_constant() ||
      !wanted.begin.is_constant() || !wanted.end.is_constant())
    return;
  std::optional<range> touched;
  for (std::int64_t tap = 0; tap < w.size.offset(); ++tap) {
    // This tap joins position p of the coarse side to p * stride + shift of the fine side.
    const expr shift = expr(tap) * w.dilation - w.before;
    const range coarse = way == convolution::transposed ? range{0, extent} : wanted,
                fine = way == convolution::transposed ? wanted : range{0, extent};
    range part{max(coarse.begin, ceil_div(fine.begin - shift, w.stride)),
               min(coarse.end, ceil_div(fine.end - shift, w.stride))};
    if (part.proved_empty()) continue;
    if (way == convolution::plain) part = {part.begin * w.stride + shift, (part.end - 1) * w.stride + shift + 1};
    touched = hull(touched.value_or(part), part);
  }
  c.need(at.port, at.dim, touched.value_or(range{0, 0}));
}

}  // namespace detail

GRAFT_INLINE void slice_spatial(region_context c, const windows& sweep, window_ports ports, convolution way,
                                border outside) {
  c.pass(ports.image, 0, 0);
  for (std::size_t k = 0; k < sweep.size(); ++k) {
    const cut at{ports.image, k + (ports.channels_last ? 1 : 2)};
    c.along(
        way == convolution::transposed ? axis_kind_of<axis::sliding_window_grad> : axis_kind_of<axis::sliding_window>,
        std::span(&at, 1), at.dim, {.sweep = sweep[k], .outside = outside});
    detail::need_touched(c, at, sweep[k], c.wanted()[at.dim], way);
  }
}

GRAFT_INLINE void slice_convolution(region_context c, const window_spec& spec, window_ports ports, convolution way,
                                    border outside) {
  slice_spatial(c, convolution_windows(c, spec, ports, way), ports, way, outside);
  const std::size_t channel = ports.channels_last ? c.wanted().size() - 1 : 1;
  const cut filter_in{ports.filter, ports.filter_dim(way == convolution::transposed ? 0 : 1)},
      filter_out{ports.filter, ports.filter_dim(way == convolution::transposed ? 1 : 0)};
  if (spec.groups == 1) {
    const std::array<cut, 2> by_channel{filter_out, {ports.bias, 0}};
    c.along(axis_kind_of<axis::elementwise>, std::span(by_channel).first(c.has(ports.bias) ? 2 : 1), channel);
    c.along<axis::reduce_sum>({{ports.image, channel}, filter_in}, std::nullopt);
    if (c.has(ports.bias)) c.once(ports.bias);
    return;
  }
  const range part = c.wanted()[channel];
  const expr produced = floor_div(c.output_dims()[channel], spec.groups),
             consumed = floor_div(c.dims(ports.image)[channel], spec.groups);
  const range read{floor_div(part.begin, produced) * consumed, ceil_div(part.end, produced) * consumed};
  if (produced.constant() > 0 && consumed.constant() > 0) {
    const axis_geometry in_groups{.grow = produced.offset(), .shrink = consumed.offset()};
    if (way == convolution::transposed) {
      c.along<axis::elementwise_with_factor>({{ports.image, channel}, filter_in}, channel, in_groups);
    } else {
      c.along<axis::elementwise_with_factor>({{ports.image, channel}}, channel, in_groups);
      c.beside(filter_out);
    }
    if (c.has(ports.bias)) c.beside({ports.bias, 0});
  }
  c.need(ports.image, channel, read);
  c.need(ports.filter, ports.filter_dim(0), way == convolution::transposed ? read : part);
  if (c.has(ports.bias)) c.need(ports.bias, 0, part);
}

GRAFT_INLINE void slice_pool(region_context c, const window_spec& spec, channels order, border outside) {
  slice_spatial(c, pool_windows(c, spec, order), {.channels_last = order == channels::last}, convolution::plain,
                outside);
  const std::size_t channel = order == channels::last ? c.wanted().size() - 1 : 1;
  c.pass(0, channel, channel);
}

GRAFT_INLINE void set_window_padding(cut_context c, const windows& sweep, window_ports ports, convolution way) {
  std::vector<std::int64_t> pads(2 * sweep.size()), output_padding(sweep.size());
  for (std::size_t k = 0; k < sweep.size(); ++k) {
    const std::size_t dim = k + (ports.channels_last ? 1 : 2);
    const window& w = sweep[k];
    const margins own{w.before, way == convolution::transposed ? cropped_at_end(w, c.dims(ports.image)[dim]) : w.after};
    const margins amounts = c.padding(dim, own);
    if (!amounts.before.is_constant() || !amounts.after.is_constant())
      return c.unsupported({"its padding depends on the size of its input"});
    pads[k] = amounts.before.offset();
    pads[k + sweep.size()] = std::max<std::int64_t>(amounts.after.offset(), 0);
    output_padding[k] = pads[k + sweep.size()] - amounts.after.offset();
    if (output_padding[k] >= w.stride) return c.unsupported({"its output is padded by a whole stride"});
  }
  c.remove_attribute("auto_pad");
  c.set_attribute("pads", pads);
  if (way == convolution::plain) return;
  c.remove_attribute("output_shape");
  c.set_attribute("output_padding", output_padding);
}

GRAFT_INLINE void convolution_piece(cut_context c, const window_spec& spec, window_ports ports, convolution way) {
  set_window_padding(c, convolution_windows(c, spec, ports, way), ports, way);
  const std::size_t channel = ports.channels_last ? c.rank(ports.image) - 1 : 1;
  if (spec.groups == 1 || !c.is_cut(channel)) return;
  const expr groups = floor_div(c.piece_dims()[channel] * spec.groups, c.output(0).dims[channel]);
  if (!groups.is_constant()) return c.unsupported({"the number of groups in a piece is not fixed"});
  c.set_attribute("group", groups.offset());
}

}  // namespace graft::math
