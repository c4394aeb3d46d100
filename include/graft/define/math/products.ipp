#pragma once

#include <graft/define/math/products.hpp>
#include <graft/define/numbers.hpp>

namespace graft::math {

GRAFT_INLINE scalar contracted(defining_context c, const einsum_labels& labels, std::span<const std::size_t> operands,
                               factor_at factor) {
  if (!c.ok()) return {};
  // Each label gets a place in one long position: those of the output first, then those that are summed.
  std::vector<std::int64_t> order(labels.output.begin(), labels.output.end());
  const auto place_of = [&](std::int64_t label) { return to_index(std::ranges::find(order, label) - order.begin()); };
  const shape whole = c.output_dims();
  shape summed;
  for (const std::size_t port : operands) {
    for (std::size_t dim = 0; dim < labels.inputs[port].size(); ++dim) {
      const std::size_t place = place_of(labels.inputs[port][dim]);
      if (place == order.size()) {
        order.push_back(labels.inputs[port][dim]);
        summed.push_back(1);
      }
      if (place >= whole.size())
        summed[place - whole.size()] = broadcast(c, summed[place - whole.size()], c.dims(port)[dim]);
    }
  }
  return c.reduce(reducer::sum, summed, [&](const shape& inner) {
    std::optional<scalar> term;
    for (const std::size_t port : operands) {
      shape at;
      for (const std::int64_t label : labels.inputs[port]) {
        const std::size_t place = place_of(label);
        const expr index = place < whole.size() ? c.index()[place] : inner[place - whole.size()];
        const expr extent = c.dims(port)[at.size()];
        at.push_back(!index.known() || identical(extent, extent_of(index)) ? index : select(extent == 1, 0, index));
      }
      term = term ? *term * factor(port, at) : factor(port, at);
    }
    return term.value_or(scalar());
  });
}

GRAFT_INLINE scalar multiplied(defining_context c, matmul_spec spec, factor_at factor) {
  return contracted(c, matmul_labels(c, spec), std::array{spec.left, spec.right}, factor);
}

GRAFT_INLINE scalar multiplied(defining_context c, matmul_spec spec, std::optional<std::size_t> bias) {
  const dtype type = c.output(0).type;
  const scalar sum = multiplied(
      c, spec, [&](std::size_t port, const shape& at) { return graft::detail::converted(c.load(port, at), type); });
  return bias && c.has(*bias) ? sum + c.load(*bias) : sum;
}

GRAFT_INLINE scalar parameter_at(defining_context c, std::size_t port, std::size_t of, const shape& at,
                                 std::size_t axis) {
  if (c.input(port).count() == 1) return c.load(port, {}, {});
  return c.rank(port) == 1 ? c.load(port, {at[axis]}, {c.dims(of)[axis]}) : c.load(port, at, c.dims(of));
}

GRAFT_INLINE scalar restored(defining_context c, const scalar& value, quantization_ports ports, std::size_t of,
                             const shape& at, std::size_t axis) {
  const dtype wide = is_floating(value.type()) ? dtype::float32 : dtype::int32;
  scalar out = graft::detail::converted(value, wide);
  if (c.has(ports.zero_point))
    out = out - graft::detail::converted(parameter_at(c, ports.zero_point, of, at, axis), wide);
  return c.has(ports.scale) ? out * cast(parameter_at(c, ports.scale, of, at, axis), dtype::float32) : out;
}

GRAFT_INLINE scalar quantized(defining_context c, const scalar& value, const scalar& scale, const scalar& zero_point,
                              bool saturates) {
  const dtype type = c.output(c.port()).type;
  const auto [least, most] = finite_range(type);
  const scalar ratio = value / scale, steps = cast(cast(ratio, ratio.type()), dtype::float32);
  const scalar moved = (is_floating(type) ? steps : round(steps)) + zero_point;
  return cast(saturates || !is_floating(type) ? clamp(moved, least, most) : moved, type);
}

GRAFT_INLINE scalar quantized_product(defining_context c, matmul_spec spec, quantization_ports left,
                                      quantization_ports right) {
  // A list has a number for each row of the left operand, or for each column of the right one.
  return multiplied(c, spec, [&](std::size_t port, const shape& at) {
    const bool is_left = port == spec.left;
    return restored(c, c.load(port, at), is_left ? left : right, port, at, at.size() - (is_left ? 2 : 1));
  });
}

GRAFT_INLINE scalar convolved(defining_context c, const window_spec& spec, window_ports ports, convolution way,
                              std::array<quantization_ports, 2> zero_points) {
  const windows sweep = convolution_windows(c, spec, ports, way);
  const shape image = image_dims(c, ports), index = c.index();
  if (!c.ok() || spec.groups < 1) return {};
  const std::size_t channel = ports.channels_last ? index.size() - 1 : 1, first = ports.channels_last ? 1 : 2;
  const bool spreads = way == convolution::transposed;
  const expr produced = floor_div(c.output_dims()[channel], spec.groups);
  const expr consumed = spreads ? floor_div(image[1], spec.groups) : c.dims(ports.filter)[ports.filter_dim(1)];
  const expr group = spec.groups == 1 ? 0 : floor_div(index[channel], produced);
  shape extents{consumed};
  for (const window& w : sweep) extents.push_back(w.size);

  const scalar sum = c.reduce(reducer::sum, extents, [&](const shape& tap) {
    shape at = with(index, channel, group * consumed + tap[0]), weight = shape::filled(index.size(), 0);
    weight[ports.filter_dim(0)] = spreads ? at[channel] : index[channel];
    weight[ports.filter_dim(1)] = spreads ? index[channel] - group * produced : tap[0];
    condition exists = true;
    for (std::size_t k = 0; k < sweep.size(); ++k) {
      const guarded_position place = spreads ? c.spread_from(index[first + k], tap[k + 1], sweep[k], image[k + 2])
                                             : c.swept_from(index[first + k], tap[k + 1], sweep[k], image[k + 2]);
      at[first + k] = place.position;
      weight[ports.filter_dim(k + 2)] = tap[k + 1];
      exists = exists && place.exists;
    }
    // An integer convolution pads with the zero point of its image.
    const std::size_t filler = zero_points[0].zero_point;
    const scalar x = where(exists, c.load(ports.image, at), c.has(filler) ? c.load(filler, {}, {}) : 0);
    const scalar w = c.load(ports.filter, weight);
    if (is_floating(x.type())) return x * w;
    return restored(c, x, zero_points[0], ports.image, at, channel) *
           restored(c, w, zero_points[1], ports.filter, weight, 0);
  });
  return c.has(ports.bias) ? sum + c.load(ports.bias, {index[channel]}) : sum;
}

GRAFT_INLINE scalar quantized_convolution(defining_context c, const window_spec& spec, channels order) {
  const bool channels_last = order == channels::last;
  const scalar sum = convolved(c, spec, {0, 3, 8, channels_last}, convolution::plain, {{{2}, {5}}});
  const expr channel = channels_last ? c.index().back() : c.index()[1];
  const scalar scale = c.load(1, {}, {}) * parameter_at(c, 4, 3, {channel}, 0);
  return quantized(c, sum * scale, c.load(6, {}, {}), c.load(7, {}, {}));
}

GRAFT_INLINE scalar pooled(defining_context c, const windows& sweep, channels order, reducer how,
                           function_ref<reduced_term(const window_cell&)> term) {
  const std::size_t first = order == channels::last ? 1 : 2;
  shape sizes;
  for (const window& w : sweep) sizes.push_back(w.size);
  return c.reduce(how, sizes, [&](const shape& tap) {
    window_cell cell{c.index(), true, true};
    for (std::size_t k = 0; k < sweep.size(); ++k) {
      const expr extent = c.dims(0)[first + k];
      const guarded_position place = c.swept_from(cell.at[first + k], tap[k], sweep[k], extent);
      cell.at[first + k] = place.position;
      cell.exists = cell.exists && place.exists;
      cell.is_padded = cell.is_padded && place.position < extent + sweep[k].after;
    }
    return term(cell);
  });
}

}  // namespace graft::math
