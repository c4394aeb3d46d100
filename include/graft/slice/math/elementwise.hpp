// Slicing where dims pass straight through: elementwise operators, transposition, reductions and normalizations.
#pragma once

#include <graft/infer/math/reduce.hpp>
#include <graft/infer/math/reshape.hpp>
#include <graft/slice/inferer.hpp>

namespace graft::math {

/// The listed inputs broadcast against the output; of its dims, those before `last` can be cut.
void slice_broadcast(region_context c, std::span<const std::size_t> ports, std::size_t last = limits::rank);

struct broadcast_inferer {
  static void apply(region_context c);
};

/// Only input 0 is cut.
struct unary_inferer {
  static void apply(region_context c) { slice_broadcast(c, std::array{std::size_t{0}}); }
};

struct shape_only_inferer {
  static void apply(region_context c) { c.skip(0); }
};

/// The output has the dims of input 0, and each element depends on all of input 0 along the `mixed` ones.
/// The `scales` broadcast against the output.
void slice_mixing(region_context c, const integer_list& mixed, std::initializer_list<std::size_t> scales = {});

/// As `slice_mixing`, where inputs `first` to `last` have one element for each channel.
void slice_per_channel(region_context c, const integer_list& mixed, std::size_t channel, std::size_t first,
                       std::size_t last);

template <class Kind> void slice_reduction(region_context c, const reduction& how) {
  for (std::size_t dim = 0, next = 0; dim < c.rank(0); ++dim) {
    if (!how.axes.contains(to_signed(dim)))
      c.along<axis::elementwise>({{0, dim}}, next++);
    else
      c.along<Kind>({{0, dim}}, how.keep_dims ? std::optional(next++) : std::nullopt);
  }
}

void slice_transpose(region_context c, const integer_list& given);

/// A running total along the axis in input 1.
void slice_accumulation(region_context c, bool exclusive, bool reverse);

/// The output has one more dim than input 0.
void slice_one_hot(region_context c, std::int64_t given_axis);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/slice/math/elementwise.ipp>
#endif
