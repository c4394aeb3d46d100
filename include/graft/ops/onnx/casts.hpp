// Changes of element type, quantization among them.
#pragma once

#include <graft/define/numbers.hpp>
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
struct DequantizeLinear : category::dequantizing {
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
struct QuantizeLinear : category::quantizing {
  static constexpr schema decl =
      standard("QuantizeLinear", {10}, {"x", "y_scale", "y_zero_point?"}, {{"y", like{2}}},
               {{"axis", 1}, {"block_size", 0}, {"output_dtype", 0}, {"precision", 0}, {"saturate", 1}});
};

/// Scales and zero points come one for all, one for each position along `axis`, or one for each block along it.
[[nodiscard]] scalar scale_at(any_context auto c, std::size_t port) {
  if (!c.has(port)) return 0;
  if (c.input(port).count() == 1) return c.load(port, {}, {});
  const std::size_t axis = c.axis(c.integer("axis"), c.rank(0));
  const std::int64_t block = c.integer("block_size");
  const shape at = c.index();
  return block > 0 ? c.load(port, math::with(at, axis, floor_div(at[axis], block)))
                   : math::parameter_at(c, port, 0, at, axis);
}

/// Input 0 in the type of the output.
[[nodiscard]] scalar cast_element(any_context auto c) {
  const dtype to = c.output(0).type;
  if (to == dtype::float8e8m0 && (c.text("round_mode") != "up" || !c.flag("saturate")))
    c.unsupported({"graft only rounds up to a power of two, and saturates"});
  if (!c.flag("saturate") || !is_floating(to) || info(to).bits != 8 || to == dtype::float8e8m0) return c.load(0);
  return clamp(cast(c.load(0), dtype::float64), finite_range(to).first, finite_range(to).second);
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
  static constexpr auto all = std::array{takes("X Y", classic).until(13),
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
  static constexpr auto all = std::array{takes("input", numbers | float8s | nibbles | bit_pairs | complexes | bfloat16 |
                                                            boolean | float4e2m1 | float8e8m0),
                                         takes("output", numbers | float8s | nibbles | bit_pairs | complexes |
                                                             bfloat16 | boolean | float4e2m1 | float8e8m0)};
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
  static constexpr auto all =
      std::array{adopts("input", numbers | boolean | bfloat16 | float8s | nibbles | newest | float6s),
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
template <> struct definition<onnx::Cast> {
  static scalar apply(definition_context<onnx::Cast> c) { return onnx::cast_element(c); }
};

template <> struct contract<onnx::CastLike> : clauses {
  static constexpr auto all = std::array{takes("input", numbers | bfloat16 | boolean | string),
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
template <> struct definition<onnx::CastLike> {
  static scalar apply(definition_context<onnx::CastLike> c) {
    c.ignore("target_type");
    return onnx::cast_element(c);
  }
};

template <> struct slice_inferer<onnx::CastLike> : math::follows<onnx::CastLike> {};

template <> struct contract<onnx::QuantizeLinear> : clauses {
  static constexpr auto all = std::array{takes("x", float32 | int32).until(18),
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
template <> struct definition<onnx::QuantizeLinear> {
  static scalar apply(definition_context<onnx::QuantizeLinear> c) {
    const dtype precision = onnx::type_or(c.integer("precision"), c.type("y_scale"));
    const auto real = [&](const scalar& x) {
      return cast(x, is_real(precision) || is_half(precision) ? precision : dtype::float32);
    };
    return math::quantized(c, real(c.load(0)), real(onnx::scale_at(c, 1)), cast(onnx::scale_at(c, 2), dtype::float32),
                           c.flag("saturate"));
  }
};

template <> struct contract<onnx::DequantizeLinear> : clauses {
  static constexpr auto all =
      std::array{adopts("x x_zero_point", bytes | int32 | float8s | float4e2m1 | bit_pairs | float6s),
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
template <> struct definition<onnx::DequantizeLinear> {
  static scalar apply(definition_context<onnx::DequantizeLinear> c) {
    const dtype wide = is_floating(c.type(0)) ? dtype::float32 : dtype::int64;
    return (cast(c.load(0), wide) - cast(onnx::scale_at(c, 2), wide)) * cast(onnx::scale_at(c, 1), dtype::float32);
  }
};

template <> struct contract<onnx::DynamicQuantizeLinear> : clauses {
  static constexpr auto all =
      std::array{takes("x", float32), takes("y y_zero_point", uint8), takes("y_scale", float32)};
};
template <> struct shape_rule<onnx::DynamicQuantizeLinear> {
  static void apply(context<onnx::DynamicQuantizeLinear> c) {
    c.set(1, shape());
    c.set(2, shape());
    c.set(0, c.dims(0));
  }
};
template <> struct definition<onnx::DynamicQuantizeLinear> {
  static scalar apply(defining_context c) {
    const auto extreme = [&](reducer how) {
      return c.reduce(how, c.dims(0), [&](const shape& at) { return c.load(0, at); });
    };
    const scalar least = min(extreme(reducer::min), 0), span = max(extreme(reducer::max), 0) - least;
    const scalar scale = cast(where(span == 0, 1, span / 255), dtype::float32);
    const scalar zero_point = round(clamp(cast(-least / scale, dtype::float32), 0, 255));
    c.doubt({"runtimes differ on an input of zeros, and in their roundings"});
    return c.port() == 0 ? math::quantized(c, c.load(0), scale, zero_point) : c.port() == 1 ? scale : zero_point;
  }
};

template <> struct definition<onnx::Identity> : math::copies {};

namespace onnx {
struct cast_family
    : family<BitCast, Cast, CastLike, DequantizeLinear, DynamicQuantizeLinear, Identity, QuantizeLinear> {};
}  // namespace onnx

}  // namespace graft
