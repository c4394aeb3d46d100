// A definition with stages, as one tree.
#pragma once

#include <cmath>
#include <graft/define/copier.hpp>
#include <graft/define/define.hpp>

namespace graft::detail {

/// The output of a definition as one tree, with the element of a stage in place of each recall. It has the same loads,
/// but not the same value: a recurrence reads at once all that its earlier elements may have read.
[[nodiscard]] inline scalar without_stages(defined_tensor& defined, std::size_t number, std::vector<expr> at,
                                           std::size_t depth = 0) {
  const std::vector<const scalar_parts*> own = recalls_of(defined, number);
  if (defined.stages.size() == 1 && own.empty()) return defined.element();
  if (depth > defined.stages.size()) return {};  // two stages recall each other
  const tensor_stage& source = defined.stages[number];
  scalar_parts all_earlier{.kind = scalar_kind::reduction, .type = source.element.type(), .how = reducer::max};
  for (std::size_t dim = 0; dim < at.size(); ++dim) {
    if (std::ranges::all_of(own,
                            [&](const scalar_parts* one) { return identical(one->indices[dim], source.indices[dim]); }))
      continue;
    // Only along the first dim that changes does it stay behind its own position.
    at[dim] = defined.symbols->index(defined.levels++,
                                     all_earlier.indices.empty() ? at[dim] + 1 : extent_of(source.indices[dim]));
    all_earlier.indices.push_back(at[dim]);
  }
  const auto inlined = [&](scalar_parts parts) {
    if (parts.kind != scalar_kind::recall) return tree_copier::remade(std::move(parts));
    if (parts.source != number) return without_stages(defined, parts.source, parts.indices, depth + 1);
    return cast(std::nan(""), parts.type);
  };
  const scalar element = tree_copier(defined, inlined).element_at(source, at);
  if (own.empty()) return element;
  all_earlier.operands = {element};
  return abs(scalar(std::move(all_earlier)));  // so that nobody takes it for a reduction that can be cut
}

/// Makes a definition one tree of the same value. False if it is a recurrence, or is too large.
[[nodiscard]] inline bool flatten(defined_tensor& defined) {
  for (std::size_t k = 0; k < defined.stages.size(); ++k)
    if (!recalls_of(defined, k).empty()) return false;
  const scalar element = without_stages(defined, 0, defined.indices());
  defined.stages = {{defined.indices(), element}};
  return element.known();
}

/// Of the first output of a node.
inline result<defined_tensor> flat_definition(const analysis& known, const node& op) {
  result<defined_tensor> defined = definition_of(known, op);
  if (defined && !flatten(*defined)) return failure_at(known.source().main, op, {" is a recurrence, or is too large"});
  return defined;
}

}  // namespace graft::detail
