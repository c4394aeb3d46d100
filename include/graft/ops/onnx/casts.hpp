// Changes of element type, quantization among them.
#pragma once

#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
struct BitCast : category::pointwise {
  static constexpr schema decl{"",        "BitCast",       {26},
                               {"input"}, {typed_by_rule}, {required("to", attribute_kind::integer)}};
};
struct Cast : category::pointwise, category::casting {
  static constexpr schema decl{
      "",        "Cast",          {6},
      {"input"}, {typed_by_rule}, {required("to", attribute_kind::integer), {"saturate", 1}, {"round_mode", "up"}}};
};
struct CastLike : category::pointwise {
  static constexpr schema decl{
      "", "CastLike", {15}, {"input", "target_type"}, {{"output", like{1}}}, {{"saturate", 1}, {"round_mode", "up"}}};
};
struct DequantizeLinear : category::dequantizing, category::piecewise {
  static constexpr schema decl{"",
                               "DequantizeLinear",
                               {10},
                               {"x", "x_scale", "x_zero_point?"},
                               {{"y", like{1}}},
                               {{"axis", 1}, {"block_size", 0}, {"output_dtype", 0}}};
};
struct DynamicQuantizeLinear {
  static constexpr schema decl{
      "", "DynamicQuantizeLinear", {11}, {"x"}, {{"y", dtype::uint8}, "y_scale", {"y_zero_point", dtype::uint8}}};
};
struct Identity : category::pointwise, category::identity {
  static constexpr schema decl = unary("Identity", 1);
};
struct QuantizeLinear : category::quantizing, category::piecewise {
  static constexpr schema decl{
      "",
      "QuantizeLinear",
      {10},
      {"x", "y_scale", "y_zero_point?"},
      {{"y", like{2}}},
      {{"axis", 1}, {"block_size", 0}, {"output_dtype", 0}, {"precision", 0}, {"saturate", 1}}};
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
}  // namespace onnx

template <> struct shape_rule<onnx::Identity> : math::identity_rule {};

template <> struct shape_rule<onnx::BitCast> {
  static void apply(context<onnx::BitCast> c) {
    const dtype to = onnx::type_or(c.integer("to"));
    c.check(c.type(0) == dtype::undefined || info(to).bits == info(c.type(0)).bits,
            {"expected a type as wide as ", c.type(0), ", found ", to});
    c.set_type(0, to);
    c.set(0, c.dims(0));
  }
};

template <> struct shape_rule<onnx::Cast> {
  static void apply(context<onnx::Cast> c) { math::cast_shape(c, onnx::type_or(c.integer("to"))); }
};
template <> struct symbolic_kernel<onnx::Cast> {
  static void apply(context<onnx::Cast> c) { math::cast_elements(c, onnx::type_or(c.integer("to"))); }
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
