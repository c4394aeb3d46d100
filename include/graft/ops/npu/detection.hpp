// torch_npu's operators on boxes. A `mode` of 1 divides an overlap by the foreground, and any other by the union.
#pragma once

#include <graft/ops/ge/detection.hpp>
#include <graft/ops/ge/images.hpp>
#include <graft/ops/npu/common.hpp>

namespace graft {

namespace npu {
/// A variant of IoU; `overlap` is the GE operator that computes it.
template <operator_type Overlap> struct compares_rows {
  using overlap = Overlap;
};

inline constexpr attribute_specs box_statistics{{"means0", 0.0}, {"means1", 0.0}, {"means2", 0.0}, {"means3", 0.0},
                                                {"stds0", 1.0},  {"stds1", 1.0},  {"stds2", 1.0},  {"stds3", 1.0}};
inline constexpr attribute_specs overlap_attributes{{"trans", 0}, {"mode", 0}};

struct NPUAnchorResponseFlags {
  static constexpr schema decl =
      op("NPUAnchorResponseFlags", {"gt_bboxes"}, {{"flags", dtype::uint8}},
         {required("featmap_sizes", attribute_kind::integers), required("strides", attribute_kind::integers),
          required("num_base_anchors", attribute_kind::integer)});
};
struct NPUBatchNms {
  static constexpr schema decl =
      op("NPUBatchNms", {"boxes", "scores"}, ge::BatchMultiClassNonMaxSuppression::decl.outputs,
         ge::class_limits.with({{"change_coordinate_frame", 0}, {"transpose_box", 0}}));
};
struct NPUBoundingBoxDecode : category::same_shape {
  static constexpr schema decl =
      op("NPUBoundingBoxDecode", {"rois", "deltas"}, {"y"},
         box_statistics.with({required("max_shapes", attribute_kind::integers), {"wh_ratio_clip", 0.016}}));
};
struct NPUBoundingBoxEncode : category::same_shape {
  static constexpr schema decl = op("NPUBoundingBoxEncode", {"anchor_box", "ground_truth_box"}, {"y"}, box_statistics);
};
struct NPUCiou : compares_rows<ge::CIoU> {
  static constexpr schema decl =
      op("NPUCiou", ge::box_lists, {"y"}, overlap_attributes.with({{"is_cross", 1}, {"atan_sub_flag", 0}}));
};
struct NPUDiou : compares_rows<ge::DIoU> {
  static constexpr schema decl = op("NPUDiou", ge::box_lists, {"y"}, overlap_attributes.with({{"is_cross", 0}}));
};
/// Its result is transposed.
struct NPUGiou : compares_rows<ge::GIoU> {
  static constexpr schema decl = op("NPUGiou", ge::box_lists, {"y"}, overlap_attributes.with({{"is_cross", 0}}));
};
struct NPUGridAssignPositive : category::same_shape {
  static constexpr schema decl =
      op("NPUGridAssignPositive",
         {"assigned_gt_inds", "overlaps", "box_responsible_flags", "max_overlaps", "argmax_overlaps", "gt_max_overlaps",
          "gt_argmax_overlaps"},
         {"y"}, {{"num_gts", 128}, {"pos_iou_thr", 0.5}, {"min_pos_iou", 0.0}, {"gt_max_assign_all", 1}});
};
struct NPUIou {
  static constexpr schema decl = op("NPUIou", ge::box_lists, {"y"}, {{"mode", 0}});
};
struct NPUNmsV4 {
  static constexpr schema decl =
      op("NPUNmsV4", {"boxes", "scores", "iou_threshold", "score_threshold"}, ge::NonMaxSuppressionV4::decl.outputs,
         {required("max_output_size", attribute_kind::integer), {"pad_to_max_output_size", 0}});
};
struct NPUNmsWithMask : stands_for<ge::NMSWithMask> {
  static constexpr schema decl = named("NPUNmsWithMask");
};
struct NPUPsRoiPooling : stands_for<ge::PSROIPoolingV2> {
  static constexpr schema decl = named("NPUPsRoiPooling");
};
struct NPURoiAlign : stands_for<ge::ROIAlign> {
  static constexpr schema decl = named("NPURoiAlign");
};
struct NPURotatedIou {
  static constexpr schema decl =
      op("NPURotatedIou", {"boxes", "query_boxes"}, {"y"},
         overlap_attributes.with({{"is_cross", 1}, {"v_threshold", 0.0}, {"e_threshold", 0.0}}));
};
struct NPURotatedOverlaps {
  static constexpr schema decl = op("NPURotatedOverlaps", {"boxes", "query_boxes"}, {"y"}, {{"trans", 0}});
};
/// Its `performance_mode` is not passed on: the precise mode is right for both.
struct NPUYoloBoxesEncode : stands_for<ge::YoloBoxesEncode> {
  static constexpr schema decl = named("NPUYoloBoxesEncode", {}).ignoring("performance_mode");
};

template <class Op>
concept row_comparison = requires { typename Op::overlap; };
}  // namespace npu

template <std::derived_from<npu::NPUAnchorResponseFlags> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    ge::anchor_flags_shape(c, c.list("featmap_sizes"), c.integer("num_base_anchors"));
  }
};
template <std::derived_from<npu::NPUBatchNms> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::kept_by_class_shape(c, c.integer("max_total_size"), c.flag("transpose_box")); }
};
template <npu::row_comparison Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    const shape out = ge::row_overlaps(c, c.flag("is_cross"));
    c.set(0, std::derived_from<Op, npu::NPUGiou> ? shape{out[1], out[0]} : out);
  }
};
template <std::derived_from<npu::NPUIou> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { shape_rule<ge::Iou>::apply(context<ge::Iou>(c)); }
};
template <std::derived_from<npu::NPUNmsV4> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    ge::kept_indices_shape(c, c.integer("max_output_size"), c.flag("pad_to_max_output_size"));
  }
};
template <std::derived_from<npu::NPURotatedIou> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::rotated_overlaps_shape(c, 1, c.flag("is_cross")); }
};
template <std::derived_from<npu::NPURotatedOverlaps> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { ge::rotated_overlaps_shape(c, 1, true); }
};

namespace npu {
struct detection_family
    : in_both_domains<NPUAnchorResponseFlags, NPUBatchNms, NPUBoundingBoxDecode, NPUBoundingBoxEncode, NPUCiou, NPUDiou,
                      NPUGiou, NPUGridAssignPositive, NPUIou, NPUNmsV4, NPUNmsWithMask, NPUPsRoiPooling, NPURoiAlign,
                      NPURotatedIou, NPURotatedOverlaps, NPUYoloBoxesEncode> {};
}  // namespace npu

}  // namespace graft
