// NumPy's broadcasting, and elementwise kernels.
#pragma once

#include <graft/infer/math/arithmetic.hpp>
#include <graft/infer/math/dense.hpp>

namespace graft::math {

/// Requires that `size` is `target` or 1.
void stretch(node_context c, expr size, expr target);

/// Two different symbols may broadcast with either being 1, so they do not become equal.
[[nodiscard]] expr broadcast(node_context c, expr a, expr b);

[[nodiscard]] shape broadcast(node_context c, const shape& a, const shape& b);

/// Requires that an optional input broadcasts to `target` without changing it.
void stretch(node_context c, std::size_t port, const shape& target);

void broadcast_inputs(node_context c);

/// Requires two shapes to be equal, and returns that shape.
shape same(node_context c, shape a, const shape& b);

/// Requires these dims of an optional input.
void expect_dims(node_context c, std::size_t port, const shape& dims);

using unary_function = element (*)(element, dtype);
using binary_function = element (*)(element, element, dtype);

void map_elements(node_context c, function_ref<element(element)> compute);

/// Folds the inputs from the left, broadcasting them.
void fold_elements(node_context c, binary_function combine);

template <unary_function Compute> struct unary_kernel {
  static void apply(node_context c) {
    map_elements(c, [&](element a) { return Compute(a, c.type(0)); });
  }
};

template <binary_function Combine> struct binary_kernel {
  static void apply(node_context c) { fold_elements(c, Combine); }
};

/// The shape rule of `+`, `-` and `*`, which also follows the extremes of computed indices.
template <char Operation> struct index_arithmetic_rule {
  static void apply(node_context c) {
    broadcast_inputs(c);
    if (c.type(0) != dtype::int64 && c.type(0) != dtype::int32) return;  // narrower types wrap around
    // Every pair of elements meets only if no dim runs through both inputs.
    const shape a = c.dims(0), b = c.dims(1);
    for (std::size_t k = 1; k <= std::min(a.size(), b.size()); ++k)
      if (!identical(a[a.size() - k], 1) && !identical(b[b.size() - k], 1)) return;
    const auto [x_least, x_most] = extremes(c, 0);
    const auto [y_least, y_most] = extremes(c, 1);
    if constexpr (Operation == '+')
      c.set_extremes(0, x_least + y_least, x_most + y_most);
    else if constexpr (Operation == '-')
      c.set_extremes(0, x_least - y_most, x_most - y_least);
    else if (proved(x_least >= 0 && y_least >= 0))
      c.set_extremes(0, x_least * y_least, x_most * y_most);
  }
};

struct where_kernel {
  static void apply(node_context c);
};

/// Inputs 1 and 2 are optional bounds.
struct clip_kernel {
  static void apply(node_context c);
};

void cast_shape(node_context c, dtype to);

void cast_elements(node_context c, dtype to);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/broadcast.ipp>
#endif
