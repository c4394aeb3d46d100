// Strided slices and ranges.
#pragma once

#include <graft/infer/math/arithmetic.hpp>
#include <graft/infer/math/dense.hpp>

namespace graft::math {

/// The positions `first`, `first + step`, ..., `count` of them.
struct progression {
  expr first, step, count;
};
using progressions = fixed_vector<progression, limits::rank>;

/// Exporters write "to the end" as a large number. Symbolic sizes are presumed not to reach it.
inline constexpr std::int64_t past_any_end = std::numeric_limits<std::int32_t>::max();

/// Python's `start:end:step` on a dim, except that a backward slice starts at 0 at the earliest.
[[nodiscard]] progression slice_of(expr extent, expr start, expr end, expr step);

/// One progression for each dim of input 0. No `axes` means the leading dims, and no `steps` means 1.
[[nodiscard]] progressions slice_plan(node_context c, const expr_list& starts, const expr_list& ends, integer_list axes,
                                      expr_list steps);

/// Inputs 1 to 4 are starts, ends, and optional axes and steps.
[[nodiscard]] progressions slice_plan(node_context c);

void slice_shape(node_context c, const progressions& plan);

void slice_elements(node_context c, const progressions& plan);

/// Inputs 0 to 2 are start, limit and delta.
struct range_rule {
  static void apply(node_context c);
};

struct range_kernel {
  static void apply(node_context c);
};

/// The dims of input 0 from `start` to `end`, as a value.
void shape_elements(node_context c, std::int64_t start = 0, std::int64_t end = int64_max);

void size_element(node_context c);

/// A tensor of the dims that input 0 lists, full of `filler`.
void full(node_context c, element filler);

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/strided.ipp>
#endif
