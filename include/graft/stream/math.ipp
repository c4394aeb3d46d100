#pragma once

#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/movement.hpp>
#include <graft/ops/onnx/reductions.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/stream/math.hpp>
#include <graft/stream/rule.hpp>

namespace graft::math {

namespace detail {
/// False for a number that is not known.
[[nodiscard]] inline bool is_at_least(std::optional<std::int64_t> number, std::int64_t least) {
  return number >= least;
}

/// Input 0, if time runs through the same dim of it and of the output.
[[nodiscard]] inline const streamed_value* first_signal(step_context c) {
  const std::optional<std::size_t> dim = c.time_dim();
  return dim ? c.signal({0, *dim}) : nullptr;
}

/// Applies the node to each chunk, where it leaves time alone.
[[nodiscard]] inline streamed_value across_time(step_context c, const streamed_value& source, piece_edits edits) {
  timing when = source;
  when.delay = source.least_delay();
  const value_id made = c.add_copy({{0, source.read(when.current())}}, std::move(edits))[0];
  return c.writer().stored(made, source.type, with(c.output(0).dims, when.dim, when.length), when);
}

/// The edits of a Slice that takes all of one dim.
[[nodiscard]] inline piece_edits slice_all_but(step_context c, const progressions& plan, std::size_t spared) {
  piece_edits edits = c.no_edits();
  edits.inputs = {{1, {}}, {2, {}}, {3, {}}, {4, {}}};
  for (std::size_t dim = 0; dim < plan.size(); ++dim) {
    const progression along = dim == spared ? progression{0, 1, int64_max} : plan[dim];
    const expr stop = along.first + along.count * along.step;
    // A backward slice that takes the first element has no end that counts from the start.
    const std::array<expr, 4> bounds{along.first, proved(stop >= 0) ? stop : select(stop >= 0, stop, -past_any_end),
                                     dim, along.step};
    for (std::size_t k = 0; k < bounds.size(); ++k) edits.inputs[k].elements.push_back(bounds[k]);
  }
  return edits;
}

[[nodiscard]] inline bool cuts_other_dims(step_context c, const progressions& plan, std::size_t time) {
  for (std::size_t dim = 0; dim < plan.size(); ++dim)
    if (dim != time && (!identical(plan[dim].step, 1) || !identical(plan[dim].count, c.dims(0)[dim]))) return true;
  return false;
}

/// The edits of a transposed convolution that crops only `at_end` along time, and the other dims as before.
[[nodiscard]] inline piece_edits spread_uncropped(step_context c, const windows& sweep, std::size_t time,
                                                  std::int64_t at_end) {
  std::vector<std::int64_t> pads(2 * sweep.size()), output_padding(sweep.size());
  for (std::size_t k = 0; k < sweep.size(); ++k) {
    const margins crop =
        k + 2 == time ? margins{0, at_end} : margins{sweep[k].before, cropped_at_end(sweep[k], c.dims(0)[k + 2])};
    if (!crop.before.is_constant() || !crop.after.is_constant())
      c.unsupported({"its padding depends on the size of its input"});
    pads[k] = crop.before.offset();
    pads[k + sweep.size()] = std::max<std::int64_t>(crop.after.offset(), 0);
    output_padding[k] = pads[k + sweep.size()] - crop.after.offset();
  }
  piece_edits edits = c.no_edits();
  edits.attributes.remove("auto_pad");
  edits.attributes.remove("output_shape");
  edits.attributes.set("pads", pads);
  edits.attributes.set("output_padding", output_padding);
  return edits;
}

/// The finished chunk of `spread`, with the tail of the step before. Its own tail goes into a state.
[[nodiscard]] inline value_id overlapped(step_context c, value_id spread, std::size_t dim, std::int64_t tail) {
  stream_writer& out = c.writer();
  stream_state& unfinished = out.add_state(c.type(0), with(c.output(0).dims, dim, tail));
  const value_id overlap = emit<onnx::Add>(out, {unfinished.input, out.slice(spread, dim, {0, tail})});
  const value_id all = out.concat({overlap, out.slice(spread, dim, {tail, int64_max})}, dim);
  unfinished.next = out.slice(all, dim, {-tail, int64_max});
  return out.slice(all, dim, {0, -tail});
}

/// For a node that spreads each position of `source` over a window of its output. `run` does so for one chunk, without
/// cropping. It is told the *tail*, which is how much of that reaches into later chunks, and has to be `overlapped`.
inline void spread_chunks(step_context c, const streamed_value& source, std::size_t dim, const window& w,
                          function_ref<value_id(value_id piece, std::int64_t tail)> run) {
  stream_writer& out = c.writer();
  const std::optional<std::int64_t> before = simplified(w.before).constant(), reach = w.reach().constant();
  if (!reach || !is_at_least(before, 0)) return c.unsupported({"its padding at the start is ", w.before});
  const bool reads_past_end = !proved(c.output(0).dims[dim] + *before <= source.length * w.stride);
  const streamed_value clean = out.padded(source, {1, reads_past_end ? 1 : 0}, source.length + 2);
  const std::int64_t delay = std::max(clean.delay + 1, clean.first_step * clean.chunk);
  const value_id made = run(clean.read({1 - delay, source.chunk}), std::max<std::int64_t>(*reach - w.stride, 0));
  timing when{.dim = dim, .chunk = source.chunk * w.stride, .delay = delay * w.stride + *before};
  when.reach = out.reach_past_ends(source);
  when.reach.history += static_cast<double>(*reach - 1 - *before) * out.pace(when);
  when.reach.look_ahead += static_cast<double>(*before) * out.pace(when);
  c.give(0, made, when);
}

/// A table of positions, such as an embedding, of which the model takes as many rows as the signal is long.
inline void stream_table(step_context c, const progressions& plan, std::size_t dim, std::int64_t start,
                         std::int64_t stride) {
  const std::optional<timing> when = c.own_timing(dim);
  if (!when) return;
  stream_writer& out = c.writer();
  const value_id steps = emit<onnx::Mul>(out, {out.positions(when->chunk, when->current()), out.integers({stride})});
  const value_id rows = out.clamped(emit<onnx::Add>(out, {steps, out.integers({start})}), 0, c.dims(0)[dim] - 1);
  c.give(0, emit<onnx::Gather>(out, {c.add_copy({}, slice_all_but(c, plan, dim))[0], rows}, {{"axis", to_signed(dim)}}),
         *when);
}

/// A fixed number of positions from one end, such as the first or the last one, which a model repeats around the
/// signal.
inline void stream_end(step_context c, const progressions& plan) {
  for (std::size_t dim = 0; dim < plan.size(); ++dim) {
    const streamed_value* source = c.signal({0, dim});
    if (source == nullptr) continue;
    const std::optional<std::int64_t> first = simplified(plan[dim].first).constant(),
                                      back = simplified(source->length - plan[dim].first).constant(),
                                      count = simplified(plan[dim].count).constant();
    if ((!first && !back) || !is_at_least(count, 1) || !identical(plan[dim].step, 1)) continue;
    const streamed_value narrowed =
        cuts_other_dims(c, plan, dim) ? across_time(c, *source, slice_all_but(c, plan, dim)) : *source;
    if (first) return c.give_start(c.writer().shifted(narrowed, *first, narrowed.length - *first), *count);
    c.give_kept(c.writer().slice(c.keep_end(narrowed, *back), dim, {0, *count}));
  }
}
}  // namespace detail

/// The sum so far is put before each piece, so the additions come in the offline order and round alike.
GRAFT_INLINE void stream_running_sum(step_context c, std::size_t dim, bool exclusive) {
  const streamed_value* source = c.signal({0, dim});
  if (source == nullptr) return;
  stream_writer& out = c.writer();
  const carried_value total{source->type, source->dims_of(1)};
  c.recur(*source, dim, std::span(&total, 1), [&](value_id piece, std::int64_t, value_list& state) {
    const value_id sums = emit<onnx::CumSum>(out, {out.concat({state[0], piece}, dim), out.scalar(dim)});
    state[0] = out.slice(sums, dim, {-1, int64_max});
    return out.slice(sums, dim, exclusive ? range{0, -1} : range{1, int64_max});
  });
}

/// The bias is added to what is finished.
GRAFT_INLINE void stream_transposed_convolution(step_context c, const windows& sweep) {
  const streamed_value* source = detail::first_signal(c);
  if (source == nullptr || source->dim < 2) return;
  const std::size_t dim = source->dim;
  const window& w = sweep[dim - 2];
  detail::spread_chunks(c, *source, dim, w, [&](value_id piece, std::int64_t tail) {
    piece_edits edits = detail::spread_uncropped(c, sweep, dim, w.reach().offset() - w.stride - tail);
    if (tail > 0) edits.dropped_inputs.push_back(2);
    const value_id spread = c.add_copy({{0, piece}}, std::move(edits))[0];
    if (tail == 0) return spread;
    const value_id made = detail::overlapped(c, spread, dim, tail);
    const shape by_channel = with(shape::filled(c.rank(0) - 1, 1), 0, c.output(0).dims[1]);
    return c.has(2) ? emit<onnx::Add>(c.writer(), {made, c.writer().reshaped(c.operand(2), by_channel)}) : made;
  });
}

GRAFT_INLINE void stream_overlap_add(step_context c, const windows& blocks) {
  const streamed_value* source = c.signal({0, 2});
  const std::size_t dim = c.time_dim().value_or(0);
  if (source == nullptr || dim < 2) return;
  std::vector<std::int64_t> pads(2 * blocks.size());
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    if (k + 2 == dim) continue;
    if (!identical(blocks[k].steps, 1)) return c.unsupported({"its blocks also move along another dim than time"});
    pads[k] = blocks[k].before.offset();
    pads[k + blocks.size()] = blocks[k].after.offset();
  }
  detail::spread_chunks(c, *source, dim, blocks[dim - 2], [&](value_id piece, std::int64_t tail) {
    const std::int64_t chunk = source->chunk * blocks[dim - 2].stride;
    const shape image = part_of(with(c.output(0).dims, dim, c.writer().stretched(chunk, chunk + tail)), 2);
    piece_edits edits = c.no_edits();
    edits.attributes.set("pads", pads);
    edits.inputs.push_back({1, {image.begin(), image.end()}});
    const value_id spread = c.add_copy({{0, piece}}, std::move(edits))[0];
    return tail > 0 ? detail::overlapped(c, spread, dim, tail) : spread;
  });
}

/// Positions at fixed distances from one end of the signal.
GRAFT_INLINE void stream_gather(step_context c, std::size_t dim) {
  const streamed_value* source = c.signal({0, dim});
  if (source == nullptr || c.time_dim() || !c.has_value(1) || c.value(1).empty()) return;
  std::vector<std::int64_t> places;
  for (const element index : c.value(1)) {
    const expr place = simplified(index.integer()), back = simplified(place - source->length);
    if (!place.is_constant() && back.constant().value_or(0) >= 0) return;
    places.push_back(place.constant().value_or(back.offset()));
  }
  const auto [least, most] = std::ranges::minmax(places);
  if (least < 0 && most >= 0) return;
  stream_writer& out = c.writer();
  const value_id kept = least < 0 ? c.keep_end(*source, -least) : c.keep_start(*source, most + 1);
  const value_id indices = out.reshaped(out.constant(make_vector(places)), c.dims(1));
  c.give_kept(emit<onnx::Gather>(out, {kept, indices}, {{"axis", to_signed(dim)}}));
}

GRAFT_INLINE void stream_padding(step_context c, const padding& pads) {
  const streamed_value* source = detail::first_signal(c);
  if (source == nullptr || (identical(pads.before[source->dim], 0) && identical(pads.after[source->dim], 0))) return;
  stream_writer& out = c.writer();
  const std::size_t dim = source->dim;
  const std::optional<std::int64_t> before = simplified(pads.before[dim]).constant(),
                                    most_after = out.most_of(simplified(pads.after[dim]));
  if (!before) return c.unsupported({"its padding at the start is ", pads.before[dim]});
  if (!most_after) return c.unsupported({"its padding at the end, ", pads.after[dim], ", grows with the signal"});
  if (pads.mode == "wrap") return c.unsupported({"it wraps around, so it needs the whole signal"});

  streamed_value input = *source;
  const shape others = joined(with(pads.before, dim, 0), with(pads.after, dim, 0));
  if (std::ranges::any_of(others, [](expr amount) { return !identical(amount, 0); })) {
    piece_edits edits = c.no_edits();
    edits.inputs.push_back({1, {others.begin(), others.end()}});
    edits.dropped_inputs.push_back(3);
    input = detail::across_time(c, input, std::move(edits));
  }
  if (*before < 0) input = out.shifted(input, -*before, input.length + *before);
  extension how{std::max<std::int64_t>(*before, 0), *most_after};
  if (pads.mode != "constant") how.sees = pads.mode == "edge" ? border::kind::edge : border::kind::reflection;
  if (pads.mode == "constant" && c.has(2) && c.single(2).literal() != 0) how.filler = c.operand(2);
  c.give(0, out.padded(input, how, c.output(0).dims[dim]));
}

GRAFT_INLINE void stream_slice(step_context c, const progressions& plan) {
  const std::optional<std::size_t> dim = c.time_dim();
  if (!dim) return detail::stream_end(c, plan);
  const progression along = plan[*dim];
  const expr extent = c.dims(0)[*dim];
  if (identical(along.step, 1) && identical(along.count, extent)) return;
  // A start is clipped to the extent, but then nothing is taken.
  stream_writer& out = c.writer();
  const std::int64_t start = out.most_of(simplified(along.first)).value_or(-1),
                     stride = along.step.constant().value_or(0);
  const bool is_fixed = identical(along.first, min(extent, start)) || out.most_of(-simplified(along.first)) == -start;
  if (start < 0 || stride < 1 || !is_fixed)
    return c.unsupported({"where it starts depends on the length of the whole signal"});
  if (!c.depends_on_time(extent)) return detail::stream_table(c, plan, *dim, start, stride);
  const streamed_value* source = detail::first_signal(c);
  if (source == nullptr || !c.fits(source->chunk, stride)) return;

  const streamed_value narrowed = detail::cuts_other_dims(c, plan, *dim)
                                      ? detail::across_time(c, *source, detail::slice_all_but(c, plan, *dim))
                                      : *source;
  const streamed_value rest = out.shifted(narrowed, start, along.count);
  if (stride == 1) return c.give(0, rest);
  timing when{.dim = *dim, .chunk = rest.chunk / stride, .reach = rest.reach};
  when.delay = std::max(graft::detail::divide_down(rest.delay, stride), rest.first_step * when.chunk);
  const value_id run = rest.read({-when.delay * stride, rest.chunk - stride + 1});
  c.give(0,
         emit<onnx::Slice>(
             out, {run, out.integers({0}), out.integers({int64_max}), out.integers({*dim}), out.integers({stride})}),
         when);
}

GRAFT_INLINE void stream_concat(step_context c, std::size_t dim) {
  if (c.time_dim() != dim) return;
  std::optional<streamed_value> source;
  std::array<value_list, 2> ends;  // before and after the signal
  std::array<expr, 2> extents{0, 0};
  for (std::size_t port = 0; port < c.input_count(); ++port) {
    if (const streamed_value* own = c.signal({port, dim})) {
      if (source) return c.unsupported({"it puts one signal after another, so it needs the whole first one"});
      source = *own;
      continue;
    }
    const std::size_t side = source ? 1 : 0;
    ends[side].push_back(source ? c.operand_after(port, *source) : c.operand(port));
    extents[side] += c.dims(port)[dim];
  }
  if (!source || !c.ok()) return;
  if (!extents[0].is_constant() || !extents[1].is_constant())
    return c.unsupported({"what it puts around the signal has no fixed length"});
  stream_writer& out = c.writer();
  const auto whole_end = [&](std::size_t side) {
    return ends[side].empty() ? value_id::none : out.concat(ends[side], dim);
  };
  c.give(0, out.framed(*source, whole_end(0), extents[0].offset(), whole_end(1), extents[1].offset()));
}

GRAFT_INLINE void stream_range(step_context c) {
  const value_id start = c.operand(0), delta = c.operand(2);
  const std::optional<timing> when = c.own_timing(0);
  if (!when || !c.ok()) return;
  stream_writer& out = c.writer();
  value_id counts = out.positions(when->chunk, when->current());
  // A guard bounds the length where the numbers pick from a table, and those past the end must not fail there.
  if (const std::int64_t longest = bounds(when->length).hi; longest < limits::float_size)
    counts = out.clamped(counts, int64_min, longest - 1);
  const value_id typed = emit_cast(out, counts, c.type(0));
  c.give(0, emit<onnx::Add>(out, {emit<onnx::Mul>(out, {typed, delta}), start}), *when);
}

}  // namespace graft::math
