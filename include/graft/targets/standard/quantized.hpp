// onnxruntime's quantized operators that compute with real numbers between dequantizing and quantizing.
#pragma once

#include <graft/targets/standard/integer_products.hpp>
#include <graft/targets/standard/pools.hpp>

namespace graft {

namespace microsoft {
/// Input `port`, whose scale and zero point are the next two.
[[nodiscard]] inline term dequantized(builder c, std::size_t port) {
  return emit<onnx::DequantizeLinear>(c, {c.in(port), c.in(port + 1), c.in(port + 2)});
}
/// The result is `x`, with the scale at `port` and the zero point after it.
inline void quantize(builder c, term x, std::size_t port) {
  c.result(onnx::quantized(c, x, c.in(port), c.in(port + 1)));
}

/// The numbers of `bits` each that `bytes` hold, the low ones first, as `rows` rows of `columns`.
[[nodiscard]] inline term unpacked(builder c, term bytes, std::int64_t bits, std::int64_t rows, std::int64_t columns) {
  std::vector<std::int32_t> places;
  for (std::int64_t shift = 0; shift < 8; shift += bits) places.push_back(1 << shift);
  const term column = onnx::cast(c, onnx::reshape(c, bytes, {-1, 1}), dtype::int32);
  const term fields = emit<onnx::Mod>(
      c, {onnx::divide(c, column, c.constant(make_vector(places))), c.constant(make_scalar<std::int32_t>(1 << bits))});
  return onnx::slice(c, onnx::reshape(c, fields, {rows, -1}), 1, 0, columns);
}
}  // namespace microsoft

template <> struct expansion<microsoft::DequantizeLinear> {
  static void apply(lowering_context<microsoft::DequantizeLinear> c) {
    if (!c.given("axis") && c.input(1).count() != 1) c.unsupported({"it has several scales and no axis"});
    c.become(onnx::DequantizeLinear::decl);
  }
};

template <> struct expansion<microsoft::QuantizeLinear> {
  static void apply(lowering_context<microsoft::QuantizeLinear> c) {
    if (!c.given("axis") && c.input(1).count() != 1) c.unsupported({"it has several scales and no axis"});
    c.become(onnx::QuantizeLinear::decl);
  }
};

template <> struct expansion<microsoft::QLinearAdd> {
  static void apply(lowering_context<microsoft::QLinearAdd> c) {
    microsoft::quantize(c, emit<onnx::Add>(c, {microsoft::dequantized(c, 0), microsoft::dequantized(c, 3)}), 6);
  }
};

template <> struct expansion<microsoft::QLinearMul> {
  static void apply(lowering_context<microsoft::QLinearMul> c) {
    microsoft::quantize(c, emit<onnx::Mul>(c, {microsoft::dequantized(c, 0), microsoft::dequantized(c, 3)}), 6);
  }
};

template <> struct expansion<microsoft::QLinearWhere> {
  static void apply(lowering_context<microsoft::QLinearWhere> c) {
    microsoft::quantize(c, emit<onnx::Where>(c, {c.in(0), microsoft::dequantized(c, 1), microsoft::dequantized(c, 4)}),
                        7);
  }
};

template <> struct expansion<microsoft::QLinearSigmoid> {
  static void apply(lowering_context<microsoft::QLinearSigmoid> c) {
    microsoft::quantize(c, emit<onnx::Sigmoid>(c, {microsoft::dequantized(c, 0)}), 3);
  }
};

template <> struct expansion<microsoft::QLinearLeakyRelu> {
  static void apply(lowering_context<microsoft::QLinearLeakyRelu> c) {
    microsoft::quantize(
        c, emit<onnx::LeakyRelu>(c, {microsoft::dequantized(c, 0)}, {{"alpha", c.attr<float>("alpha")}}), 3);
  }
};

template <> struct expansion<microsoft::QLinearConcat> {
  static void apply(lowering_context<microsoft::QLinearConcat> c) {
    terms parts;
    for (std::size_t port = 2; port < c.input_count(); port += 3) parts.push_back(microsoft::dequantized(c, port));
    microsoft::quantize(c, emit<onnx::Concat>(c, parts, {{"axis", c.integer("axis")}}), 0);
  }
};

template <> struct expansion<microsoft::QLinearAveragePool> {
  static void apply(lowering_context<microsoft::QLinearAveragePool> c) {
    if (c.flag("ceil_mode") && c.flag("count_include_pad"))
      c.unsupported({"it also counts the cells past its padding"});
    const bool last = c.flag("channels_last");
    const term real = microsoft::dequantized(c, 0), x = last ? onnx::channels_first(c, real, c.rank(0)) : real;
    const term means = c.flag("count_include_pad") && onnx::may_overhang(c, onnx::window_of(c), last)
                           ? onnx::average_of_whole_windows(c, x, onnx::window_of(c))
                           : c.add(onnx::AveragePool::decl, {x}, c.shared_attributes(onnx::AveragePool::decl))[0];
    microsoft::quantize(c, last ? onnx::channels_last(c, means, c.rank(0)) : means, 3);
  }
};

template <> struct expansion<microsoft::QLinearGlobalAveragePool> {
  static void apply(lowering_context<microsoft::QLinearGlobalAveragePool> c) {
    const std::size_t first = c.flag("channels_last") ? 1 : 2;
    const term axes = c.constant(math::count_up(first, c.dims(0, 3).size() + first - 2));
    const term x = onnx::subtract(c, onnx::as_float(c, c.in(0)), onnx::parameter(c, 2));
    const term cells = emit<onnx::ReduceProd>(c, {emit<onnx::Gather>(c, {emit<onnx::Shape>(c, {x}), axes})});
    const term factor = onnx::divide(c, c.in(1), onnx::multiply(c, c.in(3), onnx::as_float(c, cells)));
    c.result(onnx::requantized(c, emit<onnx::ReduceSum>(c, {x, axes}), factor, c.in(4)));
  }
};

template <> struct expansion<microsoft::MatMulNBits> {
  static void apply(lowering_context<microsoft::MatMulNBits> c) {
    const std::int64_t bits = c.integer("bits"), block = c.integer("block_size"), rows = c.integer("N");
    if (c.has("g_idx") || c.flag("weight_prepacked")) return c.unsupported({"its weights are reordered"});
    if ((bits != 2 && bits != 4 && bits != 8) || block < 1)
      return c.unsupported({"it has ", bits, " bits in blocks of ", block});
    const std::int64_t blocks = (c.integer("K") - 1) / block + 1;
    const auto by_block = [&](term x) {
      return onnx::cast(c, onnx::reshape(c, x, {rows, blocks, -1}), c.type("scales"));
    };
    const term zero = !c.has("zero_points") ? onnx::number(c, static_cast<float>(1 << (bits - 1)), c.in(2))
                                            : by_block(c.type("zero_points") == dtype::uint8
                                                           ? microsoft::unpacked(c, c.in(3), bits, rows, blocks)
                                                           : c.in(3));
    const term levels = by_block(microsoft::unpacked(c, c.in(1), bits, rows, int64_max));
    const term padded =
        onnx::reshape(c, onnx::multiply(c, onnx::subtract(c, levels, zero), by_block(c.in(2))), {rows, -1});
    const term weights = onnx::transpose(c, onnx::slice(c, padded, 1, 0, c.integer("K")), {1, 0});
    c.result(onnx::add(c, emit<onnx::MatMul>(c, {c.in(0), weights}), c.in(5)));
  }
};

}  // namespace graft
