// Raising reductions.
#pragma once

#include <graft/targets/onnx/terms.hpp>

namespace graft {

namespace onnx {
template <operator_type To, any_context Context> void reduce(Context c) {
  term axes = term::none;
  if constexpr (declares<typename Context::op>("axes"))
    axes = c.constant(c.list("axes"));
  else if constexpr (declares<typename Context::op>("axis"))
    axes = c.constant(c.list("axis"));
  else
    axes = list_input(c, 1);
  c.result(emit<To>(c, {c.in(0), axes},
                    {{"keepdims", c.template attr<bool>("keep_dims") ? 1 : 0},
                     {"noop_with_empty_axes", c.template attr<bool>("noop_with_empty_axes") ? 1 : 0}}));
}
}  // namespace onnx

template <> struct lowering<ge::ReduceLogSumExp, onnx::target> {
  static void apply(lowering_context<ge::ReduceLogSumExp> c) { onnx::reduce<onnx::ReduceLogSumExp>(c); }
};
template <> struct lowering<ge::ReduceMax, onnx::target> {
  static void apply(lowering_context<ge::ReduceMax> c) { onnx::reduce<onnx::ReduceMax>(c); }
};
template <> struct lowering<ge::ReduceMean, onnx::target> {
  static void apply(lowering_context<ge::ReduceMean> c) { onnx::reduce<onnx::ReduceMean>(c); }
};
template <> struct lowering<ge::ReduceMin, onnx::target> {
  static void apply(lowering_context<ge::ReduceMin> c) { onnx::reduce<onnx::ReduceMin>(c); }
};
template <> struct lowering<ge::ReduceProd, onnx::target> {
  static void apply(lowering_context<ge::ReduceProd> c) { onnx::reduce<onnx::ReduceProd>(c); }
};
template <> struct lowering<ge::ReduceSum, onnx::target> {
  static void apply(lowering_context<ge::ReduceSum> c) { onnx::reduce<onnx::ReduceSum>(c); }
};
template <> struct lowering<ge::ReduceAll, onnx::target> {
  static void apply(lowering_context<ge::ReduceAll> c) { onnx::reduce<onnx::ReduceMin>(c); }
};
template <> struct lowering<ge::ReduceAllD, onnx::target> {
  static void apply(lowering_context<ge::ReduceAllD> c) { onnx::reduce<onnx::ReduceMin>(c); }
};
template <> struct lowering<ge::ReduceAny, onnx::target> {
  static void apply(lowering_context<ge::ReduceAny> c) { onnx::reduce<onnx::ReduceMax>(c); }
};
template <> struct lowering<ge::ReduceAnyD, onnx::target> {
  static void apply(lowering_context<ge::ReduceAnyD> c) { onnx::reduce<onnx::ReduceMax>(c); }
};
template <> struct lowering<ge::ReduceMaxD, onnx::target> {
  static void apply(lowering_context<ge::ReduceMaxD> c) { onnx::reduce<onnx::ReduceMax>(c); }
};
template <> struct lowering<ge::ReduceMeanD, onnx::target> {
  static void apply(lowering_context<ge::ReduceMeanD> c) { onnx::reduce<onnx::ReduceMean>(c); }
};
template <> struct lowering<ge::ReduceMinD, onnx::target> {
  static void apply(lowering_context<ge::ReduceMinD> c) { onnx::reduce<onnx::ReduceMin>(c); }
};
template <> struct lowering<ge::ReduceProdD, onnx::target> {
  static void apply(lowering_context<ge::ReduceProdD> c) { onnx::reduce<onnx::ReduceProd>(c); }
};
template <> struct lowering<ge::ReduceSumD, onnx::target> {
  static void apply(lowering_context<ge::ReduceSumD> c) { onnx::reduce<onnx::ReduceSum>(c); }
};
template <> struct lowering<ge::SquareSumV1, onnx::target> {
  static void apply(lowering_context<ge::SquareSumV1> c) { onnx::reduce<onnx::ReduceSumSquare>(c); }
};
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
