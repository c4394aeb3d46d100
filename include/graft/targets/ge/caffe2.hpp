// Caffe2's other quantized operators.
#pragma once

#include <graft/ops/npu/caffe2.hpp>
#include <graft/targets/ge/windows.hpp>

namespace graft {

namespace ge {
/// The int32 `sums` of a product, scaled to reals and quantized again. The exporter names the scales after the tensors,
/// so GE goes by their alphabetical order: the first quantizes, and the fourth scales the sums. With `y_first`,
/// `Y_scale` and `Y_zero_point` lead.
[[nodiscard]] inline term requantized(builder c, term sums, bool rectified, bool y_first = false) {
  const auto place = [&](std::string_view name) {
    return y_first && name.starts_with("Y_") ? std::string_view() : name;
  };
  std::map<std::string_view, float> scales;
  std::map<std::string_view, std::int64_t> zero_points;
  for (const attribute& entry : c.all_attributes()) {
    const auto* scale = entry.value.get<float>();
    const auto* zero_point = entry.value.get<std::int64_t>();
    if (scale != nullptr && entry.name.find("scale") != std::string::npos) scales[place(entry.name)] = *scale;
    if (zero_point != nullptr && entry.name.find("zero_point") != std::string::npos)
      zero_points[place(entry.name)] = *zero_point;
  }
  if (scales.size() < 4) {
    c.unsupported({"expected four attributes with 'scale' in their names, found ", scales.size()});
    return term::none;
  }
  term real = scaled(c, cast(c, sums, dtype::float32), static_cast<double>(std::next(scales.begin(), 3)->second));
  if (rectified) real = emit<Relu>(c, {real});
  return emit<AscendQuant>(c, {real},
                           {{"scale", scales.begin()->second},
                            {"offset", static_cast<float>(zero_points.empty() ? 0 : zero_points.begin()->second)},
                            {"round_mode", "Round"}});
}
}  // namespace ge

template <std::derived_from<npu::convolves_int8> Op> struct lowering<Op, ge::target> {
  static void apply(lowering_context<Op> c) {
    const bool channels_last = c.text("order") == "NHWC";
    const auto operand = [&](std::size_t port) {
      return channels_last ? ge::transpose(c, c.in(port), {0, 3, 1, 2}) : c.in(port);
    };
    const ge::window_lists w(c, npu::int8_windows(c));
    const term x = operand(0), filter = operand(1);
    const term sums = emit<ge::Conv2D>(c, {x, filter, c.in(2)},
                                       {{"strides", w.strides},
                                        {"pads", w.pads},
                                        {"dilations", w.dilations},
                                        {"groups", c.given("group") ? c.integer("group") : c.integer("groups")},
                                        {"data_format", w.format()}});
    const term out = ge::requantized(c, sums, std::same_as<Op, npu::Int8ConvRelu>, std::same_as<Op, npu::Int8Conv>);
    c.result(channels_last ? ge::transpose(c, out, {0, 2, 3, 1}) : out);
  }
};

template <> struct lowering<npu::Int8FC, ge::target> {
  static void apply(lowering_context<npu::Int8FC> c) {
    const auto matrix = [&](std::size_t port) -> term {
      return c.rank(port) == 2 ? c.in(port) : emit<ge::Flatten>(c, {c.in(port)}, {{"axis", 1}});
    };
    const std::optional<std::int64_t> columns = c.dims(1)[0].constant();
    if (!columns) return c.unsupported({"the number of its outputs is not constant"});
    const term x = matrix(0), weights = matrix(1);
    c.result(
        ge::requantized(c, emit<ge::FullyConnection>(c, {x, weights, c.in(2)}, {{"num_output", *columns}}), false));
  }
};

template <> struct lowering<npu::Int8Quantize, ge::target> {
  static void apply(lowering_context<npu::Int8Quantize> c) {
    c.result(emit<ge::AscendQuant>(c, {c.in(0)},
                                   {{"scale", c.attr<float>("Y_scale")},
                                    {"offset", static_cast<float>(c.integer("Y_zero_point"))},
                                    {"round_mode", "Round"}}));
  }
};

template <> struct lowering<npu::Int8Dequantize, ge::target> {
  static void apply(lowering_context<npu::Int8Dequantize> c) {
    c.result(emit<ge::AscendAntiQuant>(c, {c.in(0)},
                                       {{"scale", c.attr<float>("Y_scale")},
                                        {"offset", -static_cast<float>(c.integer("Y_zero_point"))},
                                        {"dtype", info(dtype::float16).ge_number}}));
  }
};

template <> struct lowering<npu::Int8GivenIntTensorFill, ge::target> {
  static void apply(lowering_context<npu::Int8GivenIntTensorFill> c) {
    const std::vector<std::int64_t>& values = *c.find<std::vector<std::int64_t>>("values");
    c.result(c.constant(make_tensor(*c.find<std::vector<std::int64_t>>("shape"),
                                    std::vector<std::int32_t>(values.begin(), values.end()))));
  }
};

}  // namespace graft
