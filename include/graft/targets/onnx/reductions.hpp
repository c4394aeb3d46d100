// Raising reductions.
#pragma once

#include <graft/targets/onnx/terms.hpp>

namespace graft {

namespace onnx {
template <operator_type Op, operator_type To> struct reduces_as {
  static void apply(lowering_context<Op> c) {
    term axes = term::none;
    if constexpr (declares<Op>("axes"))
      axes = c.constant(c.list("axes"));
    else if constexpr (declares<Op>("axis"))
      axes = c.constant(c.list("axis"));
    else
      axes = list_input(c, 1);
    c.result(emit<To>(c, {c.in(0), axes},
                      {{"keepdims", c.template attr<bool>("keep_dims") ? 1 : 0},
                       {"noop_with_empty_axes", c.template attr<bool>("noop_with_empty_axes") ? 1 : 0}}));
  }
};
}  // namespace onnx

template <>
struct lowering<ge::ReduceLogSumExp, onnx::target> : onnx::reduces_as<ge::ReduceLogSumExp, onnx::ReduceLogSumExp> {};
template <> struct lowering<ge::ReduceMax, onnx::target> : onnx::reduces_as<ge::ReduceMax, onnx::ReduceMax> {};
template <> struct lowering<ge::ReduceMean, onnx::target> : onnx::reduces_as<ge::ReduceMean, onnx::ReduceMean> {};
template <> struct lowering<ge::ReduceMin, onnx::target> : onnx::reduces_as<ge::ReduceMin, onnx::ReduceMin> {};
template <> struct lowering<ge::ReduceProd, onnx::target> : onnx::reduces_as<ge::ReduceProd, onnx::ReduceProd> {};
template <> struct lowering<ge::ReduceSum, onnx::target> : onnx::reduces_as<ge::ReduceSum, onnx::ReduceSum> {};
template <> struct lowering<ge::ReduceAll, onnx::target> : onnx::reduces_as<ge::ReduceAll, onnx::ReduceMin> {};
template <> struct lowering<ge::ReduceAllD, onnx::target> : onnx::reduces_as<ge::ReduceAllD, onnx::ReduceMin> {};
template <> struct lowering<ge::ReduceAny, onnx::target> : onnx::reduces_as<ge::ReduceAny, onnx::ReduceMax> {};
template <> struct lowering<ge::ReduceAnyD, onnx::target> : onnx::reduces_as<ge::ReduceAnyD, onnx::ReduceMax> {};
template <> struct lowering<ge::ReduceMaxD, onnx::target> : onnx::reduces_as<ge::ReduceMaxD, onnx::ReduceMax> {};
template <> struct lowering<ge::ReduceMeanD, onnx::target> : onnx::reduces_as<ge::ReduceMeanD, onnx::ReduceMean> {};
template <> struct lowering<ge::ReduceMinD, onnx::target> : onnx::reduces_as<ge::ReduceMinD, onnx::ReduceMin> {};
template <> struct lowering<ge::ReduceProdD, onnx::target> : onnx::reduces_as<ge::ReduceProdD, onnx::ReduceProd> {};
template <> struct lowering<ge::ReduceSumD, onnx::target> : onnx::reduces_as<ge::ReduceSumD, onnx::ReduceSum> {};
template <>
struct lowering<ge::SquareSumV1, onnx::target> : onnx::reduces_as<ge::SquareSumV1, onnx::ReduceSumSquare> {};
template <> struct lowering<ge::ArgMaxV2, onnx::target> {
  static void apply(lowering_context<ge::ArgMaxV2> c) {
    onnx::typed_results(c, {emit<onnx::ArgMax>(c, {c.in(0)}, {{"axis", c.constants(1)[0]}, {"keepdims", 0}})});
  }
};
template <> struct lowering<ge::ArgMin, onnx::target> {
  static void apply(lowering_context<ge::ArgMin> c) {
    onnx::typed_results(c, {emit<onnx::ArgMin>(c, {c.in(0)}, {{"axis", c.constants(1)[0]}, {"keepdims", 0}})});
  }
};

template <> struct lowering<ge::LpNormV2, onnx::target> {
  static void apply(lowering_context<ge::LpNormV2> c) {
    const auto p = c.attr<float>("p");
    if (p != 1 && p != 2) return c.unsupported({"its p is neither 1 nor 2"});
    const term norm = c.add(p == 1 ? onnx::ReduceL1::decl : onnx::ReduceL2::decl, {c.in(0), c.constant(c.list("axes"))},
                            {{"keepdims", c.attr<bool>("keepdim") ? 1 : 0}})[0];
    c.result(emit<onnx::Max>(c, {norm, onnx::number(c, c.attr<float>("epsilon"), norm)}));
  }
};

}  // namespace graft
