// Presumptions: bounds past which a model still runs, but a formula may no longer hold. A runtime computes sizes in
// types of limited width, and the algebra in whole integers. Whoever equates the two says here up to which size that is
// right.
#pragma once

#include <graft/expr/expr.hpp>

namespace graft {

enum class presumption_kind : std::uint8_t { no_wrap, no_rounding };

/// Whether a formula may rely on `e` lying in `range`. If that is not proved, it is listed as a presumption. It is
/// refused where it could exclude inputs of `limits::small_input` elements, and then the formula has to be unknown.
[[nodiscard]] bool presume(expr e, interval range, presumption_kind kind);

/// All that has been presumed, in order. Unlike an assumption, a presumption outlasts every scope.
[[nodiscard]] inline std::span<const condition> presumptions(const arena& symbols) { return symbols.presumed.taken; }

/// Says that a model has an input of these dims. An arena that knows of no input refuses no presumption for its size.
void declare_input(arena& symbols, std::span<const expr> dims);

namespace detail {
/// Whether `|e|` stays within `most` while no input has more than `limits::small_input` elements.
[[nodiscard]] bool fits_small_inputs(expr e, std::int64_t most);
}  // namespace detail

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/expr/presume.ipp>
#endif
