#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/images.hpp>

namespace graft {

namespace ge {
struct samples_grid {};

inline constexpr attribute_specs grid_attributes{
    {"interpolation_mode", "bilinear"}, {"padding_mode", "zeros"}, {"align_corners", false}};

inline constexpr attribute_specs corner_attributes{{"align_corners", false}, {"half_pixel_centers", false}};

struct AffineGrid : mirrors<onnx::AffineGrid> {
  static constexpr schema decl = op("AffineGrid", {"theta", "output_size"}, {"y"}, {{"align_corners", false}});
};
struct GridSampler2D : samples_grid {
  static constexpr schema decl = op("GridSampler2D", {"x", "grid"}, {"y"}, grid_attributes);
};
struct GridSampler3D : samples_grid {
  static constexpr schema decl = op("GridSampler3D", {"x", "grid"}, {"y"}, grid_attributes);
};
struct ROIAlign {
  static constexpr schema decl = op("ROIAlign", {"features", "rois", "rois_n?"}, {"y"},
                                    {required("spatial_scale", attribute_kind::real),
                                     required("pooled_height", attribute_kind::integer),
                                     required("pooled_width", attribute_kind::integer),
                                     {"sample_num", 2},
                                     {"roi_end_mode", 1},
                                     {"pool_mode", "avg"}});
};
struct ROIPooling {
  static constexpr schema decl =
      op("ROIPooling", {"x", "rois", "roi_actual_num?"}, {"y"},
         {required("pooled_h", attribute_kind::integer), required("pooled_w", attribute_kind::integer),
          required("spatial_scale_h", attribute_kind::real), required("spatial_scale_w", attribute_kind::real)});
};
struct Resize : mirrors<onnx::Resize> {
  static constexpr schema decl = op("Resize", {"x", "roi?", "scales?", "sizes?"}, {"y"},
                                    {{"coordinate_transformation_mode", "half_pixel"},
                                     {"cubic_coeff_a", -0.75},
                                     {"exclude_outside", 0},
                                     {"extrapolation_value", 0.0},
                                     {"mode", "nearest"},
                                     {"nearest_mode", "round_prefer_floor"}});
};
struct ResizeBilinearV2D {
  static constexpr schema decl =
      op("ResizeBilinearV2D", {"x"}, {{"y", dtype::float32}}, {required("size", attribute_kind::integers)});
};
struct ResizeNearestNeighborV2 {
  static constexpr schema decl =
      op("ResizeNearestNeighborV2", {"x", "size"}, {"y"}, corner_attributes).ignoring("scales=0");
};

inline void pooled_regions(node_context c, std::int64_t rows, std::int64_t columns) {
  if (c.rank(1) != 2) c.unsupported({"its regions are not a list"});
  c.set(0, math::as_dims(c, {c.dims(1)[0], c.dims(0, 4, 4)[1], rows, columns}));
}

[[nodiscard]] inline integer_list plane_axes(node_context c) {
  (void)c.dims(0, 4, 4);
  return channel_axis(c) == 1 ? integer_list{2, 3} : integer_list{1, 2};
}

/// TensorFlow's three ways to find the nearest cell, in ONNX's words.
[[nodiscard]] math::resize_spec nearest_of(any_context auto c) {
  const bool corners = c.template attr<bool>("align_corners"), centres = c.template attr<bool>("half_pixel_centers");
  if (corners && centres) c.unsupported({"it aligns both corners and centres"});
  if (c.input(1).count() != 2) c.unsupported({"its size is not a height and a width"});
  return {.sizes = 1,
          .axes = plane_axes(c),
          .coordinates = corners   ? "align_corners"
                         : centres ? "half_pixel"
                                   : "asymmetric",
          .rounding = corners || centres ? "round_prefer_ceil" : "floor"};
}
}  // namespace ge

template <std::derived_from<ge::samples_grid> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::grid_sample_shape(c); }
};
template <std::derived_from<ge::samples_grid> Op> struct slice_inferer<Op> {
  static void apply(slice_context<Op> c) { slice_inferer<onnx::GridSample>::apply(slice_context<onnx::GridSample>(c)); }
};

template <> struct shape_rule<ge::ROIAlign> {
  static void apply(context<ge::ROIAlign> c) {
    ge::pooled_regions(c, c.integer("pooled_height"), c.integer("pooled_width"));
  }
};
template <> struct shape_rule<ge::ROIPooling> {
  static void apply(context<ge::ROIPooling> c) { ge::pooled_regions(c, c.integer("pooled_h"), c.integer("pooled_w")); }
};

template <> struct shape_rule<ge::ResizeBilinearV2D> {
  static void apply(context<ge::ResizeBilinearV2D> c) {
    const integer_list size = c.list("size"), axes = ge::plane_axes(c);
    c.check(size.size() == 2, {"expected a height and a width, found ", size});
    c.set(0, math::as_dims(c, std::span<const expr>(math::with(math::with(c.dims(0), to_index(axes[0]), size[0]),
                                                               to_index(axes[1]), size[1]))));
  }
};

template <> struct shape_rule<ge::ResizeNearestNeighborV2> {
  static void apply(context<ge::ResizeNearestNeighborV2> c) { c.set(0, math::plan_resize(c, ge::nearest_of(c)).dims); }
};
template <> struct slice_inferer<ge::ResizeNearestNeighborV2> {
  static void apply(slice_context<ge::ResizeNearestNeighborV2> c) { math::slice_resize(c, ge::nearest_of(c)); }
};

namespace ge {
struct image_family : family<AffineGrid, GridSampler2D, GridSampler3D, ROIAlign, ROIPooling, Resize, ResizeBilinearV2D,
                             ResizeNearestNeighborV2> {};
}  // namespace ge

}  // namespace graft
