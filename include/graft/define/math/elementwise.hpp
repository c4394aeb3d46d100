// Definitions that compute an element from those at the same place.
#pragma once

#include <cmath>
#include <graft/infer/definition.hpp>

namespace graft::math {

/// Input 0 under a function of one number.
template <scalar_function Function> struct maps {
  static scalar apply(defining_context c) { return scalar::of(Function, c.load(0)); }
};

/// All inputs, which broadcast, folded from the left.
[[nodiscard]] inline scalar fold_inputs(defining_context c, scalar_function function) {
  scalar out = c.load(0);
  for (std::size_t port = 1; port < c.input_count(); ++port) out = scalar::of(function, out, c.load(port));
  return out;
}

template <scalar_function Function> struct folds {
  static scalar apply(defining_context c) { return fold_inputs(c, Function); }
};

/// Input 0 as it is, broadcast to the output and in its type.
struct copies {
  static scalar apply(defining_context c) { return c.load(0); }
};

[[nodiscard]] inline scalar soft_plus(const scalar& x) {
  return max(x, 0) + scalar::of(scalar_function::log1p, exp(-abs(x)));
}

[[nodiscard]] inline scalar exponential_unit(const scalar& x, double alpha) {
  return where(x < 0, alpha * scalar::of(scalar_function::expm1, x), x);
}

[[nodiscard]] inline scalar leaky(const scalar& x, const scalar& slope) { return where(x < 0, slope * x, x); }

[[nodiscard]] inline scalar hard_sigmoid(const scalar& x, double alpha, double beta) {
  return clamp(alpha * x + beta, 0, 1);
}

[[nodiscard]] inline scalar gelu(const scalar& x, bool by_tanh) {
  constexpr double root_of_two_over_pi = 0.7978845608028654, cubic_weight = 0.044715, root_of_half = 0.7071067811865476;
  return 0.5 * x * (1 + (by_tanh ? tanh(root_of_two_over_pi * (x + cubic_weight * x * x * x)) : erf(x * root_of_half)));
}

}  // namespace graft::math
