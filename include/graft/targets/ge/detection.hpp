// torch_npu's operators on boxes.
#pragma once

#include <graft/ops/npu/detection.hpp>
#include <graft/targets/ge/torch.hpp>

namespace graft {

namespace ge {
/// The attributes that the node shares with `kernel`, and its `mode` in GE's words.
[[nodiscard]] attribute_list overlap_settings(any_context auto c, const schema& kernel) {
  attribute_list out = c.shared_attributes(kernel);
  out.set("mode", c.integer("mode") == 1 ? "iof" : "iou");
  return out;
}

template <any_context Context> [[nodiscard]] attribute_list box_settings(Context c, const schema& kernel) {
  attribute_list out = c.shared_attributes(kernel);
  out.set("means", std::vector{c.template attr<float>("means0"), c.template attr<float>("means1"),
                               c.template attr<float>("means2"), c.template attr<float>("means3")});
  out.set("stds", std::vector{c.template attr<float>("stds0"), c.template attr<float>("stds1"),
                              c.template attr<float>("stds2"), c.template attr<float>("stds3")});
  return out;
}

/// GE wants the coordinates of rotated boxes as rows.
[[nodiscard]] inline terms coordinates_first(builder c) {
  return {transpose(c, c.in(0), {0, 2, 1}), transpose(c, c.in(1), {0, 2, 1})};
}

[[nodiscard]] inline std::int32_t as_count(node_context c, std::int64_t count) {
  c.check(std::in_range<std::int32_t>(count), {"expected a count that fits into int32, found ", count});
  return static_cast<std::int32_t>(count);
}
}  // namespace ge

template <std::derived_from<npu::NPUAnchorResponseFlags> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    c.result(emit<ge::AnchorResponseFlags>(c, {c.in(0)},
                                           {{"featmap_size", c.list("featmap_sizes")},
                                            {"strides", c.list("strides")},
                                            {"num_base_anchors", c.integer("num_base_anchors")}}));
  }
};

template <std::derived_from<npu::NPUBatchNms> Op>
struct lowering<Op, ge::target> : becomes<ge::BatchMultiClassNonMaxSuppression> {};

template <std::derived_from<npu::NPUBoundingBoxDecode> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    attribute_list attributes = ge::box_settings(c, ge::BoundingBoxDecode::decl);
    attributes.set("max_shape", *c.template find<std::vector<std::int64_t>>("max_shapes"));
    c.results(c.add(ge::BoundingBoxDecode::decl, c.all_inputs(), attributes));
  }
};

template <std::derived_from<npu::NPUBoundingBoxEncode> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    c.results(c.add(ge::BoundingBoxEncode::decl, c.all_inputs(), ge::box_settings(c, ge::BoundingBoxEncode::decl)));
  }
};

template <npu::row_comparison Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    const term overlap = c.add(Op::overlap::decl, c.all_inputs(), ge::overlap_settings(c, Op::overlap::decl))[0];
    c.result(std::derived_from<Op, npu::NPUGiou> ? ge::transpose(c, overlap, {1, 0}) : overlap);
  }
};

template <std::derived_from<npu::NPUGridAssignPositive> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    terms inputs = c.all_inputs();
    inputs.push_back(c.constant(make_vector<std::int32_t>({ge::as_count(c, c.integer("num_gts"))})));
    c.results(c.add(ge::GridAssignPositive::decl, inputs, c.shared_attributes(ge::GridAssignPositive::decl)));
  }
};

template <std::derived_from<npu::NPUIou> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    attribute_list attributes = ge::overlap_settings(c, ge::Iou::decl);
    attributes.set("eps", 0.01F);
    c.results(c.add(ge::Iou::decl, c.all_inputs(), attributes));
  }
};

template <std::derived_from<npu::NPUNmsV4> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    const term most = c.constant(make_scalar(ge::as_count(c, c.integer("max_output_size"))));
    c.results(emit<ge::NonMaxSuppressionV4>(c, {c.in(0), c.in(1), most, c.in(2), c.in(3)},
                                            {{"pad_to_max_output_size", c.flag("pad_to_max_output_size")}})
                  .all);
  }
};

template <std::derived_from<npu::NPURotatedIou> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    c.results(c.add(ge::RotatedIou::decl, ge::coordinates_first(c), ge::overlap_settings(c, ge::RotatedIou::decl)));
  }
};

template <std::derived_from<npu::NPURotatedOverlaps> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    c.results(
        c.add(ge::RotatedOverlaps::decl, ge::coordinates_first(c), c.shared_attributes(ge::RotatedOverlaps::decl)));
  }
};

}  // namespace graft
