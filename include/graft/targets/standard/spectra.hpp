// The short-time Fourier transform, as a product of the frames with tables of cosines and sines.
#pragma once

#include <graft/targets/standard/terms.hpp>
#include <numbers>

namespace graft {

template <> struct expansion<onnx::STFT> {
  static void apply(lowering_context<onnx::STFT> c) {
    const expr parts = c.rank("signal") == 2 ? 1 : c.dims("signal")[2];
    if (!parts.is_constant()) return c.unsupported({"it is not known whether its signal is complex"});
    const auto scalar = [&](std::size_t port) { return onnx::reshape(c, onnx::cast(c, c.in(port), dtype::int64), {}); };
    const auto below = [&](term end, term step) -> term { return emit<onnx::Range>(c, {c.index(0), end, step}); };
    const term one = c.index(1), samples = onnx::dim_of(c, c.in(0), 1);
    const term length = c.has("frame_length") ? scalar(3) : c.has("window") ? onnx::dim_of(c, c.in(2), 0) : samples;
    const term times = below(length, one);
    const term starts = below(onnx::add(c, onnx::subtract(c, samples, length), one), scalar(1));
    const term places = onnx::add(c, onnx::unsqueeze(c, starts, {1}), times);
    const auto frames = [&](std::int64_t part) -> term {
      const term signal =
          c.rank("signal") == 2 ? c.in(0) : emit<onnx::Gather>(c, {c.in(0), c.index(part)}, {{"axis", 2}});
      const term cut = emit<onnx::Gather>(c, {signal, places}, {{"axis", 1}});
      return c.has("window") ? onnx::multiply(c, cut, c.in(2)) : cut;
    };

    // Whole turns are taken off while the numbers are integers, which keeps the angles accurate.
    const term bins = c.flag("onesided") ? below(onnx::add(c, onnx::divide(c, length, c.index(2)), one), one) : times;
    const term steps = emit<onnx::Mod>(c, {onnx::multiply(c, onnx::unsqueeze(c, times, {1}), bins), length});
    const dtype real = c.type("signal") == dtype::float64 ? dtype::float64 : dtype::float32;
    const term turn = onnx::cast(c, c.constant(make_scalar(-2 * std::numbers::pi)), real);
    const term angles =
        onnx::multiply(c, onnx::divide(c, onnx::cast(c, steps, real), onnx::cast(c, length, real)), turn);
    const term cosines = onnx::cast(c, emit<onnx::Cos>(c, {angles}), c.type("signal")),
               sines = onnx::cast(c, emit<onnx::Sin>(c, {angles}), c.type("signal"));

    const auto times_table = [&](term x, term table) -> term { return emit<onnx::MatMul>(c, {x, table}); };
    const term x = frames(0);
    term along = times_table(x, cosines), across = times_table(x, sines);
    if (parts.offset() == 2) {
      const term y = frames(1);
      along = onnx::subtract(c, along, times_table(y, sines));
      across = onnx::add(c, across, times_table(y, cosines));
    }
    c.result(emit<onnx::Concat>(c, {onnx::unsqueeze(c, along, {3}), onnx::unsqueeze(c, across, {3})}, {{"axis", 3}}));
  }
};

}  // namespace graft
