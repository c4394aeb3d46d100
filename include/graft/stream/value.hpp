// A value of the offline model, as a streaming model has it.
//
// The streaming model runs in *steps*, counted from 0. A *streamed value* has one dim that grows with time, and each
// step computes one *chunk* of the positions along it. Step k has those from `k*chunk - delay` up to `(k + 1)*chunk -
// delay`. Positions before 0, and those from `length` on, are computed too, and hold arbitrary numbers.
#pragma once

#include <functional>
#include <graft/infer/math/broadcast.hpp>
#include <graft/ir/graph.hpp>

namespace graft {

/// Positions that move on with the steps: in step k they start at `k*chunk + first`. Where one run of the model takes
/// several chunks, it counts as that many steps, and the range covers them all.
struct moving_range {
  std::int64_t first = 0, count = 0;
  [[nodiscard]] std::int64_t end() const { return first + count; }
};

/// How far before and after its own moment an element depends on the model's input, in positions of that input.
struct time_reach {
  double history = 0, look_ahead = 0;
  /// A border that repeats the signal reaches further, but only there: so far into the input from its start, and from
  /// its end.
  double at_start = 0, at_end = 0;

  [[nodiscard]] time_reach covering(const time_reach& other) const {
    return {std::max(history, other.history), std::max(look_ahead, other.look_ahead),
            std::max(at_start, other.at_start), std::max(at_end, other.at_end)};
  }
};

/// Where a value lies in time.
struct timing {
  std::size_t dim = 0;
  std::int64_t chunk = 1;
  /// It is negative where the newest positions are padding, which need not wait for any input.
  std::int64_t delay = 0;
  expr length{};  // of the whole, as a formula in the length of the input
  /// Where a Reshape has *folded* time together with other dims, the extent of the dim is `outer * length * inner`.
  /// `outer` is unknown where all positions are alike, and nothing says in which order they were folded.
  expr outer = 1, inner = 1;
  time_reach reach{};

  [[nodiscard]] bool is_folded() const { return !identical(outer, 1) || !identical(inner, 1); }
  /// What a step computes.
  [[nodiscard]] moving_range current() const { return {-delay, chunk}; }
};

/// `stream_writer` makes these. One that is *stored* is computed by some node, and its past is kept in a state. Any
/// other is a *view* of a stored one, such as a padded one, whose nodes are only added where somebody reads it.
struct streamed_value : timing {
  dtype type = dtype::undefined;
  shape dims{};  // of the whole
  /// Before this step its positions are arbitrary, since a border at its start repeats what has not come yet.
  std::int64_t first_step = 0;
  std::size_t views = 0;  // how many lie between it and what is stored
  /// If all its positions are alike, one of them.
  value_id uniform = value_id::none;
  std::int64_t offset = 0;  // of its positions among those of `reader`
  std::function<value_id(moving_range)> reader{};

  /// Adds the nodes that give these positions, which must not end after `current()` does.
  [[nodiscard]] value_id read(moving_range part) const { return reader({part.first + offset, part.count}); }
  /// The least delay at which it can be read chunk by chunk, from its first position on.
  [[nodiscard]] std::int64_t least_delay() const { return std::max(delay, first_step * chunk); }
  [[nodiscard]] shape dims_of(expr count) const { return math::with(dims, dim, outer * count * inner); }
};

}  // namespace graft
