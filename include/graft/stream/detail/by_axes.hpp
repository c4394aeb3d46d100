// Streaming a node by the axis that its slice inferer declares through time.
//
// The node itself stays, and runs on as many positions of its inputs as one chunk of its output needs. Its delay is the
// least at which all of them have come. Padding is read from a view of the input, so the node runs without any.
#pragma once

#include <graft/define/numbers.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/slice/cuttable.hpp>
#include <graft/stream/rule.hpp>

namespace graft::detail {

class axis_streamer {
 public:
  axis_streamer(const analysis& known, const slicing_table& inferers, step_context c, streamed_node& subject)
      : known_(known), inferers_(inferers), c_(c), node_(subject), out_(c.writer()) {}

  void run() {
    if (!find_axis()) return;
    if (along_.is<axis::elementwise>() || along_.is<axis::transpose>() || along_.is<axis::element_with_shape_value>())
      return lead() != nullptr ? pass_on() : repeat();
    const auto is_signal = [&](cut at) { return c_.signal(at) != nullptr; };
    if (along_.inputs.empty() || along_.shifts.size() > 1 || !std::ranges::all_of(along_.inputs, is_signal))
      return c_.unsupported({"it joins several signals, or sweeps along a dim into which time is folded"});
    if (along_.is<axis::sliding_window>() || along_.is<axis::elementwise_with_factor>()) return sweep();
    c_.unsupported({"an axis of the kind ", along_.kind.name, " needs a stream_rule"});
  }

 private:
  /// The axis has to run through the time of every streamed input, and through no other input that is longer than 1.
  [[nodiscard]] bool find_axis() {
    const auto is_time = [&](cut at) { return c_.time_dim(at.port) == at.dim; };
    for (axis_description& along : axes_of(known_, inferers_, *node_.op)) {
      if (along.kind.pieces != combine::concatenate || along.outputs.empty() || !along.beside.empty() ||
          !std::ranges::all_of(along.outputs, is_time))
        continue;
      std::erase_if(along.inputs, [&](cut at) {
        const expr size = c_.dims(at.port)[at.dim];
        const bool has_own_size =
            node_.streamed[at.port] == nullptr && !size.is_constant() && !c_.depends_on_time(size);
        return !along.kind.overhangs && (identical(size, 1) || has_own_size);
      });
      const auto is_streamed = [&](cut at) {
        return node_.streamed[at.port] != nullptr && node_.streamed[at.port]->dim == at.dim;
      };
      if (!std::ranges::all_of(along.inputs, is_streamed)) continue;
      along_ = std::move(along);
      return has_no_hidden_signal();
    }
    const std::string fault = fault_of_rules(known_, inferers_, *node_.op);
    c_.unsupported({fault.empty() ? "it needs the whole signal, or graft has no rule to stream it" : fault});
    return false;
  }

  /// An input with a size of its own may broadcast against time, or run along with it. The part of it that one position
  /// needs shows which.
  [[nodiscard]] bool has_no_hidden_signal() const {
    const cut time = along_.outputs[0];
    region wanted = whole(c_.output(time.port).dims);
    wanted[time.dim] = {out_.step(), out_.step() + 1};
    const slice_answer needed = slice_node(known_, inferers_, *node_.op, time.port, wanted);
    for (std::size_t port = 0; port < needed.inputs.size(); ++port) {
      const region& part = needed.inputs[port].part;
      for (std::size_t dim = 0; dim < part.size() && node_.streamed[port] == nullptr; ++dim)
        if (const expr size = c_.dims(port)[dim]; !size.is_constant() && mentions(part[dim].begin, out_.step()))
          c_.unsupported({"its input ", port, " has the size ", size,
                          " where the others have time; if it is a signal too, assume '", size,
                          " == ", time_of_first_signal(), "'"});
    }
    return c_.ok();
  }

  [[nodiscard]] expr time_of_first_signal() const {
    return along_.inputs.empty() ? out_.time() : node_.streamed[along_.inputs[0].port]->length;
  }

  /// An input with a harmless number at its arbitrary positions, where those could make the node fail, or spoil
  /// their neighbours. Operators take their indices and their divisors at other ports than the first.
  [[nodiscard]] streamed_value made_harmless(std::size_t port) const {
    const streamed_value& input = *node_.streamed[port];
    const bool may_divide = is_integer(input.type) && known_.properties_of(*node_.op).elementwise;
    const bool may_index = input.type == dtype::int32 || input.type == dtype::int64;
    const bool may_harm = along_.geometry.touches_neighbours || (port != 0 && (may_divide || may_index));
    if (!may_harm || input.uniform != value_id::none) return input;
    return out_.filled_outside(input, may_divide ? out_.scalar(1, input.type) : value_id::none);
  }

  /// The first streamed input whose positions differ.
  [[nodiscard]] const streamed_value* lead() const {
    for (const cut at : along_.inputs)
      if (node_.streamed[at.port]->uniform == value_id::none) return node_.streamed[at.port];
    return nullptr;
  }

  /// What the piece rule says of `count` positions from `first` on. An operator without one stays as it is.
  [[nodiscard]] piece_edits edits_for(expr first, expr count, std::optional<margins> padding = {}) const {
    const piece_cut piece{along_.outputs[0].dim, {first, first + count}, padding};
    result<piece_edits> edits = piece_of(known_, inferers_, *node_.op, std::span(&piece, 1));
    if (!edits) c_.unsupported({edits.error().message});
    return edits ? std::move(*edits) : piece_edits{};
  }

  void require_no_position(const piece_edits& edits) const {
    for (const piece_edits::sizes& given : edits.inputs)
      for (const expr size : given.elements)
        if (mentions(size, out_.step())) c_.unsupported({"it depends on where in time it runs"});
  }

  /// Gives every output that has the axis, without `lead_in` positions at its start and whatever follows the chunk.
  void give_all(const value_list& made, timing when, std::optional<std::int64_t> lead_in = {}) const {
    for (const cut at : along_.outputs) {
      when.dim = at.dim;
      c_.give(at.port,
              lead_in ? out_.slice(made[at.port], at.dim, {*lead_in, *lead_in + out_.stretched(when.chunk, when.chunk)})
                      : made[at.port],
              when);
    }
  }

  /// Each input is delayed to match the latest.
  void pass_on() const {
    timing when = *lead();
    std::map<std::size_t, streamed_value> inputs;
    for (const cut at : along_.inputs) {
      const streamed_value& input = inputs[at.port] = made_harmless(at.port);
      const bool is_alike =
          input.chunk == when.chunk && identical(input.outer, when.outer) && identical(input.inner, when.inner);
      if (!is_alike && input.uniform == value_id::none)
        return c_.unsupported({"time does not run alike through its inputs"});
      when.delay = std::max({when.delay, input.delay, input.first_step * when.chunk});
      when.reach = when.reach.covering(input.reach);
    }
    const expr extent = when.outer * out_.stretched(when.chunk, when.chunk) * when.inner;
    std::map<std::size_t, value_id> pieces;
    for (const auto& [port, input] : inputs) {
      const shape stretched = math::with(shape::filled(input.dims.size(), 1), input.dim, extent);
      pieces[port] = input.uniform == value_id::none
                         ? input.read(when.current())
                         : emit<onnx::Expand>(out_, {input.uniform, out_.integers(stretched)});
    }
    piece_edits edits = edits_for(out_.step() * when.chunk - when.delay, extent);
    if (when.is_folded()) require_no_position(edits);
    give_all(c_.add_copy(std::move(pieces), std::move(edits)), when);
  }

  /// Where nothing differs along time, one position is computed. Its dim may be folded in any way, so it gets a timing
  /// only if it has one of its own.
  void repeat() const {
    std::map<std::size_t, value_id> planes;
    for (const cut at : along_.inputs) planes[at.port] = node_.streamed[at.port]->uniform;
    piece_edits edits = edits_for(out_.step(), 1);
    require_no_position(edits);
    const value_list made = c_.add_copy(std::move(planes), std::move(edits));
    for (const cut at : along_.outputs) {
      const fact& whole_output = c_.output(at.port);
      std::optional<streamed_value>& given = node_.outputs[at.port];
      if (at.port == 0 && symbols_of(simplified(whole_output.dims[at.dim])).size() == 1)
        c_.give_repeated(made[0], at.dim);
      else if (c_.ok())
        given = out_.repeated(made[at.port], whole_output.type, whole_output.dims, {.dim = at.dim, .outer = expr()});
      for (const cut from : given ? along_.inputs : std::vector<cut>()) {
        given->first_step = std::max(given->first_step, node_.streamed[from.port]->first_step);
        given->reach = given->reach.covering(node_.streamed[from.port]->reach);
      }
    }
  }

  /// A scalar that wins no maximum over the signal, and is the maximum of a window that has none of it.
  [[nodiscard]] value_id loser() const {
    const streamed_value& signal = *c_.signal(along_.inputs[0]);
    any_number number = neutral_number(reducer::max, signal.type);
    if (along_.geometry.sweep.may_miss(signal.length)) number.real = maximum_of_nothing(signal.type);
    return out_.constant(encode_numbers(signal.type, {}, std::span(&number, 1)));
  }

  [[nodiscard]] extension extension_of(std::int64_t before, std::int64_t most_after) const {
    const border outside = along_.geometry.outside;
    if (before <= 0 && most_after <= 0) return {};
    if (outside.sees == border::kind::unstated)
      c_.unsupported(
          {"graft does not know what its window sees past the ends of the signal; it streams zeros, the edge "
           "or a reflection at both ends, and for anything else a stream_rule"});
    if (outside.mirrors == border::mirroring::repeatedly)
      c_.unsupported({"the signal may be shorter than what it mirrors; assume a least length"});
    if (outside.sees == border::kind::lowest) return {before, most_after, border::kind::constant, loser()};
    const bool is_zero = !c_.has(outside.filler) || c_.single(outside.filler).literal() == 0;
    return {before, most_after, outside.sees == border::kind::skipped ? border::kind::constant : outside.sees,
            is_zero ? value_id::none : c_.operand(outside.filler)};
  }

  /// What the axis sweeps of an input.
  [[nodiscard]] streamed_value row_of(cut at, const swept_axis& way) const {
    const streamed_value& source = *c_.signal(at);
    if (along_.shifts.empty()) return source;
    const std::int64_t start = simplified(along_.shifts[0]).constant().value_or(-1);
    if (start < 0) c_.unsupported({"where it starts depends on the length of the whole signal"});
    return out_.shifted(source, std::max<std::int64_t>(start, 0), way.row_length());
  }

  void sweep() const {
    const cut time = along_.outputs[0];
    const swept_axis way{along_, c_.signal(along_.inputs[0])->length, simplified(c_.output(time.port).dims[time.dim])};
    const axis_cycle cycle = way.cycle();
    const streamed_value source = row_of(along_.inputs[0], way);
    const bool is_window = along_.is<axis::sliding_window>();
    const std::optional<std::int64_t> before = simplified(cycle.before).constant(), reach = cycle.reach.constant();
    if (!before || *before < 0)
      return c_.unsupported(
          {"its padding at the start is ", cycle.before, "; assume what the length is a multiple of"});
    const std::optional<std::int64_t> most_after =
        is_window ? out_.most_of((way.output_extent - 1) * cycle.reads + cycle.reach - *before - source.length)
                  : before;
    if (!reach || !most_after) return c_.unsupported({"its window grows with the signal, or is not fixed"});
    if (!is_window && *before > 0 && cycle.reads != 1) return c_.unsupported({"it has a halo, and shrinks"});
    if (!c_.fits(source.chunk, cycle.reads)) return;
    const extension how = extension_of(*before, *most_after);
    if (!c_.ok()) return;

    // The delay is counted in cycles, and is the least at which every input has come.
    const expr padded_length = how.before + source.length + std::max<std::int64_t>(how.most_after, 0);
    const std::int64_t cycles = source.chunk / cycle.reads;
    std::map<std::size_t, streamed_value> inputs;
    std::int64_t delay = int64_min;
    timing when{.chunk = cycles * cycle.makes};
    for (const cut at : along_.inputs) {
      const streamed_value& input = inputs[at.port] = out_.padded(row_of(at, way), how, padded_length);
      if (input.chunk != source.chunk) return c_.unsupported({"time does not run alike through its inputs"});
      delay = std::max({delay, divide_up(input.delay + *reach - cycle.reads, cycle.reads), input.first_step * cycles});
      when.reach = inputs.size() == 1 ? input.reach : when.reach.covering(input.reach);
    }
    when.delay = delay * cycle.makes;
    when.reach.history += static_cast<double>(cycle.makes - 1) * out_.pace(when);
    when.reach.look_ahead += static_cast<double>(*reach - 1) * out_.pace(source);

    // A node that pads itself starts some cycles earlier, and the outputs that its padding has spoilt are dropped.
    const std::int64_t spoilt = divide_up(*before, cycle.reads) * cycle.makes;
    const expr first = out_.step() * when.chunk - when.delay, count = out_.stretched(when.chunk, when.chunk);
    const piece_edits edits =
        is_window ? edits_for(first, count, margins{0, 0}) : edits_for(first - spoilt, count + 2 * spoilt);
    const bool pads_itself =
        !edits.takes_padding && (*before > 0 || !identical(along_.geometry.sweep.after, 0) || *most_after > 0);
    if (pads_itself && is_window) require_no_position(edits);
    const std::int64_t extra = pads_itself ? divide_up(*before, cycle.reads) * cycle.reads - *before : 0;
    const auto run_on = [&](const std::map<std::size_t, streamed_value>& all) {
      std::map<std::size_t, value_id> pieces;
      for (const auto& [port, input] : all)
        pieces[port] = input.read({-delay * cycle.reads - extra, source.chunk - cycle.reads + *reach + extra});
      return c_.add_copy(std::move(pieces), edits);
    };
    value_list made = run_on(inputs);
    if (along_.geometry.outside.sees == border::kind::skipped && (how.before > 0 || how.most_after > 0)) {
      // The mean without the padding is the mean with zeros, over the share of the window that is no padding.
      const value_id one = emit<onnx::Expand>(out_, {out_.scalar(1, source.type), out_.integers(source.dims_of(1))});
      const streamed_value ones = out_.repeated(one, source.type, source.dims, source);
      const value_id share = run_on({{along_.inputs[0].port, out_.padded(ones, how, padded_length)}})[0];
      // A dilated window may have no share, and then gives 0. No other has less than the least float16.
      const any_number least{0x1p-24};
      const value_id floor = out_.constant(encode_numbers(source.type, {}, std::span(&least, 1)));
      made[0] = emit<onnx::Div>(out_, {made[0], emit<onnx::Max>(out_, {share, floor})});
    }
    give_all(made, when, pads_itself ? std::optional(spoilt) : std::nullopt);
  }

  const analysis& known_;
  const slicing_table& inferers_;
  step_context c_;
  streamed_node& node_;
  stream_writer& out_;
  axis_description along_;
};

}  // namespace graft::detail
