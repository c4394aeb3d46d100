// What ONNX's specification allows of convolutions, pools and image operators.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/onnx/images.hpp>
#include <graft/ops/onnx/windows.hpp>

namespace graft {

namespace onnx {
void expect_one_padding(any_context auto c) {
  c.check(!c.given("pads") || c.text("auto_pad") == "NOTSET" || c.text("auto_pad").empty(),
          {"expected pads or auto_pad, found both"});
}

void expect_padding_in_window(any_context auto c) {
  const integer_list kernel = c.list("kernel_shape"), pads = c.list("pads");
  for (std::size_t k = 0; k < pads.size() && pads.size() == 2 * kernel.size(); ++k)
    c.check(pads[k] < kernel[k % kernel.size()],
            {"expected pads below the kernel's size of ", kernel, ", found ", pads});
}
}  // namespace onnx

template <> struct contract<onnx::AffineGrid> : clauses {
  static constexpr std::array all{takes("theta grid", reals | bfloat16), takes("size", int64)};
  static void apply(contract_context<onnx::AffineGrid> c) {
    const expr spatial = c.dims("size", 1, 1)[0] - 2;
    math::expect_dims(c, 0, {expr(), spatial, spatial + 1});
  }
};
template <> struct contract<onnx::AveragePool> : clauses {
  static constexpr std::array all{takes("X Y", reals),
                                  takes("X Y", bfloat16).since(22),
                                  one_of("auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID").or_empty(),
                                  has_attribute("kernel_shape").needed(),
                                  has_attribute("count_include_pad").since(7),
                                  has_attribute("ceil_mode").since(10),
                                  has_attribute("dilations").since(19)};
  static void apply(contract_context<onnx::AveragePool> c) { onnx::expect_padding_in_window(c); }
};
template <> struct contract<onnx::Col2Im> : clauses {
  static constexpr std::array all{takes("input output", classic | bfloat16), takes("image_shape block_shape", int64)};
  static void apply(contract_context<onnx::Col2Im> c) {
    math::expect_dims(c, c.input_port("block_shape"), c.dims("image_shape"));
    c.expect_rank({1, 2}, 1, 1);
  }
};
template <> struct contract<onnx::Conv> : clauses {
  static constexpr std::array all{takes("X W B Y", reals), takes("X W B Y", bfloat16).since(22),
                                  one_of("auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID").or_empty()};
  static void apply(contract_context<onnx::Conv> c) { onnx::expect_one_padding(c); }
};
template <> struct contract<onnx::ConvInteger> : clauses {
  static constexpr std::array all{takes("x x_zero_point", bytes), takes("w w_zero_point", bytes), takes("y", int32),
                                  one_of("auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID").or_empty()};
  static void apply(contract_context<onnx::ConvInteger> c) {
    c.expect_one_element({2});
    onnx::expect_one_padding(c);
  }
};
template <> struct contract<onnx::ConvTranspose> : clauses {
  static constexpr std::array all{takes("X W B Y", reals), takes("X W B Y", bfloat16).since(22),
                                  one_of("auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID").or_empty()};
  static void apply(contract_context<onnx::ConvTranspose> c) { onnx::expect_one_padding(c); }
};
template <> struct contract<onnx::DeformConv> : clauses {
  static constexpr std::array all{takes("X W offset B mask Y", reals),
                                  takes("X W offset B mask Y", bfloat16).since(22)};
  static void apply(contract_context<onnx::DeformConv> c) {
    const shape kernel = c.dims("W", 3), out = c.output(0).dims;
    const expr taps = product(math::part_of(kernel, 2)) * c.integer("offset_group");
    if (out.size() != kernel.size()) return;
    math::expect_dims(c, c.input_port("offset"), math::with(out, 1, taps * (to_signed(out.size()) - 2)));
    math::expect_dims(c, c.input_port("mask"), math::with(out, 1, taps));
  }
};
template <> struct contract<onnx::GlobalAveragePool> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::GlobalLpPool> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::GlobalMaxPool> : clauses {
  static constexpr std::array all{takes("X Y", reals), takes("X Y", bfloat16).since(22)};
};
template <> struct contract<onnx::GridSample> : clauses {
  static constexpr std::array all{takes("X Y", classic),
                                  takes("X Y", bfloat16).since(22),
                                  takes("grid", reals),
                                  takes("grid", bfloat16).since(22),
                                  one_of("mode", "nearest"),
                                  one_of("mode", "bilinear bicubic").until(19),
                                  one_of("mode", "linear cubic").since(20),
                                  one_of("padding_mode", "zeros border reflection")};
};
template <> struct contract<onnx::ImageDecoder> : clauses {
  static constexpr std::array all{takes("encoded_stream", uint8), takes("image", uint8),
                                  one_of("pixel_format", "RGB BGR Grayscale")};
  static void apply(contract_context<onnx::ImageDecoder> c) { c.expect_rank({0}, 1, 1); }
};
template <> struct contract<onnx::LpPool> : clauses {
  static constexpr std::array all{takes("X Y", reals),
                                  takes("X Y", bfloat16).since(22),
                                  one_of("auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID").or_empty(),
                                  has_attribute("kernel_shape").needed(),
                                  has_attribute("ceil_mode").since(18),
                                  has_attribute("dilations").since(18)};
  static void apply(contract_context<onnx::LpPool> c) { onnx::expect_padding_in_window(c); }
};
template <> struct contract<onnx::MaxPool> : clauses {
  static constexpr std::array all{takes("X Y", reals),
                                  takes("X Y", bytes).since(12),
                                  takes("X Y", bfloat16).since(22),
                                  takes("Indices", int64).since(8),
                                  has_output("Indices").since(8),
                                  one_of("auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID").or_empty(),
                                  has_attribute("kernel_shape").needed(),
                                  has_attribute("storage_order").since(8),
                                  has_attribute("ceil_mode").since(10),
                                  has_attribute("dilations").since(10)};
  static void apply(contract_context<onnx::MaxPool> c) {
    c.expect_flag("storage_order", c.integer("storage_order"));
    onnx::expect_padding_in_window(c);
  }
};
template <> struct contract<onnx::MaxRoiPool> : clauses {
  static constexpr std::array all{takes("X rois Y", reals), takes("X rois Y", bfloat16).since(22)};
};
template <> struct contract<onnx::MaxUnpool> : clauses {
  static constexpr std::array all{takes("X output", reals), takes("X output", bfloat16).since(22),
                                  takes("I output_shape", int64), has_attribute("kernel_shape").needed()};
  static void apply(contract_context<onnx::MaxUnpool> c) {
    math::expect_dims(c, c.input_port("I"), c.dims(0));
    math::expect_dims(c, c.input_port("output_shape"), {to_signed(c.rank(0))});
    c.check(c.list("kernel_shape").size() + 2 == c.rank(0), {"expected a kernel for each spatial dim of ", c.dims(0)});
  }
};
template <> struct contract<onnx::QLinearConv> : clauses {
  static constexpr std::array all{takes("x x_zero_point", bytes),
                                  takes("x_scale w_scale y_scale", float32),
                                  takes("w w_zero_point", bytes),
                                  takes("y_zero_point y", bytes),
                                  takes("B", int32),
                                  one_of("auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID").or_empty()};
  static void apply(contract_context<onnx::QLinearConv> c) {
    c.expect_one_element({1, 2, 6, 7});
    c.expect_rank({1, 2, 4, 5, 6, 7}, 0, 1);
    onnx::expect_one_padding(c);
  }
};
template <> struct contract<onnx::Resize> : clauses {
  static constexpr std::array all{takes("X Y", classic),
                                  takes("X Y", bfloat16).since(13),
                                  takes("roi", reals),
                                  takes("scales", float32),
                                  takes("sizes", int64),
                                  has_input("roi"),
                                  has_input("roi").needed().until(12),
                                  has_input("scales"),
                                  has_input("scales").needed().until(12),
                                  one_of("coordinate_transformation_mode",
                                         "half_pixel pytorch_half_pixel align_corners asymmetric tf_crop_and_resize"),
                                  one_of("coordinate_transformation_mode", "tf_half_pixel_for_nn"),
                                  one_of("coordinate_transformation_mode", "half_pixel_symmetric").since(19),
                                  one_of("mode", "nearest linear"),
                                  one_of("mode", "cubic"),
                                  one_of("nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil"),
                                  has_attribute("antialias").since(18),
                                  has_attribute("axes").since(18),
                                  has_attribute("keep_aspect_ratio_policy").since(18),
                                  one_of("keep_aspect_ratio_policy", "stretch not_larger not_smaller")};
};
template <> struct contract<onnx::Resize10> : clauses {
  static constexpr std::array all{takes("X Y", classic), takes("scales", float32), one_of("mode", "nearest linear")};
};
template <> struct contract<onnx::RoiAlign> : clauses {
  static constexpr std::array all{takes("X rois Y", reals),
                                  takes("X rois Y", bfloat16).since(22),
                                  takes("batch_indices", int64),
                                  one_of("mode", "avg max"),
                                  has_attribute("coordinate_transformation_mode").since(16),
                                  one_of("coordinate_transformation_mode", "half_pixel output_half_pixel")};
  static void apply(contract_context<onnx::RoiAlign> c) {
    c.same(c.dims("rois", 2, 2)[1], 4, "numbers of coordinates");
  }
};
template <> struct contract<onnx::Upsample> : clauses {
  static constexpr std::array all{takes("X Y", classic), takes("scales", float32).since(9),
                                  has_input("scales").needed().since(9), one_of("mode", "nearest linear bilinear"),
                                  has_attribute("scales").needed().until(8)};
  static void apply(contract_context<onnx::Upsample> c) {
    c.check(c.opset() < 10, {"it is deprecated at opset ", c.opset()});
  }
};

}  // namespace graft
