// Early versions of operators.
#pragma once

#include <graft/ops/onnx/legacy.hpp>
#include <graft/targets/ge/movement.hpp>

namespace graft {

namespace ge {
/// Before opset 7, `axis` said where in A the dims of B begin.
template <operator_type To> void one_sided(any_context auto c) {
  const std::size_t rank = c.rank(1),
                    first = c.given("axis") && rank > 0 ? c.axis(c.integer("axis"), c.rank(0)) : c.rank(0);
  c.result(emit<To>(c, {c.in(0), ge::unsqueeze(c, c.in(1), math::count_up(rank, c.rank(0) - first))}));
}
}  // namespace ge

template <> struct lowering<onnx::Add1, ge::target> {
  static void apply(lowering_context<onnx::Add1> c) { ge::one_sided<ge::Add>(c); }
};
template <> struct lowering<onnx::And1, ge::target> {
  static void apply(lowering_context<onnx::And1> c) { ge::one_sided<ge::LogicalAnd>(c); }
};
template <> struct lowering<onnx::Div1, ge::target> {
  static void apply(lowering_context<onnx::Div1> c) {
    if (is_integer(c.type(0)))
      ge::one_sided<ge::TruncateDiv>(c);
    else
      ge::one_sided<ge::RealDiv>(c);
  }
};
template <> struct lowering<onnx::Equal1, ge::target> {
  static void apply(lowering_context<onnx::Equal1> c) { ge::one_sided<ge::Equal>(c); }
};
template <> struct lowering<onnx::Greater1, ge::target> {
  static void apply(lowering_context<onnx::Greater1> c) { ge::one_sided<ge::Greater>(c); }
};
template <> struct lowering<onnx::Less1, ge::target> {
  static void apply(lowering_context<onnx::Less1> c) { ge::one_sided<ge::Less>(c); }
};
template <> struct lowering<onnx::Mul1, ge::target> {
  static void apply(lowering_context<onnx::Mul1> c) { ge::one_sided<ge::Mul>(c); }
};
template <> struct lowering<onnx::Or1, ge::target> {
  static void apply(lowering_context<onnx::Or1> c) { ge::one_sided<ge::LogicalOr>(c); }
};
template <> struct lowering<onnx::Pow1, ge::target> {
  static void apply(lowering_context<onnx::Pow1> c) { ge::one_sided<ge::Pow>(c); }
};
template <> struct lowering<onnx::Sub1, ge::target> {
  static void apply(lowering_context<onnx::Sub1> c) { ge::one_sided<ge::Sub>(c); }
};
template <> struct lowering<onnx::Xor1, ge::target> {
  static void apply(lowering_context<onnx::Xor1> c) { ge::one_sided<ge::NotEqual>(c); }
};
template <> struct lowering<onnx::Cast1, ge::target> {
  static void apply(lowering_context<onnx::Cast1> c) { c.result(ge::cast(c, c.in(0), c.output(0).type)); }
};
template <> struct lowering<onnx::Concat1, ge::target> {
  static void apply(lowering_context<onnx::Concat1> c) { c.result(ge::concat(c, c.all_inputs(), c.integer("axis"))); }
};
template <> struct lowering<onnx::Pad1, ge::target> {
  static void apply(lowering_context<onnx::Pad1> c) {
    c.result(ge::pad(c, c.in(0), c.constant(c.list("paddings")),
                     ge::number(c, static_cast<double>(c.attr<float>("value")), c.in(0)), c.text("mode")));
  }
};
template <> struct lowering<onnx::Reshape1, ge::target> {
  static void apply(lowering_context<onnx::Reshape1> c) {
    c.result(ge::reshape(c, c.in(0), c.constant(c.list("shape"))));
  }
};
template <> struct lowering<onnx::Tile1, ge::target> {
  static void apply(lowering_context<onnx::Tile1> c) {
    const term ones = c.constant(integer_list::filled(c.rank(0), 1));
    c.result(emit<ge::Tile>(
        c, {c.in(0), ge::placed(c, ones, c.constants(2), ge::flattened(c, ge::cast(c, c.in(1), dtype::int64)))}));
  }
};
template <> struct lowering<onnx::Upsample1, ge::target> {
  static void apply(lowering_context<onnx::Upsample1> c) {
    const term scales =
        c.constant(make_vector<float>({1, 1, c.attr<float>("height_scale"), c.attr<float>("width_scale")}));
    c.result(emit<ge::Resize>(c, {c.in(0), term::none, scales},
                              {{"mode", c.text("mode") == "nearest" ? "nearest" : "linear"},
                               {"coordinate_transformation_mode", "asymmetric"},
                               {"nearest_mode", "floor"}}));
  }
};

}  // namespace graft
