// Expansions are written for the opset of `onnx::target`. In a model that imports an older one, these operators are
// spelled differently, or mean something else.
#pragma once

#include <graft/targets/standard/terms.hpp>

namespace graft {

namespace onnx {
template <operator_type Op> void keep_as_written(builder c) {
  c.results(c.add(Op::decl, c.all_inputs(), c.all_attributes(), c.output_count()));
}

template <operator_type Op, int Opset> struct means_the_same_since {
  static void apply(builder c) {
    if (c.opset() < Opset) c.unsupported({"it needs opset ", Opset, ", and the model imports ", c.opset()});
    keep_as_written<Op>(c);
  }
};

/// For the reductions, Squeeze and Unsqueeze, whose contracts say when `axes` became their second input; otherwise 0.
template <operator_type Op>
inline constexpr int first_opset_with_axes_input =
    Op::decl.domain.empty() && Op::decl.inputs.find("axes") == 1 && declares<Op>("axes")
        ? opsets_with(clauses_of<Op>(), clause::subject::input, "axes").first
        : 0;

template <operator_type Op, int Opset> struct takes_axes_since {
  static void apply(builder c) {
    if (c.opset() >= Opset) return keep_as_written<Op>(c);
    attribute_list attributes = c.all_attributes();
    const integer_list axes = c.has(1) ? c.constants(1) : integer_list();
    if (!axes.empty()) attributes.set("axes", std::vector<std::int64_t>(axes.begin(), axes.end()));
    const auto* skips = attributes.get<std::int64_t>("noop_with_empty_axes");
    if (axes.empty() && skips != nullptr && *skips != 0) return means_the_same_since<Op, Opset>::apply(c);
    attributes.remove("noop_with_empty_axes");
    c.results(c.add(Op::decl, {c.in(0)}, attributes));
  }
};

/// Before opset 13 it ran over all dims from its axis on, which is the same for the last one.
template <operator_type Op> struct along_one_axis {
  static void apply(lowering_context<Op> c) {
    const std::int64_t axis = c.given("axis") ? c.integer("axis") : -1;
    if (c.opset() >= 13 || c.axis(axis, c.rank(0)) + 1 != c.rank(0)) return means_the_same_since<Op, 13>::apply(c);
    c.result(emit<Op>(c, {c.in(0)}, {{"axis", to_signed(c.rank(0)) - 1}}));
  }
};
}  // namespace onnx

template <> struct lowering<onnx::DFT, onnx::target> : onnx::means_the_same_since<onnx::DFT, 20> {};
template <>
struct lowering<onnx::GroupNormalization, onnx::target> : onnx::means_the_same_since<onnx::GroupNormalization, 21> {};
template <> struct lowering<onnx::OneHot, onnx::target> : onnx::means_the_same_since<onnx::OneHot, 11> {};
template <> struct lowering<onnx::RoiAlign, onnx::target> : onnx::means_the_same_since<onnx::RoiAlign, 16> {};

template <> struct lowering<onnx::Hardmax, onnx::target> : onnx::along_one_axis<onnx::Hardmax> {};
template <> struct lowering<onnx::LogSoftmax, onnx::target> : onnx::along_one_axis<onnx::LogSoftmax> {};
template <> struct lowering<onnx::Softmax, onnx::target> : onnx::along_one_axis<onnx::Softmax> {};

template <operator_type Op>
  requires(onnx::first_opset_with_axes_input<Op> > 1)
struct lowering<Op, onnx::target> : onnx::takes_axes_since<Op, onnx::first_opset_with_axes_input<Op>> {};

}  // namespace graft
