// Boxes: their encodings, their overlaps, and the choice among them.
#pragma once

#include <graft/ops/ge/common.hpp>

namespace graft {

namespace ge {
/// It takes two lists of boxes, each as four rows of coordinates.
struct compares_rows {};

inline constexpr attribute_specs box_statistics{{"means", attribute_kind::reals}, {"stds", attribute_kind::reals}};
inline constexpr input_ports box_lists{"bboxes", "gtboxes"};
inline constexpr attribute_specs overlap_attributes{{"trans", false}, {"is_cross", true}, {"mode", "iou"}};
inline constexpr attribute_specs class_limits{
    required("score_threshold", attribute_kind::real), required("iou_threshold", attribute_kind::real),
    required("max_size_per_class", attribute_kind::integer), required("max_total_size", attribute_kind::integer)};

struct AnchorResponseFlags {
  static constexpr schema decl =
      op("AnchorResponseFlags", {"gt_bboxes"}, {{"flags", dtype::uint8}},
         {required("featmap_size", attribute_kind::integers), required("strides", attribute_kind::integers),
          required("num_base_anchors", attribute_kind::integer)});
};
struct BatchMultiClassNonMaxSuppression {
  static constexpr schema decl =
      op("BatchMultiClassNonMaxSuppression", {"boxes", "scores", "clip_window?", "num_valid_boxes?"},
         {"nmsed_boxes", "nmsed_scores", "nmsed_classes", {"nmsed_num", dtype::int32}},
         class_limits.with({{"change_coordinate_frame", false}, {"transpose_box", false}}))
          .ignoring("image_size");
};
struct BoundingBoxDecode : category::same_shape {
  static constexpr schema decl =
      op("BoundingBoxDecode", {"rois", "deltas"}, {"bboxes"},
         box_statistics.with({required("max_shape", attribute_kind::integers), {"wh_ratio_clip", 0.016}}));
};
struct BoundingBoxEncode : category::same_shape {
  static constexpr schema decl =  // "delats" is the real spelling
      op("BoundingBoxEncode", {"anchor_box", "ground_truth_box"}, {"delats"}, box_statistics);
};
struct CIoU : compares_rows {
  static constexpr schema decl =
      op("CIoU", box_lists, {"overlap", "atan_sub"}, overlap_attributes.with({{"atan_sub_flag", false}}));
};
struct DIoU : compares_rows {
  static constexpr schema decl = op("DIoU", box_lists, {"overlap"}, overlap_attributes);
};
struct GIoU : compares_rows {
  static constexpr schema decl = op("GIoU", box_lists, {"overlap"}, overlap_attributes);
};
struct GridAssignPositive : category::same_shape {
  static constexpr schema decl =
      op("GridAssignPositive",
         {"assigned_gt_inds", "overlaps", "box_responsible_flags", "max_overlaps", "argmax_overlaps", "gt_max_overlaps",
          "gt_argmax_overlaps", "num_gts"},
         {"assigned_gt_inds_pos"},
         {required("pos_iou_thr", attribute_kind::real), required("min_pos_iou", attribute_kind::real),
          required("gt_max_assign_all", attribute_kind::boolean)});
};
struct Iou {
  static constexpr schema decl = op("Iou", box_lists, {"overlap"}, {{"mode", "iou"}, {"eps", 1.0}, {"aligned", false}});
};
struct NMSWithMask {
  static constexpr schema decl =
      op("NMSWithMask", {"box_scores"},
         {"selected_boxes", {"selected_idx", dtype::int32}, {"selected_mask", dtype::uint8}}, {{"iou_threshold", 0.5}});
};
struct NonMaxSuppressionV4 {
  static constexpr schema decl =
      op("NonMaxSuppressionV4", {"boxes", "scores", "max_output_size", "iou_threshold", "score_threshold"},
         {{"selected_indices", dtype::int32}, {"valid_outputs", dtype::int32}}, {{"pad_to_max_output_size", false}});
};
struct PSROIPoolingV2 {
  static constexpr schema decl =
      op("PSROIPoolingV2", {"x", "rois"}, {"y"},
         {required("spatial_scale", attribute_kind::real), required("output_dim", attribute_kind::integer),
          required("group_size", attribute_kind::integer)});
};
struct RotatedIou {
  static constexpr schema decl = op("RotatedIou", {"boxes", "query_boxes"}, {"iou"},
                                    overlap_attributes.with({{"v_threshold", 0.0}, {"e_threshold", 0.0}}));
};
struct RotatedOverlaps {
  static constexpr schema decl = op("RotatedOverlaps", {"boxes", "query_boxes"}, {"overlaps"}, {{"trans", false}});
};
struct YoloBoxesEncode : category::same_shape {
  static constexpr schema decl = op("YoloBoxesEncode", {"anchor_boxes", "gt_bboxes", "stride"}, {"encoded_bboxes"},
                                    {{"performance_mode", "high_precision"}});
};

inline void anchor_flags_shape(node_context c, const integer_list& map, std::int64_t anchors) {
  c.check(map.size() == 2, {"expected the two sizes of a feature map, found ", map});
  c.set(0, math::as_dims(c, {expr(map[0]) * map[1] * anchors}));
}

inline void kept_by_class_shape(node_context c, std::int64_t most, bool transposed) {
  const shape list = math::as_dims(c, {c.dims(0, 4, 4)[0], most});
  if (!transposed) c.set(0, math::joined(list, {4}));
  c.set(1, list);
  c.set(2, list);
  c.set(3, {list[0]});
}

/// Each box of input 1 against each of input 0, or else one row for the boxes pair by pair.
[[nodiscard]] inline shape row_overlaps(node_context c, bool crossed) {
  const shape a = c.dims(0, 2, 2), b = c.dims(1, 2, 2);
  if (!identical(a[0], 4) || !identical(b[0], 4)) c.unsupported({"its boxes are not four rows of coordinates"});
  return crossed ? shape{b[1], a[1]} : shape{1, c.same(a[1], b[1], "numbers of boxes")};
}

/// Each box of input 0 against each of input 1, batch by batch. The boxes run along `axis`.
inline void rotated_overlaps_shape(node_context c, std::size_t axis, bool crossed) {
  if (!crossed) c.unsupported({"it compares boxes pair by pair"});
  const shape a = c.dims(0, 3, 3), b = c.dims(1, 3, 3);
  c.set(0, {c.same(a[0], b[0], "batch sizes"), a[axis], b[axis]});
}

inline void kept_indices_shape(node_context c, expr most, bool padded) {
  c.set(1, shape());
  const expr boxes = c.dims(0, 2, 2)[0];
  c.set(0, math::as_dims(c, {padded ? most : c.data_size("selected", most.known() ? min(boxes, most) : boxes)}));
}
}  // namespace ge

template <> struct shape_rule<ge::AnchorResponseFlags> {
  static void apply(context<ge::AnchorResponseFlags> c) {
    ge::anchor_flags_shape(c, c.list("featmap_size"), c.integer("num_base_anchors"));
  }
};
template <> struct shape_rule<ge::BatchMultiClassNonMaxSuppression> {
  static void apply(context<ge::BatchMultiClassNonMaxSuppression> c) {
    ge::kept_by_class_shape(c, c.integer("max_total_size"), c.attr<bool>("transpose_box"));
  }
};
template <std::derived_from<ge::compares_rows> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { c.set(0, ge::row_overlaps(c, c.template attr<bool>("is_cross"))); }
};
template <> struct shape_rule<ge::Iou> {
  static void apply(context<ge::Iou> c) {
    if (c.attr<bool>("aligned")) c.unsupported({"it compares boxes pair by pair"});
    c.set(0, {c.dims(1, 2, 2)[0], c.dims(0, 2, 2)[0]});
  }
};
template <> struct shape_rule<ge::NMSWithMask> {
  static void apply(context<ge::NMSWithMask> c) {
    const expr boxes = c.dims(0, 2, 2)[0];
    c.set(0, {boxes, 5});
    for (const std::size_t port : {1U, 2U}) c.set(port, {boxes});
  }
};
template <> struct shape_rule<ge::NonMaxSuppressionV4> {
  static void apply(context<ge::NonMaxSuppressionV4> c) {
    ge::kept_indices_shape(c, c.scalar(2), c.attr<bool>("pad_to_max_output_size"));
  }
};
template <> struct shape_rule<ge::PSROIPoolingV2> {
  static void apply(context<ge::PSROIPoolingV2> c) {
    const shape regions = c.dims(1, 3, 3);
    const expr side = c.integer("group_size");
    c.set(0, math::as_dims(c, {regions[0] * regions[2], c.integer("output_dim"), side, side}));
  }
};
template <> struct shape_rule<ge::RotatedIou> {
  static void apply(context<ge::RotatedIou> c) { ge::rotated_overlaps_shape(c, 2, c.attr<bool>("is_cross")); }
};
template <> struct shape_rule<ge::RotatedOverlaps> {
  static void apply(context<ge::RotatedOverlaps> c) { ge::rotated_overlaps_shape(c, 2, true); }
};

namespace ge {
struct detection_family : family<AnchorResponseFlags, BatchMultiClassNonMaxSuppression, BoundingBoxDecode,
                                 BoundingBoxEncode, CIoU, DIoU, GIoU, GridAssignPositive, Iou, NMSWithMask,
                                 NonMaxSuppressionV4, PSROIPoolingV2, RotatedIou, RotatedOverlaps, YoloBoxesEncode> {};
}  // namespace ge

}  // namespace graft
