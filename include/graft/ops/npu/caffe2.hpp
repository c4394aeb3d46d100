// Caffe2's other quantized operators.
#pragma once

#include <graft/ops/categories.hpp>
#include <graft/registry/registry.hpp>

namespace graft {

namespace npu {
struct Int8Dequantize : category::pointwise {
  static constexpr schema decl{
      "",    "Int8Dequantize",        {8, 16},
      {"X"}, {{"Y", dtype::float16}}, {required("Y_scale", attribute_kind::real), {"Y_zero_point", 0}}};
};
struct Int8GivenIntTensorFill {
  static constexpr schema decl{
      "",
      "Int8GivenIntTensorFill",
      {8, 16},
      {},
      {{"Y", dtype::int32}},
      {required("values", attribute_kind::integers), required("shape", attribute_kind::integers)}};
};
struct Int8Quantize : category::pointwise {
  static constexpr schema decl{"",    "Int8Quantize",       {8, 16},
                               {"X"}, {{"Y", dtype::int8}}, {{"Y_scale", 1.0}, {"Y_zero_point", 0}}};
};
}  // namespace npu

template <> struct shape_rule<npu::Int8GivenIntTensorFill> {
  static void apply(context<npu::Int8GivenIntTensorFill> c) {
    const integer_list dims = c.list("shape");
    const std::size_t count = c.find<std::vector<std::int64_t>>("values")->size();
    c.check(checked_product(dims) == to_signed(count), {"expected the values of ", dims, ", found ", count});
    c.set(0, std::span<const expr>(math::as_exprs(dims)));
  }
};

namespace npu {
struct caffe2_family : family<Int8Dequantize, Int8GivenIntTensorFill, Int8Quantize> {};
}  // namespace npu

}  // namespace graft
