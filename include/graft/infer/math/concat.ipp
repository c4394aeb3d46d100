#pragma once

#include <graft/infer/math/concat.hpp>

namespace graft::math {

GRAFT_INLINE std::vector<std::size_t> ports_of(node_context c, port_run run) {
  std::vector<std::size_t> out;
  for (std::size_t k = run.first; k + run.trailing < c.input_count(); k += run.step) out.push_back(k);
  return out;
}

namespace detail {
/// onnxruntime skips an empty input whatever its dims, so only inputs that are proved to have elements must agree.
[[nodiscard]] inline expr size_of_filled(node_context c, const std::vector<std::size_t>& ports, std::size_t dim) {
  const expr first = shape(c.input(ports[0]).dims)[dim];
  if (std::ranges::all_of(ports, [&](std::size_t port) { return identical(shape(c.input(port).dims)[dim], first); }))
    return first;
  expr out;
  for (const std::size_t port : ports) {
    const std::span<const expr> dims = c.input(port).dims;
    if (dim < dims.size() && std::ranges::all_of(dims, [](expr size) { return proved(size > 0); }))
      out = c.same(out, dims[dim], "sizes off the axis");
  }
  return out;
}
}  // namespace detail

GRAFT_INLINE void concat_shape(node_context c, std::int64_t given_axis, port_run run) {
  const std::vector<std::size_t> ports = ports_of(c, run);
  if (ports.empty()) return c.invalid({"expected at least one input, found none"});
  const auto ranked = std::ranges::find_if(ports, [&](std::size_t port) { return c.input(port).ranked; });
  shape out = c.dims(ranked != ports.end() ? *ranked : ports[0]);
  const std::size_t axis = c.axis(given_axis, out.size());
  out[axis] = 0;
  const bool reports = c.space().purpose() == analysis_purpose::report;
  for (const std::size_t port : ports) {
    const shape dims = c.input(port).ranked ? c.dims(port, out.size(), out.size()) : shape();
    // A cache comes first. A report knows one only if it is a graph input, and so can afford to look at all ports.
    if (ports.size() > 1 && (reports || port == ports[0])) c.allow_empty(port, axis);
    out[axis] += dims[axis];
    for (std::size_t k = 0; reports && k < out.size(); ++k)
      if (k != axis) out[k] = c.same(out[k], dims[k], "sizes off the axis");
  }
  for (std::size_t k = 0; !reports && k < out.size(); ++k)
    if (k != axis) out[k] = detail::size_of_filled(c, ports, k);
  fact joined_tensor = c.space().tensor_of(c.output(0).type, out);
  const auto is_coordinate = [&](std::size_t port) {
    return c.input(port).least().known() && !c.input(port).dims.empty() && identical(c.input(port).dims.back(), 1);
  };
  if (axis + 1 == out.size() && std::ranges::all_of(ports, is_coordinate)) {
    std::vector<expr> pairs;
    for (const std::size_t port : ports) pairs.insert(pairs.end(), {c.input(port).least(), c.input(port).most()});
    joined_tensor.extremes = c.space().keep<expr>(pairs);
  }
  c.set(0, joined_tensor);
}

GRAFT_INLINE void concat_elements(node_context c, std::int64_t given_axis, port_run run) {
  concat_shape(c, given_axis, run);
  const shape dims = c.output(0).dims;
  const std::span<element> out = c.set_value(0, dims);
  if (out.empty()) return;
  const std::size_t rows = to_index(product(part_of(dims, 0, c.axis(given_axis, dims.size()))).offset());
  std::size_t column = 0;
  for (const std::size_t port : ports_of(c, run)) {
    const std::size_t width = to_index(c.space().refreshed(c.input(port)).count().value_or(0)) / rows;
    if (!c.input(port).count() || column + width > out.size() / rows)
      return c.unsupported({"input ", port, " is not a small tensor"});
    for (std::size_t k = 0; c.has_value(port) && k < rows * width; ++k)
      out[k / width * (out.size() / rows) + column + k % width] = c.value(port)[k];
    column += width;
  }
  expr ceiling = 0;
  for (const std::size_t port : ports_of(c, run))
    if (!c.has_value(port) || !std::ranges::all_of(c.value(port), &element::known))
      ceiling = max(ceiling, c.input(port).ceiling);
  if (!identical(ceiling, 0)) c.set_ceiling(0, ceiling);
}

GRAFT_INLINE std::vector<expr> listed_sizes(node_context c, std::size_t port) {
  std::vector<expr> out(c.output_count());
  if (c.has_value(port)) out.resize(c.value(port).size());
  for (std::size_t k = 0; c.has_value(port) && k < out.size(); ++k) out[k] = c.value(port)[k].integer();
  return out;
}

GRAFT_INLINE std::vector<expr> equal_sizes(node_context c, expr total, bool ragged) {
  const std::int64_t count = to_signed(c.output_count());
  if (!ragged)
    c.require(equal(floor_mod(total, count), 0),
              {"expected a size that divides into ", count, " pieces, found ", total});
  std::vector<expr> out(c.output_count(), ragged ? ceil_div(total, count) : floor_div(total, count));
  if (ragged && count > 0) out.back() = total - out[0] * (count - 1);
  return out;
}

GRAFT_INLINE void split_shape(node_context c, const split_plan& plan) {
  const shape dims = c.dims(plan.source);
  c.check(plan.sizes.size() == c.output_count(), {"expected ", c.output_count(), " sizes, found ", plan.sizes.size()});
  expr total = 0;
  for (std::size_t k = 0; k < plan.sizes.size(); ++k) {
    c.require(plan.sizes[k] >= 0, {"expected a size, found ", plan.sizes[k]});
    total += plan.sizes[k];
    c.set(k, with(dims, plan.axis, plan.sizes[k]));
  }
  c.require(equal(total, dims[plan.axis]), {"expected sizes that add up to ", dims[plan.axis], ", found ", total});
}

GRAFT_INLINE void split_elements(node_context c, const split_plan& plan) {
  split_shape(c, plan);
  const dense in(c, plan.source);
  std::int64_t offset = 0;
  for (std::size_t k = 0; k < plan.sizes.size() && c.ok(); ++k) {
    if (!plan.sizes[k].is_constant()) return c.unsupported({"the sizes are not constant"});
    fill(c, k, [&](position at) {
      at[plan.axis] += offset;
      return at[plan.axis] < in.dims()[plan.axis] ? in(at) : element();
    });
    offset += plan.sizes[k].offset();
  }
}

GRAFT_INLINE padding padding_of(node_context c, const expr_list& amounts, const integer_list& axes,
                                std::string_view mode) {
  padding out{shape::filled(c.rank(0), 0), shape::filled(c.rank(0), 0), mode};
  c.check(amounts.size() == 2 * axes.size(), {"expected ", 2 * axes.size(), " pads, found ", amounts.size()});
  for (std::size_t k = 0; k < axes.size(); ++k) {
    out.before[to_index(axes[k])] = amounts[k];
    out.after[to_index(axes[k])] = amounts[k + axes.size()];
  }
  return out;
}

GRAFT_INLINE void pad_shape(node_context c, const padding& pads) {
  shape out = c.dims(0);
  for (std::size_t k = 0; k < out.size(); ++k) {
    out[k] += pads.before[k] + pads.after[k];
    c.require(out[k] >= 0, {"expected pads that leave a size, found ", out[k]});
  }
  c.set(0, out);
}

GRAFT_INLINE void pad_elements(node_context c, const padding& pads, element filler) {
  pad_shape(c, pads);
  if (pads.mode != "constant") c.unsupported({"only constant padding is followed"});
  for (const expr amount : pads.before)
    if (!amount.is_constant() || std::abs(amount.offset()) > 1 << 30) c.unsupported({"the pads are not constant"});
  const dense in(c, 0);
  fill(c, 0, [&](position at) {
    for (std::size_t k = 0; k < at.size(); ++k) {
      at[k] -= pads.before[k].offset();
      if (at[k] < 0 || at[k] >= in.dims()[k]) return filler;
    }
    return in(at);
  });
}

}  // namespace graft::math
