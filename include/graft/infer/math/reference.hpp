// What reference kernels share. They compute in float64, and round once to the type of the output.
#pragma once

#include <graft/infer/math/matmul.hpp>
#include <graft/infer/math/reduce.hpp>
#include <graft/infer/math/resize.hpp>
#include <graft/infer/math/window.hpp>

namespace graft::math {

/// The elements of a constant input of a real type. After a fault, and for an input that is left out, all are 0.
class reals {
 public:
  reals(node_context c, std::size_t port);

  [[nodiscard]] const integer_list& dims() const { return dims_; }
  /// The element at `at`, which is aligned at the last dim and broadcasts.
  [[nodiscard]] double operator()(const position& at) const;

 private:
  integer_list dims_;
  std::vector<double> numbers_;
};

/// Computes each element of output 0. It gives up if `terms` for each of them would take too long.
void fill_reals(node_context c, std::int64_t terms, function_ref<double(const position&)> compute);

void map_reals(node_context c, function_ref<double(double)> compute);

template <double (*Compute)(double)> struct real_kernel {
  static void apply(node_context c) {
    map_reals(c, [](double x) { return Compute(x); });
  }
};

[[nodiscard]] inline double logistic(double x) { return 1 / (1 + std::exp(-x)); }
[[nodiscard]] inline double soft_plus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }
[[nodiscard]] double gelu(double x, bool by_tanh);

/// `finish` gets each sum of products with its position, and gives the element.
void sum_products(node_context c, const einsum_labels& labels, function_ref<double(double, const position&)> finish);

/// `finish` gets the sum of `term` over the reduced elements, and their number.
void reduce_reals(node_context c, const reduction& how, function_ref<double(double)> term,
                  function_ref<double(double, double)> finish);

/// Inputs 0 to 2 are an image with its channels second, a filter and an optional bias.
void convolve_reals(node_context c, const window_spec& spec, convolution way);

/// `cubic_coefficient` is that of Keys' kernel.
void resize_reals(node_context c, const resize_spec& spec, double cubic_coefficient);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/reference.ipp>
#endif
