// Constant tensors of a regular form, as formulas in their indices.
#pragma once

#include <graft/infer/scalar.hpp>

namespace graft {

/// The element of a fact at `at`, one index for each of its dims, without any load. It is known if the elements are at
/// hand and are: all alike; integers that rise evenly along each dim; two numbers that form a band of positions or of
/// blocks in the last two dims; or just a few.
[[nodiscard]] scalar table_formula(const fact& table, std::span<const expr> at);

/// One element of a symbolic value, in this type.
[[nodiscard]] scalar scalar_of(element value, dtype type);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/define/tables.ipp>
#endif
