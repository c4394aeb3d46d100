#pragma once

#include <graft/targets/ge/movement.hpp>
#include <graft/targets/ge/resampling.hpp>

namespace graft {

template <> struct lowering<onnx::AffineGrid, ge::target> {
  static void apply(lowering_context<onnx::AffineGrid> c) {
    c.become(ge::AffineGrid::decl, {c.in(0), ge::cast(c, c.in(1), dtype::int32)});
  }
};

/// It is left in the format ND, and GE takes NCHW from a neighbouring convolution. By its notes, GE's Resize is for
/// rank 4 only.
template <> struct lowering<onnx::Resize, ge::target> {
  static void apply(lowering_context<onnx::Resize> c) {
    const math::resize_spec spec = onnx::resize_of(c);
    if ((spec.antialias && spec.mode != "nearest") || (spec.aspect != "stretch" && ge::is_fed(c, spec.sizes)))
      return c.result(ge::resampling(c, spec, c.attr<float>("cubic_coeff_a"), c.flag("exclude_outside")).apply());
    terms inputs = c.all_inputs();
    for (std::size_t port = 1; port < inputs.size(); ++port)
      if (c.input(port).count() == 0) inputs[port] = term::none;
    if (c.given("axes")) {
      const std::size_t rank = c.rank(0);
      const integer_list axes = c.axes(c.list("axes"), rank);
      integer_list ends = axes;
      for (const std::int64_t axis : axes) ends.push_back(axis + to_signed(rank));
      std::vector<float> all(rank, 0);
      all.resize(2 * rank, 1);
      for (std::size_t port = 1; port < inputs.size(); ++port) {
        if (inputs[port] == term::none) continue;
        const term base =
            port == 3
                ? ge::shape_of(c, c.in(0))
                : ge::cast(c, c.constant(make_vector(port == 1 ? all : std::vector<float>(rank, 1))), c.type(port));
        inputs[port] = ge::placed(c, base, port == 1 ? ends : axes, inputs[port]);
      }
    }
    c.results(c.add(ge::Resize::decl, inputs, c.shared_attributes(ge::Resize::decl)));
  }
};

template <std::derived_from<onnx::upsamples> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    const math::resize_spec spec = onnx::resize_of(c);
    const math::resize_plan plan = math::plan_resize(c, spec);
    if (spec.mode == "nearest" && std::ranges::any_of(plan.scales, [](double scale) { return scale > 0 && scale < 1; }))
      c.unsupported({"runtimes round a shrinking nearest resize of opset 10 differently"});
    const term scales =
        c.has(1) ? c.in(1)
                 : c.constant(make_vector(std::vector<float>(spec.stated_scales.begin(), spec.stated_scales.end())));
    c.result(emit<ge::Resize>(
        c, {c.in(0), term::none, scales},
        {{"mode", spec.mode}, {"coordinate_transformation_mode", "asymmetric"}, {"nearest_mode", "floor"}}));
  }
};

template <> struct lowering<onnx::GridSample, ge::target> {
  static void apply(lowering_context<onnx::GridSample> c) {
    const std::string_view mode = c.text("mode");
    if (c.rank(0) != 4 && c.rank(0) != 5) c.unsupported({"GE samples grids in two or three dims"});
    const auto as = [&]<class To>(To) -> term {
      return emit<To>(c, {c.in(0), c.in(1)},
                      {{"interpolation_mode", mode == "linear"  ? "bilinear"
                                              : mode == "cubic" ? "bicubic"
                                                                : mode},
                       {"padding_mode", c.text("padding_mode")},
                       {"align_corners", c.flag("align_corners")}});
    };
    c.result(c.rank(0) == 4 ? as(ge::GridSampler2D()) : as(ge::GridSampler3D()));
  }
};

template <> struct lowering<onnx::MaxRoiPool, ge::target> {
  static void apply(lowering_context<onnx::MaxRoiPool> c) {
    const integer_list size = c.list("pooled_shape");
    c.result(emit<ge::ROIPooling>(c, {c.in(0), c.in(1)},
                                  {{"pooled_h", size[0]},
                                   {"pooled_w", size[1]},
                                   {"spatial_scale_h", c.attr<float>("spatial_scale")},
                                   {"spatial_scale_w", c.attr<float>("spatial_scale")}}));
  }
};

template <> struct lowering<onnx::RoiAlign, ge::target> {
  static void apply(lowering_context<onnx::RoiAlign> c) {
    const term regions = ge::concat(c, {ge::unsqueeze(c, ge::cast(c, c.in(2), c.type(1)), {1}), c.in(1)}, 1);
    const bool centred = c.opset() >= 16 && c.text("coordinate_transformation_mode") == "half_pixel";
    c.result(emit<ge::ROIAlign>(c, {c.in(0), regions},
                                {{"spatial_scale", c.attr<float>("spatial_scale")},
                                 {"pooled_height", c.integer("output_height")},
                                 {"pooled_width", c.integer("output_width")},
                                 {"sample_num", c.integer("sampling_ratio")},
                                 {"roi_end_mode", centred ? 2 : 0},
                                 {"pool_mode", c.text("mode")}}));
  }
};

}  // namespace graft
