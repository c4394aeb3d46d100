// How a stream rule sees its node, and writes its part of a step.
#pragma once

#include <graft/stream/math.hpp>
#include <graft/stream/writer.hpp>

namespace graft {

namespace detail {
/// Of a value that is made from the first positions of a signal, and then stays as it is.
struct signal_start {
  std::int64_t step = 0;  // from which on it is there
  double depth = 0;       // the last position of the model's input that it depends on
};

/// Of a value that is made from the last positions of a signal.
struct signal_end {
  expr step = 0;  // from which on it is there, as a formula in the length
  time_reach reach{};

  [[nodiscard]] signal_end covering(const signal_end& other) const {
    return {max(step, other.step), reach.covering(other.reach)};
  }
};

/// A node of the offline model on its way into the streaming one.
struct streamed_node {
  stream_writer* writer;
  const node* op;
  /// By port: what is streamed, or else null; and what does not depend on time, or else none.
  std::vector<const streamed_value*> streamed;
  value_list timeless;
  std::vector<std::optional<streamed_value>> outputs;
  /// If the node is refused only for the size of its chunk, by how much the input's chunk has to be multiplied.
  std::int64_t misfit = 1;
  std::optional<signal_start> start{};  // if the output is such a value
  /// By port, the inputs and the outputs that are made from the end of a signal.
  std::map<std::size_t, signal_end> late_inputs{}, late_outputs{};
};
}  // namespace detail

/// What a recurrence carries from one position to the next.
struct carried_value {
  dtype type = dtype::undefined;
  shape dims{};
  value_id initial = value_id::none;  // zeros if there is none
};

/// The offline node as a shape rule sees it, and the means to write its step. An output that a rule gives nothing for
/// cannot be streamed. If it gives nothing at all, the node streams by its axes, as if there were no rule.
class step_context : public node_context {
 public:
  step_context(call& state, detail::streamed_node& subject) : node_context(state), node_(&subject) {}

  [[nodiscard]] stream_writer& writer() const { return *node_->writer; }
  [[nodiscard]] bool depends_on_time(expr size) const { return mentions(simplified(size), writer().time()); }
  /// The dim of an output that grows with time, if exactly one does.
  [[nodiscard]] std::optional<std::size_t> time_dim(std::size_t port = 0) const;

  /// The input at `at.port`, if it is streamed, and the dim `at.dim` is time and nothing else. Otherwise null.
  [[nodiscard]] const streamed_value* signal(cut at) const;
  /// An input that does not depend on time, or none if the node leaves it out. Any other makes the node unsupported.
  [[nodiscard]] value_id operand(std::size_t port) const;

  /// As `operand`, for an input that is only read past the end of `signal`, and so may be made from the end of a
  /// signal. `signal` is delayed until it is there.
  [[nodiscard]] value_id operand_after(std::size_t port, streamed_value& signal) const;

  /// Adds the node again, with these inputs replaced, after `edits`. The result is its outputs.
  [[nodiscard]] value_list add_copy(std::map<std::size_t, value_id> replaced,
                                    std::optional<piece_edits> edits = {}) const;
  /// The edits that change nothing.
  [[nodiscard]] piece_edits no_edits() const { return {.attributes = attributes()}; }

  /// Whether a chunk is a whole number of strides. If it is not, the node is unsupported, and the user is told a chunk
  /// that is.
  [[nodiscard]] bool fits(std::int64_t chunk, std::int64_t stride) const;
  /// The timing of an output that is made from positions alone.
  [[nodiscard]] std::optional<timing> own_timing(std::size_t dim) const;

  void give(std::size_t port, streamed_value value) const;
  /// `current` holds the output's chunk. If `when` has no length, it is the extent of the output.
  void give(std::size_t port, value_id current, timing when) const;
  /// All positions of output 0 along `dim` are `plane`.
  void give_repeated(value_id plane, std::size_t dim) const;

  /// Output 0 is the first `count` positions of `source`. They are kept in a state, and count as not depending on time.
  void give_start(const streamed_value& source, std::int64_t count) const { give_kept(keep_start(source, count)); }
  /// The first or the last `count` positions of `source`, in a state. `give_kept` then takes what is made of them.
  [[nodiscard]] value_id keep_start(const streamed_value& source, std::int64_t count) const;
  [[nodiscard]] value_id keep_end(const streamed_value& source, std::int64_t count) const;
  void give_kept(value_id made) const;

  /// Gives output 0 of a recurrence over `source`. `run` adds the nodes for `count` positions, and updates `state`.
  using recurrence = function_ref<value_id(value_id piece, std::int64_t count, value_list& state)>;
  void recur(const streamed_value& source, std::size_t output_dim, std::span<const carried_value> carried,
             recurrence run) const;
  /// The same for an operator that runs along `time` of an input, and has ports for its states. If it takes the number
  /// of positions of each sample as a list of int32, its last states are given too.
  struct length_port {
    std::size_t input;
    expr samples;
  };
  void recur(cut time, std::size_t output_dim, std::span<const state_ports> states,
             std::optional<length_port> lengths = {}) const;
  void recur(cut time, std::size_t output_dim, const state_ports& state) const {
    recur(time, output_dim, std::span(&state, 1));
  }

 private:
  [[nodiscard]] shape whole_dims(std::size_t port) const;
  /// `run` is told which positions it has. The result is the last states.
  value_list recur_at(const streamed_value& source, std::size_t output_dim, std::span<const carried_value> carried,
                      function_ref<value_id(value_id, std::int64_t, range, value_list&)> run) const;
  /// `source`, so late that each step can tell which of its positions lie past the end.
  [[nodiscard]] streamed_value seeing_end(streamed_value source) const;
  [[nodiscard]] value_list add_copy(std::map<std::size_t, value_id> replaced, piece_edits edits,
                                    std::size_t outputs) const;

  detail::streamed_node* node_;
};

struct streaming_entry {
  void (*rule)(step_context) = nullptr;
  bool takes_any_chunk = false;

  template <operator_type Op> [[nodiscard]] static constexpr streaming_entry of() {
    return {detail::erase_trait<stream_rule<Op>, stream_context<Op>, step_context>(),
            std::derived_from<stream_rule<Op>, for_any_chunk>};
  }
};

using streaming_table = table<streaming_entry>;

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/stream/math.ipp>
#include <graft/stream/rule.ipp>
#endif
