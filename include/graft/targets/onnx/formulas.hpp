// Raising the elementwise operators that are a short formula in ONNX.
#pragma once

#include <graft/targets/onnx/terms.hpp>

namespace graft {

namespace onnx {
/// What a kernel does with an integer tensor and a fraction is not published.
[[nodiscard]] inline float fitting(builder c, float value) {
  if (is_integer(c.type(0)) && value != std::trunc(value)) c.unsupported({"it applies a fraction to integers"});
  return value;
}
}  // namespace onnx

template <> struct lowering<ge::Adds, onnx::target> {
  static void apply(lowering_context<ge::Adds> c) {
    c.result(onnx::shifted(c, c.in(0), onnx::fitting(c, c.attr<float>("value"))));
  }
};

template <> struct lowering<ge::Muls, onnx::target> {
  static void apply(lowering_context<ge::Muls> c) {
    c.result(onnx::scaled(c, c.in(0), onnx::fitting(c, c.attr<float>("value"))));
  }
};

template <> struct lowering<ge::Axpy, onnx::target> {
  static void apply(lowering_context<ge::Axpy> c) {
    c.result(onnx::add(c, c.in(0), onnx::scaled(c, c.in(1), onnx::fitting(c, c.attr<float>("alpha")))));
  }
};

template <> struct lowering<ge::Power, onnx::target> {
  static void apply(lowering_context<ge::Power> c) {
    const term base = onnx::shifted(c, onnx::scaled(c, c.in(0), onnx::fitting(c, c.attr<float>("scale"))),
                                    onnx::fitting(c, c.attr<float>("shift")));
    c.result(emit<onnx::Pow>(c, {base, c.constant(make_scalar(c.attr<float>("power")))}));
  }
};

template <> struct lowering<ge::Rsqrt, onnx::target> {
  static void apply(lowering_context<ge::Rsqrt> c) {
    c.result(emit<onnx::Reciprocal>(c, {emit<onnx::Sqrt>(c, {c.in(0)})}));
  }
};

template <> struct lowering<ge::Square, onnx::target> {
  static void apply(lowering_context<ge::Square> c) { c.result(onnx::multiply(c, c.in(0), c.in(0))); }
};

template <> struct lowering<ge::SquaredDifference, onnx::target> {
  static void apply(lowering_context<ge::SquaredDifference> c) {
    const term gap = onnx::subtract(c, c.in(0), c.in(1));
    c.result(onnx::multiply(c, gap, gap));
  }
};

template <> struct lowering<ge::IsFinite, onnx::target> {
  static void apply(lowering_context<ge::IsFinite> c) {
    c.result(
        emit<onnx::Not>(c, {emit<onnx::Or>(c, {emit<onnx::IsNaN>(c, {c.in(0)}), emit<onnx::IsInf>(c, {c.in(0)})})}));
  }
};

template <> struct lowering<ge::Threshold, onnx::target> {
  static void apply(lowering_context<ge::Threshold> c) {
    onnx::typed_results(c, {emit<onnx::Greater>(c, {c.in(0), onnx::number(c, c.attr<float>("threshold"), c.in(0))})});
  }
};

template <> struct lowering<ge::Dropout, onnx::target> {
  static void apply(lowering_context<ge::Dropout> c) {
    if (!c.attr<bool>("scale_train") || c.attr<float>("alpha") != 1 || c.attr<float>("beta") != 0)
      c.unsupported({"it scales its input"});
    c.result(c.in(0));
  }
};

template <> struct lowering<ge::DivNoNan, onnx::target> {
  static void apply(lowering_context<ge::DivNoNan> c) {
    const term zero = onnx::number(c, 0, c.in(1));
    const term by_zero = emit<onnx::Equal>(c, {c.in(1), zero}),
               divisor = emit<onnx::Where>(c, {by_zero, onnx::number(c, 1, zero), c.in(1)});
    c.result(emit<onnx::Where>(c, {by_zero, zero, onnx::divide(c, c.in(0), divisor)}));
  }
};

template <> struct lowering<ge::FloorDiv, onnx::target> {
  static void apply(lowering_context<ge::FloorDiv> c) {
    if (!is_integer(c.type(0))) return c.result(emit<onnx::Floor>(c, {onnx::divide(c, c.in(0), c.in(1))}));
    c.result(onnx::divide(c, onnx::subtract(c, c.in(0), emit<onnx::Mod>(c, {c.in(0), c.in(1)})), c.in(1)));
  }
};

template <> struct lowering<ge::MaskedFill, onnx::target> {
  static void apply(lowering_context<ge::MaskedFill> c) {
    c.result(
        emit<onnx::Where>(c, {onnx::cast(c, c.in(1), dtype::boolean), onnx::cast(c, c.in(2), c.type(0)), c.in(0)}));
  }
};

template <> struct lowering<ge::BiasAdd, onnx::target> {
  static void apply(lowering_context<ge::BiasAdd> c) {
    c.result(onnx::add(c, c.in(0), onnx::unsqueeze(c, c.in(1), math::count_up(1, c.rank(0) - ge::bias_axis(c)))));
  }
};

template <> struct lowering<ge::Eltwise, onnx::target> {
  static void apply(lowering_context<ge::Eltwise> c) {
    const std::int64_t mode = c.integer("mode");
    const auto weights = c.attr<std::vector<float>>("coeff");
    if (mode < 0 || mode > 2) c.unsupported({"its mode is ", mode});
    const auto operand = [&](std::size_t k) {
      return onnx::scaled(c, c.in(k), mode == 1 && k < weights.size() ? onnx::fitting(c, weights[k]) : 1);
    };
    term out = operand(0);
    for (std::size_t k = 1; k < c.input_count(); ++k)
      out = c.add(mode == 0   ? onnx::Mul::decl
                  : mode == 1 ? onnx::Add::decl
                              : onnx::Max::decl,
                  {out, operand(k)}, {})[0];
    c.result(out);
  }
};

}  // namespace graft
