// Telling an arena what holds. An assumption narrows the range of a node or replaces a symbol; `simplified` and
// every later operation draw on both. `arena::scope` withdraws them.
#pragma once

#include <graft/expr/expr.hpp>

namespace graft {

/// Takes `c` as true from now on. Returns false, and assumes nothing, if it contradicts what is already known.
[[nodiscard]] bool assume(condition c);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/expr/assume.ipp>
#endif
