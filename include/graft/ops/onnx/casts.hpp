// Changes of element type, quantization among them.
#pragma once

#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
struct BitCast : category::pointwise {
  static constexpr schema decl =
      standard("BitCast", {26}, {"input"}, {typed_by_rule}, {required("to", attribute_kind::integer)});
};
struct Cast : category::pointwise, category::casting {
  static constexpr schema decl =
      standard("Cast", {6}, {"input"}, {typed_by_rule},
               {required("to", attribute_kind::integer), {"saturate", 1}, {"round_mode", "up"}});
};
struct CastLike : category::pointwise {
  static constexpr schema decl = standard("CastLike", {15}, {"input", "target_type"}, {{"output", like{1}}},
                                          {{"saturate", 1}, {"round_mode", "up"}});
};
struct DequantizeLinear : category::dequantizing, category::piecewise {
  static constexpr schema decl = standard("DequantizeLinear", {10}, {"x", "x_scale", "x_zero_point?"}, {{"y", like{1}}},
                                          {{"axis", 1}, {"block_size", 0}, {"output_dtype", 0}});
};
struct DynamicQuantizeLinear {
  static constexpr schema decl =
      standard("DynamicQuantizeLinear", {11}, {"x"}, {{"y", dtype::uint8}, "y_scale", {"y_zero_point", dtype::uint8}});
};
struct Identity : category::pointwise, category::identity {
  static constexpr schema decl = unary("Identity", 1);
};
struct QuantizeLinear : category::quantizing, category::piecewise {
  static constexpr schema decl =
      standard("QuantizeLinear", {10}, {"x", "y_scale", "y_zero_point?"}, {{"y", like{2}}},
               {{"axis", 1}, {"block_size", 0}, {"output_dtype", 0}, {"precision", 0}, {"saturate", 1}});
};

/// Scales and zero points come one for all, one for each position along `axis`, or one for each block along it.
inline void slice_quantized(region_context c, std::int64_t given_axis, std::int64_t block) {
  const bool shared = c.rank(1) == 0 || c.input(1).count() == 1;
  const std::size_t axis = shared ? limits::rank : c.axis(given_axis, c.rank(0));
  if (block <= 0 || shared) return math::slice_per_channel(c, {}, axis, 1, 2);
  for (std::size_t dim = 0; dim < c.rank(0); ++dim) {
    if (dim != axis)
      c.along<axis::elementwise>({{0, dim}, {1, dim}, {2, dim}}, dim);
    else
      c.along<axis::elementwise_with_factor>({{1, dim}, {2, dim}}, dim, {.grow = block});
    if (dim == axis) c.beside({0, dim});
  }
}

/// One scale serves all, or there is one for each position along the axis, or for each block along it.
void expect_scales(any_context auto c) {
  if (c.input(1).count() == 1) c.expect_one_element({2});
  if (!refuted(equal(product(c.dims(1)), 1))) return;
  const std::size_t axis = c.axis(c.integer("axis"), c.rank(0));
  const expr along = c.dims(0)[axis];
  const shape wanted = c.integer("block_size") > 0
                           ? math::with(c.dims(0), axis, ceil_div(along, c.integer("block_size")))
                           : shape{along};
  for (const std::size_t port : {1U, 2U}) math::expect_dims(c, port, wanted);
}
}  // namespace onnx

template <> struct contract<onnx::Identity> : clauses {
  static constexpr std::array all{takes("X Y", classic).until(13),
                                  takes("X Y", bfloat16).since(13).until(13),
                                  takes("X Y", classic | bfloat16).or_containers().since(14),
                                  takes("X Y", float8s).or_containers().since(19),
                                  takes("X Y", nibbles).or_containers().since(21),
                                  takes("X Y", float4e2m1).or_containers().since(23),
                                  takes("X Y", float8e8m0).or_containers().since(24),
                                  takes("X Y", bit_pairs).or_containers().since(25)};
};
template <> struct shape_rule<onnx::Identity> : math::identity_rule {};

template <> struct contract<onnx::BitCast> : clauses {
  static constexpr std::array all{takes("input", numbers | float8s | nibbles | bit_pairs | complexes | bfloat16 |
                                                     boolean | float4e2m1 | float8e8m0),
                                  takes("output", numbers | float8s | nibbles | bit_pairs | complexes | bfloat16 |
                                                      boolean | float4e2m1 | float8e8m0)};
};
template <> struct shape_rule<onnx::BitCast> {
  static void apply(context<onnx::BitCast> c) {
    const dtype to = onnx::type_or(c.integer("to"));
    c.check(c.type(0) == dtype::undefined || info(to).bits == info(c.type(0)).bits,
            {"expected a type as wide as ", c.type(0), ", found ", to});
    c.set_type(0, to);
    c.set(0, c.dims(0));
  }
};

template <> struct contract<onnx::Cast> : clauses {
  static constexpr std::array all{adopts("input", numbers | boolean | bfloat16 | float8s | nibbles | newest | float6s),
                                  takes("input", string).since(9),
                                  adopts("output", numbers | boolean | bfloat16 | float8s | nibbles | newest | float6s),
                                  takes("output", string).since(9),
                                  has_attribute("saturate").since(19),
                                  has_attribute("round_mode").since(24),
                                  one_of("round_mode", "up down nearest")};
};
template <> struct shape_rule<onnx::Cast> {
  static void apply(context<onnx::Cast> c) { math::cast_shape(c, onnx::type_or(c.integer("to"))); }
};
template <> struct symbolic_kernel<onnx::Cast> {
  static void apply(context<onnx::Cast> c) { math::cast_elements(c, onnx::type_or(c.integer("to"))); }
};

template <> struct contract<onnx::CastLike> : clauses {
  static constexpr std::array all{takes("input", numbers | bfloat16 | boolean | string),
                                  adopts("input", float8s | nibbles | newest),
                                  takes("target_type output", numbers | bfloat16 | boolean | string),
                                  adopts("target_type output", float8s | nibbles | newest),
                                  has_attribute("saturate").since(19),
                                  has_attribute("round_mode").since(24),
                                  one_of("round_mode", "up down nearest")};
};
template <> struct shape_rule<onnx::CastLike> {
  static void apply(context<onnx::CastLike> c) { math::cast_shape(c, c.type(1)); }
};
template <> struct symbolic_kernel<onnx::CastLike> {
  static constexpr bool reads_values = false;  // the second input may have any shape
  static void apply(context<onnx::CastLike> c) { math::cast_elements(c, c.type(1)); }
};
template <> struct slice_inferer<onnx::CastLike> {
  static void apply(slice_context<onnx::CastLike> c) {
    math::unary_inferer::apply(c);
    c.skip(1);
  }
};

template <> struct contract<onnx::QuantizeLinear> : clauses {
  static constexpr std::array all{takes("x", float32 | int32).until(18),
                                  takes("x", short_reals | int32).since(23),
                                  takes("y_scale", float32).until(18),
                                  takes("y_scale", short_reals | int32).since(23),
                                  takes("y_scale", float8e8m0).since(24),
                                  adopts("y_zero_point y", bytes | float8s | float4e2m1 | bit_pairs | float6s),
                                  takes("y_zero_point y", nibbles | int16 | uint16).since(21),
                                  takes("x y_scale", short_reals | int32).since(19).until(22),
                                  has_attribute("axis").since(13),
                                  has_attribute("saturate").since(19),
                                  has_attribute("block_size output_dtype").since(21),
                                  has_attribute("precision").since(23)};
  static void apply(contract_context<onnx::QuantizeLinear> c) {
    const dtype stated = onnx::type_or(c.integer("output_dtype")), zero = c.type("y_zero_point");
    c.check(stated == zero || stated == dtype::undefined || zero == dtype::undefined,
            {"expected a zero point of ", stated, ", found ", zero});
    onnx::expect_scales(c);
  }
};
template <> struct shape_rule<onnx::QuantizeLinear> {
  static void apply(context<onnx::QuantizeLinear> c) {
    if (!c.has(2)) c.set_type(0, onnx::type_or(c.integer("output_dtype"), dtype::uint8));
    c.set(0, c.dims(0));
  }
};
template <> struct slice_inferer<onnx::QuantizeLinear> {
  static void apply(slice_context<onnx::QuantizeLinear> c) {
    onnx::slice_quantized(c, c.integer("axis"), c.integer("block_size"));
  }
};

template <> struct contract<onnx::DequantizeLinear> : clauses {
  static constexpr std::array all{adopts("x x_zero_point", bytes | int32 | float8s | float4e2m1 | bit_pairs | float6s),
                                  takes("x x_zero_point", nibbles | int16 | uint16).since(21),
                                  takes("x_scale y", float32).until(22),
                                  takes("x_scale y", bfloat16 | float16).since(19).until(22),
                                  takes("x_scale", short_reals).since(23),
                                  takes("x_scale", float8e8m0).since(24),
                                  takes("y", short_reals).since(23),
                                  has_attribute("axis").since(13),
                                  has_attribute("block_size").since(21),
                                  has_attribute("output_dtype").since(23)};
  static void apply(contract_context<onnx::DequantizeLinear> c) { onnx::expect_scales(c); }
};
template <> struct shape_rule<onnx::DequantizeLinear> {
  static void apply(context<onnx::DequantizeLinear> c) {
    c.set_type(0, onnx::type_or(c.integer("output_dtype"), c.type(1)));
    c.set(0, c.dims(0));
  }
};
template <> struct slice_inferer<onnx::DequantizeLinear> {
  static void apply(slice_context<onnx::DequantizeLinear> c) {
    onnx::slice_quantized(c, c.integer("axis"), c.integer("block_size"));
  }
};

template <> struct contract<onnx::DynamicQuantizeLinear> : clauses {
  static constexpr std::array all{takes("x", float32), takes("y y_zero_point", uint8), takes("y_scale", float32)};
};
template <> struct shape_rule<onnx::DynamicQuantizeLinear> {
  static void apply(context<onnx::DynamicQuantizeLinear> c) {
    c.set(1, shape());
    c.set(2, shape());
    c.set(0, c.dims(0));
  }
};

namespace onnx {
struct cast_family
    : family<BitCast, Cast, CastLike, DequantizeLinear, DynamicQuantizeLinear, Identity, QuantizeLinear> {};
}  // namespace onnx

}  // namespace graft
