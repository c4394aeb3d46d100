#pragma once

#include <graft/define/numbers.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/reductions.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/pad/rule.hpp>
#include <graft/rewrite/formulas.hpp>

namespace graft {

GRAFT_INLINE value_id padding_context::filled(std::size_t port, double filler) const {
  std::vector<std::size_t> all(rank(port));
  std::iota(all.begin(), all.end(), 0);
  return host_->filled(op_->inputs[port], all, filler);
}

GRAFT_INLINE value_list padding_context::add_copy(const std::map<std::size_t, value_id>& replaced,
                                                  const attribute_list& changed) const {
  node copy = *op_;
  copy.inputs.resize(std::max(copy.inputs.size(), replaced.empty() ? 0 : replaced.rbegin()->first + 1));
  for (std::size_t port = 0; port < copy.inputs.size(); ++port)
    copy.inputs[port] = replaced.contains(port) ? replaced.at(port) : operand(port);
  for (const attribute& entry : changed) copy.attributes.set(entry.name, entry.value);
  for (value_id& made : copy.outputs) made = made != value_id::none ? writer().new_value(copy.type) : made;
  value_list outputs = copy.outputs;
  writer().insert(std::move(copy));
  return outputs;
}

GRAFT_INLINE void padding_context::give_all(const value_list& made) const {
  for (std::size_t port = 0; port < made.size(); ++port)
    give(port, {made[port], writer().sizes().stored_dims(output(port).dims)});
}

namespace math {

namespace detail {
[[nodiscard]] inline value_id count_of_ones(indexed_writer& out, value_id ones) {
  return out.shared<onnx::ReduceSum>({ones}, {{"keepdims", 0}});
}

/// The flat positions at which an input is not 0, as many as a dim of the size `count` stores. Each scatters itself to
/// the place that a running sum gives it. The others go to a place before the first, and those too many to one behind.
[[nodiscard]] inline value_id chosen_positions(padding_context c, std::size_t port, expr count) {
  indexed_writer& out = c.writer();
  const indexed flags =
      out.converted(indexed_writer::with_indices(c.operand(port), c.input(port), c.space().symbols), dtype::boolean);
  const expr all = product(c.stored_dims(port)), most = c.stored(count);
  const value_id ones =
      out.reshaped(out.converted(out.filled(flags, flags.axes, 0, junk_kind::any), dtype::int64).value, {all});
  c.decide(count, count_of_ones(out, ones));
  const value_id ranks = out.shared<onnx::Mul>({out.shared<onnx::CumSum>({ones, out.number(0)}), ones});
  const value_id places = out.shared<onnx::Min>({ranks, out.number(most + 1)});
  const value_id zeros = out.shared<onnx::Expand>({out.number(0), out.list({most + 2})});
  return out.sliced(out.shared<onnx::ScatterElements>({zeros, places, out.counting(all)}), 0, 1, most + 1);
}

/// The least extent from `least` on that is scaled alike in float32, as runtimes compute, and in float64, as onnx
/// infers. Unknown if none is near.
[[nodiscard]] inline expr undisputed_extent(expr least, double scale) {
  constexpr std::int64_t farthest = 64;
  for (std::int64_t extent = least.offset(); extent < least.offset() + farthest; ++extent)
    if (identical(scaled_size(extent, scale), static_cast<std::int64_t>(static_cast<double>(extent) * scale)))
      return extent;
  return {};
}
}  // namespace detail

GRAFT_INLINE void pad_recurrence(padding_context c, std::size_t time, bool runs_forward) {
  constexpr std::size_t lengths = 4;
  const bool gives_states = c.output(1).present() || c.output(2).present();
  if (!c.is_padded(c.dims(0)[time]) || (runs_forward && !gives_states && !c.has(lengths))) return;
  indexed_writer& out = c.writer();
  const value_id steps = out.converted(out.formula(c.dims(0)[time]), dtype::int32).value;
  c.give_all(c.add_copy(
      {{lengths, c.has(lengths) ? c.filled(lengths, 0)
                                : out.shared<onnx::Expand>({steps, out.list({c.stored_dims(0)[1 - time]})})}}));
}

GRAFT_INLINE void pad_range(padding_context c) {
  indexed_writer& out = c.writer();
  if (!is_floating(c.type(0))) return;
  const auto scalar_at = [&](std::size_t port) { return out.reshaped(c.operand(port), {}); };
  const value_id steps = out.shared<onnx::Div>({out.shared<onnx::Sub>({scalar_at(1), scalar_at(0)}), scalar_at(2)});
  c.decide(c.output(0).dims[0],
           out.shared<onnx::Max>({emit_cast(out, out.shared<onnx::Ceil>({steps}), dtype::int64), out.number(0)}));
}

/// With a scale such as 1.3, the last bit of a coordinate decides which position is the nearest, and runtimes differ in
/// it. So the node stays, and its padding repeats the last true position. That needs coordinates in which no size
/// occurs.
GRAFT_INLINE void pad_resize(padding_context c, const resize_spec& spec) {
  const resize_plan plan = plan_resize(c, spec);
  for (std::size_t dim = 0; dim < c.rank(0) && truncates(c, spec, plan); ++dim)
    if (c.is_padded(c.dims(0)[dim]) && !identical(c.dims(0)[dim], plan.dims[dim]))
      return c.unsupported({"it interpolates integers, which other nodes would round differently"});
  const bool takes_first_if_single = spec.coordinates == "pytorch_half_pixel";
  if (spec.mode != "nearest" || has_sizes(c, spec) ||
      (spec.coordinates != "half_pixel" && spec.coordinates != "asymmetric" && !takes_first_if_single))
    return;
  const condition copies = is_copied(c, spec, plan);
  if (std::ranges::all_of(plan.scales, keeps_ties_exact) || std::ranges::count(plan.scales, 0) > 0 || proved(copies))
    return;
  const shape dims = c.dims(0);
  shape fed_dims = c.stored_dims(0), made_dims = fed_dims;
  for (std::size_t dim = 0; dim < dims.size(); ++dim) {
    if (plan.scales[dim] == 1) continue;
    fed_dims[dim] = detail::undisputed_extent(fed_dims[dim], plan.scales[dim]);
    made_dims[dim] = scaled_size(fed_dims[dim], plan.scales[dim]);
    if (!proved(made_dims[dim] > 0)) return;
  }

  indexed_writer& out = c.writer();
  // The input, with each resized dim as long as in `extents`.
  const auto with_edges = [&](const shape& extents) {
    value_id value = c.operand(0);
    for (std::size_t dim = 0; dim < dims.size(); ++dim) {
      if (plan.scales[dim] == 1 || (!c.is_padded(dims[dim]) && identical(dims[dim], extents[dim]))) continue;
      const expr reached = takes_first_if_single ? select(plan.dims[dim] == 1, 1, dims[dim]) : dims[dim];
      value = out.shared<onnx::Gather>({value, out.clamped(out.counting(extents[dim]), reached)},
                                       {{"axis", to_signed(dim)}});
    }
    return value;
  };
  indexed made{c.add_copy({{0, with_edges(fed_dims)}})[0], c.type(0)};
  if (!refuted(copies)) made = out.chosen(out.formula(copies.form()), {with_edges(made_dims), made.type}, made);
  c.give(0, {made.value, made_dims});
}

GRAFT_INLINE void pad_nonzero(padding_context c) {
  if (c.rank(0) == 0 || !is_portable(c.type(0))) return c.unsupported({"its input is a scalar, or has no numbers"});
  indexed_writer& out = c.writer();
  const expr count = c.output(0).dims[1];
  const shape dims = c.stored_dims(0);
  shape strides;
  for (std::size_t dim = 0; dim < dims.size(); ++dim) strides.push_back(product(part_of(dims, dim + 1)));
  const auto column = [&](const shape& numbers) { return out.reshaped(out.list(numbers), {numbers.size(), 1}); };
  const value_id rows = out.shared<onnx::Div>({detail::chosen_positions(c, 0, count), column(strides)});
  c.give_all({out.shared<onnx::Mod>({rows, column(dims)})});
}

GRAFT_INLINE void pad_compress(padding_context c, std::optional<std::size_t> axis) {
  indexed_writer& out = c.writer();
  if (!axis && c.is_padded(product(part_of(c.dims(0), 1))))
    return c.unsupported({"it has no axis, and flattens a padded dim"});
  const shape dims = axis ? c.stored_dims(0) : shape{product(c.stored_dims(0))};
  const std::size_t along = axis.value_or(0);
  const value_id places = out.clamped(detail::chosen_positions(c, 1, c.output(0).dims[along]), dims[along]);
  c.give_all({out.shared<onnx::Gather>({out.reshaped(c.operand(0), dims), places}, {{"axis", to_signed(along)}})});
}

/// Of equal elements TopK takes the first, so padding never comes before the data.
GRAFT_INLINE void pad_top_k(padding_context c, std::size_t axis, bool takes_largest) {
  const double loser = neutral_number(takes_largest ? reducer::max : reducer::min, c.type(0)).real;
  const shape dims = c.output(0).dims;
  const expr count = min(c.stored(dims[axis]), c.stored_dims(0)[axis]);
  const value_list made = c.add_copy({{0, c.filled(0, axis, loser)}, {1, c.writer().list({count})}}, {{"sorted", 1}});
  for (std::size_t port = 0; port < made.size(); ++port)
    c.give(port, {made[port], with(c.stored_dims(0), axis, count)});
}

/// No nodes of fixed shapes do its work, so its own result is the one value that keeps a dynamic size.
GRAFT_INLINE void pad_suppression(padding_context c) {
  indexed_writer& out = c.writer();
  const value_id least_score =
      c.has(4) ? c.operand(4) : out.literal(finite_range(dtype::float32).first, dtype::float32);
  const value_id selected = c.add_copy({{0, c.filled(0, 0)}, {1, c.filled(1, -HUGE_VAL)}, {4, least_score}})[0];
  const expr count = c.output(0).dims[0], most = c.stored(count);
  const value_id classes = out.shared<onnx::Gather>({selected, out.number(1)}, {{"axis", 1}});
  c.decide(count, detail::count_of_ones(
                      out, out.shared<onnx::Min>({out.shared<onnx::Add>({classes, out.number(1)}), out.number(1)})));
  const value_id zeros = out.shared<onnx::Expand>({out.number(0), out.list({most, 3})});
  c.give_all(
      {out.shared<onnx::Gather>({out.shared<onnx::Concat>({selected, zeros}, {{"axis", 0}}), out.counting(most)})});
}

/// The updates in padding go to a plane that is added to the data, and is cut off again.
GRAFT_INLINE void pad_scatter(padding_context c, std::optional<std::size_t> axis) {
  indexed_writer& out = c.writer();
  const std::size_t along = axis.value_or(0), depth = axis ? 1 : to_index(c.dims(1, 1).back().constant().value_or(0));
  if (depth == 0) return c.unsupported({"its indices have no fixed number of coordinates"});
  indexed places =
      out.converted(indexed_writer::with_indices(c.filled(1, 0), c.input(1), c.space().symbols), dtype::int64);
  const auto by_coordinate = [&](const shape& numbers) {
    return axis ? out.formula(numbers[0]) : indexed{out.list(numbers), dtype::int64, {places.axes.back()}};
  };
  const shape extents = part_of(c.dims(0), along, along + depth), dims = c.stored_dims(0);
  const indexed is_negative =
      out.converted(out.apply<onnx::Less>({places, out.formula(0)}, dtype::boolean), dtype::int64);
  places = out.apply<onnx::Add>({places, out.apply<onnx::Mul>({is_negative, by_coordinate(extents)})});
  value_id data = c.operand(0);
  const std::optional<indexed> inside = out.inside(places.axes);
  if (inside) {
    const indexed is_outside = out.converted(out.apply<onnx::Not>({*inside}), dtype::int64);
    places = out.apply<onnx::Add>(
        {places, out.apply<onnx::Mul>({is_outside, by_coordinate(with(shape::filled(depth, 0), 0, dims[along]))})});
    data = out.shared<onnx::Concat>({data, out.sliced(data, along, 0, 1)}, {{"axis", to_signed(along)}});
  }
  c.give(0, {c.add_copy({{0, data}, {1, places.value}})[0], with(dims, along, dims[along] + (inside ? 1 : 0))});
}

}  // namespace math

}  // namespace graft
