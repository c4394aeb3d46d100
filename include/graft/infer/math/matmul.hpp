// Matrix products and Einstein sums.
#pragma once

#include <graft/infer/math/broadcast.hpp>

namespace graft::math {

struct matmul_spec {
  std::size_t left = 0, right = 1;  // the ports
  bool transpose_left = false, transpose_right = false;
  bool takes_row = false;  // whether `gemm_shape` lets the left operand be a vector
};

/// NumPy's `matmul`.
[[nodiscard]] shape matmul(node_context c, const shape& a, const shape& b, matmul_spec spec = {});

void matmul_shape(node_context c, matmul_spec spec = {});

/// Two matrices, and a bias that broadcasts to their product.
void gemm_shape(node_context c, matmul_spec spec, std::size_t bias);

/// A label for each dim. Letters stand for themselves; the dims under `...` count back from -1.
struct einsum_labels {
  std::vector<integer_list> inputs;
  integer_list output;
};

[[nodiscard]] einsum_labels parse_einsum(node_context c, std::string_view equation);

/// A matrix product as an Einstein sum. The inputs that are no operands have no labels.
[[nodiscard]] einsum_labels matmul_labels(node_context c, matmul_spec spec);

/// The multiply-adds of a product of two operands: one for each choice of a position along every label.
[[nodiscard]] expr product_work(node_context c, const einsum_labels& labels);

void einsum_shape(node_context c, std::string_view equation);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/matmul.ipp>
#endif
