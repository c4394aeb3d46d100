// Definitions that sum products or sweep windows: Einstein sums, convolutions and pools, in reals and quantized.
#pragma once

#include <graft/infer/definition.hpp>
#include <graft/infer/math/matmul.hpp>

namespace graft::math {

/// The factor that an input gives at a position.
using factor_at = function_ref<scalar(std::size_t port, const shape& at)>;

/// The sum, over each label that the output lacks, of the product of the `operands`.
[[nodiscard]] scalar contracted(defining_context c, const einsum_labels& labels, std::span<const std::size_t> operands,
                                factor_at factor);
[[nodiscard]] scalar multiplied(defining_context c, matmul_spec spec, factor_at factor);
/// `bias`, if there is such an input, broadcasts against the product.
[[nodiscard]] scalar multiplied(defining_context c, matmul_spec spec, std::optional<std::size_t> bias = {});

/// The ports of what turns stored integers into reals. One that the node lacks counts as 0 or as 1.
struct quantization_ports {
  static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();
  std::size_t zero_point = none, scale = none;
};

/// An element of a scale or a zero point, for the position `at` of input `of`. A list runs along its dim `axis`.
[[nodiscard]] scalar parameter_at(defining_context c, std::size_t port, std::size_t of, const shape& at,
                                  std::size_t axis);

/// `value`, which is of input `of` at `at`, without its zero point and times its scale.
[[nodiscard]] scalar restored(defining_context c, const scalar& value, quantization_ports ports, std::size_t of,
                              const shape& at, std::size_t axis);

/// A real in the output's type: divided by the scale, rounded, moved by the zero point, and held inside the type.
[[nodiscard]] scalar quantized(defining_context c, const scalar& value, const scalar& scale, const scalar& zero_point,
                               bool saturates = true);

[[nodiscard]] scalar quantized_product(defining_context c, matmul_spec spec, quantization_ports left,
                                       quantization_ports right);

/// A convolution with its bias. The zero points are those of its image and its filter.
[[nodiscard]] scalar convolved(defining_context c, const window_spec& spec, window_ports ports = {},
                               convolution way = convolution::plain,
                               std::array<quantization_ports, 2> zero_points = {});

/// QLinearConv, which has the ports of ONNX's.
[[nodiscard]] scalar quantized_convolution(defining_context c, const window_spec& spec, channels order);

/// One place of a window on input 0.
struct window_cell {
  shape at;
  condition exists;     // inside the input
  condition is_padded;  // inside the input or its padding
};

[[nodiscard]] scalar pooled(defining_context c, const windows& sweep, channels order, reducer how,
                            function_ref<reduced_term(const window_cell&)> term);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/define/math/products.ipp>
#endif
