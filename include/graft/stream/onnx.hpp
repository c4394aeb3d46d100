// The stream rules of ONNX's operators. All others stream by their axes.
#pragma once

#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/pieces.hpp>
#include <graft/ops/onnx/recurrent.hpp>
#include <graft/ops/onnx/reductions.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/ops/onnx/windows.hpp>
#include <graft/stream/math.hpp>

namespace graft {

template <std::derived_from<onnx::recurs> Op> struct stream_rule<Op> {
  static void apply(stream_context<Op> c) {
    const std::size_t time = c.flag("layout") ? 1 : 0;
    if (c.signal({0, time}) == nullptr) return;
    if (c.text("direction") != "forward") return c.unsupported({"it runs backwards, so it needs the whole signal"});
    if (c.has("sequence_lens")) return c.unsupported({"its sequence_lens are those of the whole signal"});
    const expr batch = c.dims(0)[1 - time], hidden = c.dims("R", 3, 3)[2];
    const shape dims = c.flag("layout") ? shape{batch, 1, hidden} : shape{1, batch, hidden};
    const std::array<state_ports, 2> states{
        {{c.input_port("initial_h"), 1, dims}, {c.input_port("initial_h") + 1, 2, dims}}};
    c.recur({0, time}, time, std::span(states).first(Op::decl.outputs.size() - 1));
  }
};

template <> struct stream_rule<onnx::CumSum> {
  static void apply(stream_context<onnx::CumSum> c) {
    const std::optional<std::size_t> dim = c.time_dim();
    if (!dim || !c.is_constant("axis") || c.axis(c.constants("axis")[0], c.rank(0)) != *dim) return;
    if (c.flag("reverse")) return c.unsupported({"it runs backwards, so it needs the whole signal"});
    math::stream_running_sum(c, *dim, c.flag("exclusive"));
  }
};

template <> struct stream_rule<onnx::ConvTranspose> {
  static void apply(stream_context<onnx::ConvTranspose> c) {
    math::stream_transposed_convolution(
        c, math::convolution_windows(c, onnx::window_of(c), {}, math::convolution::transposed));
  }
};

template <> struct stream_rule<onnx::Pad> {
  static void apply(stream_context<onnx::Pad> c) { math::stream_padding(c, onnx::padding_of(c)); }
};

template <> struct stream_rule<onnx::Slice> {
  static void apply(stream_context<onnx::Slice> c) { math::stream_slice(c, onnx::slices_of(c)); }
};

template <> struct stream_rule<onnx::Concat> {
  static void apply(stream_context<onnx::Concat> c) { math::stream_concat(c, c.axis(c.integer("axis"), c.rank(0))); }
};

template <> struct stream_rule<onnx::Range> {
  static void apply(step_context c) { math::stream_range(c); }
};

/// An exporter spreads one vector over all of time in this way.
template <> struct stream_rule<onnx::Tile> {
  static void apply(stream_context<onnx::Tile> c) {
    const std::optional<std::size_t> dim = c.time_dim();
    if (!dim || c.dims(0)[*dim] != 1) return;
    expr_list repeats = c.integers(1);
    repeats[*dim] = 1;
    piece_edits edits = c.no_edits();
    edits.inputs.push_back({1, {repeats.begin(), repeats.end()}});
    c.give_repeated(c.add_copy({}, std::move(edits))[0], *dim);
  }
};

/// For `table_of<streaming_entry, streamed_operators>`.
struct streamed_operators : registry<family<onnx::Concat, onnx::ConvTranspose, onnx::CumSum, onnx::GRU, onnx::LSTM,
                                            onnx::Pad, onnx::Range, onnx::RNN, onnx::Slice, onnx::Tile>> {};

}  // namespace graft
