// Sliding windows: convolution, transposed convolution and pooling.
#pragma once

#include <graft/infer/math/broadcast.hpp>

namespace graft {

/// A window along one dim.
struct window {
  expr size = 1;
  std::int64_t stride = 1, dilation = 1;
  expr before = 0, after = 0;  // padding
  expr steps{};                // the extent of the output

  [[nodiscard]] expr reach() const { return (size - 1) * dilation + 1; }
  /// Whether its taps may step over all of an input of this extent.
  [[nodiscard]] bool may_miss(expr extent) const {
    return dilation > 1 && !proved(before <= 0) && !proved(extent >= dilation);
  }
};

/// How much a transposed window over `extent` positions drops at its end. It is negative where it pads its output.
[[nodiscard]] inline expr cropped_at_end(const window& w, expr extent) {
  return (extent - 1) * w.stride + w.reach() - w.before - w.steps;
}

namespace math {
using windows = fixed_vector<window, limits::rank>;

enum class convolution : bool { plain, transposed };
enum class channels : bool { first, last };
enum class swept_by : bool { filter, pool };

/// As ONNX spells it. An empty list takes its default.
struct window_spec {
  integer_list kernel{}, strides{}, dilations{};
  integer_list pads{};  // all beginnings, then all ends
  std::string_view auto_pad = "NOTSET";
  bool ceil_mode = false;
  std::int64_t groups = 1;
  integer_list output_padding{}, output_size{};  // of a transposed convolution

  [[nodiscard]] bool keeps_size() const { return auto_pad == "SAME_UPPER" || auto_pad == "SAME_LOWER"; }
};

/// Windows of `kernel` over the `spatial` dims.
[[nodiscard]] windows slide(node_context c, const window_spec& spec, const shape& spatial, const shape& kernel,
                            swept_by sweeper);

/// The windows of a transposed convolution, where `steps` is again the extent of the output.
[[nodiscard]] windows spread(node_context c, const window_spec& spec, const shape& spatial, const shape& kernel);

/// Where an operator keeps its tensors.
struct window_ports {
  std::size_t image = 0, filter = 1, bias = 2;
  bool channels_last = false;        // of the image and the output
  std::string_view filter_format{};  // such as HWCN; empty where it is in ONNX's order, NCHW

  /// Where the filter has what ONNX has as `dim`.
  [[nodiscard]] constexpr std::size_t filter_dim(std::size_t dim) const {
    const std::string_view order = filter_format.size() == 5 ? "NCDHW" : "NCHW";
    return filter_format.empty() ? dim : filter_format.find(order[dim]);
  }
};

/// The dims of an image, with the channels second.
[[nodiscard]] shape image_dims(node_context c, window_ports ports);

void set_image(node_context c, std::size_t port, expr batch, expr depth, const windows& sweep, channels order);

[[nodiscard]] windows convolution_windows(node_context c, const window_spec& spec, window_ports ports, convolution way);

void convolution_shape(node_context c, const window_spec& spec, window_ports ports = {},
                       convolution way = convolution::plain);

[[nodiscard]] windows pool_windows(node_context c, const window_spec& spec, channels order);

/// Whether some window of a pool over channels that come first may have no element of the input.
[[nodiscard]] bool may_miss(node_context c, const window_spec& spec);

/// Every output has the pooled shape.
void pool_shape(node_context c, const window_spec& spec, channels order = channels::first);

/// The multiply-adds of a convolution, where padding counts as any other input does.
[[nodiscard]] expr convolution_work(node_context c, window_ports ports = {}, convolution way = convolution::plain);

void global_pool_shape(node_context c, channels order = channels::first);
}  // namespace math

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/math/window.ipp>
#endif
