// Constants, sizes, casts and random tensors.
#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/generators.hpp>

namespace graft {

namespace ge {
/// A dump may leave the value out, and then only the descriptor is left.
struct holds_value {};
/// Input 0 lists its dims.
struct random_source {};

inline constexpr attribute_specs seeds{{"seed", 0}, {"seed2", 0}};
inline constexpr int int32_number = 3;

struct Cast : category::pointwise {
  static constexpr schema decl = op("Cast", {"x"}, {typed_by_rule}, {required("dst_type", attribute_kind::integer)})
                                     .lacking({dtype::int2, dtype::uint2, dtype::int4, dtype::float8e8m0},
                                              {dtype::int2, dtype::uint2, dtype::float8e8m0});
};
struct CastLike : mirrors<onnx::CastLike> {
  static constexpr schema decl = op("CastLike", {"x", "target"}, {{"y", like{1}}});
};
struct Const : holds_value {
  static constexpr schema decl =
      op("Const", {}, {typed_by_rule}, {{"value", attribute_kind::tensor}}).ignoring("dtype");
};
struct Constant : holds_value {
  static constexpr schema decl =
      op("Constant", {}, {typed_by_rule}, {{"value", attribute_kind::tensor}}).ignoring("dtype");
};
struct Empty {
  static constexpr schema decl = op("Empty", {"shape"}, {typed_by_rule}, {{"dtype", int32_number}}).ignoring("init");
};
struct FileConstant {
  static constexpr schema decl =
      op("FileConstant", {}, {typed_by_rule},
         {required("shape", attribute_kind::integers), required("dtype", attribute_kind::type)})
          .ignoring("file_path file_id");
};
struct Fill {
  static constexpr schema decl = op("Fill", {"dims", "value"}, {{"y", like{1}}});
};
/// An operator of TensorFlow that GE passes through.
struct FrameworkOp {
  static constexpr schema decl =
      op("FrameworkOp", {"inputs..."}, {{"outputs...", dtype::undefined}}, {{"original_type", ""}});
};
struct GatherShapes {
  static constexpr schema decl = op("GatherShapes", {"x..."}, {{"shape", dtype::undefined}},
                                    {required("axes", attribute_kind::integer_rows), {"dtype", int32_number}});
};
struct Identity : unary_twin<onnx::Identity> {};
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
struct RandomUniformInt {
  static constexpr schema decl = op("RandomUniformInt", {"shape", "min", "max"}, {{"y", like{1}}}, seeds);
};
struct RandomUniformV2 {
  static constexpr schema decl = op("RandomUniformV2", {"shape", "offset"}, {typed_by_rule, {"offset", like{1}}},
                                    {required("dtype", attribute_kind::integer)})
                                     .ignoring("seed seed2");
};
struct Range : mirrors<onnx::Range> {
  static constexpr schema decl = op("Range", {"start", "limit", "delta"}, {"y"}, {{"is_closed", false}});
};
struct Rank {
  static constexpr schema decl = op("Rank", {"x"}, {{"y", dtype::int32}});
};
struct Shape {
  static constexpr schema decl = op("Shape", {"x"}, {typed_by_rule}, {{"dtype", int32_number}});
};
struct Size {
  static constexpr schema decl = op("Size", {"x"}, {typed_by_rule}, {{"dtype", int32_number}});
};
struct StatelessBernoulliV2 {
  static constexpr schema decl =
      op("StatelessBernoulliV2", {"x", "seed", "offset"}, {"y"}, {{"dtype", attribute_kind::type}});
};
struct TruncatedNormal {
  static constexpr schema decl =
      op("TruncatedNormal", {"shape"}, {{"y", dtype::float32}}, {{"dtype", attribute_kind::type}})
          .ignoring("seed seed2");
};
struct ZerosLike : category::same_shape {
  static constexpr schema decl = unary("ZerosLike");
};

/// Input 0 lists the dims.
inline void listed_shape(node_context c, dtype type) {
  c.set(0, c.space().tensor_of(type, math::as_dims(c, c.integers(0))));
}
}  // namespace ge

template <> struct shape_rule<ge::Cast> {
  static void apply(context<ge::Cast> c) { math::cast_shape(c, from_ge_number(c.integer("dst_type"))); }
};
template <> struct symbolic_kernel<ge::Cast> {
  static void apply(context<ge::Cast> c) { math::cast_elements(c, from_ge_number(c.integer("dst_type"))); }
};

template <std::derived_from<ge::holds_value> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (const auto* value = c.template find<tensor>("value")) return c.set(0, c.space().constant_of(*value));
    const descriptor* port = c.output_descriptor(0);
    if (port == nullptr) return c.invalid({"expected the attribute 'value', found none"});
    if (detail::is_placeholder(*port) || !port->dims ||
        std::ranges::any_of(*port->dims, [](std::int64_t size) { return size < 0; }))
      return c.unsupported({"the file does not hold its value"});
    c.set(0, c.space().tensor_of(port->type, math::as_dims(c, math::as_exprs(integer_list(*port->dims)))));
  }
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
  static void apply(context<Op> c) { ge::listed_shape(c, *c.template find<dtype>("dtype")); }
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

template <> struct shape_rule<ge::Empty> {
  static void apply(context<ge::Empty> c) { ge::listed_shape(c, from_ge_number(c.integer("dtype"))); }
};

template <> struct shape_rule<ge::RandomUniformInt> {
  static void apply(context<ge::RandomUniformInt> c) { ge::listed_shape(c, c.type("min")); }
};

template <> struct shape_rule<ge::RandomUniformV2> {
  static void apply(context<ge::RandomUniformV2> c) {
    ge::listed_shape(c, from_ge_number(c.integer("dtype")));
    c.set(1, c.dims("offset"));
  }
};

template <> struct shape_rule<ge::TruncatedNormal> {
  static void apply(context<ge::TruncatedNormal> c) {
    ge::listed_shape(c, c.given("dtype") ? *c.find<dtype>("dtype") : dtype::float32);
  }
};

template <> struct shape_rule<ge::StatelessBernoulliV2> {
  static void apply(context<ge::StatelessBernoulliV2> c) {
    if (const auto type = c.attr<dtype>("dtype"); type != dtype::undefined) c.set_type(0, type);
    c.set(0, c.dims(0));
  }
};

template <> struct shape_rule<ge::FrameworkOp> {
  static void apply(context<ge::FrameworkOp> c) {
    const std::string_view name = c.text("original_type");
    if (name != "RandomStandardNormal" && name != "RandomUniform" && name != "TruncatedNormal")
      return c.unsupported({"graft does not know TensorFlow's ", printable(name)});
    const descriptor* port = c.output_descriptor(0);
    ge::listed_shape(c, port != nullptr && !detail::is_placeholder(*port) ? port->type : dtype::undefined);
  }
};

template <> struct symbolic_kernel<ge::Rank> {
  static void apply(context<ge::Rank> c) {
    for (element& rank : c.set_value(0, {})) rank = expr(to_signed(c.rank(0)));
  }
};
template <> struct slice_inferer<ge::Rank> : math::shape_only_inferer {};

template <> struct symbolic_kernel<ge::GatherShapes> {
  static void apply(context<ge::GatherShapes> c) {
    const auto& places = *c.find<std::vector<std::vector<std::int64_t>>>("axes");
    c.set_type(0, from_ge_number(c.integer("dtype")));
    const std::span<element> sizes = c.set_value(0, {to_signed(places.size())});
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      if (places[k].size() != 2 || places[k][0] < 0 || !c.has(to_index(places[k][0])))
        return c.invalid({"expected an input and a dim in entry ", k, " of its axes"});
      const shape dims = c.dims(to_index(places[k][0]));
      sizes[k] = dims[c.axis(places[k][1], dims.size())];
    }
  }
};

namespace ge {
struct generator_family
    : family<Cast, CastLike, Const, Constant, Empty, FileConstant, Fill, FrameworkOp, GatherShapes, Identity,
             Multinomial, RandomStandardNormal, RandomUniform, RandomUniformInt, RandomUniformV2, Range, Rank, Shape,
             Size, StatelessBernoulliV2, TruncatedNormal, ZerosLike> {};
}  // namespace ge

}  // namespace graft
