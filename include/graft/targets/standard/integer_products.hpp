// Products of quantized tensors. The sums are exact integers, and are scaled and rounded once, as runtimes do it.
#pragma once

#include <graft/ops/microsoft/quantized.hpp>
#include <graft/targets/standard/terms.hpp>

namespace graft {

namespace onnx {
/// Input `port` in float32. A list is shaped to run along the dim that has `following` dims after it.
[[nodiscard]] inline term parameter(builder c, std::size_t port, std::size_t following = 0) {
  if (!c.has(port)) return term::none;
  return unsqueeze(c, as_float(c, c.in(port)), math::count_up(1, c.rank(port) == 1 ? following + 1 : 0));
}

/// Rounds `x / scale` to the type of the node's output.
[[nodiscard]] inline term quantized(builder c, term x, term scale, term zero_point) {
  if (zero_point == term::none) zero_point = cast(c, c.index(0), c.output(0).type);
  return emit<QuantizeLinear>(c, {x, scale, zero_point});
}
[[nodiscard]] inline term requantized(builder c, term sums, term factor, term zero_point) {
  return quantized(c, multiply(c, as_float(c, sums), factor), number(c, 1, factor), zero_point);
}

/// For both operators that are called QLinearConv.
template <operator_type Op> [[nodiscard]] term quantized_convolution(lowering_context<Op> c, term x) {
  const std::size_t spatial = c.dims("w", 3).size() - 2;
  term sums = c.add(ConvInteger::decl, {x, c.in(3), c.in(2), c.in(5)}, c.shared_attributes(ConvInteger::decl))[0];
  if (c.has("B")) sums = add(c, sums, unsqueeze(c, c.in(8), math::count_up(1, spatial + 1)));
  return requantized(c, sums, divide(c, multiply(c, c.in(1), parameter(c, 4, spatial)), c.in(6)), c.in(7));
}
}  // namespace onnx

/// Convolutions take no wide integers, and float32 counts exactly only up to 2^24. So the weights are cut into digits
/// that are small enough, and each digit has a convolution of its own.
template <> struct expansion<onnx::ConvInteger> {
  static void apply(lowering_context<onnx::ConvInteger> c) {
    constexpr std::int64_t exact = 1 << 24, largest = 255;
    const std::optional<std::int64_t> summands = product(math::part_of(c.dims("w", 3), 1)).constant();
    if (!summands || *summands > exact / largest) return c.unsupported({"its windows may be too large to sum exactly"});
    const std::int64_t base = exact / largest / std::max<std::int64_t>(*summands, 1) + 1;
    const term x = onnx::subtract(c, onnx::as_float(c, c.in(0)), onnx::parameter(c, 2));
    const auto convolved = [&](term w) {
      return onnx::cast(c, c.add(onnx::Conv::decl, {x, w}, c.shared_attributes(onnx::Conv::decl))[0], dtype::int32);
    };
    term rest = onnx::subtract(c, onnx::as_float(c, c.in(1)), onnx::parameter(c, 3, c.rank("w") - 1));
    term sums = term::none;
    for (std::int64_t weight = 1; weight <= largest; weight *= base) {
      term digit = rest;
      if (weight * base <= largest) {
        const term divisor = onnx::number(c, static_cast<float>(base), rest);
        digit = emit<onnx::Mod>(c, {rest, divisor}, {{"fmod", 1}});
        rest = onnx::divide(c, onnx::subtract(c, rest, digit), divisor);
      }
      sums = onnx::add(c, onnx::scaled(c, convolved(digit), static_cast<float>(weight)), sums);
    }
    c.result(sums);
  }
};

template <> struct expansion<onnx::QLinearConv> {
  static void apply(lowering_context<onnx::QLinearConv> c) { c.result(onnx::quantized_convolution(c, c.in(0))); }
};

template <> struct expansion<microsoft::QLinearConv> {
  static void apply(lowering_context<microsoft::QLinearConv> c) {
    if (!c.flag("channels_last")) return c.result(onnx::quantized_convolution(c, c.in(0)));
    const term out = onnx::quantized_convolution(c, onnx::channels_first(c, c.in(0), c.rank(0)));
    c.result(onnx::channels_last(c, out, c.rank(0)));
  }
};

template <> struct expansion<onnx::QLinearMatMul> {
  static void apply(lowering_context<onnx::QLinearMatMul> c) {
    if (c.input(6).count() != 1) return c.unsupported({"its output has several scales"});
    const term sums = emit<onnx::MatMulInteger>(c, {c.in(0), c.in(3), c.in(2), c.in(5)});
    const term factor = onnx::multiply(c, onnx::parameter(c, 1, c.rank(0) > 1 ? 1 : 0), onnx::parameter(c, 4));
    c.result(onnx::requantized(c, sums, onnx::divide(c, factor, onnx::parameter(c, 6)), c.in(7)));
  }
};

template <> struct expansion<microsoft::QGemm> {
  static void apply(lowering_context<microsoft::QGemm> c) {
    const auto operand = [&](std::size_t port, bool flipped) {
      return flipped ? onnx::transpose(c, c.in(port), {1, 0}) : c.in(port);
    };
    const term sums = onnx::add(
        c, emit<onnx::MatMulInteger>(c, {operand(0, c.flag("transA")), operand(3, c.flag("transB")), c.in(2), c.in(5)}),
        c.in(6));
    const term factor = onnx::multiply(c, onnx::scaled(c, c.in(1), c.attr<float>("alpha")), c.in(4));
    c.result(c.has("y_scale") ? onnx::requantized(c, sums, onnx::divide(c, factor, c.in(7)), c.in(8))
                              : onnx::multiply(c, onnx::as_float(c, sums), factor));
  }
};

template <> struct expansion<microsoft::MatMulIntegerToFloat> {
  static void apply(lowering_context<microsoft::MatMulIntegerToFloat> c) {
    const term sums = onnx::as_float(c, emit<onnx::MatMulInteger>(c, {c.in(0), c.in(1), c.in(4), c.in(5)}));
    const term factor = onnx::multiply(c, onnx::parameter(c, 2, c.rank(0) > 1 ? 1 : 0), onnx::parameter(c, 3));
    onnx::typed_results(c, {onnx::add(c, onnx::multiply(c, sums, factor), onnx::parameter(c, 6))});
  }
};

template <> struct expansion<microsoft::DynamicQuantizeMatMul> {
  static void apply(lowering_context<microsoft::DynamicQuantizeMatMul> c) {
    const terms a = emit<onnx::DynamicQuantizeLinear>(c, {c.in(0)}).all;
    const term sums = onnx::as_float(c, emit<onnx::MatMulInteger>(c, {a[0], c.in(1), a[2], c.in(3)}));
    c.result(onnx::add(c, onnx::multiply(c, sums, onnx::multiply(c, a[1], c.in(2))), c.in(4)));
  }
};

}  // namespace graft
