// Cutting a part out of a model.
//
// The shapes between the cuts are inferred anew, since the part's inputs may have any sizes and values. A size that the
// part only read from before its cuts comes from an input that it has anyway.
#pragma once

#include <graft/infer/annotate.hpp>

namespace graft {

/// The part of the analysed ONNX model that computes `to`, with `from` as inputs. An input of the model stays one if
/// the part needs it. No `to` stands for the outputs that depend on `from`. The cuts are declared with what is known of
/// them.
result<model> extract(const analysis& known, std::span<const value_id> from, std::span<const value_id> to);

/// The outputs that depend on none of `to`, and on one of `from` if there are any.
[[nodiscard]] std::vector<value_id> outputs_before(const analysis& known, std::span<const value_id> from,
                                                   std::span<const value_id> to);

/// The model in which the branch that computes a value of this name, at any depth, stands in place of its If.
result<model> with_branch_of(const analysis& known, std::string_view name);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/extract.ipp>
#endif
