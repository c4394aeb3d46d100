// Definitions that move elements: reshapes, slices, padding, joins, gathers and scatters.
#pragma once

#include <graft/infer/definition.hpp>
#include <graft/infer/math/concat.hpp>
#include <graft/infer/math/gather.hpp>
#include <graft/infer/math/reshape.hpp>
#include <graft/infer/math/strided.hpp>

namespace graft::math {

/// Where a position lies in row-major order, and the reverse.
[[nodiscard]] expr flat_position(const shape& at, const shape& dims);
[[nodiscard]] shape position_at(expr flat, const shape& dims);

/// How many leading dims of each hold the same number of elements. No element leaves such a group in a reshape.
[[nodiscard]] std::pair<std::size_t, std::size_t> equal_groups(const shape& from, const shape& to);

/// The element of an input at positions of which some are computed. Such a one counts from the end if it is negative.
[[nodiscard]] scalar load_at(defining_context c, std::size_t port, const std::vector<scalar>& positions);

/// The elements of input 0 in their order.
struct keeps_order {
  static scalar apply(defining_context c);
};

struct repeats {
  static scalar apply(defining_context c);
};

[[nodiscard]] scalar transposed(defining_context c, const integer_list& given);
[[nodiscard]] scalar concatenated(defining_context c, std::int64_t given_axis, port_run run = {});
[[nodiscard]] scalar split_part(defining_context c, const split_plan& plan);

/// What the data decides about a dim, where no formula says it.
using loaded_size = function_ref<scalar(std::size_t dim)>;

[[nodiscard]] scalar strided(defining_context c, const progressions& plan, loaded_size first_of);
[[nodiscard]] scalar strided(defining_context c, const progressions& plan);

/// Input 1 lists the starts of these axes, and a negative one counts from the end.
[[nodiscard]] scalar sliced(defining_context c, const progressions& plan, const integer_list& axes);

[[nodiscard]] scalar padded(defining_context c, const padding& pads, const scalar& filler, loaded_size before_of);
[[nodiscard]] scalar padded(defining_context c, const padding& pads, const scalar& filler);

[[nodiscard]] scalar from_depth(defining_context c, std::int64_t block, bool channel_major);
[[nodiscard]] scalar from_space(defining_context c, std::int64_t block, bool channel_major);

/// Input 0 where the column, less the row, is at least or at most the number in the optional input 1.
[[nodiscard]] scalar triangle(defining_context c, bool upper);

// Input 0 is the data, input 1 the indices and input 2 the updates.

[[nodiscard]] scalar gathered(defining_context c, std::int64_t given_axis);
[[nodiscard]] scalar taken(defining_context c, std::int64_t given_axis);
[[nodiscard]] scalar gathered_nd(defining_context c, std::int64_t batch_dims);
[[nodiscard]] scalar put(defining_context c, std::int64_t given_axis, std::string_view reduction);
[[nodiscard]] scalar scattered_nd(defining_context c, std::string_view reduction);

/// Whether the position along the new dim is the number in input 0.
[[nodiscard]] scalar is_hot(defining_context c, std::int64_t given_axis, bool counts_from_end);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/define/math/movement.ipp>
#endif
