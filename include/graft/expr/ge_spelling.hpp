// Formulas in the spelling that GE's attribute groups use.
#pragma once

#include <graft/expr/walk.hpp>
#include <graft/support/text.hpp>

namespace graft {

/// Nothing for a formula that GE's grammar cannot say, such as a select.
[[nodiscard]] std::optional<std::string> to_ge_string(expr e);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/expr/ge_spelling.ipp>
#endif
