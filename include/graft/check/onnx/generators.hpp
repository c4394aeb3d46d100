// What ONNX's specification allows of constants, casts and strings.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/packing.hpp>
#include <graft/ops/onnx/strings.hpp>

namespace graft {

namespace onnx {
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

template <> struct contract<onnx::Bernoulli> : clauses {
  static constexpr std::array all{takes("input", reals), takes("input", bfloat16).since(22),
                                  takes("output", numbers | bfloat16 | boolean)};
};
template <> struct contract<onnx::BitCast> : clauses {
  static constexpr std::array all{takes("input", numbers | float8s | nibbles | bit_pairs | complexes | bfloat16 |
                                                     boolean | float4e2m1 | float8e8m0),
                                  takes("output", numbers | float8s | nibbles | bit_pairs | complexes | bfloat16 |
                                                      boolean | float4e2m1 | float8e8m0)};
};
template <> struct contract<onnx::BlackmanWindow> : clauses {
  static constexpr std::array all{takes("size", indices), takes("output", numbers | bfloat16)};
  static void apply(contract_context<onnx::BlackmanWindow> c) { c.expect_rank({0}, 0, 0); }
};
template <> struct contract<onnx::Cast> : clauses {
  static constexpr std::array all{takes("input", numbers | boolean),       takes("input", string).since(9),
                                  takes("input", bfloat16).since(13),      takes("input", float8s).since(19),
                                  takes("input", nibbles).since(21),       takes("input", float4e2m1).since(23),
                                  takes("input", float8e8m0).since(24),    takes("input", bit_pairs).since(25),
                                  takes("output", numbers | boolean),      takes("output", string).since(9),
                                  takes("output", bfloat16).since(13),     takes("output", float8s).since(19),
                                  takes("output", nibbles).since(21),      takes("output", float4e2m1).since(23),
                                  takes("output", float8e8m0).since(24),   takes("output", bit_pairs).since(25),
                                  has_attribute("saturate").since(19),     has_attribute("round_mode").since(24),
                                  one_of("round_mode", "up down nearest"), takes("input", float6s).since(28),
                                  takes("output", float6s).since(28)};
};
template <> struct contract<onnx::CastLike> : clauses {
  static constexpr std::array all{takes("input", numbers | bfloat16 | boolean | string),
                                  takes("input", float8s).since(19),
                                  takes("input", nibbles).since(21),
                                  takes("input", float4e2m1).since(23),
                                  takes("input", float8e8m0).since(24),
                                  takes("input", bit_pairs).since(25),
                                  takes("target_type output", numbers | bfloat16 | boolean | string),
                                  takes("target_type output", float8s).since(19),
                                  takes("target_type output", nibbles).since(21),
                                  takes("target_type output", float4e2m1).since(23),
                                  takes("target_type output", float8e8m0).since(24),
                                  takes("target_type output", bit_pairs).since(25),
                                  has_attribute("saturate").since(19),
                                  has_attribute("round_mode").since(24),
                                  one_of("round_mode", "up down nearest")};
};
template <> struct contract<onnx::Constant> : clauses {
  static constexpr std::array all{takes("output", reals),
                                  takes("output", integers | complexes | boolean | string).since(9),
                                  takes("output", bfloat16).since(13),
                                  takes("output", float8s).since(19),
                                  takes("output", nibbles).since(21),
                                  takes("output", float4e2m1).since(23),
                                  takes("output", float8e8m0).since(24),
                                  takes("output", bit_pairs).since(25),
                                  has_attribute("value"),
                                  has_attribute("value").needed().until(10),
                                  has_attribute("sparse_value").since(11),
                                  has_attribute("value_float").since(12),
                                  has_attribute("value_floats").since(12),
                                  has_attribute("value_int").since(12),
                                  has_attribute("value_ints").since(12),
                                  has_attribute("value_string").since(12),
                                  has_attribute("value_strings").since(12)};
};
template <> struct contract<onnx::ConstantOfShape> : clauses {
  static constexpr std::array all{takes("input", int64),
                                  takes("output", numbers | boolean),
                                  takes("output", float8s | bfloat16).since(20),
                                  takes("output", nibbles).since(21),
                                  takes("output", float4e2m1).since(23),
                                  takes("output", float8e8m0).since(24),
                                  takes("output", bit_pairs).since(25)};
  static void apply(contract_context<onnx::ConstantOfShape> c) { c.expect_rank({0}, 1, limits::rank); }
};
template <> struct contract<onnx::DequantizeLinear> : clauses {
  static constexpr std::array all{takes("x x_zero_point", bytes | int32),
                                  takes("x x_zero_point", float8s).since(19),
                                  takes("x x_zero_point", nibbles | int16 | uint16).since(21),
                                  takes("x x_zero_point", float4e2m1).since(23),
                                  takes("x x_zero_point", bit_pairs).since(25),
                                  takes("x_scale y", float32).until(22),
                                  takes("x_scale y", bfloat16 | float16).since(19).until(22),
                                  takes("x_scale", bfloat16 | float16 | float32).since(23),
                                  takes("x_scale", float8e8m0).since(24),
                                  takes("y", bfloat16 | float16 | float32).since(23),
                                  has_attribute("axis").since(13),
                                  has_attribute("block_size").since(21),
                                  has_attribute("output_dtype").since(23),
                                  takes("x x_zero_point", float6s).since(28)};
  static void apply(contract_context<onnx::DequantizeLinear> c) { onnx::expect_scales(c); }
};
template <> struct contract<onnx::DequantizePacked> : clauses {
  static constexpr std::array all{takes("x", uint8), takes("y", reals | bfloat16)};
};
template <> struct contract<onnx::DynamicQuantizeLinear> : clauses {
  static constexpr std::array all{takes("x", float32), takes("y y_zero_point", uint8), takes("y_scale", float32)};
};
template <> struct contract<onnx::EyeLike> : clauses {
  static constexpr std::array all{takes("input", numbers | boolean), takes("input", bfloat16).since(22),
                                  takes("output", numbers | boolean), takes("output", bfloat16).since(22)};
};
template <> struct contract<onnx::HammingWindow> : clauses {
  static constexpr std::array all{takes("size", indices), takes("output", numbers | bfloat16),
                                  has_attribute("alpha").since(29), has_attribute("beta").since(29)};
  static void apply(contract_context<onnx::HammingWindow> c) { c.expect_rank({0}, 0, 0); }
};
template <> struct contract<onnx::HannWindow> : clauses {
  static constexpr std::array all{takes("size", indices), takes("output", numbers | bfloat16)};
  static void apply(contract_context<onnx::HannWindow> c) { c.expect_rank({0}, 0, 0); }
};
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
template <> struct contract<onnx::Multinomial> : clauses {
  static constexpr std::array all{takes("input", reals), takes("input", bfloat16).since(22), takes("output", indices)};
};
template <> struct contract<onnx::Pack> : clauses {
  static constexpr std::array all{takes("X", uint8), takes("Y", uint32 | uint8)};
};
template <> struct contract<onnx::QuantizeLinear> : clauses {
  static constexpr std::array all{takes("x", float32 | int32).until(18),
                                  takes("x", bfloat16 | float16 | float32 | int32).since(23),
                                  takes("y_scale", float32).until(18),
                                  takes("y_scale", bfloat16 | float16 | float32 | int32).since(23),
                                  takes("y_scale", float8e8m0).since(24),
                                  takes("y_zero_point y", bytes),
                                  takes("y_zero_point y", float8s).since(19),
                                  takes("y_zero_point y", nibbles | int16 | uint16).since(21),
                                  takes("y_zero_point y", float4e2m1).since(23),
                                  takes("y_zero_point y", bit_pairs).since(25),
                                  takes("x y_scale", bfloat16 | float16 | float32 | int32).since(19).until(22),
                                  has_attribute("axis").since(13),
                                  has_attribute("saturate").since(19),
                                  has_attribute("block_size").since(21),
                                  has_attribute("output_dtype").since(21),
                                  has_attribute("precision").since(23),
                                  takes("y_zero_point y", float6s).since(28)};
  static void apply(contract_context<onnx::QuantizeLinear> c) {
    const dtype stated = onnx::type_or(c.integer("output_dtype")), zero = c.type("y_zero_point");
    c.check(stated == zero || stated == dtype::undefined || zero == dtype::undefined,
            {"expected a zero point of ", stated, ", found ", zero});
    onnx::expect_scales(c);
  }
};
template <> struct contract<onnx::RandomNormal> : clauses {
  static constexpr std::array all{takes("output", reals), takes("output", bfloat16).since(22)};
};
template <> struct contract<onnx::RandomNormalLike> : clauses {
  static constexpr std::array all{takes("input", classic), takes("input", bfloat16).since(22), takes("output", reals),
                                  takes("output", bfloat16).since(22)};
};
template <> struct contract<onnx::RandomUniform> : clauses {
  static constexpr std::array all{takes("output", reals), takes("output", bfloat16).since(22)};
};
template <> struct contract<onnx::RandomUniformLike> : clauses {
  static constexpr std::array all{takes("input", classic), takes("input", bfloat16).since(22), takes("output", reals),
                                  takes("output", bfloat16).since(22)};
};
template <> struct contract<onnx::Range> : clauses {
  static constexpr std::array all{takes("start limit delta output", indices | float32 | float64 | int16),
                                  takes("start limit delta output", bfloat16 | float16).since(27),
                                  has_attribute("stash_type").since(27)};
  static void apply(contract_context<onnx::Range> c) { c.expect_one_element({0, 1, 2}); }
};
template <> struct contract<onnx::RegexFullMatch> : clauses {
  static constexpr std::array all{takes("X", string), takes("Y", boolean)};
};
template <> struct contract<onnx::Shape> : clauses {
  static constexpr std::array all{takes("data", classic),
                                  takes("data", bfloat16).since(13),
                                  takes("data", float8s).since(19),
                                  takes("data", nibbles).since(21),
                                  takes("data", float4e2m1).since(23),
                                  takes("data", float8e8m0).since(24),
                                  takes("data", bit_pairs).since(25),
                                  takes("shape", int64),
                                  has_attribute("end").since(15),
                                  has_attribute("start").since(15)};
};
template <> struct contract<onnx::Size> : clauses {
  static constexpr std::array all{takes("data", classic),
                                  takes("data", bfloat16).since(13),
                                  takes("data", float8s).since(19),
                                  takes("data", nibbles).since(21),
                                  takes("data", float4e2m1).since(23),
                                  takes("data", float8e8m0).since(24),
                                  takes("data", bit_pairs).since(25),
                                  takes("size", int64)};
};
template <> struct contract<onnx::StringConcat> : clauses {
  static constexpr std::array all{takes("A B Z", string)};
};
template <> struct contract<onnx::StringNormalizer> : clauses {
  static constexpr std::array all{takes("X Y", string), one_of("case_change_action", "LOWER UPPER NONE")};
};
template <> struct contract<onnx::StringSplit> : clauses {
  static constexpr std::array all{takes("X", string), takes("Y", string), takes("Z", int64)};
};
template <> struct contract<onnx::TfIdfVectorizer> : clauses {
  static constexpr std::array all{takes("X", indices | string), takes("Y", float32), one_of("mode", "TF IDF TFIDF")};
};
template <> struct contract<onnx::Unpack> : clauses {
  static constexpr std::array all{takes("X", uint32 | uint8), takes("count", int64), takes("Y", uint8)};
};

}  // namespace graft
