#pragma once

#include <graft/expr/prove.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/stream/detail/growth.hpp>
#include <graft/stream/writer.hpp>

namespace graft {

GRAFT_INLINE stream_writer::stream_writer(const analysis& known, expr time, std::int64_t chunk, bool takes_multiples)
    : graph_writer(known),
      time_(time),
      step_(known.space().fresh("step", symbol_origin::lost, {0, limits::stream_length})),
      checked_length_(known.space().fresh("length", symbol_origin::lost, {0, limits::stream_length})),
      chunk_(chunk),
      length_input_(fresh("stream.length")) {
  stream_state& counter = add_state(dtype::int64, {});
  counter.next = counter.input;
  if (takes_multiples) count_chunks(known);
  counter.next = emit<onnx::Add>(*this, {counter.next, scalar(chunks_)});
  define_symbol(step_, counter.input);
  const value_id length = emit<onnx::Where>(
      *this, {emit<onnx::Less>(*this, {length_input_, scalar(0)}), scalar(limits::stream_length), length_input_});
  define_symbol(time_, length);
  define_symbol(checked_length_, length);
}

/// Every signal has to have the same whole number of chunks.
GRAFT_INLINE void stream_writer::count_chunks(const analysis& known) {
  std::vector<std::pair<expr, std::int64_t>> given;  // for each signal, its positions and its chunk
  for (const declaration& input : known.source().main.inputs) {
    for (std::size_t dim = 0; dim < known[input.value].dims.size(); ++dim) {
      const std::optional<detail::growth> trend = detail::growth::of(simplified(known[input.value].dims[dim]), time_);
      if (!trend || trend->gain() <= 0) continue;
      given.emplace_back(known.space().fresh("given", symbol_origin::lost),
                         std::max<std::int64_t>(chunk_ * trend->gain() / trend->period(), 1));
      define_symbol(given.back().first,
                    emit<onnx::Gather>(*this, {emit<onnx::Shape>(*this, {input.value}), scalar(dim)}));
    }
  }
  if (given.empty()) return;
  const expr whole_chunks = floor_div(given[0].first, given[0].second);
  std::string name = "chunks";
  while (declared_range(known.space().symbols.find_symbol(name)) != interval{1, limits::stream_chunk} &&
         known.space().symbols.find_symbol(name).known())
    name += "_";
  chunks_ = known.space().symbols.symbol(name, {1, limits::stream_chunk});
  define_symbol(chunks_, scalar(whole_chunks));
  condition fits = whole_chunks >= 1;
  for (const auto& [count, own_chunk] : given) fits = fits && count == whole_chunks * own_chunk;
  value_id& count = states_.front().next;
  count = emit<onnx::Add>(*this, {count, reshaped(check(fits, "a whole number of chunks"), {})});
  has_checks_ = true;
}

GRAFT_INLINE std::optional<std::int64_t> stream_writer::most_of(expr amount, std::int64_t step) {
  const std::optional<detail::growth> trend = detail::growth::of(amount, time_);
  if (!trend || trend->gain() != 0) return std::nullopt;
  std::int64_t most = trend->most(step);
  const auto claim = [&] { return not_equal(floor_mod(time_, step), 0) || amount <= most; };
  if (provable(claim())) return most;
  // A short signal may need more than any long one, as where it is padded to a least length.
  constexpr std::int64_t short_lengths = 4096;
  const std::int64_t shortest = detail::divide_up(bounds(time_).lo, step);
  for (std::int64_t count = shortest; count < shortest + short_lengths; ++count)
    most = std::max(most, evaluate(amount, {{std::string(symbol_name(time_)), count * step}}).value_or(most));
  if (!claim().known()) return std::nullopt;
  if (!provable(claim())) assumptions_.push_back(claim());
  return most;
}

GRAFT_INLINE bool stream_writer::is_upper_bound(condition holds) const {
  return provable(holds || !condition(substitute(holds.form(), checked_length_, checked_length_ + 1)));
}

GRAFT_INLINE void stream_writer::check_length(condition holds, std::string_view text) {
  // A signal may never end, so a bound is held against the chunks so far.
  const expr so_far = min(checked_length_, (step_ + chunks_) * chunk_);
  const condition now = is_upper_bound(holds) ? condition(substitute(holds.form(), checked_length_, so_far))
                                              : checked_length_ >= limits::stream_length || holds;
  value_id& count = states_.front().next;
  count = emit<onnx::Add>(*this, {count, reshaped(check(now, text), {})});
  has_checks_ = true;
}

GRAFT_INLINE stream_state& stream_writer::add_state(dtype type, const shape& dims) {
  return states_.emplace_back(stream_state{type, dims, fresh("state")});
}

GRAFT_INLINE std::vector<stream_state> stream_writer::close_states() {
  std::vector<stream_state> out(states_.begin(), states_.end());
  for (const kept_past& past : pasts_) {
    if (past.kept == 0) continue;
    const value_id newest = slice(past.joined, past.when.dim, {-past.kept, int64_max});
    out.push_back({past.type, math::with(past.dims, past.when.dim, past.kept), past.state, newest});
  }
  return out;
}

// Stored values.

GRAFT_INLINE streamed_value stream_writer::stored(value_id current, dtype type, const shape& dims, const timing& when) {
  if (when.is_folded()) return folded(current, type, dims, when);
  kept_past& past = pasts_.emplace_back(kept_past{current, type, dims, when});
  streamed_value out{when, type, dims};
  out.reader = [this, &past](moving_range part) { return read_stored(past, part); };
  return out;
}

GRAFT_INLINE value_id stream_writer::read_stored(kept_past& past, moving_range part) {
  const moving_range current = past.when.current();
  const std::size_t dim = past.when.dim;
  if (part.first == current.first && part.count == current.count) return past.current;
  const std::int64_t stop = part.end() == current.end() ? int64_max : part.end() - current.end();
  if (part.first >= current.first) return slice(past.current, dim, {part.first - current.first, stop});
  if (past.kept == 0) {
    past.state = fresh("state");
    past.joined = concat({past.state, past.current}, dim);
  }
  past.kept = std::max(past.kept, current.first - part.first);
  // A later reader may lengthen the state, so these bounds count from the end.
  return slice(past.joined, dim, {-stretched(current.count, current.end() - part.first), stop});
}

GRAFT_INLINE value_id stream_writer::with_all_earlier(const streamed_value& source, moving_range newest) {
  stream_state& cache = add_state(source.type, source.dims_of(floor_div(time_ * source.chunk, chunk_)));
  if (!pasts_by_chunk_.contains(source.chunk)) {
    const expr size = pasts_by_chunk_[source.chunk] = time_.node()->owner->symbol(
        graft::concat({"past?", source.chunk}), {0, limits::stream_length}, symbol_origin::lost);
    define_symbol(size, emit<onnx::Gather>(*this, {emit<onnx::Shape>(*this, {cache.input}), scalar(source.dim)}));
  }
  cache.growing = {source.dim, source.chunk == chunk_ ? "stream.past" : graft::concat({"stream.past.", source.chunk})};
  return cache.next = concat({cache.input, source.read(newest)}, source.dim);
}

/// Its past is kept unfolded, where time is a dim of its own.
GRAFT_INLINE streamed_value stream_writer::folded(value_id current, dtype type, const shape& dims, const timing& when) {
  const shape open_dims = math::joined(
      math::joined(math::part_of(dims, 0, when.dim), {when.outer, stretched(when.chunk, when.chunk), when.inner}),
      math::part_of(dims, when.dim + 1));
  const streamed_value open =
      stored(reshaped(current, open_dims), type, open_dims, {when.dim + 1, when.chunk, when.delay, when.length});
  streamed_value out{when, type, dims};
  out.reader = [this, current, open, layout = out](moving_range part) {
    const bool is_current = part.first == -layout.delay && part.count == layout.chunk;
    return is_current ? current : reshaped(open.read(part), layout.dims_of(stretched(layout.chunk, part.count)));
  };
  return out;
}

// Views.

GRAFT_INLINE streamed_value stream_writer::repeated(value_id plane, dtype type, const shape& dims, const timing& when) {
  streamed_value out{when, type, dims};
  out.delay = -limits::stream_chunk;  // no position has to wait
  out.views = 1;
  out.uniform = plane;
  out.reader = [this, plane, ones = shape::filled(dims.size(), 1), when](moving_range part) {
    return emit<onnx::Expand>(*this, {plane, integers(math::with(ones, when.dim, stretched(when.chunk, part.count)))});
  };
  return out;
}

GRAFT_INLINE streamed_value stream_writer::shifted(streamed_value source, std::int64_t start, expr length) const {
  source.offset += start;
  source.delay += start;
  source.dims[source.dim] = source.length = length;
  source.reach.history -= static_cast<double>(start) * pace(source);
  source.reach.look_ahead += static_cast<double>(start) * pace(source);
  return source;
}

/// By how many positions a value may be shorter than the chunks so far.
GRAFT_INLINE std::optional<std::int64_t> stream_writer::most_missing(const streamed_value& source) {
  return most_of(floor_div(time_ * source.chunk, chunk_) - source.length, chunk_);
}

GRAFT_INLINE time_reach stream_writer::reach_past_ends(const streamed_value& source) {
  time_reach out = source.reach;
  // With that much, the position before the start counts as a whole one of the input.
  out.history = std::max({out.history, 1 - pace(source), 0.0});
  if (const std::optional<std::int64_t> missing = most_missing(source))
    out.look_ahead = std::max(out.look_ahead, static_cast<double>(*missing) * pace(source));
  return out;
}

/// The delay at which a reader can tell the positions of `source` from the padding after its end.
///
/// A full chunk may be the last one, and only the next step says so. Say that a Slice drops the last 2 positions, and
/// the first chunk has 8. Positions 6 and 7 of the Slice have been computed, but they are padding if the signal ends
/// here. So a reader has to stay 2 behind: as far as the value may be shorter than the chunks so far.
GRAFT_INLINE std::int64_t stream_writer::delay_to_see_end(const streamed_value& source) {
  return std::max(source.delay, most_missing(source).value_or(source.delay));
}

GRAFT_INLINE std::int64_t stream_writer::delay_to_see_end(std::int64_t chunk, expr length) {
  return delay_to_see_end({{.chunk = chunk, .length = length}});
}

GRAFT_INLINE double stream_writer::shortfall(const streamed_value& source) {
  const std::optional<std::int64_t> gap = most_of(time_ * source.chunk - source.length * chunk_);
  return gap ? static_cast<double>(*gap) / static_cast<double>(source.chunk) : std::numeric_limits<double>::infinity();
}

/// A view that starts `before` positions earlier. The caller gives it a reader, which counts as `source` does.
GRAFT_INLINE streamed_value stream_writer::view_of(const streamed_value& source, std::int64_t before, bool passes_end,
                                                   expr length) {
  streamed_value out = source;
  if (passes_end) out.delay = delay_to_see_end(source);
  out.reach = reach_past_ends(source);
  out.offset = 0;
  out.uniform = value_id::none;
  ++out.views;
  return shifted(std::move(out), -before, length);
}

/// Each reader of a view repeats the nodes of all views below it, so a long chain is stored on the way.
GRAFT_INLINE streamed_value stream_writer::shallow(const streamed_value& source) {
  if (source.views < limits::stream_views) return source;
  timing when = source;
  when.delay = source.least_delay();
  return stored(source.read(when.current()), source.type, source.dims, when);
}

GRAFT_INLINE streamed_value stream_writer::padded(const streamed_value& source, const extension& how, expr length) {
  const bool passes_end = how.most_after > 0;
  if (how.before == 0 && !passes_end) return shifted(source, 0, length);
  const streamed_value inner = shallow(source);
  streamed_value out = view_of(inner, how.before, passes_end, length);
  if (how.sees == border::kind::edge || how.sees == border::kind::reflection) {
    const std::int64_t repeated_first = how.sees == border::kind::edge ? 0 : how.before;
    if (how.before > 0)
      out.first_step = std::max(out.first_step, detail::divide_down(inner.delay + repeated_first, inner.chunk));
    const auto depth = [&](std::int64_t repeated, double further) {
      return static_cast<double>(repeated) * pace(inner) + further;
    };
    if (how.before > 0)
      out.reach.at_start = std::max(out.reach.at_start, depth(repeated_first, inner.reach.look_ahead));
    const std::int64_t repeated_last = how.sees == border::kind::edge ? 1 : how.most_after + 1;
    if (passes_end)
      out.reach.at_end = std::max(out.reach.at_end, depth(repeated_last, inner.reach.history) + shortfall(inner));
    out.reader = [this, inner, how](moving_range part) { return mirrored(inner, part, how); };
    return out;
  }
  const bool pads_zeros = how.sees == border::kind::constant && how.filler == value_id::none;
  const bool sees_end_at_once = !passes_end || delay_to_see_end(inner) == inner.delay;
  if (pads_zeros && inner.views == 0 && sees_end_at_once) {
    out.reader = zeroed(inner, passes_end).reader;
  } else {
    out.reader = [this, inner, how](moving_range part) { return masked(inner, part, how); };
  }
  return out;
}

/// Padding fills all arbitrary positions on its side, however few it adds. So this pads by one, and drops that again.
GRAFT_INLINE streamed_value stream_writer::filled_outside(const streamed_value& source, value_id filler) {
  const extension how{.before = 1, .most_after = 1, .filler = filler};
  return shifted(padded(source, how, source.length + 2), 1, source.length);
}

/// A state starts as zeros, so it is enough to mask each chunk once, before it is kept.
GRAFT_INLINE streamed_value stream_writer::zeroed(const streamed_value& source, bool past_end) {
  // A stored value starts without an offset or a negative delay, and a shift adds to both. So this one has no offset.
  if (source.delay == 0 && !past_end) return source;
  const std::tuple key(source.read(source.current()), source.delay, past_end);
  auto& zeroed = zeroed_[source.length];
  if (const auto found = zeroed.find(key); found != zeroed.end()) return found->second;
  const value_id clean = masked(source, source.current(), {source.delay, past_end ? 1 : 0});
  return zeroed[key] = stored(clean, source.type, source.dims, source);
}

GRAFT_INLINE value_id stream_writer::masked(const streamed_value& source, moving_range part, const extension& how) {
  const expr first = step_ * source.chunk + part.first, count = stretched(source.chunk, part.count);
  const auto beside = [&]<class Comparison>(Comparison, expr bound) {
    return emit<Comparison>(*this, {counting(count), integers({bound - first})});
  };
  value_id inside = how.before > 0 ? beside(onnx::Greater{}, -1) : beside(onnx::Less{}, source.length);
  if (how.before > 0 && how.most_after > 0)
    inside = emit<onnx::And>(*this, {inside, beside(onnx::Less{}, source.length)});
  if (source.is_folded())
    inside = emit<onnx::Expand>(*this, {reshaped(inside, {count, 1}), integers({source.outer, count, source.inner})});
  inside = reshaped(
      inside, math::with(shape::filled(source.dims.size() - source.dim, 1), 0, source.outer * count * source.inner));
  const value_id filler = how.filler != value_id::none ? reshaped(how.filler, {}) : scalar(0, source.type);
  return chosen(inside, source.read(part), filler, source.type);
}

/// Gathers from a longer run of the source, which holds every position that the borders repeat.
GRAFT_INLINE value_id stream_writer::mirrored(const streamed_value& source, moving_range part, const extension& how) {
  const bool reflects = how.sees == border::kind::reflection;
  const std::int64_t reach = reflects ? 2 : 1, first = part.first - reach * std::max<std::int64_t>(how.most_after, 0);
  const moving_range run{first, std::min(part.end() + reach * how.before, source.current().end()) - first};
  value_id places = positions(source.chunk, part);
  if (how.before > 0) places = reflects ? emit<onnx::Abs>(*this, {places}) : clamped(places, 0, int64_max);
  if (const value_id last = integers({source.length - 1}); how.most_after > 0)
    places = reflects ? emit<onnx::Sub>(*this, {last, emit<onnx::Abs>(*this, {emit<onnx::Sub>(*this, {last, places})})})
                      : clamped(places, int64_min, source.length - 1);
  places = clamped(emit<onnx::Sub>(*this, {places, integers({step_ * source.chunk + run.first})}), 0,
                   stretched(source.chunk, run.count) - 1);
  return emit<onnx::Gather>(*this, {source.read(run), places}, {{"axis", to_signed(source.dim)}});
}

GRAFT_INLINE streamed_value stream_writer::framed(const streamed_value& source, value_id head, std::int64_t head_extent,
                                                  value_id tail, std::int64_t tail_extent) {
  const streamed_value inner = shallow(source);
  streamed_value out = view_of(inner, head_extent, tail_extent > 0, head_extent + inner.length + tail_extent);
  // It gathers from the head, the wanted positions of the source and the tail, side by side.
  out.reader = [=, this](moving_range part) {
    const value_id places = positions(inner.chunk, part);
    value_list parts{inner.read(part)};
    const expr count = stretched(inner.chunk, part.count);
    value_id picks = emit<onnx::Add>(*this, {counting(count), integers({head_extent})});
    if (head_extent > 0) {
      parts.insert(parts.begin(), head);
      picks = emit<onnx::Where>(*this, {emit<onnx::Less>(*this, {places, integers({0})}),
                                        emit<onnx::Add>(*this, {places, integers({head_extent})}), picks});
    }
    if (tail_extent > 0) {
      parts.push_back(tail);
      const value_id in_tail = emit<onnx::Add>(*this, {places, integers({head_extent + count - inner.length})});
      picks = emit<onnx::Where>(*this, {emit<onnx::Less>(*this, {places, integers({inner.length})}), picks, in_tail});
    }
    picks = clamped(picks, 0, head_extent + count + tail_extent - 1);
    return emit<onnx::Gather>(*this, {concat(parts, inner.dim), picks}, {{"axis", to_signed(inner.dim)}});
  };
  return out;
}

// Nodes.

GRAFT_INLINE value_id stream_writer::counting(expr count) {
  const auto [entry, is_new] = countings_.try_emplace(count);
  if (is_new) entry->second = emit<onnx::Range>(*this, {scalar(0), scalar(count), scalar(1)});
  return entry->second;
}

GRAFT_INLINE value_id stream_writer::positions(std::int64_t chunk, moving_range part) {
  return emit<onnx::Add>(*this, {counting(stretched(chunk, part.count)), integers({step_ * chunk + part.first})});
}

/// Min, Max and Clip take integers only from opset 12 on.
GRAFT_INLINE value_id stream_writer::clamped(value_id list, expr least, expr most) {
  const auto bounded = [&]<class Comparison>(Comparison, expr bound) {
    return emit<onnx::Where>(*this, {emit<Comparison>(*this, {list, integers({bound})}), integers({bound}), list});
  };
  if (!identical(least, int64_min)) list = bounded(onnx::Less{}, least);
  return !identical(most, int64_max) ? bounded(onnx::Greater{}, most) : list;
}

GRAFT_INLINE value_id stream_writer::reshaped(value_id source, const shape& dims) {
  shape target = dims;
  const auto is_open = [](expr dim) { return !dim.is_constant(); };
  constexpr std::int64_t allows_zero = 14;
  const auto open = std::ranges::count_if(target, is_open);
  if (open == 1) *std::ranges::find_if(target, is_open) = -1;
  if (open > 1 && opset() >= allows_zero)
    return emit<onnx::Reshape>(*this, {source, integers(target)}, {{"allowzero", 1}});
  return emit<onnx::Reshape>(*this, {source, integers(target)});
}

GRAFT_INLINE value_id stream_writer::chosen(value_id condition, value_id if_true, value_id if_false, dtype type) {
  const bool is_plain = type == dtype::int32 || type == dtype::int64 || !(type == dtype::boolean || is_integer(type));
  if (is_plain) return emit<onnx::Where>(*this, {condition, if_true, if_false});
  const auto wide = [&](value_id value) { return emit_cast(*this, value, dtype::int64); };
  return emit_cast(*this, emit<onnx::Where>(*this, {condition, wide(if_true), wide(if_false)}), type);
}

}  // namespace graft
