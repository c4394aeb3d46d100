// Constants, sizes, casts and random tensors.
#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/generators.hpp>

namespace graft {

namespace ge {
struct holds_value {};
/// Input 0 lists its dims.
struct random_source {};

inline constexpr attribute_specs seeds{{"seed", 0}, {"seed2", 0}};
inline constexpr int int32_number = 3;

struct Cast : category::pointwise {
  static constexpr schema decl = op("Cast", {"x"}, {typed_by_rule}, {required("dst_type", attribute_kind::integer)});
};
struct CastLike : mirrors<onnx::CastLike> {
  static constexpr schema decl = op("CastLike", {"x", "target"}, {{"y", like{1}}});
};
struct Const : holds_value {
  static constexpr schema decl = op("Const", {}, {typed_by_rule}, {required("value", attribute_kind::tensor)});
};
struct Constant : holds_value {
  static constexpr schema decl = op("Constant", {}, {typed_by_rule}, {required("value", attribute_kind::tensor)});
};
struct FileConstant {
  static constexpr schema decl =
      op("FileConstant", {}, {typed_by_rule},
         {required("shape", attribute_kind::integers), required("dtype", attribute_kind::type)});
};
struct Fill {
  static constexpr schema decl = op("Fill", {"dims", "value"}, {{"y", like{1}}});
};
struct Identity : mirrors<onnx::Identity> {
  static constexpr schema decl = unary("Identity");
};
struct Multinomial {
  static constexpr schema decl = op("Multinomial", {"logits", "num_samples"}, {{"y", dtype::int64}},
                                    seeds.with({{"dtype", attribute_kind::type}}));
};
struct RandomStandardNormal : random_source {
  static constexpr schema decl =
      op("RandomStandardNormal", {"shape"}, {typed_by_rule}, seeds.with({required("dtype", attribute_kind::type)}));
};
struct RandomUniform : random_source {
  static constexpr schema decl =
      op("RandomUniform", {"shape"}, {typed_by_rule}, seeds.with({required("dtype", attribute_kind::type)}));
};
struct Range : mirrors<onnx::Range> {
  static constexpr schema decl = op("Range", {"start", "limit", "delta"}, {"y"}, {{"is_closed", false}});
};
struct Shape {
  static constexpr schema decl = op("Shape", {"x"}, {typed_by_rule}, {{"dtype", int32_number}});
};
struct Size {
  static constexpr schema decl = op("Size", {"x"}, {typed_by_rule}, {{"dtype", int32_number}});
};
struct ZerosLike : category::same_shape {
  static constexpr schema decl = unary("ZerosLike");
};
}  // namespace ge

template <> struct shape_rule<ge::Cast> {
  static void apply(context<ge::Cast> c) { math::cast_shape(c, from_ge_number(c.integer("dst_type"))); }
};
template <> struct symbolic_kernel<ge::Cast> {
  static void apply(context<ge::Cast> c) { math::cast_elements(c, from_ge_number(c.integer("dst_type"))); }
};

template <std::derived_from<ge::holds_value> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { c.set(0, c.space().constant_of(*c.template find<tensor>("value"))); }
};

template <> struct shape_rule<ge::FileConstant> {
  static void apply(context<ge::FileConstant> c) {
    c.set(0, c.space().tensor_of(*c.find<dtype>("dtype"), math::as_dims(c, math::as_exprs(c.list("shape")))));
  }
};

template <> struct symbolic_kernel<ge::Fill> {
  static void apply(context<ge::Fill> c) { math::full(c, c.single(1)); }
};

template <> struct shape_rule<ge::Multinomial> {
  static void apply(context<ge::Multinomial> c) {
    if (const auto* type = c.find<dtype>("dtype")) c.set_type(0, *type);
    c.set(0, math::as_dims(c, {c.dims(0, 2, 2)[0], c.scalar(1)}));
  }
};

template <std::derived_from<ge::random_source> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    c.set(0, c.space().tensor_of(*c.template find<dtype>("dtype"), math::as_dims(c, c.integers(0))));
  }
};

template <> struct shape_rule<ge::Range> {
  static void apply(context<ge::Range> c) {
    if (c.attr<bool>("is_closed"))
      c.set(0, {expr()});
    else
      math::range_rule::apply(c);
  }
};
template <> struct symbolic_kernel<ge::Range> {
  static void apply(context<ge::Range> c) {
    if (c.attr<bool>("is_closed"))
      c.unsupported({"it includes its limit"});
    else
      math::range_kernel::apply(c);
  }
};

template <> struct symbolic_kernel<ge::Shape> {
  static void apply(context<ge::Shape> c) {
    c.set_type(0, from_ge_number(c.integer("dtype")));
    if (c.input(0).ranked)
      math::shape_elements(c);
    else
      c.set(0, {expr()});
  }
};
template <> struct slice_inferer<ge::Shape> : math::shape_only_inferer {};

template <> struct symbolic_kernel<ge::Size> {
  static void apply(context<ge::Size> c) {
    c.set_type(0, from_ge_number(c.integer("dtype")));
    math::size_element(c);
  }
};
template <> struct slice_inferer<ge::Size> : math::shape_only_inferer {};
template <> struct slice_inferer<ge::ZerosLike> : math::shape_only_inferer {};

namespace ge {
struct generator_family : family<Cast, CastLike, Const, Constant, FileConstant, Fill, Identity, Multinomial,
                                 RandomStandardNormal, RandomUniform, Range, Shape, Size, ZerosLike> {};
}  // namespace ge

}  // namespace graft
