// What is known of a value that is one of two.
#pragma once

#include <graft/infer/workspace.hpp>

namespace graft {

/// `a` where `when` holds and `b` elsewhere. If `when` is unknown, only what they agree on.
[[nodiscard]] expr either(condition when, expr a, expr b);

[[nodiscard]] fact either(workspace& space, condition when, const fact& a, const fact& b);

/// One fact that covers all of `items`.
[[nodiscard]] fact summary(workspace& space, std::span<const fact> items);

/// `inferred` with `change` applied to every formula in it.
[[nodiscard]] fact transformed(workspace& space, const fact& inferred, function_ref<expr(expr)> change);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/join.ipp>
#endif
