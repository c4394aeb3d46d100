// Caffe2's other quantized operators.
#pragma once

#include <graft/infer/math/matmul.hpp>
#include <graft/infer/math/window.hpp>
#include <graft/ops/categories.hpp>
#include <graft/registry/registry.hpp>

namespace graft {

namespace npu {
/// With the order NHWC, the filter has its channels last too.
struct convolves_int8 {};

/// The exporter names the scales after the tensors, so no schema can list them.
[[nodiscard]] constexpr schema int8_product(std::string_view name, const attribute_specs& attributes) {
  return schema{"", name, {8, 16}, {"X", "W", "B?"}, {{"Y", dtype::int8}}, attributes}.ignoring("*");
}
inline constexpr attribute_specs int8_window_attributes{{"order", "NCHW"},
                                                        {"strides", attribute_kind::integers},
                                                        {"pads", attribute_kind::integers},
                                                        {"dilations", attribute_kind::integers},
                                                        {"group", 1},
                                                        {"groups", 1}};

struct Int8Conv : convolves_int8 {
  static constexpr schema decl = int8_product("Int8Conv", int8_window_attributes);
};
struct Int8ConvRelu : convolves_int8 {
  static constexpr schema decl = int8_product("Int8ConvRelu", int8_window_attributes);
};
struct Int8FC {
  static constexpr schema decl = int8_product("Int8FC", {});
};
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

[[nodiscard]] math::windows int8_windows(any_context auto c) {
  const std::size_t first = c.text("order") == "NHWC" ? 1 : 2;
  const math::window_spec spec{.strides = c.list("strides"), .dilations = c.list("dilations"), .pads = c.list("pads")};
  return math::slide(c, spec, math::part_of(c.dims(0, 4, 4), first, first + 2),
                     math::part_of(c.dims(1, 4, 4), first, first + 2), math::swept_by::filter);
}
}  // namespace npu

template <std::derived_from<npu::convolves_int8> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    math::set_image(c, 0, c.dims(0)[0], c.dims(1)[0], npu::int8_windows(c), math::channels{c.text("order") == "NHWC"});
  }
};

template <> struct shape_rule<npu::Int8FC> {
  static void apply(context<npu::Int8FC> c) {
    const auto matrix = [&](std::size_t port) {
      return shape{c.dims(port, 2)[0], product(math::part_of(c.dims(port), 1))};
    };
    c.set(0, math::matmul(c, matrix(0), matrix(1), {.transpose_right = true}));
  }
};

template <> struct shape_rule<npu::Int8GivenIntTensorFill> {
  static void apply(context<npu::Int8GivenIntTensorFill> c) {
    const integer_list dims = c.list("shape");
    const std::size_t count = c.find<std::vector<std::int64_t>>("values")->size();
    c.check(checked_product(dims) == to_signed(count), {"expected the values of ", dims, ", found ", count});
    c.set(0, std::span<const expr>(math::as_exprs(dims)));
  }
};

namespace npu {
struct caffe2_family : family<Int8Conv, Int8ConvRelu, Int8Dequantize, Int8FC, Int8GivenIntTensorFill, Int8Quantize> {};
}  // namespace npu

}  // namespace graft
