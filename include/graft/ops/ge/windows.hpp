// Convolution and pooling. Lists have an entry for the batch and the channels too, and pads are interleaved.
#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/windows.hpp>

namespace graft {

namespace ge {
struct convolves {
  static constexpr bool transposed = false;
  static constexpr math::window_ports ports{};
};
struct convolves_back : convolves {
  static constexpr bool transposed = true;
  static constexpr math::window_ports ports{1, 2, 3};
};
struct pools {};

[[nodiscard]] constexpr schema convolution(std::string_view name, const char* format) {
  return op(name, {"x", "filter", "bias?", "offset_w?"}, {"y"},
            {required("strides", attribute_kind::integers),
             required("pads", attribute_kind::integers),
             {"dilations", attribute_kind::integers},
             {"groups", 1},
             {"data_format", format}});
}
[[nodiscard]] constexpr schema transposed_convolution(std::string_view name, const char* format) {
  return op(name, {"input_size", "x", "filter", "bias?", "offset_w?"}, {{"y", like{1}}},
            convolution(name, format).attributes.with({{"output_padding", attribute_kind::integers}}));
}
inline constexpr attribute_specs pool_attributes{required("ksize", attribute_kind::integers),
                                                 required("strides", attribute_kind::integers),
                                                 {"pads", attribute_kind::integers}};
inline constexpr attribute_specs planar_pool_attributes = pool_attributes.with(
    {{"padding_mode", "CALCULATED"}, {"data_format", "NCHW"}, {"global_pooling", false}, {"ceil_mode", false}});

struct AvgPool3D : pools {
  static constexpr schema decl = unary(
      "AvgPool3D",
      pool_attributes.with(
          {{"ceil_mode", false}, {"count_include_pad", true}, {"divisor_override", 0}, {"data_format", "NDHWC"}}));
};
struct AvgPoolV2 : pools {
  static constexpr schema decl =
      unary("AvgPoolV2", planar_pool_attributes.with({{"exclusive", true}, {"divisor_override", 0}}));
};
struct Col2ImV2 : mirrors<onnx::Col2Im> {
  static constexpr schema decl =
      op("Col2ImV2", {"x", "output_size", "kernel_size"}, {"y"},
         {required("dilation", attribute_kind::integers), required("padding", attribute_kind::integers),
          required("stride", attribute_kind::integers)});
};
struct Conv2D : convolves {
  static constexpr schema decl = convolution("Conv2D", "NHWC");
};
struct Conv2DTranspose : convolves_back {
  static constexpr schema decl = transposed_convolution("Conv2DTranspose", "NHWC");
};
struct Conv3D : convolves {
  static constexpr schema decl = convolution("Conv3D", "NDHWC");
};
struct Conv3DTranspose : convolves_back {
  static constexpr schema decl = transposed_convolution("Conv3DTranspose", "NDHWC");
};
struct GlobalAveragePool : mirrors<onnx::GlobalAveragePool> {
  static constexpr schema decl = unary("GlobalAveragePool");
};
struct MaxPool3D : pools {
  static constexpr schema decl = unary("MaxPool3D", pool_attributes.with({required("padding", attribute_kind::string),
                                                                          {"dilation", attribute_kind::integers},
                                                                          {"ceil_mode", 0},
                                                                          {"data_format", "NDHWC"}}));
};
struct MaxPoolV3 : pools {
  static constexpr schema decl = unary("MaxPoolV3", planar_pool_attributes);
};

[[nodiscard]] inline integer_list spatial(const integer_list& all) {
  return std::span<const std::int64_t>(all).subspan(std::min<std::size_t>(all.size(), 2));
}

template <any_context Context> [[nodiscard]] math::window_spec window_of(Context c) {
  using Op = typename Context::op;
  expect_channels_first(c, c.text("data_format"));
  const integer_list pads = c.list("pads");
  math::window_spec spec{.strides = spatial(c.list("strides")), .pads = beginnings_first(pads)};
  std::string_view mode = pads.contains(-1) ? "SAME" : "CALCULATED";
  if constexpr (declares<Op>("groups"))
    std::tie(spec.groups, spec.dilations) = std::pair(c.integer("groups"), spatial(c.list("dilations")));
  if constexpr (declares<Op>("ksize")) spec.kernel = spatial(c.list("ksize"));
  if constexpr (declares<Op>("padding_mode")) mode = c.text("padding_mode");
  if constexpr (declares<Op>("global_pooling"))
    if (c.template attr<bool>("global_pooling")) c.unsupported({"it pools globally"});
  if constexpr (std::same_as<Op, MaxPool3D>)
    std::tie(mode, spec.dilations, spec.ceil_mode) =
        std::tuple(c.text("padding"), spatial(c.list("dilation")), c.flag("ceil_mode"));
  else if constexpr (declares<Op>("ceil_mode"))
    spec.ceil_mode = c.template attr<bool>("ceil_mode");
  if constexpr (declares<Op>("output_padding")) {
    spec.output_padding = spatial(c.list("output_padding"));
    if (const integer_list size = c.constants(0); !size.contains(0)) spec.output_size = spatial(size);
  }
  spec.auto_pad = mode == "SAME" ? "SAME_UPPER" : mode == "VALID" ? "VALID" : "NOTSET";
  return spec;
}
}  // namespace ge

template <std::derived_from<ge::convolves> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (c.output(0).type == dtype::int8) c.set_type(0, dtype::int32);
    math::convolution_shape(c, ge::window_of(c), Op::ports, Op::transposed);
  }
};
template <std::derived_from<ge::convolves> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { math::slice_convolution(c, ge::window_of(c), Op::ports, Op::transposed); }
};

template <std::derived_from<ge::pools> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::pool_shape(c, ge::window_of(c)); }
};
template <std::derived_from<ge::pools> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { math::slice_pool(c, ge::window_of(c)); }
};

namespace ge {
struct window_family : family<AvgPool3D, AvgPoolV2, Col2ImV2, Conv2D, Conv2DTranspose, Conv3D, Conv3DTranspose,
                              GlobalAveragePool, MaxPool3D, MaxPoolV3> {};
}  // namespace ge

}  // namespace graft
