// Resampling and regions of interest.
#pragma once

#include <graft/define/math/resize.hpp>
#include <graft/define/math/sampling.hpp>
#include <graft/ops/onnx/common.hpp>
#include <graft/pad/trait.hpp>
#include <graft/slice/math/resize.hpp>

namespace graft {

namespace onnx {
/// The early resizes, which take scales as input 1 or as an attribute.
struct upsamples : category::piecewise {};

struct AffineGrid {
  static constexpr schema decl = standard("AffineGrid", {20}, {"theta", "size"}, {"grid"}, {{"align_corners", 0}});
};
struct GridSample : category::piecewise, category::discontinuous {
  static constexpr schema decl = standard("GridSample", {16}, {"X", "grid"}, {"Y"},
                                          {{"align_corners", 0}, {"mode", "linear"}, {"padding_mode", "zeros"}});
};
struct ImageDecoder {
  static constexpr schema decl =
      standard("ImageDecoder", {20}, {"encoded_stream"}, {"image"}, {{"pixel_format", "RGB"}});
};
struct MaxRoiPool : category::discontinuous {
  static constexpr schema decl = standard("MaxRoiPool", {1}, {"X", "rois"}, {"Y"},
                                          {required("pooled_shape", attribute_kind::integers), {"spatial_scale", 1.0}});
};
struct Resize {
  static constexpr schema decl = standard("Resize", {11}, {"X", "roi?", "scales?", "sizes?"}, {"Y"},
                                          {{"antialias", 0},
                                           {"axes", attribute_kind::integers},
                                           {"coordinate_transformation_mode", "half_pixel"},
                                           {"cubic_coeff_a", -0.75},
                                           {"exclude_outside", 0},
                                           {"extrapolation_value", 0.0},
                                           {"keep_aspect_ratio_policy", "stretch"},
                                           {"mode", "nearest"},
                                           {"nearest_mode", "round_prefer_floor"}});
};
struct Resize10 : upsamples {
  static constexpr schema decl = standard("Resize", {10, 10}, {"X", "scales"}, {"Y"}, {{"mode", "nearest"}});
};
struct RoiAlign : category::discontinuous {
  static constexpr schema decl = standard("RoiAlign", {10}, {"X", "rois", "batch_indices"}, {"Y"},
                                          {{"coordinate_transformation_mode", "half_pixel"},
                                           {"mode", "avg"},
                                           {"output_height", 1},
                                           {"output_width", 1},
                                           {"sampling_ratio", 0},
                                           {"spatial_scale", 1.0}});
};
struct Upsample : upsamples {
  static constexpr schema decl =
      standard("Upsample", {7}, {"X", "scales?"}, {"Y"}, {{"mode", "nearest"}, {"scales", attribute_kind::reals}});
};

template <any_context Context> [[nodiscard]] math::resize_spec resize_of(Context c) {
  if constexpr (std::derived_from<typename Context::op, upsamples>) {
    math::resize_spec spec{.scales = 1, .mode = c.text("mode"), .coordinates = "asymmetric", .rounding = "legacy"};
    if constexpr (declares<typename Context::op>("scales"))
      if (const auto* scales = c.template find<std::vector<float>>("scales"))
        for (const float scale : *scales) spec.stated_scales.push_back(static_cast<double>(scale));
    return spec;
  } else {
    return {2,
            3,
            c.list("axes"),
            c.text("mode"),
            c.text("coordinate_transformation_mode"),
            c.text("nearest_mode"),
            c.text("keep_aspect_ratio_policy"),
            c.flag("antialias"),
            {},
            c.flag("exclude_outside")};
  }
}

/// With scales, the specification resizes only the region of interest, which is input 1.
inline void crop_to_roi(node_context c, const math::resize_spec& spec, math::resize_plan& plan) {
  const integer_list axes = math::resized_axes(c, spec);
  const bool has_box = c.is_constant(1) && c.value(1).size() == 2 * axes.size();
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const std::size_t axis = to_index(axes[k]);
    const double share = has_box ? *c.value(1)[k + axes.size()].literal() - *c.value(1)[k].literal() : 0;
    if (share == 1) continue;
    plan.dims[axis] = math::scaled_size(c.dims(0)[axis], share * plan.scales[axis]);
    c.dispute({"by the specification the region of interest scales the output; onnxruntime differs"});
  }
}
}  // namespace onnx

template <> struct contract<onnx::Resize10> : clauses {
  static constexpr auto all =
      std::array{takes("X Y", classic), takes("scales", float32), one_of("mode", "nearest linear")};
};
template <> struct contract<onnx::Upsample> : clauses {
  static constexpr auto all =
      std::array{takes("X Y", classic), takes("scales", float32).since(9), has_input("scales").needed().since(9),
                 one_of("mode", "nearest linear bilinear"), has_attribute("scales").needed().until(8)};
  static void apply(contract_context<onnx::Upsample> c) {
    c.check(c.opset() < 10, {"it is deprecated at opset ", c.opset()});
  }
};

template <> struct contract<onnx::Resize> : clauses {
  static constexpr auto all =
      std::array{adopts("X Y", classic | bfloat16),
                 takes("roi", reals),
                 takes("scales", float32),
                 takes("sizes", int64),
                 has_input("roi scales"),
                 has_input("roi scales").needed().until(12),
                 one_of("coordinate_transformation_mode",
                        "half_pixel pytorch_half_pixel align_corners asymmetric tf_crop_and_resize"),
                 one_of("coordinate_transformation_mode", "tf_half_pixel_for_nn"),
                 one_of("coordinate_transformation_mode", "half_pixel_symmetric").since(19),
                 one_of("mode", "nearest linear"),
                 one_of("mode", "cubic"),
                 one_of("nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil"),
                 has_attribute("antialias axes keep_aspect_ratio_policy").since(18),
                 one_of("keep_aspect_ratio_policy", "stretch not_larger not_smaller")};
};
template <> struct shape_rule<onnx::Resize> {
  static void apply(context<onnx::Resize> c) {
    const math::resize_spec spec = onnx::resize_of(c);
    math::resize_plan plan = math::plan_resize(c, spec);
    if (spec.coordinates == "tf_crop_and_resize" && !math::has_sizes(c, spec)) onnx::crop_to_roi(c, spec, plan);
    if (spec.has_disputed_axes() && math::has_sizes(c, spec))
      c.dispute({"by the specification a negative axis is resized too; onnxruntime differs"});
    c.set(0, plan.dims);
  }
};
/// It covers the coordinates of every runtime, where the definition has those of the specification.
template <> struct slice_inferer<onnx::Resize> {
  static void apply(slice_context<onnx::Resize> c) { math::slice_resize(c, onnx::resize_of(c)); }
};
template <> struct definition<onnx::Resize> {
  static scalar apply(definition_context<onnx::Resize> c) {
    return math::resized(c, onnx::resize_of(c), c.real("cubic_coeff_a"), c.real("extrapolation_value"));
  }
};

template <std::same_as<onnx::Resize> Op> struct pad_rule<Op> {
  static void apply(pad_context<Op> c) { math::pad_resize(c, onnx::resize_of(c)); }
};

template <> struct piece_rule<onnx::Resize> {
  static void apply(piece_context<onnx::Resize> c) {
    if (!c.has("sizes") || c.input("sizes").count() == 0) return;
    if (c.text("keep_aspect_ratio_policy") != "stretch") return c.unsupported({"its scale depends on every size"});
    const shape dims = c.piece_dims();
    shape sizes;
    for (const std::int64_t dim :
         c.given("axes") ? c.axes(c.list("axes"), dims.size()) : math::count_up(0, dims.size()))
      sizes.push_back(dims[to_index(dim)]);
    c.set_sizes(c.input_port("sizes"), sizes);
  }
};

template <std::derived_from<onnx::upsamples> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { c.set(0, math::plan_resize(c, onnx::resize_of(c)).dims); }
};
template <std::derived_from<onnx::upsamples> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { math::slice_resize(c, onnx::resize_of(c)); }
};

template <> struct contract<onnx::AffineGrid> : clauses {
  static constexpr auto all = std::array{takes("theta grid", reals | bfloat16), takes("size", int64)};
  static void apply(contract_context<onnx::AffineGrid> c) {
    const expr spatial = c.dims("size", 1, 1)[0] - 2;
    math::expect_dims(c, 0, {expr(), spatial, spatial + 1});
  }
};
template <> struct shape_rule<onnx::AffineGrid> {
  static void apply(context<onnx::AffineGrid> c) {
    const shape size = math::as_dims(c, c.integers(1));
    c.check(size.size() == 4 || size.size() == 5, {"expected 4 or 5 sizes, found ", size});
    c.set(0, math::joined(math::joined({c.same(size[0], c.dims(0, 3, 3)[0], "batch sizes")}, math::part_of(size, 2)),
                          {to_signed(size.size()) - 2}));
  }
};
template <> struct definition<onnx::AffineGrid> {
  static scalar apply(definition_context<onnx::AffineGrid> c) { return math::affine_grid(c, c.flag("align_corners")); }
};
template <> struct slice_inferer<onnx::AffineGrid> {
  static void apply(slice_context<onnx::AffineGrid> c) {
    c.pass(0, 0, 0);
    c.need(0, 1, c.wanted().back());
  }
};

template <> struct contract<onnx::GridSample> : clauses {
  static constexpr auto all = std::array{takes("X Y", classic),
                                         takes("X Y", bfloat16).since(22),
                                         takes("grid", reals),
                                         takes("grid", bfloat16).since(22),
                                         one_of("mode", "nearest"),
                                         one_of("mode", "bilinear bicubic").until(19),
                                         one_of("mode", "linear cubic").since(20),
                                         one_of("padding_mode", "zeros border reflection")};
};
template <> struct shape_rule<onnx::GridSample> {
  static void apply(context<onnx::GridSample> c) { math::grid_sample_shape(c); }
};
template <> struct definition<onnx::GridSample> {
  static scalar apply(definition_context<onnx::GridSample> c) {
    return math::sampled_at_grid(c, {c.text("mode"), c.text("padding_mode"), c.flag("align_corners")});
  }
};
template <> struct slice_inferer<onnx::GridSample> {
  static void apply(slice_context<onnx::GridSample> c) {
    c.along<axis::elementwise>({{0, 0}, {1, 0}}, 0);
    c.pass(0, 1, 1);
    for (std::size_t dim = 2; dim < c.wanted().size(); ++dim) c.pass(1, dim - 1, dim);
  }
};

template <> struct contract<onnx::ImageDecoder> : clauses {
  static constexpr auto all =
      std::array{takes("encoded_stream", uint8), takes("image", uint8), one_of("pixel_format", "RGB BGR Grayscale")};
  static void apply(contract_context<onnx::ImageDecoder> c) { c.expect_rank({0}, 1, 1); }
};
template <> struct shape_rule<onnx::ImageDecoder> {
  static void apply(context<onnx::ImageDecoder> c) {
    c.set(0,
          {c.data_size("rows", {}, 1), c.data_size("columns", {}, 1), c.text("pixel_format") == "Grayscale" ? 1 : 3});
  }
};

template <> struct contract<onnx::MaxRoiPool> : clauses {
  static constexpr auto all = std::array{takes("X rois Y", reals), takes("X rois Y", bfloat16).since(22)};
};
template <> struct shape_rule<onnx::MaxRoiPool> {
  static void apply(context<onnx::MaxRoiPool> c) {
    c.set(0, math::joined({c.dims(1, 2, 2)[0], c.dims(0, 4, 4)[1]},
                          math::as_dims(c, math::as_exprs(c.list("pooled_shape")))));
  }
};

template <> struct contract<onnx::RoiAlign> : clauses {
  static constexpr auto all = std::array{takes("X rois Y", reals),
                                         takes("X rois Y", bfloat16).since(22),
                                         takes("batch_indices", int64),
                                         one_of("mode", "avg max"),
                                         has_attribute("coordinate_transformation_mode").since(16),
                                         one_of("coordinate_transformation_mode", "half_pixel output_half_pixel")};
  static void apply(contract_context<onnx::RoiAlign> c) {
    c.same(c.dims("rois", 2, 2)[1], 4, "numbers of coordinates");
  }
};
template <> struct shape_rule<onnx::RoiAlign> {
  static void apply(context<onnx::RoiAlign> c) {
    math::expect_dims(c, 2, {c.dims(1, 2, 2)[0]});
    c.set(0,
          math::as_dims(c, {c.dims(1)[0], c.dims(0, 4, 4)[1], c.integer("output_height"), c.integer("output_width")}));
  }
};
template <> struct slice_inferer<onnx::RoiAlign> {
  static void apply(slice_context<onnx::RoiAlign> c) {
    c.along<axis::elementwise>({{1, 0}, {2, 0}}, 0);
    c.pass(0, 1, 1);
  }
};

template <std::derived_from<onnx::upsamples> Op> struct definition<Op> {
  static scalar apply(definition_context<Op> c) { return math::resized(c, onnx::resize_of(c)); }
};

namespace onnx {
struct image_family : family<AffineGrid, GridSample, ImageDecoder, MaxRoiPool, Resize, Resize10, RoiAlign, Upsample> {};
}  // namespace onnx

}  // namespace graft
