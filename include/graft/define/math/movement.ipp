#pragma once

#include <graft/define/math/movement.hpp>

namespace graft::math {

namespace detail {

[[nodiscard]] inline scalar load_from(defining_context c, std::size_t port, const std::vector<scalar>& positions,
                                      shape at) {
  while (at.size() < positions.size() && decompose(positions[at.size()]).kind == scalar_kind::formula)
    at.push_back(decompose(positions[at.size()]).formula);
  if (at.size() >= positions.size() || at.overflowed()) return c.load(port, at);
  return c.lookup(positions[at.size()], c.dims(port)[at.size()],
                  [&](expr place) { return load_from(c, port, positions, joined(at, {place})); });
}

[[nodiscard]] inline std::vector<scalar> as_scalars(const shape& at) { return {at.begin(), at.end()}; }

/// The one of `ports` that holds the position along `axis`. `starts` has one more entry, for the end.
[[nodiscard]] inline scalar side_at(defining_context c, std::size_t axis, std::span<const std::size_t> ports,
                                    std::span<const expr> starts) {
  const expr position = c.index()[axis];
  if (ports.size() == 1) return c.load(ports[0], with(c.index(), axis, position - starts[0]));
  const std::size_t half = ports.size() / 2;
  return where(position < starts[half], side_at(c, axis, ports.first(half), starts),
               side_at(c, axis, ports.subspan(half), starts.subspan(half)));
}

[[nodiscard]] inline scalar from_start(const scalar& position, expr extent) {
  return where(position < 0, position + extent, position);
}

/// The data with all updates for which `hits` holds merged in. The updates that may do so form a box of `extents`.
[[nodiscard]] inline scalar merged_in(defining_context c, std::string_view reduction, const shape& extents,
                                      function_ref<scalar(const shape&)> hits,
                                      function_ref<scalar(const shape&)> update) {
  const scalar own = c.load(0, c.index());
  const auto over_hits = [&](reducer how, const scalar& otherwise) {
    return c.reduce(how, extents, [&](const shape& at) { return where(hits(at), update(at), otherwise); });
  };
  if (reduction == "add") return own + over_hits(reducer::sum, 0);
  if (reduction == "mul") return own * over_hits(reducer::product, 1);
  if (reduction == "max") return max(own, over_hits(reducer::max, own));
  if (reduction == "min") return min(own, over_hits(reducer::min, own));
  if (reduction == "mean") {
    const scalar sum = own + over_hits(reducer::sum, 0);
    const scalar count = 1 + c.reduce(reducer::sum, extents, [&](const shape& at) { return where(hits(at), 1, 0); });
    return (is_floating(sum.type()) ? sum : sum - scalar::of(scalar_function::modulo, sum, count)) / count;
  }
  if (reduction != "none") c.unsupported({"graft does not know the reduction ", quote(reduction)});
  const scalar last =
      c.reduce(reducer::max, extents, [&](const shape& at) { return where(hits(at), flat_position(at, extents), -1); });
  return where(last < 0, own,
               c.lookup(last, product(extents), [&](expr flat) { return update(position_at(flat, extents)); }));
}

}  // namespace detail

GRAFT_INLINE expr flat_position(const shape& at, const shape& dims) {
  expr flat = 0;
  for (std::size_t k = 0; k < dims.size(); ++k) flat = flat * dims[k] + at[k];
  return flat;
}

GRAFT_INLINE shape position_at(expr flat, const shape& dims) {
  if (identical(product(dims), 0)) return shape::filled(dims.size(), 0);
  shape at;
  for (std::size_t k = 0; k < dims.size(); ++k) {
    const expr row = floor_div(flat, product(part_of(dims, k + 1)));
    at.push_back(k == 0 ? row : floor_mod(row, dims[k]));
  }
  return at;
}

GRAFT_INLINE std::pair<std::size_t, std::size_t> equal_groups(const shape& from, const shape& to) {
  for (std::size_t inputs = 1; inputs <= from.size(); ++inputs)
    for (std::size_t outputs = 1; outputs <= to.size(); ++outputs)
      if (identical(product(part_of(from, 0, inputs)), product(part_of(to, 0, outputs)))) return {inputs, outputs};
  return {from.size(), to.size()};
}

GRAFT_INLINE scalar load_at(defining_context c, std::size_t port, const std::vector<scalar>& positions) {
  return detail::load_from(c, port, positions, {});
}

GRAFT_INLINE scalar keeps_order::apply(defining_context c) {
  const shape from = c.dims(0), to = c.output_dims(), index = c.index();
  shape at;
  for (std::size_t next = 0; at.size() < from.size();) {
    if (identical(to.value_or(next, 0), 1)) {
      ++next;
    } else if (identical(from[at.size()], 1) || next >= to.size()) {
      at.push_back(0);
    } else {
      const auto [inputs, outputs] = equal_groups(part_of(from, at.size()), part_of(to, next));
      const expr flat = flat_position(part_of(index, next, next + outputs), part_of(to, next, next + outputs));
      at.append(position_at(flat, part_of(from, at.size(), at.size() + inputs)));
      next += outputs;
    }
  }
  return c.load(0, at);
}

GRAFT_INLINE scalar repeats::apply(defining_context c) {
  const shape dims = c.dims(0), whole = c.output_dims();
  const std::size_t added = whole.size() - dims.size();
  shape at = part_of(c.index(), added);
  for (std::size_t dim = 0; dim < at.size(); ++dim)
    if (!identical(dims[dim], whole[dim + added])) at[dim] = floor_mod(at[dim], dims[dim]);
  return c.load(0, at);
}

GRAFT_INLINE scalar transposed(defining_context c, const integer_list& given) {
  const integer_list order = permutation(c, given);
  shape at = c.index();
  for (std::size_t dim = 0; dim < order.size(); ++dim) at[to_index(order[dim])] = c.index()[dim];
  return c.load(0, at);
}

GRAFT_INLINE scalar concatenated(defining_context c, std::int64_t given_axis, port_run run) {
  const std::size_t axis = c.axis(given_axis, c.output_dims().size());
  const std::vector<std::size_t> ports = ports_of(c, run);
  std::vector<expr> starts{0};
  for (const std::size_t port : ports) starts.push_back(starts.back() + c.dims(port)[axis]);
  return ports.empty() || ports.size() > limits::definition_size ? scalar() : detail::side_at(c, axis, ports, starts);
}

GRAFT_INLINE scalar split_part(defining_context c, const split_plan& plan) {
  shape at = c.index();
  for (std::size_t k = 0; k < std::min(c.port(), plan.sizes.size()); ++k) at[plan.axis] += plan.sizes[k];
  return c.load(plan.source, at);
}

GRAFT_INLINE scalar strided(defining_context c, const progressions& plan, loaded_size first_of) {
  std::vector<scalar> at;
  for (const progression along : plan) {
    const std::size_t dim = at.size();
    const expr moved = c.index()[dim] * along.step;
    at.push_back(along.first.known() ? scalar(unless_empty(along.first, along.count) + moved) : first_of(dim) + moved);
  }
  return load_at(c, 0, at);
}

GRAFT_INLINE scalar strided(defining_context c, const progressions& plan) {
  return strided(c, plan, [](std::size_t) { return scalar(); });
}

GRAFT_INLINE scalar sliced(defining_context c, const progressions& plan, const integer_list& axes) {
  return strided(c, plan, [&](std::size_t dim) {
    const expr extent = c.dims(0)[dim];
    const scalar start = cast(c.load(1, {std::ranges::find(axes, to_signed(dim)) - axes.begin()}), dtype::int64);
    return clamp(detail::from_start(start, extent), 0, extent - 1);
  });
}

GRAFT_INLINE scalar padded(defining_context c, const padding& pads, const scalar& filler, loaded_size before_of) {
  const shape dims = c.dims(0), whole = c.output_dims();
  const bool fills = pads.mode == "constant";
  std::vector<scalar> at;
  condition inside = true;
  std::optional<scalar> loaded_inside;
  for (std::size_t dim = 0; dim < dims.size(); ++dim) {
    const expr size = dims[dim], before = pads.before[dim], after = whole[dim] - size - before;
    if (!before.known()) {
      // Nothing is cropped here, unless the mode is constant.
      const scalar place = scalar(c.index()[dim]) - before_of(dim);
      const auto wrapped = [&](expr period) { return scalar::of(scalar_function::modulo, place, period); };
      if (fills) loaded_inside = loaded_inside.value_or(condition(true)) && place >= 0 && place < size;
      at.push_back(fills                 ? place
                   : pads.mode == "edge" ? clamp(place, 0, size - 1)
                   : pads.mode == "wrap" ? wrapped(size)
                                         : size - 1 - abs(wrapped(max(2 * size - 2, 1)) - (size - 1)));
      continue;
    }
    const expr place = c.index()[dim] - before;
    if (fills || (proved(before <= 0) && proved(after <= 0))) {
      inside = inside && (proved(before <= 0) || place >= 0) && (proved(after <= 0) || place < size);
      at.emplace_back(place);
      continue;
    }
    // What is cropped is gone before the rest is repeated.
    const expr first = max(-before, 0), kept = size - first + min(after, 0), own = place - first;
    at.emplace_back(first + (pads.mode == "edge"   ? clamp(own, 0, kept - 1)
                             : pads.mode == "wrap" ? floor_mod(own, kept)
                                                   : c.reflected(own, kept, max(before, after))));
  }
  const scalar value = load_at(c, 0, at);
  return where(inside, loaded_inside ? where(*loaded_inside, value, filler) : value, filler);
}

GRAFT_INLINE scalar padded(defining_context c, const padding& pads, const scalar& filler) {
  return padded(c, pads, filler, [](std::size_t) { return scalar(); });
}

GRAFT_INLINE scalar from_depth(defining_context c, std::int64_t block, bool channel_major) {
  const auto [n, channel, row, column] = c.index<4>();
  const expr cell = floor_mod(row, block) * block + floor_mod(column, block);
  return c.load(0, {n, channel_major ? channel * block * block + cell : cell * c.output_dims()[1] + channel,
                    floor_div(row, block), floor_div(column, block)});
}

GRAFT_INLINE scalar from_space(defining_context c, std::int64_t block, bool channel_major) {
  const auto [n, channel, row, column] = c.index<4>();
  const expr depth = c.dims(0)[1];
  const shape at = position_at(channel, channel_major ? shape{depth, block, block} : shape{block, block, depth});
  const std::size_t cell = channel_major ? 1 : 0;
  return c.load(0, {n, at[channel_major ? 0 : 2], row * block + at[cell], column * block + at[cell + 1]});
}

GRAFT_INLINE scalar triangle(defining_context c, bool upper) {
  const shape at = c.index();
  const expr offset = at.back() - at[c.dims(0, 2).size() - 2], diagonal = c.has(1) ? c.scalar(1) : 0;
  if (diagonal.known()) return where(upper ? offset >= diagonal : offset <= diagonal, c.load(0, at), 0);
  const scalar loaded = c.load(1, {}, {});
  return where(upper ? loaded <= offset : loaded >= offset, c.load(0, at), 0);
}

GRAFT_INLINE scalar gathered(defining_context c, std::int64_t given_axis) {
  const std::size_t axis = c.axis(given_axis, c.rank(0)), after = axis + c.rank(1);
  const shape at = c.index();
  return c.lookup(c.load(1, part_of(at, axis, after)), c.dims(0)[axis], [&](expr place) {
    return c.load(0, joined(joined(part_of(at, 0, axis), {place}), part_of(at, after)));
  });
}

GRAFT_INLINE scalar taken(defining_context c, std::int64_t given_axis) {
  const std::size_t axis = c.axis(given_axis, c.rank(0));
  return c.lookup(c.load(1, c.index()), c.dims(0)[axis],
                  [&](expr place) { return c.load(0, with(c.index(), axis, place)); });
}

GRAFT_INLINE scalar gathered_nd(defining_context c, std::int64_t batch_dims) {
  const std::size_t batch = c.axis(batch_dims, c.rank(1)), outer = c.rank(1) - 1, depth = index_depth(c, batch);
  if (!c.ok()) return {};
  std::vector<scalar> at = detail::as_scalars(part_of(c.index(), 0, batch));
  for (std::size_t k = 0; k < depth; ++k) at.push_back(c.load(1, joined(part_of(c.index(), 0, outer), {k})));
  for (const expr index : part_of(c.index(), outer)) at.emplace_back(index);
  return load_at(c, 0, at);
}

GRAFT_INLINE scalar put(defining_context c, std::int64_t given_axis, std::string_view reduction) {
  const std::size_t axis = c.axis(given_axis, c.rank(0));
  const shape at = c.index(), written = c.dims(1);
  condition is_written = written[axis] > 0;
  for (std::size_t dim = 0; dim < at.size(); ++dim) is_written = is_written && (dim == axis || at[dim] < written[dim]);
  const auto hits = [&](const shape& k) {
    return detail::from_start(cast(c.load(1, with(at, axis, k[0])), dtype::int64), c.dims(0)[axis]) == at[axis];
  };
  const auto update = [&](const shape& k) { return c.load(2, with(at, axis, k[0])); };
  return where(is_written, detail::merged_in(c, reduction, {written[axis]}, hits, update), c.load(0, at));
}

GRAFT_INLINE scalar scattered_nd(defining_context c, std::string_view reduction) {
  const std::size_t depth = index_depth(c, 0);
  const shape at = c.index(), rows = part_of(c.dims(1), 0, c.rank(1) - 1);
  const auto hits = [&](const shape& row) {
    scalar all = condition(true);
    for (std::size_t k = 0; k < depth; ++k) {
      const scalar own = detail::from_start(cast(c.load(1, joined(row, {k})), dtype::int64), c.dims(0)[k]) == at[k];
      all = k == 0 ? own : all && own;
    }
    return all;
  };
  const auto update = [&](const shape& row) { return c.load(2, joined(row, part_of(at, depth))); };
  return detail::merged_in(c, reduction, rows, hits, update);
}

GRAFT_INLINE scalar is_hot(defining_context c, std::int64_t given_axis, bool counts_from_end) {
  const std::size_t axis = c.axis(given_axis, c.rank(0) + 1);
  shape at = c.index();
  at.erase(axis);
  const scalar number = cast(c.load(0, at), dtype::int64);
  return (counts_from_end ? detail::from_start(number, c.output_dims()[axis]) : number) == c.index()[axis];
}

}  // namespace graft::math
