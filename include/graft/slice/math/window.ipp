#pragma once

#include <graft/define/math/products.hpp>
#include <graft/slice/math/window.hpp>

namespace graft::math {

GRAFT_INLINE void slice_pool(region_context c, const window_spec& spec, channels order) {
  c.follow([&](defining_context d) {
    // The sign stands for what the operator does, of which nothing is known at the border.
    return pooled(d, pool_windows(d, spec, order), order, reducer::max,
                  [&](const window_cell& cell) { return reduced_term(-d.load(0, cell.at), cell.exists); });
  });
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
