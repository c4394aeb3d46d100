// What a rewritten model takes for granted, as it is stored in the model.
#pragma once

#include <graft/ir/model.hpp>

namespace graft {

/// The key of ONNX's metadata, and the name of a GE model's attribute.
inline constexpr std::string_view assumptions_key = "graft.assumes";

/// Conditions on the input sizes, and remarks for a reader. In the file they are one text, with "; " between them.
[[nodiscard]] std::vector<std::string> assumptions_of(const model& source);

/// Stores each of `items` once, in place of what was stored.
void set_assumptions(model& target, std::span<const std::string> items);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/ir/assumptions.ipp>
#endif
