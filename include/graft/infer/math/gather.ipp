#pragma once

#include <graft/infer/math/gather.hpp>

namespace graft::math {

GRAFT_INLINE void require_indices_inside(node_context c, expr extent, std::pair<expr, expr> reach) {
  const auto [least, most] = reach;
  if (!least.known() || !c.input(1).ranked) return;
  c.require(equal(product(c.dims(1)), 0) || (least >= -extent && most < extent),
            {"expected indices inside a dim of ", extent, ", found ", least, " to ", most});
}

GRAFT_INLINE std::int64_t position_of(element index, std::int64_t extent) {
  const std::int64_t at = index.integer().constant().value_or(extent);
  return at < -extent || at >= extent ? -1 : at < 0 ? at + extent : at;
}

GRAFT_INLINE element pick(const dense& data, position at, std::size_t axis, element index) {
  constexpr std::int64_t longest_select = 8;
  const std::int64_t extent = data.dims()[axis];
  at[axis] = position_of(index, extent);
  if (at[axis] >= 0) return data(at);
  if (extent > longest_select || !index.integer().known() || index.integer().is_constant()) return {};
  element out;
  for (at[axis] = 0; at[axis] < extent; ++at[axis])
    out = at[axis] == 0 ? data(at) : choose(equal(floor_mod(index.integer(), extent), at[axis]), data(at), out);
  return out;
}

GRAFT_INLINE void gather_shape(node_context c, std::int64_t given_axis) {
  const shape data = c.dims(0);
  const std::size_t axis = c.axis(given_axis, data.size());
  require_indices_inside(c, data[axis], extremes(c, 1));
  c.set(0, joined(joined(part_of(data, 0, axis), c.dims(1)), part_of(data, axis + 1)));
}

GRAFT_INLINE void gather_elements(node_context c, std::int64_t given_axis) {
  gather_shape(c, given_axis);
  const dense data(c, 0), indices(c, 1);
  const std::size_t axis = c.axis(given_axis, data.dims().size()), spread = indices.dims().size();
  fill(c, 0, [&](const position& at) {
    position source = std::span(at.begin(), axis);
    source.push_back(0);
    source.append(std::span(at.begin() + axis + spread, at.end()));
    return pick(data, source, axis, indices(std::span(at.begin() + axis, spread)));
  });
}

GRAFT_INLINE std::size_t check_index_tensor(node_context c, std::int64_t given_axis) {
  const shape data = c.dims(0), indices = c.dims(1, data.size(), data.size());
  const std::size_t axis = c.axis(given_axis, data.size());
  for (std::size_t k = 0; k < data.size(); ++k)
    if (k != axis)
      c.require(indices[k] <= data[k],
                {"expected indices no larger than the data off the axis, found ", indices, " and ", data});
  require_indices_inside(c, data[axis], extremes(c, 1));
  return axis;
}

GRAFT_INLINE void take_shape(node_context c, std::int64_t given_axis) {
  if (c.input(0).ranked) check_index_tensor(c, given_axis);
  c.set(0, c.dims(1));
}

GRAFT_INLINE void take_elements(node_context c, std::int64_t given_axis) {
  take_shape(c, given_axis);
  const dense data(c, 0), indices(c, 1);
  const std::size_t axis = c.axis(given_axis, data.dims().size());
  fill(c, 0, [&](const position& at) { return pick(data, at, axis, indices(at)); });
}

GRAFT_INLINE std::size_t index_depth(node_context c, std::size_t batch) {
  const expr depth = c.dims(1, batch + 1).back();
  if (!depth.is_constant()) c.unsupported({"the rank depends on ", depth});
  c.check(to_index(depth.offset()) <= c.dims(0, batch).size() - batch,
          {"expected indices of at most ", c.rank(0) - batch, " coordinates, found ", depth});
  return c.ok() ? to_index(depth.offset()) : 0;
}

GRAFT_INLINE void gather_nd_shape(node_context c, std::int64_t batch_dims) {
  const std::size_t batch = c.axis(batch_dims, c.rank(1));
  const std::size_t depth = index_depth(c, batch);
  const std::span<const expr> pairs =
      depth > 1 && c.input(1).extremes.size() == 2 * depth ? c.input(1).extremes : std::span<const expr>();
  if (depth == 1) require_indices_inside(c, c.dims(0)[batch], extremes(c, 1));
  for (std::size_t k = 0; k < pairs.size() / 2; ++k)
    require_indices_inside(c, c.dims(0)[batch + k], {pairs[2 * k], pairs[2 * k + 1]});
  c.set(0, joined(part_of(c.dims(1), 0, c.rank(1) - 1), part_of(c.dims(0), batch + depth)));
}

GRAFT_INLINE std::optional<position> locate_nd(const dense& data, const dense& indices, const position& at,
                                               std::size_t batch) {
  const std::size_t outer = indices.dims().size() - 1;
  position source = std::span(at.begin(), batch), index = std::span(at.begin(), outer);
  for (index.push_back(0); index[outer] < indices.dims()[outer]; ++index[outer])
    source.push_back(position_of(indices(index), data.dims()[source.size()]));
  source.append(std::span(at.begin() + outer, at.end()));
  return source.contains(-1) ? std::nullopt : std::optional(source);
}

GRAFT_INLINE void gather_nd_elements(node_context c, std::int64_t batch_dims) {
  gather_nd_shape(c, batch_dims);
  const dense data(c, 0), indices(c, 1);
  fill(c, 0, [&](const position& at) {
    const std::optional<position> source = locate_nd(data, indices, at, c.axis(batch_dims, c.rank(1)));
    return source ? data(*source) : element();
  });
}

GRAFT_INLINE void scatter(node_context c, std::string_view reduction,
                          function_ref<std::optional<position>(const position&)> locate) {
  const binary_function merge = reduction == "add"   ? add
                                : reduction == "mul" ? multiply
                                : reduction == "max" ? larger
                                : reduction == "min" ? smaller
                                                     : nullptr;
  if (merge == nullptr && reduction != "none") return c.unsupported({"its reduction is ", printable(reduction)});
  const dense data(c, 0), updates(c, 2);
  if (!c.space().small_count(c.dims(2))) c.unsupported({"the updates are not a small tensor"});
  const std::span<element> out = c.set_value(0, c.dims(0));
  if (out.empty()) return;
  if (c.has_value(0)) std::copy(c.value(0).begin(), c.value(0).end(), out.begin());
  position at = position::filled(updates.dims().size(), 0);
  for (bool more = !updates.dims().contains(0); more; more = advance(at, updates.dims())) {
    const std::optional<position> target = locate(at);
    if (!target) return c.unsupported({"the indices are not constant"});
    std::int64_t flat = 0;
    for (std::size_t k = 0; k < target->size(); ++k) flat = flat * data.dims()[k] + (*target)[k];
    element& cell = out[to_index(flat)];
    cell = merge != nullptr ? merge(cell, updates(at), c.type(0)) : updates(at);
  }
}

GRAFT_INLINE void put_shape(node_context c, std::int64_t given_axis) {
  if (c.input(1).ranked) {
    check_index_tensor(c, given_axis);
    expect_dims(c, 2, c.dims(1));
  }
  c.set(0, c.dims(0));
}

GRAFT_INLINE void put_elements(node_context c, std::int64_t given_axis, std::string_view reduction) {
  put_shape(c, given_axis);
  const dense data(c, 0), indices(c, 1);
  const std::size_t axis = c.axis(given_axis, data.dims().size());
  scatter(c, reduction, [&](position at) {
    at[axis] = position_of(indices(at), data.dims()[axis]);
    return at[axis] >= 0 ? std::optional(at) : std::nullopt;
  });
}

GRAFT_INLINE void scatter_nd_elements(node_context c, std::string_view reduction) {
  gather_nd_shape(c, 0);
  expect_dims(c, 2, c.output(0).dims);
  const dense data(c, 0), indices(c, 1);
  scatter(c, reduction, [&](const position& at) { return locate_nd(data, indices, at, 0); });
}

GRAFT_INLINE void one_hot_shape(node_context c, std::int64_t given_axis, expr depth) {
  shape out = c.dims(0);
  c.require(depth >= 1, {"expected a positive depth, found ", depth});
  out.insert(c.axis(given_axis, out.size() + 1), depth);
  c.set(0, out);
}

GRAFT_INLINE void one_hot_elements(node_context c, std::int64_t given_axis, element on, element off,
                                   function_ref<expr(expr, expr)> place) {
  if (!c.output(0).ranked) return;
  const std::size_t axis = c.axis(given_axis, c.rank(0) + 1);
  const expr depth = c.output(0).dims[axis];
  const dense indices(c, 0);
  fill(c, 0, [&](position at) {
    const std::int64_t own = at[axis];
    at.erase(axis);
    return choose(equal(place(cast(indices(at), c.type(0), dtype::int64).integer(), depth), own), on, off);
  });
}

}  // namespace graft::math
