// Convolution and pooling. Lists have an entry for the batch and the channels too, and pads are interleaved.
#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/windows.hpp>

namespace graft {

namespace ge {
struct convolves {
  static constexpr auto way = math::convolution::plain;
  static constexpr math::window_ports ports{};
};
struct convolves_back : convolves {
  static constexpr auto way = math::convolution::transposed;
  static constexpr math::window_ports ports{1, 2, 3};
};
struct pools {};

/// GE's plugins add these, outside the prototypes, in ONNX's words and in TensorFlow's.
inline constexpr attribute_spec onnx_padding{"auto_pad", attribute_kind::string},
    tensorflow_padding{"padding", attribute_kind::string};

[[nodiscard]] constexpr schema convolution(std::string_view name, const char* format) {
  return op(name, {"x", "filter", "bias?", "offset_w?"}, {"y"},
            {required("strides", attribute_kind::integers),
             required("pads", attribute_kind::integers),
             {"dilations", attribute_kind::integers},
             {"groups", 1},
             {"data_format", format},
             onnx_padding,
             tensorflow_padding});
}
[[nodiscard]] constexpr schema transposed_convolution(std::string_view name, const char* format) {
  return op(name, {"input_size", "x", "filter", "bias?", "offset_w?"}, {{"y", like{1}}},
            convolution(name, format)
                .attributes.with(
                    {{"output_padding", attribute_kind::integers}, {"output_shape", attribute_kind::integers}}))
      .lacking({}, {dtype::float32, dtype::float64});
}
inline constexpr attribute_specs pool_attributes{required("ksize", attribute_kind::integers),
                                                 required("strides", attribute_kind::integers),
                                                 {"pads", attribute_kind::integers}};
inline constexpr attribute_specs planar_pool_attributes = pool_attributes.with(
    {{"padding_mode", "CALCULATED"}, {"data_format", "NCHW"}, {"global_pooling", false}, {"ceil_mode", false}});

inline constexpr attribute_specs tensorflow_pool_attributes{required("ksize", attribute_kind::integers),
                                                            required("strides", attribute_kind::integers),
                                                            required("padding", attribute_kind::string),
                                                            {"data_format", "NHWC"}};

struct AvgPool : pools {
  static constexpr schema decl = unary("AvgPool", tensorflow_pool_attributes);
};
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

  [[nodiscard]] static math::window_spec overlap_of(any_context auto c) {
    integer_list pads = c.list("padding");
    pads.append(c.list("padding"));
    return {.strides = c.list("stride"), .dilations = c.list("dilation"), .pads = pads};
  }
};
struct Conv2D : convolves {
  static constexpr schema decl = convolution("Conv2D", "NHWC").ignoring("offset_x=0 fixed_shift_value=0");
};
/// Once it is fused, its attributes are gone and only its descriptor has the size that it is asked for.
struct Conv2DBackpropInputD {
  static constexpr schema decl = op("Conv2DBackpropInputD", {"filter", "out_backprop"}, {{"y", like{1}}},
                                    {{"input_size", attribute_kind::integers}})
                                     .ignoring("strides pads dilations groups data_format");
};
struct Conv2DTranspose : convolves_back {
  static constexpr schema decl =
      transposed_convolution("Conv2DTranspose", "NHWC").ignoring("offset_x=0 fixed_shift_value=0");
};
struct Conv2DV2 : convolves {
  static constexpr schema decl = op("Conv2DV2", Conv2D::decl.inputs, {"y"},
                                    {required("strides", attribute_kind::integers),
                                     {"pads", attribute_kind::integers},
                                     {"dilations", attribute_kind::integers},
                                     {"groups", 1},
                                     {"data_format", "NCHW"},
                                     {"pad_mode", "SPECIFIC"}})
                                     .ignoring("offset_x=0 enable_hf32");
};
struct Conv3D : convolves {
  static constexpr schema decl = convolution("Conv3D", "NDHWC").ignoring("offset_x=0");
};
struct Conv3DTranspose : convolves_back {
  static constexpr schema decl = transposed_convolution("Conv3DTranspose", "NDHWC").ignoring("offset_x=0");
};
struct GlobalAveragePool : unary_twin<onnx::GlobalAveragePool> {};
struct MaxPool : pools {
  static constexpr schema decl = unary("MaxPool", tensorflow_pool_attributes);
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

/// Caffe's pool. Its `ceil_mode` is 0 for rounding up.
struct Pooling {
  static constexpr schema decl = unary("Pooling", {{"mode", 0},
                                                   {"global_pooling", false},
                                                   {"window", attribute_kind::integers},
                                                   {"stride", attribute_kind::integers},
                                                   {"pad", attribute_kind::integers},
                                                   {"ceil_mode", 0},
                                                   {"data_format", "NCHW"}});
};

[[nodiscard]] inline integer_list spatial(const integer_list& all) {
  return std::span<const std::int64_t>(all).subspan(std::min<std::size_t>(all.size(), 2));
}

template <any_context Context> [[nodiscard]] bool has_channels_last(Context c) {
  const bool last = !c.text("data_format").starts_with("NC");
  std::size_t image = 0;
  if constexpr (std::derived_from<typename Context::op, convolves>) image = Context::op::ports.image;
  if (const std::string_view format = c.input(image).ranked ? format_of(c, image) : "";
      !format.empty() && format.ends_with('C') != last)
    c.unsupported({"its data format is ", printable(c.text("data_format")), ", but its input is in ", format});
  return last;
}

/// A list may have an entry for each dim of the image, for each spatial dim, or one for all of those.
[[nodiscard]] integer_list spatial(any_context auto c, const integer_list& given) {
  const std::size_t count = std::max<std::size_t>(c.text("data_format").size(), 2) - 2;
  if (given.size() == 1) return integer_list::filled(count, given[0]);
  if (given.size() != count + 2) return given;
  return std::span<const std::int64_t>(given).subspan(has_channels_last(c) ? 1 : 2, count);
}

/// For sizes, strides and dilations.
[[nodiscard]] integer_list spatial_steps(any_context auto c, const integer_list& given) {
  const integer_list out = spatial(c, given);
  if (given.size() > out.size() && (given[0] != 1 || given[has_channels_last(c) ? given.size() - 1 : 1] != 1))
    c.unsupported({"its windows run along the batch or the channels"});
  return out;
}

/// Only a descriptor tells where the channels of GlobalAveragePool are.
[[nodiscard]] inline bool is_channels_last_image(node_context c) { return format_of(c, 0).ends_with('C'); }

/// In ONNX's words. Pads that a compiler has worked out prevail.
template <any_context Context> [[nodiscard]] std::string_view padding_mode(Context c, const integer_list& pads) {
  using Op = typename Context::op;
  std::string_view mode = pads.contains(-1) ? "SAME" : "";
  const bool has_pads = std::ranges::any_of(pads, [](std::int64_t amount) { return amount > 0; });
  if constexpr (declares<Op>("padding"))
    if (c.given("padding") && (!has_pads || std::derived_from<Op, pools>)) mode = c.text("padding");
  if constexpr (declares<Op>("auto_pad"))
    if (c.given("auto_pad") && c.text("auto_pad") != "NOTSET" && !has_pads) mode = c.text("auto_pad");
  if constexpr (declares<Op>("padding_mode")) mode = c.text("padding_mode");
  if constexpr (declares<Op>("pad_mode")) mode = c.text("pad_mode");
  if (mode == "SAME") return "SAME_UPPER";
  return mode == "SAME_UPPER" || mode == "SAME_LOWER" || mode == "VALID" ? mode : "NOTSET";
}

template <any_context Context> [[nodiscard]] math::window_spec window_of(Context c) {
  using Op = typename Context::op;
  integer_list pads;
  if constexpr (declares<Op>("pads")) pads = c.list("pads");
  math::window_spec spec{.strides = spatial_steps(c, c.list("strides")),
                         .pads = beginnings_first(pads),
                         .auto_pad = padding_mode(c, pads)};
  if constexpr (declares<Op>("groups")) spec.groups = c.integer("groups");
  if constexpr (declares<Op>("dilations")) spec.dilations = spatial_steps(c, c.list("dilations"));
  if constexpr (declares<Op>("dilation")) spec.dilations = spatial_steps(c, c.list("dilation"));
  if constexpr (declares<Op>("ksize")) spec.kernel = spatial_steps(c, c.list("ksize"));
  if constexpr (declares<Op>("global_pooling"))
    if (c.template attr<bool>("global_pooling")) c.unsupported({"it pools globally"});
  if constexpr (std::same_as<Op, MaxPool3D>)
    spec.ceil_mode = c.flag("ceil_mode");
  else if constexpr (declares<Op>("ceil_mode"))
    spec.ceil_mode = c.template attr<bool>("ceil_mode");
  if constexpr (declares<Op>("output_padding")) {
    spec.output_padding = spatial(c, c.list("output_padding"));
    for (const integer_list& size : {c.list("output_shape"), c.constants(0)})
      if (!size.empty() && !spatial(c, size).contains(0)) spec.output_size = spatial(c, size);
  }
  return spec;
}

/// The filter has a format of its own, which only its descriptor gives.
template <any_context Context> [[nodiscard]] math::window_ports ports_of(Context c) {
  math::window_ports ports = Context::op::ports;
  ports.channels_last = has_channels_last(c);
  ports.filter_format = format_of(c, ports.filter);
  if (ports.channels_last && ports.filter_format.empty()) c.unsupported({"the format of its filter is not known"});
  return ports;
}

/// Where it rounds up, AvgPoolV2 keeps a last window that starts in the padding, and ONNX does not.
[[nodiscard]] inline bool may_start_in_padding(node_context c, const math::window_spec& spec,
                                               bool channels_last = false) {
  if (!spec.ceil_mode || spec.auto_pad != "NOTSET") return false;
  const math::windows sweep = math::pool_windows(c, spec, math::channels{channels_last});
  for (std::size_t k = 0; k < sweep.size(); ++k) {
    const window& w = sweep[k];
    const expr padded = c.dims(0)[k + (channels_last ? 1 : 2)] + w.before;
    if (!proved(w.after + w.stride <= w.reach()) &&
        !proved(ceil_div(padded + w.after - w.reach(), w.stride) * w.stride < padded))
      return true;
  }
  return false;
}

template <any_context Context> [[nodiscard]] math::window_spec pool_window_of(Context c) {
  math::window_spec spec = window_of(c);
  if (std::same_as<typename Context::op, AvgPoolV2> && may_start_in_padding(c, spec, has_channels_last(c)))
    c.unsupported({"its last window may start in the padding"});
  return spec;
}

[[nodiscard]] math::window_spec caffe_window_of(any_context auto c) {
  return {.kernel = c.given("window") ? c.list("window") : integer_list{1, 1},
          .strides = c.list("stride"),
          .pads = beginnings_first(c.list("pad")),
          .ceil_mode = !c.flag("ceil_mode")};
}
}  // namespace ge

template <std::derived_from<ge::convolves> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (c.output(0).type == dtype::int8) c.set_type(0, dtype::int32);
    math::convolution_shape(c, ge::window_of(c), ge::ports_of(c), Op::way);
  }
};
template <std::derived_from<ge::convolves> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) {
    if (ge::is_fed(c, c.input_port("offset_w"))) c.unsupported({"its filter has an offset"});
    return math::convolved(c, ge::window_of(c), ge::ports_of(c), Op::way);
  }
};

template <> struct shape_rule<ge::Conv2DBackpropInputD> {
  static void apply(context<ge::Conv2DBackpropInputD> c) {
    const descriptor* port = c.output_descriptor(0);
    const auto* stored =
        port != nullptr ? port->attributes.get<std::vector<std::int64_t>>(detail::origin_dims_attribute) : nullptr;
    const integer_list size = c.given("input_size") || stored == nullptr ? c.list("input_size") : integer_list(*stored);
    const std::string_view image = ge::format_of(c, 1), filter = ge::format_of(c, 0);
    if (size.size() != 4 || size.contains(-1)) return c.unsupported({"the size of its output is not known"});
    if (image.size() == 4 && filter.size() == 4) {
      c.same(size[image.find('N')], c.dims(1)[image.find('N')], "batch sizes");
      c.same(c.dims(0)[filter.find('N')], c.dims(1)[image.find('C')], "channels in the filter and the gradient");
      c.require(equal(floor_mod(size[image.find('C')], c.dims(0)[filter.find('C')]), 0),
                {"expected the filter's channels to divide those of ", size});
    }
    c.set(0, math::as_dims(c, math::as_exprs(size)));
  }
};

template <std::derived_from<ge::pools> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    math::pool_shape(c, ge::pool_window_of(c), math::channels{ge::has_channels_last(c)});
  }
};
template <std::derived_from<ge::pools> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) {
    math::slice_pool(c, ge::pool_window_of(c), math::channels{ge::has_channels_last(c)});
  }
};

template <> struct shape_rule<ge::GlobalAveragePool> {
  static void apply(context<ge::GlobalAveragePool> c) {
    math::global_pool_shape(c, math::channels{ge::is_channels_last_image(c)});
  }
};
template <> struct definition<ge::GlobalAveragePool> {
  static scalar apply(definition_context<ge::GlobalAveragePool> c) {
    if (ge::is_channels_last_image(c)) c.unsupported({"its channels come last"});
    return math::reduced(c, onnx::spatial_reduction(c), reducer::mean);
  }
};

template <> struct shape_rule<ge::Pooling> {
  static void apply(context<ge::Pooling> c) {
    if (c.attr<bool>("global_pooling"))
      math::global_pool_shape(c, math::channels{ge::has_channels_last(c)});
    else
      math::pool_shape(c, ge::caffe_window_of(c), math::channels{ge::has_channels_last(c)});
  }
};
template <> struct slice_inferer<ge::Pooling> {
  static void apply(slice_context<ge::Pooling> c) {
    if (!c.attr<bool>("global_pooling"))
      math::slice_pool(c, ge::caffe_window_of(c), math::channels{ge::has_channels_last(c)});
  }
};

template <> struct shape_rule<ge::Col2ImV2> {
  static void apply(context<ge::Col2ImV2> c) { onnx::image_of_blocks(c, ge::Col2ImV2::overlap_of(c)); }
};
template <> struct definition<ge::Col2ImV2> {
  static scalar apply(definition_context<ge::Col2ImV2> c) { return onnx::overlapped(c, ge::Col2ImV2::overlap_of(c)); }
};

namespace ge {
struct window_family
    : family<AvgPool, AvgPool3D, AvgPoolV2, Col2ImV2, Conv2D, Conv2DBackpropInputD, Conv2DTranspose, Conv2DV2, Conv3D,
             Conv3DTranspose, GlobalAveragePool, MaxPool, MaxPool3D, MaxPoolV3, Pooling> {};
}  // namespace ge

}  // namespace graft
