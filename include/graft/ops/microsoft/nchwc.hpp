// What onnxruntime saves at its highest level of optimization. The dims are in NCHW's order, with the channels padded
// to a block, whose size depends on the processor.
#pragma once

#include <graft/ops/microsoft/common.hpp>
#include <graft/ops/onnx/windows.hpp>

namespace graft {

namespace nchwc {
using onnx::sums_products_only_by_rule;

struct pools {};
struct pools_globally {};

[[nodiscard]] constexpr schema blocked(std::string_view name, const input_ports& inputs,
                                       const attribute_specs& attributes = {}) {
  return {"com.microsoft.nchwc", name, {1}, inputs, {"Y"}, attributes};
}

struct AveragePool : pools {
  static constexpr schema decl = blocked("AveragePool", {"X"}, onnx::pool_attributes.with({{"count_include_pad", 0}}));
};
struct Conv {
  static constexpr schema decl =
      blocked("Conv", {"X", "W", "B?", "Sum?"},
              onnx::convolution_attributes.with(
                  {{"activation", attribute_kind::string}, {"activation_params", attribute_kind::reals}}));
};
struct GlobalAveragePool : pools_globally {
  static constexpr schema decl = blocked("GlobalAveragePool", {"X"});
};
struct GlobalMaxPool : pools_globally {
  static constexpr schema decl = blocked("GlobalMaxPool", {"X"});
};
struct MaxPool : pools {
  static constexpr schema decl = blocked("MaxPool", {"X"}, onnx::pool_attributes.with({{"storage_order", 0}}));
};
struct ReorderInput {
  static constexpr schema decl = blocked("ReorderInput", {"X"}, {{"channels_last", 0}});
};
struct ReorderOutput {
  static constexpr schema decl = blocked("ReorderOutput", {"X"}, {{"channels", 0}, {"channels_last", 0}});
};
struct Upsample {
  static constexpr schema decl = blocked(
      "Upsample", {"X"},
      {{"scales", attribute_kind::integers}, {"coordinate_transformation_mode", "asymmetric"}, {"mode", "nearest"}});
};
}  // namespace nchwc

template <> struct contract<nchwc::AveragePool> : clauses {
  static constexpr auto all = std::array{takes("X Y", float32), has_attribute("kernel_shape").needed()};
};
template <> struct contract<nchwc::GlobalAveragePool> : clauses {
  static constexpr auto all = std::array{takes("X Y", float32)};
};
template <> struct contract<nchwc::GlobalMaxPool> : contract<nchwc::GlobalAveragePool> {};
template <> struct contract<nchwc::MaxPool> : contract<nchwc::AveragePool> {};
template <> struct contract<nchwc::ReorderInput> : contract<nchwc::GlobalAveragePool> {};
template <> struct contract<nchwc::ReorderOutput> : contract<nchwc::GlobalAveragePool> {};
template <> struct contract<nchwc::Upsample> : contract<nchwc::GlobalAveragePool> {};

template <std::derived_from<nchwc::pools> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::pool_shape(c, onnx::window_of(c)); }
};

template <std::derived_from<nchwc::pools_globally> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) { math::global_pool_shape(c); }
};

template <> struct contract<nchwc::Conv> : clauses {
  static constexpr auto all = std::array{takes("X W B Sum Y", float32)};
};
template <> struct shape_rule<nchwc::Conv> {
  static void apply(context<nchwc::Conv> c) {
    math::set_image(c, 0, c.dims(0, 4, 4)[0], c.dims(1)[0],
                    math::convolution_windows(c, onnx::window_of(c), {}, math::convolution::plain),
                    math::channels::first);
  }
};
template <> struct cost_rule<nchwc::Conv> : onnx::costs_as_convolution {};

template <> struct shape_rule<nchwc::ReorderInput> {
  static void apply(context<nchwc::ReorderInput> c) {
    constexpr std::int64_t largest_block = 16;
    const shape x = math::image_dims(c, {.channels_last = c.flag("channels_last")});
    c.set(0, math::with(x, 1, identical(floor_mod(x[1], largest_block), 0) ? x[1] : expr()));
  }
};

template <> struct shape_rule<nchwc::ReorderOutput> {
  static void apply(context<nchwc::ReorderOutput> c) {
    shape out = math::with(c.dims(0, 3), 1, math::as_dims(c, {c.integer("channels")})[0]);
    if (c.flag("channels_last") && c.ok()) std::rotate(out.begin() + 1, out.begin() + 2, out.end());
    c.set(0, out);
  }
};

template <> struct shape_rule<nchwc::Upsample> {
  static void apply(context<nchwc::Upsample> c) {
    shape out = c.dims(0, 4, 4);
    const integer_list scales = c.list("scales");
    c.check(scales.size() == 4 && std::ranges::all_of(scales, [](std::int64_t scale) { return scale >= 1; }),
            {"expected four positive scales, found ", scales});
    for (std::size_t k = 0; k < out.size(); ++k) out[k] *= scales[k];
    c.set(0, out);
  }
};

namespace nchwc {
struct blocked_family
    : family<AveragePool, Conv, GlobalAveragePool, GlobalMaxPool, MaxPool, ReorderInput, ReorderOutput, Upsample> {};
}  // namespace nchwc

}  // namespace graft
