// Reducing a list of conditions to the few that a person should read.
#pragma once

#include <graft/expr/assume.hpp>

namespace graft {

/// Simplifies each condition with the help of the others, and turns those that the others imply into `true`. Their
/// conjunction keeps its meaning. None of them may be assumed yet.
void reduce_conditions(std::span<condition> conditions);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/expr/guards.ipp>
#endif
