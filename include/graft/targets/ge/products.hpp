// Matrix products of operands of any rank. GE's take ranks from 2 to 6.
#pragma once

#include <graft/targets/ge/terms.hpp>

namespace graft::ge {

inline constexpr std::size_t largest_product_rank = 6;

[[nodiscard]] inline term stacked_product(builder c, term a, term b, math::matmul_spec spec = {}) {
  return emit<BatchMatMulV2>(c, {a, b}, {{"adj_x1", spec.transpose_left}, {"adj_x2", spec.transpose_right}});
}

/// The dims of `x` from `begin` to `end`, as far as it has them.
[[nodiscard]] inline term dims_of(builder c, term x, std::int64_t begin, std::int64_t end = int64_max) {
  return slice(c, shape_of(c, x), 0, begin, end);
}

/// Both stacks are broadcast, and their dims flattened into one.
[[nodiscard]] inline term product_of_deep_stacks(builder c, term a, term b, math::matmul_spec spec) {
  const std::size_t rank = std::max(c.about(a).dims.size(), c.about(b).dims.size());
  const auto stack_of = [&](term x) {
    return dims_of(c, unsqueeze(c, x, math::count_up(0, rank - c.about(x).dims.size())), 0, -2);
  };
  const term left = stack_of(a), right = stack_of(b);
  const term stack = emit<SelectV2>(c, {emit<Equal>(c, {left, c.index(1)}), right, left});
  const term count = reduce<ReduceProd>(c, stack, {0});
  const auto flat = [&](term x) {
    const term matrix = dims_of(c, x, -2);
    return reshape_exactly(c, emit<BroadcastTo>(c, {x, concat(c, {stack, matrix}, 0)}), concat(c, {count, matrix}, 0));
  };
  a = flat(a);
  b = flat(b);
  const term products = stacked_product(c, a, b, spec);
  return reshape_exactly(c, products, concat(c, {stack, dims_of(c, products, 1)}, 0));
}

/// Only a run shows whether an operand is a vector. A slice of its dims is empty if it is.
[[nodiscard]] inline term product_of_unknown_ranks(builder c, term a, term b) {
  const term left = shape_of(c, a), right = shape_of(c, b), one = c.constant({1});
  const term rows = slice(c, left, 0, -2, -1), rest = slice(c, right, 0, 1, int64_max);
  const term columns = slice(c, rest, 0, -1, int64_max);
  const auto unit_if_empty = [&](term list) -> term {
    return emit<StridedSliceV2>(c, {one, shape_of(c, list), one, c.constant({0}), one});
  };
  a = reshape_exactly(c, a, concat(c, {unit_if_empty(rows), left}, 0));
  b = reshape_exactly(c, b, concat(c, {right, unit_if_empty(columns)}, 0));
  const term products = stacked_product(c, a, b);
  return reshape_exactly(c, products, concat(c, {dims_of(c, products, 0, -2), rows, columns}, 0));
}

/// NumPy's `matmul`. An operand may be transposed only if it is no vector, and both ranks are known.
[[nodiscard]] inline term matrix_product(builder c, term a, term b, math::matmul_spec spec = {}) {
  if (!c.about(a).ranked || !c.about(b).ranked) return product_of_unknown_ranks(c, a, b);
  const std::size_t left = c.about(a).dims.size(), right = c.about(b).dims.size();
  const std::size_t rank = std::max({left, right, std::size_t{2}});
  integer_list added;
  if (left == 1) {
    a = unsqueeze(c, a, {0});
    added.push_back(to_signed(rank) - 2);
  }
  if (right == 1) {
    b = unsqueeze(c, b, {1});
    added.push_back(to_signed(rank) - 1);
  }
  return squeeze(
      c, rank > largest_product_rank ? product_of_deep_stacks(c, a, b, spec) : stacked_product(c, a, b, spec), added);
}

}  // namespace graft::ge
