#pragma once

#include <graft/infer/math/window.hpp>

namespace graft::math {

namespace detail {

[[nodiscard]] inline windows declared_windows(node_context c, const window_spec& spec, const shape& kernel) {
  const std::size_t count = kernel.size();
  const auto entry = [&](const integer_list& list, std::size_t per_dim, std::size_t k, std::int64_t least,
                         const char* name) {
    if (list.empty()) return least;
    c.check(list.size() == per_dim * count && list[k] >= least,
            {"expected ", per_dim * count, " ", name, " of at least ", least, ", found ", list});
    return c.ok() ? list[k] : least;
  };
  c.check(spec.keeps_size() || spec.auto_pad == "NOTSET" || spec.auto_pad == "VALID" || spec.auto_pad.empty(),
          {"expected a padding mode, found ", quote(spec.auto_pad)});
  windows out;
  for (std::size_t k = 0; k < count; ++k) {
    window w{kernel[k], entry(spec.strides, 1, k, 1, "strides"), entry(spec.dilations, 1, k, 1, "dilations")};
    if (!spec.kernel.empty()) w.size = c.same(entry(spec.kernel, 1, k, 1, "kernel sizes"), kernel[k], "kernel sizes");
    if (spec.auto_pad != "VALID" && !spec.keeps_size()) {
      w.before = entry(spec.pads, 2, k, 0, "pads");
      w.after = entry(spec.pads, 2, k + count, 0, "pads");
    }
    out.push_back(w);
  }
  return out;
}

/// The odd cell goes to the end if `upper`, and otherwise to the beginning.
inline void share_padding(window& w, expr total, bool upper) {
  const expr half = floor_div(total, 2);
  w.before = upper ? half : total - half;
  w.after = total - w.before;
}

}  // namespace detail

GRAFT_INLINE windows slide(node_context c, const window_spec& spec, const shape& spatial, const shape& kernel,
                           swept_by sweeper) {
  windows out = detail::declared_windows(c, spec, kernel);
  for (std::size_t k = 0; k < out.size(); ++k) {
    window& w = out[k];
    if (spec.keeps_size()) {
      w.steps = ceil_div(spatial[k], w.stride);
      detail::share_padding(w, max((w.steps - 1) * w.stride + w.reach() - spatial[k], 0),
                            spec.auto_pad == "SAME_UPPER");
      continue;
    }
    const expr room = spatial[k] + w.before + w.after - w.reach();
    const bool rounds_up = spec.ceil_mode && spec.auto_pad != "VALID";
    const bool overhangs = sweeper == swept_by::pool && !rounds_up && proved(room < 0 && room > -w.stride);
    // A rewrite has to allow for the sizes at which onnxruntime runs such a pool, although a reader need not.
    const bool may_overhang = sweeper == swept_by::pool && c.space().purpose() != analysis_purpose::report;
    if (overhangs)
      c.dispute({"a window of ", w.reach(), " does not fit into ", spatial[k] + w.before + w.after,
                 "; onnxruntime takes one step all the same, and so does graft"});
    else if (!may_overhang)
      c.require(room >= (rounds_up ? 1 - w.stride : 0),
                {"expected a window of ", w.reach(), " to fit into ", spatial[k] + w.before + w.after});
    // Rounding up never adds a window that starts in the padding at the end.
    w.steps = rounds_up ? min(ceil_div(room, w.stride) + 1, ceil_div(spatial[k] + w.before, w.stride))
                        : floor_div(room, w.stride) + 1;
    if (overhangs || (may_overhang && !rounds_up)) w.steps = trunc_div(room, w.stride) + 1;
    if (may_overhang) c.require(w.steps >= 0, {"expected a window of ", w.reach(), " to fit into ", spatial[k]});
  }
  return out;
}

GRAFT_INLINE windows spread(node_context c, const window_spec& spec, const shape& spatial, const shape& kernel) {
  windows out = detail::declared_windows(c, spec, kernel);
  const std::size_t skipped = spec.output_size.size() == out.size() + 2 ? 2 : 0;
  c.check(spec.output_size.empty() || spec.output_size.size() == out.size() + skipped,
          {"expected ", out.size(), " output sizes, found ", spec.output_size});
  for (std::size_t k = 0; k < out.size(); ++k) {
    window& w = out[k];
    const expr full = (spatial[k] - 1) * w.stride + w.reach() + spec.output_padding[k];
    w.steps = !spec.output_size.empty() ? spec.output_size[k + skipped]
              : spec.keeps_size()       ? spatial[k] * w.stride
                                        : full - w.before - w.after;
    if (!spec.output_size.empty() || spec.keeps_size())
      detail::share_padding(w, max(full - w.steps, 0), spec.auto_pad == "SAME_UPPER");
    if (spec.output_size.empty() && spec.keeps_size() && !proved(full >= w.steps))
      c.dispute({"onnxruntime gives a smaller output where the kernel is shorter than the stride"});
    c.require(w.steps >= 1, {"expected a positive output size, found ", w.steps});
  }
  return out;
}

GRAFT_INLINE shape image_dims(node_context c, window_ports ports) {
  shape dims = c.dims(ports.image, 3);
  if (ports.channels_last && c.ok()) std::rotate(dims.begin() + 1, dims.end() - 1, dims.end());
  return dims;
}

GRAFT_INLINE void set_image(node_context c, std::size_t port, expr batch, expr depth, const windows& sweep,
                            channels order) {
  shape out{batch};
  for (const window& w : sweep) out.push_back(w.steps);
  out.insert(order == channels::last ? out.size() : 1, depth);
  c.set(port, out);
}

namespace detail {
[[nodiscard]] inline shape filter_dims(node_context c, window_ports ports, std::size_t rank) {
  const shape stored = c.dims(ports.filter, rank, rank);
  shape out = stored;
  for (std::size_t k = 0; k < out.size() && c.ok(); ++k) out[k] = stored[ports.filter_dim(k)];
  return out;
}
}  // namespace detail

GRAFT_INLINE windows convolution_windows(node_context c, const window_spec& spec, window_ports ports, convolution way) {
  const shape x = image_dims(c, ports);
  const shape kernel = part_of(detail::filter_dims(c, ports, x.size()), 2);
  return way == convolution::transposed ? spread(c, spec, part_of(x, 2), kernel)
                                        : slide(c, spec, part_of(x, 2), kernel, swept_by::filter);
}

GRAFT_INLINE expr convolution_work(node_context c, window_ports ports, convolution way) {
  const fact& swept = way == convolution::transposed ? c.input(ports.image) : c.output(0);
  if (!swept.ranked) return {};
  return product(swept.dims) * product(part_of(detail::filter_dims(c, ports, swept.dims.size()), 1));
}

GRAFT_INLINE void convolution_shape(node_context c, const window_spec& spec, window_ports ports, convolution way) {
  const windows sweep = convolution_windows(c, spec, ports, way);
  const shape x = image_dims(c, ports), filter = detail::filter_dims(c, ports, x.size());
  c.check(spec.groups >= 1, {"expected at least one group, found ", spec.groups});
  c.same(way == convolution::transposed ? filter[0] : filter[1] * spec.groups, x[1],
         "input channels in the filter and the image");
  c.require(equal(floor_mod(filter[0], spec.groups), 0),
            {"expected a multiple of ", spec.groups, " filters, found ", filter[0]});
  const expr depth = way == convolution::transposed ? filter[1] * spec.groups : filter[0];
  expect_dims(c, ports.bias, {depth});
  set_image(c, 0, x[0], depth, sweep, channels{ports.channels_last});
}

GRAFT_INLINE windows pool_windows(node_context c, const window_spec& spec, channels order) {
  const shape x = image_dims(c, {.channels_last = order == channels::last});
  c.check(spec.kernel.size() + 2 == x.size(),
          {"expected a kernel size for each spatial dim of ", x, ", found ", spec.kernel});
  return slide(c, spec, part_of(x, 2), std::span<const expr>(as_exprs(spec.kernel)), swept_by::pool);
}

GRAFT_INLINE bool may_miss(node_context c, const window_spec& spec) {
  const windows sweep = pool_windows(c, spec, channels::first);
  for (std::size_t k = 0; k < sweep.size(); ++k)
    if (sweep[k].may_miss(c.dims(0)[2 + k])) return true;
  return false;
}

GRAFT_INLINE void pool_shape(node_context c, const window_spec& spec, channels order) {
  const windows sweep = pool_windows(c, spec, order);
  const shape x = image_dims(c, {.channels_last = order == channels::last});
  for (std::size_t port = 0; port < c.output_count(); ++port) set_image(c, port, x[0], x[1], sweep, order);
}

GRAFT_INLINE void global_pool_shape(node_context c, channels order) {
  const shape x = image_dims(c, {.channels_last = order == channels::last});
  set_image(c, 0, x[0], x[1], windows::filled(x.size() - 2, {.steps = 1}), order);
}

}  // namespace graft::math
