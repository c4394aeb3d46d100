#pragma once

#include <graft/slice/math/movement.hpp>

namespace graft::math {

GRAFT_INLINE void slice_concat(region_context c, std::int64_t given_axis, port_run run) {
  const std::size_t axis = c.axis(given_axis, c.wanted().size());
  const std::vector<std::size_t> ports = ports_of(c, run);
  for (std::size_t dim = 0; dim < c.wanted().size(); ++dim) {
    std::vector<cut> cuts;
    cuts.reserve(ports.size());
    for (const std::size_t port : ports) cuts.push_back({port, dim});
    if (dim != axis) c.along(axis_kind_of<axis::elementwise>, cuts, dim);
  }
  expr offset = 0;
  for (const std::size_t port : ports) {
    c.need(port, axis, shifted(c.wanted()[axis], -offset));
    offset += c.dims(port)[axis];
  }
}

GRAFT_INLINE void slice_split(region_context c, const split_plan& plan) {
  expr offset = 0;
  for (std::size_t k = 0; k < std::min(c.port(), plan.sizes.size()); ++k) offset += plan.sizes[k];
  for (std::size_t dim = 0; dim < c.wanted().size(); ++dim) {
    if (dim == plan.axis)
      c.need(plan.source, dim, shifted(c.wanted()[dim], offset));
    else
      c.pass(plan.source, dim, dim);
  }
}

GRAFT_INLINE void slice_strided(region_context c, const progressions& plan) {
  for (std::size_t dim = 0; dim < plan.size(); ++dim) {
    const progression along = plan[dim];
    const expr a = along.first + c.wanted()[dim].begin * along.step,
               b = along.first + (c.wanted()[dim].end - 1) * along.step;
    if (identical(along.step, 1) && identical(along.count, c.dims(0)[dim]))
      c.pass(0, dim, dim);
    else
      c.need(0, dim, proved(along.step > 0) ? range{a, b + 1} : range{b, a + 1});
  }
}

GRAFT_INLINE void slice_pad(region_context c, const padding& pads) {
  const shape dims = c.dims(0);
  for (std::size_t dim = 0; dim < dims.size(); ++dim) {
    const expr before = pads.before[dim], after = pads.after[dim], size = dims[dim];
    const range part = shifted(c.wanted()[dim], -before);
    const bool grows = proved(before >= 0 && after >= 0);
    if (identical(before, 0) && identical(after, 0)) {
      c.pass(0, dim, dim);
      continue;
    }
    if (grows && pads.mode != "wrap") {
      const border::kind sees = pads.mode == "edge"       ? border::kind::edge
                                : pads.mode == "reflect"  ? border::kind::reflection
                                : pads.mode == "constant" ? border::kind::constant
                                                          : border::kind::unstated;
      c.along<axis::sliding_window>({{0, dim}}, dim,
                                    {.sweep = {.before = before, .after = after}, .outside = {sees, 2}});
      c.need(0, dim, {0, size});  // a border that repeats the input reaches further than the window
    }
    if (pads.mode == "constant" || proved(part.begin >= 0 && part.end <= size && before <= 0 && after <= 0))
      c.need(0, dim, part);
    else if (grows && pads.mode == "edge")
      c.need(0, dim, {min(part.begin, size - 1), max(part.end, 1)});
    else if (grows && pads.mode == "reflect" && proved(before < size && after < size))
      c.need(0, dim,
             {min(max(part.begin, 1 - part.end), 2 * size - 1 - part.end),
              max(min(part.end, 2 * size - 1 - part.begin), 1 - part.begin)});
    else if (grows && pads.mode == "wrap")
      c.need(0, dim, detail::box_of_run({1, size}, part.begin, part.end - 1)[1]);
  }
}

GRAFT_INLINE void tile_inferer::apply(region_context c) {
  const shape dims = c.dims(0);
  const std::size_t added = c.wanted().size() - dims.size();
  for (std::size_t dim = 0; dim < dims.size(); ++dim) {
    const range part = c.wanted()[dim + added];
    if (identical(dims[dim], c.output_dims()[dim + added]))
      c.pass(0, dim, dim + added);
    else
      c.need(0, dim, detail::box_of_run({1, dims[dim]}, part.begin, part.end - 1)[1]);
  }
}

GRAFT_INLINE void expand_inferer::apply(region_context c) {
  const shape dims = c.dims(0);
  const std::size_t added = c.wanted().size() - dims.size();
  for (std::size_t dim = 0; dim < dims.size(); ++dim) {
    if (identical(dims[dim], c.output_dims()[dim + added]))
      c.along<axis::element_with_shape_value>({{0, dim}}, dim + added);
    else
      c.broadcast({{0, dim}}, dim + added);
  }
  for (std::size_t dim = 0; dim < added; ++dim) c.along<axis::element_with_shape_value>({}, dim);
}

GRAFT_INLINE void need_indexed(region_context c, std::size_t axis, const region& part) {
  const expr extent = c.dims(0)[axis];
  if (!c.has_value(1)) {
    if (proved(c.input(1).least() >= 0)) c.need(0, axis, {c.input(1).least(), c.input(1).most() + 1});
    return;
  }
  const dense indices(c, 1);
  position at = position::filled(part.size(), 0);
  std::optional<range> covered;
  for (const element item : c.value(1)) {
    bool inside = true;
    for (std::size_t k = 0; k < at.size(); ++k)
      inside = inside && !refuted(part[k].begin <= at[k] && at[k] < part[k].end);
    const expr index = select(item.integer() < 0, item.integer() + extent, item.integer());
    if (inside) covered = hull(covered.value_or(range{index, index + 1}), {index, index + 1});
    advance(at, indices.dims());
  }
  c.need(0, axis, covered.value_or(range{0, 0}));
}

GRAFT_INLINE void slice_gather(region_context c, std::int64_t given_axis) {
  const std::size_t axis = c.axis(given_axis, c.rank(0)), spread = c.rank(1);
  if (!c.ok()) return;
  for (std::size_t dim = 0; dim < c.rank(0); ++dim)
    if (dim != axis) c.pass(0, dim, dim < axis ? dim : dim + spread - 1);
  for (std::size_t dim = 0; dim < spread; ++dim) c.pass(1, dim, axis + dim);
  need_indexed(c, axis, std::span(c.wanted().begin() + axis, spread));
}

GRAFT_INLINE void slice_take(region_context c, std::int64_t given_axis) {
  const std::size_t axis = c.axis(given_axis, c.rank(0));
  for (std::size_t dim = 0; dim < c.rank(0); ++dim) {
    if (dim == axis)
      c.pass(1, dim, dim);
    else
      c.along<axis::elementwise>({{0, dim}, {1, dim}}, dim);
  }
  need_indexed(c, axis, c.wanted());
}

GRAFT_INLINE void slice_gather_nd(region_context c, std::int64_t batch_dims) {
  const std::size_t batch = c.axis(batch_dims, c.rank(1)), outer = c.rank(1) - 1, depth = index_depth(c, batch);
  if (!c.ok()) return;
  for (std::size_t dim = 0; dim < outer; ++dim) {
    if (dim < batch)
      c.along<axis::elementwise>({{0, dim}, {1, dim}}, dim);
    else
      c.pass(1, dim, dim);
  }
  for (std::size_t dim = batch + depth; dim < c.rank(0); ++dim) c.pass(0, dim, dim - batch - depth + outer);
  for (std::size_t k = 0; k < depth && c.has_value(1); ++k) {
    region part = std::span(c.wanted().begin(), outer);
    part.push_back({to_signed(k), to_signed(k) + 1});
    need_indexed(c, batch + k, part);
  }
}

}  // namespace graft::math
