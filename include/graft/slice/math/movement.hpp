// Slicing operators that move elements: concatenation, splitting, slices, padding, tiling and gathers.
#pragma once

#include <graft/infer/math/concat.hpp>
#include <graft/infer/math/gather.hpp>
#include <graft/infer/math/strided.hpp>
#include <graft/slice/math/reshape.hpp>

namespace graft::math {

[[nodiscard]] inline range shifted(range part, expr by) { return {part.begin + by, part.end + by}; }

void slice_concat(region_context c, std::int64_t given_axis, port_run run = {});

void slice_split(region_context c, const split_plan& plan);

void slice_strided(region_context c, const progressions& plan);

void slice_pad(region_context c, const padding& pads);

struct tile_inferer {
  static void apply(region_context c);
};

struct expand_inferer {
  static void apply(region_context c);
};

/// Narrows dim `axis` of the data to the indices that lie in `part` of input 1, as far as they are known.
void need_indexed(region_context c, std::size_t axis, const region& part);

void slice_gather(region_context c, std::int64_t given_axis);

void slice_take(region_context c, std::int64_t given_axis);

void slice_gather_nd(region_context c, std::int64_t batch_dims);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/slice/math/movement.ipp>
#endif
