#pragma once

#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/stream/detail/growth.hpp>
#include <graft/stream/rule.hpp>

namespace graft {

GRAFT_INLINE std::optional<std::size_t> step_context::time_dim(std::size_t port) const {
  const std::span<const expr> dims = output(port).dims;
  const auto grows = [&](expr size) { return depends_on_time(size); };
  if (std::ranges::count_if(dims, grows) != 1) return std::nullopt;
  return to_index(std::ranges::find_if(dims, grows) - dims.begin());
}

GRAFT_INLINE shape step_context::whole_dims(std::size_t port) const {
  shape dims = output(port).dims;
  for (expr& size : dims) size = simplified(size);
  return dims;
}

GRAFT_INLINE const streamed_value* step_context::signal(cut at) const {
  const streamed_value* found = at.port < input_count() ? node_->streamed[at.port] : nullptr;
  return found != nullptr && found->dim == at.dim && !found->is_folded() ? found : nullptr;
}

GRAFT_INLINE value_id step_context::operand(std::size_t port) const {
  if (!has(port)) return value_id::none;
  if (node_->timeless[port] == value_id::none)
    unsupported({"it needs all of its input ", port,
                 node_->streamed[port] != nullptr    ? ", which grows with time"
                 : node_->late_inputs.contains(port) ? ", which depends on the end of the signal"
                                                     : ", which depends on the length of the whole signal"});
  return node_->timeless[port];
}

GRAFT_INLINE value_id step_context::operand_after(std::size_t port, streamed_value& signal) const {
  const auto late = node_->late_inputs.find(port);
  const std::optional<std::int64_t> delay = late != node_->late_inputs.end()
                                                ? writer().most_of(late->second.step * signal.chunk - signal.length)
                                                : std::nullopt;
  if (!delay) return operand(port);
  signal.delay = std::max(signal.delay, *delay);
  signal.reach = signal.reach.covering(late->second.reach);
  return node_->op->inputs[port];
}

GRAFT_INLINE value_list step_context::add_copy(std::map<std::size_t, value_id> replaced,
                                               std::optional<piece_edits> edits) const {
  return add_copy(std::move(replaced), edits ? std::move(*edits) : no_edits(), 0);
}

/// The copy has its first `outputs` outputs, even where the node leaves them out.
GRAFT_INLINE value_list step_context::add_copy(std::map<std::size_t, value_id> replaced, piece_edits edits,
                                               std::size_t outputs) const {
  node copy = *node_->op;
  for (const std::size_t port : edits.dropped_inputs) replaced.emplace(port, value_id::none);
  for (const piece_edits::sizes& given : edits.inputs) {
    replaced.emplace(given.port, value_id::none);
    if (std::ranges::any_of(given.elements, [&](expr size) { return !size.known() || depends_on_time(size); }))
      unsupported({"its input ", given.port, " depends on the length of the whole signal"});
  }
  copy.inputs.resize(std::max(copy.inputs.size(), replaced.empty() ? 0 : replaced.rbegin()->first + 1), value_id::none);
  for (std::size_t port = 0; port < copy.inputs.size(); ++port)
    copy.inputs[port] = replaced.contains(port) ? replaced.at(port) : operand(port);
  copy.outputs.resize(std::max(copy.outputs.size(), outputs), value_id::none);
  for (std::size_t port = 0; port < copy.outputs.size(); ++port) {
    value_id& made = copy.outputs[port];
    if (made != value_id::none || port < outputs)
      made = writer().fresh(made != value_id::none ? std::string(writer().target().values.name(made)) : "output");
  }
  value_list made = copy.outputs;
  if (ok()) writer().insert(writer().edited(std::move(copy), std::move(edits)));
  return made;
}

GRAFT_INLINE bool step_context::fits(std::int64_t chunk, std::int64_t stride) const {
  if (chunk % stride == 0) return true;
  if (ok()) node_->misfit = stride / std::gcd(chunk, stride);
  unsupported({"its stride of ", stride, " does not divide its chunk of ", chunk});
  return false;
}

GRAFT_INLINE std::optional<timing> step_context::own_timing(std::size_t dim) const {
  const expr length = whole_dims(0)[dim];
  const std::optional<detail::growth> trend = detail::growth::of(length, writer().time());
  if (!trend || trend->gain() <= 0) {
    unsupported({"the length of its output, ", length, ", does not grow in proportion to time"});
    return std::nullopt;
  }
  const std::int64_t gained = writer().input_chunk() * trend->gain();
  if (!fits(gained, trend->period())) return std::nullopt;
  return timing{.dim = dim, .chunk = gained / trend->period(), .length = length};
}

GRAFT_INLINE void step_context::give(std::size_t port, streamed_value value) const {
  if (!ok() || !output(port).present()) return;
  if (time_dim(port) != value.dim)
    return unsupported({"its output ", output(port), " has not exactly one dim that grows with time"});
  value.dims = whole_dims(port);
  if (!value.is_folded()) value.length = value.dims[value.dim];
  const std::optional<detail::growth> trend = detail::growth::of(value.length, writer().time());
  if (value.chunk > limits::stream_chunk)
    return unsupported({"its chunk has more than ", limits::stream_chunk, " positions"});
  if (value.least_delay() > limits::stream_chunk)
    return unsupported({"its delay is more than ", limits::stream_chunk, " positions"});
  if (trend && trend->gain() == 0)
    return unsupported({"the length of its output is ", value.length,
                        "; assume that the signal is long enough to make that a constant"});
  if (!trend || trend->gain() * writer().input_chunk() != value.chunk * trend->period())
    return unsupported({"the length of its output, ", value.length, ", does not keep pace with its input"});
  node_->outputs[port] = std::move(value);
}

GRAFT_INLINE void step_context::give(std::size_t port, value_id current, timing when) const {
  if (!ok() || !output(port).present()) return;
  if (!when.is_folded()) when.length = whole_dims(port)[when.dim];
  give(port, writer().stored(current, output(port).type, whole_dims(port), when));
}

GRAFT_INLINE void step_context::give_repeated(value_id plane, std::size_t dim) const {
  const std::optional<timing> when = own_timing(dim);
  if (when) give(0, writer().repeated(plane, output(0).type, whole_dims(0), *when));
}

GRAFT_INLINE void step_context::give_kept(value_id made) const {
  if (ok()) emit_into<onnx::Identity>(writer(), node_->op->outputs, {made});
}

GRAFT_INLINE streamed_value step_context::seeing_end(streamed_value source) const {
  source.delay = std::max(source.least_delay(), writer().delay_to_see_end(source.chunk, source.length));
  return source;
}

GRAFT_INLINE value_id step_context::keep_end(const streamed_value& source, std::int64_t count) const {
  if (count > limits::stream_chunk) unsupported({"it takes more than ", limits::stream_chunk, " positions"});
  if (!ok()) return value_id::none;
  stream_writer& out = writer();
  const std::int64_t delay = seeing_end(source).delay;
  const expr first = out.step() * source.chunk - delay, taken = out.stretched(source.chunk, source.chunk);
  const value_id places =
      emit<onnx::Add>(out, {out.counting(count), out.integers({clamp(source.length - 1 - first, 0, taken - 1)})});
  const value_id last = emit<onnx::Gather>(out, {source.read({1 - count - delay, source.chunk + count - 1}), places},
                                           {{"axis", to_signed(source.dim)}});
  stream_state& kept = out.add_state(source.type, source.dims_of(count));
  const value_id has_some = out.scalar(as_integer(first < source.length && first + taken > 0), dtype::boolean);
  time_reach reach = source.reach;
  reach.at_end =
      std::max(reach.at_end, static_cast<double>(count) * out.pace(source) + reach.history + out.shortfall(source));
  node_->late_outputs[0] = {floor_div(source.length - 1 + delay, source.chunk), reach};
  return kept.next = out.chosen(has_some, last, kept.input, source.type);
}

GRAFT_INLINE value_id step_context::keep_start(const streamed_value& source, std::int64_t count) const {
  if (count > limits::stream_chunk) unsupported({"it takes more than ", limits::stream_chunk, " positions"});
  if (!ok()) return value_id::none;
  stream_writer& out = writer();
  const std::int64_t step = std::max(detail::divide_down(source.delay + count - 1, source.chunk), source.first_step);
  stream_state& kept = out.add_state(source.type, source.dims_of(count));
  const expr early = clamp(step - out.step(), 0, out.chunks() - 1), first = early * source.chunk;
  const value_id is_now = emit<onnx::Equal>(out, {out.scalar(out.step() + early), out.scalar(step)});
  const value_id start = out.slice(source.read({-step * source.chunk, count}), source.dim, {first, first + count});
  kept.next = out.chosen(is_now, start, kept.input, source.type);
  const double depth = static_cast<double>(count - 1) * out.pace(source) + source.reach.look_ahead;
  node_->start = {step, std::max(depth, source.reach.at_start)};
  return kept.next;
}

/// The signal may start in the middle of a chunk. So each chunk runs in two pieces that meet at that place, and in the
/// step where the signal starts, the state is set between them. Whatever came before is forgotten there. A step that
/// takes any chunk runs in one piece, without the positions before the start.
GRAFT_INLINE value_list
step_context::recur_at(const streamed_value& source, std::size_t output_dim, std::span<const carried_value> carried,
                       function_ref<value_id(value_id, std::int64_t, range, value_list&)> run) const {
  stream_writer& out = writer();
  const std::int64_t delay = source.least_delay(), early = out.takes_any_chunk() ? 0 : delay % source.chunk;
  const expr count = out.stretched(source.chunk, source.chunk), before_start = delay - out.step() * source.chunk;
  const expr skipped = out.takes_any_chunk() ? clamp(before_start, 0, count - 1) : 0;
  std::vector<stream_state*> kept;
  value_list state, pieces;
  for (const carried_value& one : carried)
    state.push_back(kept.emplace_back(&out.add_state(one.type, one.dims))->input);
  if (early > 0)
    pieces.push_back(run(source.read({-delay, early}), early, {-before_start, early - before_start}, state));
  const value_id starts = emit<onnx::Less>(out, {out.scalar(out.step()), out.scalar(delay / source.chunk + 1)});
  for (std::size_t k = 0; k < carried.size(); ++k) {
    const carried_value& one = carried[k];
    if (one.initial != value_id::none || delay > 0)
      state[k] =
          out.chosen(starts, one.initial != value_id::none ? one.initial : out.scalar(0, one.type), state[k], one.type);
  }
  const value_id rest = source.read({early - delay, source.chunk - early});
  const range later{early + skipped - before_start, count - before_start};
  if (identical(skipped, 0)) {
    pieces.push_back(run(rest, source.chunk - early, later, state));
  } else {
    const value_id made = run(out.slice(rest, source.dim, {skipped, int64_max}), source.chunk, later, state);
    const value_id places =
        out.clamped(emit<onnx::Sub>(out, {out.counting(count), out.integers({skipped})}), 0, int64_max);
    pieces.push_back(emit<onnx::Gather>(out, {made, places}, {{"axis", to_signed(output_dim)}}));
  }
  for (std::size_t k = 0; k < carried.size(); ++k) kept[k]->next = state[k];
  time_reach reach = source.reach;
  reach.history = std::numeric_limits<double>::infinity();
  give(0, pieces.size() == 1 ? pieces[0] : out.concat(pieces, output_dim),
       {.dim = output_dim, .chunk = source.chunk, .delay = delay, .reach = reach});
  return state;
}

GRAFT_INLINE void step_context::recur(const streamed_value& source, std::size_t output_dim,
                                      std::span<const carried_value> carried, recurrence run) const {
  recur_at(source, output_dim, carried,
           [&](value_id piece, std::int64_t count, range, value_list& state) { return run(piece, count, state); });
}

GRAFT_INLINE void step_context::recur(cut time, std::size_t output_dim, std::span<const state_ports> states,
                                      std::optional<length_port> lengths) const {
  if (signal(time) == nullptr) return;
  stream_writer& out = writer();
  if (std::ranges::none_of(states, [&](const state_ports& one) { return output(one.output).present(); }))
    lengths.reset();
  const streamed_value source = lengths ? seeing_end(*signal(time)) : *signal(time);
  std::vector<carried_value> carried;
  std::size_t outputs = 1;
  for (const state_ports& one : states) {
    carried.push_back({has(one.input) ? type(one.input) : source.type, one.dims, operand(one.input)});
    outputs = std::max(outputs, one.output + 1);
  }
  const value_list last =
      recur_at(source, output_dim, carried, [&](value_id piece, std::int64_t, range part, value_list& state) {
        std::map<std::size_t, value_id> replaced{{time.port, piece}};
        for (std::size_t k = 0; k < states.size(); ++k) replaced[states[k].input] = state[k];
        if (lengths)
          replaced[lengths->input] =
              emit<onnx::Expand>(out, {out.scalar(clamp(source.length - part.begin, 1, part.size()), dtype::int32),
                                       out.integers({lengths->samples})});
        const value_list made = add_copy(std::move(replaced), no_edits(), outputs);
        for (std::size_t k = 0; k < states.size(); ++k)
          state[k] = lengths ? out.chosen(out.scalar(as_integer(part.begin < source.length), dtype::boolean),
                                          made[states[k].output], state[k], carried[k].type)
                             : made[states[k].output];
        return made[0];
      });
  for (std::size_t k = 0; lengths && ok() && k < states.size(); ++k) {
    if (!output(states[k].output).present()) continue;
    emit_into<onnx::Identity>(out, {node_->op->outputs[states[k].output]}, {last[k]});
    node_->late_outputs[states[k].output] = {floor_div(source.length - 1 + source.delay, source.chunk),
                                             {.history = HUGE_VAL}};
  }
}

}  // namespace graft
