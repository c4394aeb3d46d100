// Writing one step of a streaming model: its clock, its states, and the views that reproduce padding.
#pragma once

#include <deque>
#include <graft/rewrite/writer.hpp>
#include <graft/stream/value.hpp>

namespace graft {

/// What a step hands to the next one. It starts as zeros.
struct stream_state {
  dtype type = dtype::undefined;
  shape dims{};
  value_id input = value_id::none, next = value_id::none;
  /// Of a state that grows: the dim that starts at 0, and its name. `dims` has its size after a signal of the length
  /// `time`.
  std::optional<std::pair<std::size_t, std::string>> growing{};
  bool is_constant = false;  // after the first step, which does not read it
};

/// How a view continues a streamed value past its ends.
struct extension {
  std::int64_t before = 0;
  /// The most positions past the end that anybody uses. How many there are may depend on the length.
  std::int64_t most_after = 0;
  border::kind sees = border::kind::constant;  // constant, edge or reflection
  value_id filler = value_id::none;            // the constant, if it is not zero
};

class stream_writer : public graph_writer {
 public:
  /// `time` is the symbol for the length of the input, of which a step takes `chunk` positions, or any multiple.
  stream_writer(const analysis& known, expr time, std::int64_t chunk, bool takes_multiples = false);
  stream_writer(const stream_writer&) = delete;
  stream_writer& operator=(const stream_writer&) = delete;
  ~stream_writer() override = default;

  /// Formulas may use these two. As long as the end is not in sight, `time` is a very large number.
  [[nodiscard]] expr time() const { return time_; }
  [[nodiscard]] expr step() const { return step_; }
  [[nodiscard]] std::int64_t input_chunk() const { return chunk_; }
  /// How many chunks a run of the model takes: 1, or a symbol. `step` counts those before it.
  [[nodiscard]] expr chunks() const { return chunks_; }
  [[nodiscard]] bool takes_any_chunk() const { return !chunks_.is_constant(); }
  /// How many positions a run has of a range that has `count` in one step, of a value with this chunk.
  [[nodiscard]] expr stretched(std::int64_t chunk, std::int64_t count) const { return (chunks_ - 1) * chunk + count; }
  /// How many positions of the input one of this value stands for.
  [[nodiscard]] double pace(const timing& of) const {
    return static_cast<double>(chunk_) / static_cast<double>(of.chunk);
  }
  /// The largest value of a formula in `time` that does not grow with it, at the lengths that are a multiple of `step`.
  /// Where that cannot be proved for short signals, it becomes one of the `assumptions`.
  [[nodiscard]] std::optional<std::int64_t> most_of(expr amount, std::int64_t step = 1);
  [[nodiscard]] const std::vector<condition>& assumptions() const { return assumptions_; }

  /// A new state. The caller sets `next`. The reference lasts as long as the writer.
  [[nodiscard]] stream_state& add_state(dtype type, const shape& dims);

  // Streamed values. `dims` are those of the whole.

  /// `current` holds the chunk of each step.
  [[nodiscard]] streamed_value stored(value_id current, dtype type, const shape& dims, const timing& when);
  /// Every position holds `plane`, whose extent along `when.dim` is 1.
  [[nodiscard]] streamed_value repeated(value_id plane, dtype type, const shape& dims, const timing& when);
  /// The positions of `source` from `start` on.
  [[nodiscard]] streamed_value shifted(streamed_value source, std::int64_t start, expr length) const;
  [[nodiscard]] streamed_value padded(const streamed_value& source, const extension& how, expr length);
  /// `source` with the scalar `filler`, or else zero, in place of its arbitrary positions.
  [[nodiscard]] streamed_value filled_outside(const streamed_value& source, value_id filler);
  /// `source` between two tensors that do not depend on time. An extent of 0 leaves one out.
  [[nodiscard]] streamed_value framed(const streamed_value& source, value_id head, std::int64_t head_extent,
                                      value_id tail, std::int64_t tail_extent);

  /// The `newest` positions of `source`, which are one chunk, after those of all earlier steps. A state that grows
  /// keeps them.
  [[nodiscard]] value_id with_all_earlier(const streamed_value& source, moving_range newest);
  /// How many positions such a state has, for values with this chunk.
  [[nodiscard]] expr past(std::int64_t chunk) const {
    return pasts_by_chunk_.contains(chunk) ? pasts_by_chunk_.at(chunk) : step_ * chunk;
  }
  /// The delay at which a reader can tell whether a position lies past the end of a value of this length.
  [[nodiscard]] std::int64_t delay_to_see_end(std::int64_t chunk, expr length);

  /// At most how many positions of the input lie between the end of `source` and the end of the input.
  [[nodiscard]] double shortfall(const streamed_value& source);
  /// The reach of `source`, for a reader that looks past its ends. On a part of the signal the offline model has those
  /// ends where it crops that part, so what it crops counts too.
  [[nodiscard]] time_reach reach_past_ends(const streamed_value& source);

  // Nodes.

  /// The list from 0 up to `count`.
  [[nodiscard]] value_id counting(expr count);

  /// The numbers of these positions, as a list of int64.
  [[nodiscard]] value_id positions(std::int64_t chunk, moving_range part);
  /// A list of int64, with each element brought between two bounds.
  [[nodiscard]] value_id clamped(value_id list, expr least, expr most);
  [[nodiscard]] value_id reshaped(value_id source, const shape& dims);
  /// `Where`, for a type that runtimes may not have it for.
  [[nodiscard]] value_id chosen(value_id condition, value_id if_true, value_id if_false, dtype type);

  // For the pass.

  /// The input that tells the length of the whole, once its end has come.
  [[nodiscard]] value_id length_input() const { return length_input_; }
  /// Makes the step fail once it can tell that the length breaks a condition. `checked_length` stands for `time` in it,
  /// since that is taken to meet it. Each step counts only after its checks.
  void check_length(condition holds, std::string_view text);
  [[nodiscard]] expr checked_length() const { return checked_length_; }
  /// Whether no length meets such a condition that is longer than one which breaks it.
  [[nodiscard]] bool is_upper_bound(condition holds) const;
  [[nodiscard]] bool has_checks() const { return has_checks_; }
  /// All states, the count of the steps first. Nothing may be read after this.
  [[nodiscard]] std::vector<stream_state> close_states();

 private:
  /// The past of a stored value. Its state is as long as the furthest reader needs.
  struct kept_past {
    value_id current;
    dtype type;
    shape dims;
    timing when;
    std::int64_t kept = 0;
    value_id state = value_id::none, joined = value_id::none;
  };

  [[nodiscard]] value_id read_stored(kept_past& past, moving_range part);
  [[nodiscard]] streamed_value folded(value_id current, dtype type, const shape& dims, const timing& when);
  [[nodiscard]] streamed_value view_of(const streamed_value& source, std::int64_t before, bool passes_end, expr length);
  [[nodiscard]] streamed_value shallow(const streamed_value& source);
  [[nodiscard]] std::optional<std::int64_t> most_missing(const streamed_value& source);
  [[nodiscard]] std::int64_t delay_to_see_end(const streamed_value& source);
  [[nodiscard]] value_id masked(const streamed_value& source, moving_range part, const extension& how);
  [[nodiscard]] streamed_value zeroed(const streamed_value& source, bool past_end);
  [[nodiscard]] value_id mirrored(const streamed_value& source, moving_range part, const extension& how);
  void count_chunks(const analysis& known);

  expr time_, step_, checked_length_, chunks_ = 1;
  std::map<std::int64_t, expr> pasts_by_chunk_;
  std::vector<condition> assumptions_;
  bool has_checks_ = false;
  std::int64_t chunk_;
  value_id length_input_;
  std::deque<stream_state> states_;
  std::deque<kept_past> pasts_;
  std::unordered_map<expr, value_id> countings_;
  /// By the length, and then by the chunk that was masked, its delay, and whether its end was masked.
  std::unordered_map<expr, std::map<std::tuple<value_id, std::int64_t, bool>, streamed_value>> zeroed_;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/stream/writer.ipp>
#endif
