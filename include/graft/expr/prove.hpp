// Proofs that take more than the algebra does by itself.
#pragma once

#include <graft/expr/assume.hpp>
#include <graft/support/limits.hpp>

namespace graft {

/// Whether `goal` holds for all values of its symbols that meet what their arena has been told. It is never wrong in
/// saying true. False means that the goal does not follow, or that `steps` were not enough to show that it does.
/// To show that a goal is false, prove its negation. detail/refutation.hpp explains the method.
[[nodiscard]] bool provable(condition goal, std::size_t steps = limits::proof_steps);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/expr/prove.ipp>
#endif
