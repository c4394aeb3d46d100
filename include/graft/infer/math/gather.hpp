// Reading and writing by index. Input 0 is the data, input 1 the indices and input 2 the updates.
#pragma once

#include <graft/infer/math/broadcast.hpp>

namespace graft::math {

/// Requires the indices, which reach from `least` to `most` if that is known, to lie in a dim of this extent.
void require_indices_inside(node_context c, expr extent, std::pair<expr, expr> reach);

/// A constant index as a position; -1 if it is not constant, or outside.
[[nodiscard]] std::int64_t position_of(element index, std::int64_t extent);

/// The element at `at` with `index` in place of its coordinate `axis`. A symbolic index into a short dim selects.
[[nodiscard]] element pick(const dense& data, position at, std::size_t axis, element index);

void gather_shape(node_context c, std::int64_t given_axis);

void gather_elements(node_context c, std::int64_t given_axis);

/// Indices of the data's rank, each of which replaces one coordinate. Returns the axis.
std::size_t check_index_tensor(node_context c, std::int64_t given_axis);

void take_shape(node_context c, std::int64_t given_axis);

void take_elements(node_context c, std::int64_t given_axis);

/// How many coordinates each index holds.
[[nodiscard]] std::size_t index_depth(node_context c, std::size_t batch);

void gather_nd_shape(node_context c, std::int64_t batch_dims);

/// The position in the data that `at`, a position in the gathered tensor, stands for; nothing if it is not constant.
[[nodiscard]] std::optional<position> locate_nd(const dense& data, const dense& indices, const position& at,
                                                std::size_t batch);

void gather_nd_elements(node_context c, std::int64_t batch_dims);

/// The data with each update merged in at the place that `locate` gives it.
void scatter(node_context c, std::string_view reduction, function_ref<std::optional<position>(const position&)> locate);

void put_shape(node_context c, std::int64_t given_axis);

void put_elements(node_context c, std::int64_t given_axis, std::string_view reduction);

void scatter_nd_elements(node_context c, std::string_view reduction);

/// Input 0 with a dim of `depth` put in at `given_axis`.
void one_hot_shape(node_context c, std::int64_t given_axis, expr depth);
/// After `one_hot_shape`. `place` gives the position that an index sets, from the index and the depth.
void one_hot_elements(node_context c, std::int64_t given_axis, element on, element off,
                      function_ref<expr(expr, expr)> place);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/gather.ipp>
#endif
