// Raising windows, products, normalizations and image operators.
#pragma once

#include <graft/targets/onnx/terms.hpp>

namespace graft {

namespace onnx {
/// ONNX allows pads only where they are not automatic, and no empty list.
[[nodiscard]] inline attribute_list window_attributes_of(const math::window_spec& spec) {
  attribute_list out{{"auto_pad", std::string(spec.auto_pad)}};
  const auto put = [&](std::string_view name, const integer_list& list) {
    if (!list.empty()) out.set(name, std::vector<std::int64_t>(list.begin(), list.end()));
  };
  put("kernel_shape", spec.kernel);
  put("strides", spec.strides);
  put("dilations", spec.dilations);
  if (spec.auto_pad == "NOTSET") put("pads", spec.pads);
  put("output_padding", spec.output_padding);
  put("output_shape", spec.output_size);
  if (spec.ceil_mode && spec.auto_pad == "NOTSET") out.set("ceil_mode", 1);
  if (spec.groups != 1) out.set("group", spec.groups);
  return out;
}

/// Runtimes refuse automatic padding together with a dilation, so there the pads are worked out.
[[nodiscard]] inline math::window_spec with_runnable_pads(builder c, math::window_spec spec,
                                                          function_ref<math::windows()> sweep) {
  if (!spec.keeps_size() || std::ranges::all_of(spec.dilations, [](std::int64_t gap) { return gap == 1; })) return spec;
  integer_list pairs;
  for (const window& w : sweep()) {
    if (!w.before.is_constant() || !w.after.is_constant())
      c.unsupported({"its dilated windows have pads that depend on the size"});
    pairs.push_back(w.before.offset());
    pairs.push_back(w.after.offset());
  }
  spec.pads = ge::beginnings_first(pairs);
  spec.auto_pad = "NOTSET";
  return spec;
}

/// Runtimes disagree on counting uneven pads, so where it comes to the same they are added beforehand.
[[nodiscard]] inline term average(builder c, term x, math::window_spec spec, bool counts_padding) {
  if (counts_padding && !spec.ceil_mode && spec.auto_pad == "NOTSET" &&
      std::ranges::any_of(spec.pads, [](std::int64_t amount) { return amount != 0; }))
    x = emit<Pad>(c,
                  {x, c.constant(std::exchange(spec.pads, {})), term::none, c.constant(math::count_up(2, c.rank(0)))});
  attribute_list attributes = window_attributes_of(spec);
  attributes.set("count_include_pad", counts_padding ? 1 : 0);
  return c.add(AveragePool::decl, {x}, attributes)[0];
}

/// The result is what `apply` makes of the image at `port`, which it gets and gives with the channels first.
void on_image(any_context auto c, std::size_t port, function_ref<term(term)> apply) {
  if (!ge::has_channels_last(c)) return c.result(apply(c.in(port)));
  c.result(channels_last(c, apply(channels_first(c, c.in(port), c.rank(port))), c.rank(port)));
}

inline void product(builder c, math::matmul_spec spec) {
  const auto operand = [&](std::size_t port, bool flipped) -> term {
    if (!flipped) return c.in(port);
    integer_list order = math::count_up(0, c.dims(port, 2).size());
    std::swap(order[order.size() - 1], order[order.size() - 2]);
    return emit<Transpose>(c, {c.in(port)}, {{"perm", order}});
  };
  if (c.has(3)) c.unsupported({"it has a quantization offset"});
  const term out = emit<MatMul>(c, {operand(0, spec.transpose_left), operand(1, spec.transpose_right)});
  c.result(c.has(2) ? emit<Add>(c, {out, c.in(2)}) : out);
}

inline void recurrent(builder c, const schema& target, const float* clip) {
  attribute_list attributes = c.shared_attributes(target);
  if (clip != nullptr && *clip < 0) attributes.remove("clip");  // GE's way to say none
  std::erase_if(attributes, [](const attribute& entry) {
    const auto* names = entry.value.get<std::vector<std::string>>();
    const auto* numbers = entry.value.get<std::vector<float>>();
    return (names != nullptr && names->empty()) || (numbers != nullptr && numbers->empty());
  });
  if (const std::optional<std::int64_t> hidden = c.dims(2, 3, 3)[2].constant()) attributes.set("hidden_size", *hidden);
  c.results(c.add(target, c.all_inputs(), attributes, c.output_count()));
}
}  // namespace onnx

template <std::derived_from<ge::convolves> Op> struct lowering<Op, onnx::target> {
  static void apply(lowering_context<Op> c) {
    const math::window_ports ports = ge::ports_of(c);
    if (c.has(ports.bias + 1) || is_integer(c.type(ports.image))) c.unsupported({"it is quantized"});
    integer_list order;
    for (std::size_t k = 0; k < c.rank(ports.filter); ++k) order.push_back(to_signed(ports.filter_dim(k)));
    const math::window_spec spec = onnx::with_runnable_pads(
        c, ge::window_of(c), [&] { return math::convolution_windows(c, ge::window_of(c), ports, Op::way); });
    onnx::on_image(c, ports.image, [&](term x) {
      return c.add(Op::way == math::convolution::transposed ? onnx::ConvTranspose::decl : onnx::Conv::decl,
                   {x, onnx::transpose(c, c.in(ports.filter), order), c.in(ports.bias)},
                   onnx::window_attributes_of(spec))[0];
    });
  }
};

template <std::derived_from<ge::pools> Op> struct lowering<Op, onnx::target> {
  static void apply(lowering_context<Op> c) {
    const math::window_spec spec = onnx::with_runnable_pads(c, ge::pool_window_of(c), [&] {
      return math::pool_windows(c, ge::window_of(c), math::channels{ge::has_channels_last(c)});
    });
    for (std::size_t k = 0; k < spec.pads.size() && spec.auto_pad == "NOTSET" && !spec.kernel.empty(); ++k)
      if (spec.pads[k] >= spec.kernel[k % spec.kernel.size()]) c.unsupported({"a pad is as large as its window"});
    if constexpr (declares<Op>("divisor_override"))
      if (c.flag("divisor_override")) c.unsupported({"it has its own divisor"});
    onnx::on_image(c, 0, [&](term x) {
      if constexpr (declares<Op>("exclusive"))
        return onnx::average(c, x, spec, !c.template attr<bool>("exclusive"));
      else if constexpr (declares<Op>("count_include_pad"))
        return onnx::average(c, x, spec, c.template attr<bool>("count_include_pad"));
      else if constexpr (std::same_as<Op, ge::AvgPool>)
        return onnx::average(c, x, spec, false);
      else
        return c.add(onnx::MaxPool::decl, {x}, onnx::window_attributes_of(spec))[0];
    });
  }
};

template <> struct lowering<ge::GlobalAveragePool, onnx::target> {
  static void apply(builder c) {
    if (c.input(0).ranked && ge::is_channels_last_image(c)) c.unsupported({"its channels are last"});
    c.become(onnx::GlobalAveragePool::decl);
  }
};

template <> struct lowering<ge::Col2ImV2, onnx::target> {
  static void apply(lowering_context<ge::Col2ImV2> c) {
    const integer_list pads = c.list("padding");
    c.result(emit<onnx::Col2Im>(c, {c.in(0), onnx::index_input(c, 1), onnx::index_input(c, 2)},
                                {{"dilations", c.list("dilation")},
                                 {"pads", integer_list{pads[0], pads[1], pads[0], pads[1]}},
                                 {"strides", c.list("stride")}}));
  }
};

template <std::derived_from<ge::multiplies> Op> struct lowering<Op, onnx::target> {
  static void apply(lowering_context<Op> c) { onnx::product(c, ge::operands_of(c)); }
};

template <> struct lowering<ge::Einsum, onnx::target> {
  static void apply(lowering_context<ge::Einsum> c) {
    c.result(emit<onnx::Einsum>(c, c.all_inputs(), {{"equation", c.text("equation")}}));
  }
};

template <> struct lowering<ge::CommonGRU, onnx::target> {
  static void apply(lowering_context<ge::CommonGRU> c) { onnx::recurrent(c, onnx::GRU::decl, c.find<float>("clip")); }
};
template <> struct lowering<ge::CommonLSTM, onnx::target> {
  static void apply(lowering_context<ge::CommonLSTM> c) { onnx::recurrent(c, onnx::LSTM::decl, c.find<float>("clip")); }
};

template <> struct lowering<ge::BatchNorm, onnx::target> {
  static void apply(lowering_context<ge::BatchNorm> c) {
    ge::expect_channels_first(c, c.text("data_format"));
    if (c.attr<bool>("is_training")) c.unsupported({"it is in training mode"});
    c.result(emit<onnx::BatchNormalization>(c, {c.in(0), c.in(1), c.in(2), c.in(3), c.in(4)},
                                            {{"epsilon", c.attr<float>("epsilon")}}));
  }
};

template <> struct lowering<ge::GroupNorm, onnx::target> {
  static void apply(lowering_context<ge::GroupNorm> c) {
    ge::expect_channels_first(c, c.text("data_format"));
    c.result(emit<onnx::GroupNormalization>(
        c, {c.in(0), c.in(1), c.in(2)}, {{"num_groups", c.integer("num_groups")}, {"epsilon", c.attr<float>("eps")}}));
  }
};

template <> struct lowering<ge::InstanceNorm, onnx::target> {
  static void apply(lowering_context<ge::InstanceNorm> c) {
    ge::expect_channels_first(c, c.text("data_format"));
    c.result(
        emit<onnx::InstanceNormalization>(c, {c.in(0), c.in(1), c.in(2)}, {{"epsilon", c.attr<float>("epsilon")}}));
  }
};

template <> struct lowering<ge::LRN, onnx::target> {
  static void apply(lowering_context<ge::LRN> c) {
    if (c.text("norm_region") != "ACROSS_CHANNELS") c.unsupported({"it normalizes within a channel"});
    const std::int64_t size = (expr(c.integer("depth_radius")) * 2 + 1).offset();
    c.result(emit<onnx::LRN>(c, {c.in(0)},
                             {{"size", size},
                              {"alpha", c.attr<float>("alpha") * static_cast<float>(size)},
                              {"beta", c.attr<float>("beta")},
                              {"bias", c.attr<float>("bias")}}));
  }
};

template <> struct lowering<ge::LayerNormV3, onnx::target> {
  static void apply(lowering_context<ge::LayerNormV3> c) {
    const std::size_t outputs = c.output(1).present() || c.output(2).present() ? 3 : 1;
    onnx::typed_results(c, emit<onnx::LayerNormalization>(
                               c, {c.in(0), c.in(1), c.in(2)},
                               {{"axis", c.integer("begin_norm_axis")}, {"epsilon", c.attr<float>("epsilon")}}, outputs)
                               .all);
  }
};

template <> struct lowering<ge::LayerNorm, onnx::target> {
  static void apply(lowering_context<ge::LayerNorm> c) {  // GE's plugin broadcasts the scale and the bias to the whole
                                                          // input, which ONNX's operator need not take.
    const term axes = c.constant(ge::layer_axes(c)),
               x = c.type(0) == dtype::float64 ? c.in(0) : onnx::as_float(c, c.in(0));
    const term mean = emit<onnx::ReduceMean>(c, {x, axes}), centred = onnx::subtract(c, x, mean);
    const term variance = emit<onnx::ReduceMean>(c, {onnx::multiply(c, centred, centred), axes});
    const term deviation = emit<onnx::Sqrt>(c, {onnx::shifted(c, variance, c.attr<float>("epsilon"))});
    const auto like_x = [&](std::size_t port) { return onnx::cast(c, c.in(port), c.about(x).type); };
    onnx::typed_results(c, {onnx::add(c, onnx::multiply(c, onnx::divide(c, centred, deviation), like_x(1)), like_x(2)),
                            mean, variance});
  }
};

template <> struct lowering<ge::RmsNorm, onnx::target> {
  static void apply(lowering_context<ge::RmsNorm> c) {
    const term square =
        emit<onnx::ReduceMean>(c, {emit<onnx::Mul>(c, {c.in(0), c.in(0)}), c.constant(ge::scaled_axes(c))});
    const term inverse = emit<onnx::Reciprocal>(
        c, {emit<onnx::Sqrt>(c, {emit<onnx::Add>(c, {square, onnx::number(c, c.attr<float>("epsilon"), square)})})});
    onnx::typed_results(c, {emit<onnx::Mul>(c, {emit<onnx::Mul>(c, {c.in(0), inverse}), c.in(1)}), inverse});
  }
};

template <> struct lowering<ge::NLLLoss, onnx::target> : becomes<onnx::NegativeLogLikelihoodLoss> {};

template <std::derived_from<ge::samples_grid> Op> struct lowering<Op, onnx::target> {
  static void apply(lowering_context<Op> c) {
    // GE's plugin writes an empty string for a mode that the model leaves out.
    const std::string_view mode = c.text("interpolation_mode").empty() ? "bilinear" : c.text("interpolation_mode");
    c.result(
        emit<onnx::GridSample>(c, {c.in(0), c.in(1)},
                               {{"mode", mode.substr(mode.starts_with("bi") ? 2 : 0)},
                                {"padding_mode", c.text("padding_mode").empty() ? "zeros" : c.text("padding_mode")},
                                {"align_corners", c.template attr<bool>("align_corners") ? 1 : 0}}));
  }
};

template <> struct lowering<ge::AffineGrid, onnx::target> : onnx::becomes_with_indices<onnx::AffineGrid, 1> {};

template <> struct lowering<ge::Resize, onnx::target> {
  static void apply(lowering_context<ge::Resize> c) {  // GE's plugin feeds all three, and the sizes prevail.
    const term roi = c.text("coordinate_transformation_mode") == "tf_crop_and_resize" ? c.in(1) : term::none;
    const bool has_sizes = ge::is_fed(c, 3);
    c.become(onnx::Resize::decl,
             {c.in(0), roi, has_sizes ? term::none : c.in(2), has_sizes ? onnx::index_input(c, 3) : term::none});
  }
};

template <> struct lowering<ge::ResizeNearestNeighborV2, onnx::target> {
  static void apply(lowering_context<ge::ResizeNearestNeighborV2> c) {
    const math::resize_spec spec = ge::nearest_of(c);
    // onnxruntime refuses `axes` together with sizes that are computed.
    const term dims = emit<onnx::Shape>(c, {c.in(0)});
    const term sizes = emit<onnx::Concat>(c,
                                          terms{onnx::slice(c, dims, 0, 0, spec.axes[0]), onnx::list_input(c, 1),
                                                onnx::slice(c, dims, 0, spec.axes[1] + 1, 4)},
                                          {{"axis", 0}});
    c.result(
        emit<onnx::Resize>(c, {c.in(0), term::none, term::none, sizes},
                           {{"coordinate_transformation_mode", spec.coordinates}, {"nearest_mode", spec.rounding}}));
  }
};

template <> struct lowering<ge::ROIAlign, onnx::target> {
  static void apply(lowering_context<ge::ROIAlign> c) {
    const std::int64_t end_mode = c.integer("roi_end_mode");
    if (end_mode != 0 && end_mode != 2) c.unsupported({"ONNX has no roi_end_mode ", end_mode});
    const term images = onnx::cast(c, emit<onnx::Gather>(c, {c.in(1), c.index(0)}, {{"axis", 1}}), dtype::int64);
    c.result(
        emit<onnx::RoiAlign>(c, {c.in(0), onnx::slice(c, c.in(1), 1, 1, 5), images},
                             {{"coordinate_transformation_mode", end_mode == 2 ? "half_pixel" : "output_half_pixel"},
                              {"mode", c.text("pool_mode")},
                              {"output_height", c.integer("pooled_height")},
                              {"output_width", c.integer("pooled_width")},
                              {"sampling_ratio", c.integer("sample_num")},
                              {"spatial_scale", c.attr<float>("spatial_scale")}}));
  }
};

template <> struct lowering<ge::ROIPooling, onnx::target> {
  static void apply(lowering_context<ge::ROIPooling> c) {
    if (c.attr<float>("spatial_scale_h") != c.attr<float>("spatial_scale_w")) c.unsupported({"its scales differ"});
    c.result(emit<onnx::MaxRoiPool>(c, {c.in(0), c.in(1)},
                                    {{"pooled_shape", integer_list{c.integer("pooled_h"), c.integer("pooled_w")}},
                                     {"spatial_scale", c.attr<float>("spatial_scale_h")}}));
  }
};

}  // namespace graft
