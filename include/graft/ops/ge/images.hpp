#pragma once

#include <graft/ops/ge/common.hpp>
#include <graft/ops/onnx/images.hpp>

namespace graft {

namespace ge {
struct samples_grid {};

inline constexpr attribute_specs grid_attributes{
    {"interpolation_mode", "bilinear"}, {"padding_mode", "zeros"}, {"align_corners", false}};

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

inline void pooled_regions(node_context c, std::int64_t rows, std::int64_t columns) {
  if (c.rank(1) != 2) c.unsupported({"its regions are not a list"});
  c.set(0, math::as_dims(c, {c.dims(1)[0], c.dims(0, 4, 4)[1], rows, columns}));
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

namespace ge {
struct image_family : family<AffineGrid, GridSampler2D, GridSampler3D, ROIAlign, ROIPooling, Resize> {};
}  // namespace ge

}  // namespace graft
