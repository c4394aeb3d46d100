// The tensors of a model that depend on no data, as formulas in their indices.
#pragma once

#include <graft/infer/analysis.hpp>

namespace graft {

/// Composes definitions back to the constants, and turns what it can into formulas. A causal mask so becomes the one
/// condition `j <= i`, however the model builds it. It refers to the analysis.
///
/// It follows Range, Trilu, comparisons, logic, Where, CumSum, integer arithmetic, all that only moves elements, and
/// the constants of tables.hpp. Arithmetic in a type that may round or wrap around stays a tree.
class index_formulas {
 public:
  explicit index_formulas(const analysis& known);

  /// A value of the main graph as a definition without loads. Null if it depends on data, on a constant of no regular
  /// form, or on a node without a definition. The result lasts as long as this.
  [[nodiscard]] const defined_tensor* of(value_id id);

 private:
  [[nodiscard]] std::optional<defined_tensor> table(value_id id) const;
  [[nodiscard]] std::optional<defined_tensor> composed(const defined_tensor& defined, const node& op) const;

  const analysis& known_;
  std::vector<std::pair<const node*, std::size_t>> makers_;  // by value, with the port
  std::unordered_map<value_id, std::optional<defined_tensor>> found_;
};

/// A part as a literal or a formula, wherever that is exact. Its operands have been through this already.
[[nodiscard]] scalar fold_part(scalar_parts parts);

/// The condition that a tensor of bools is, if it is one. Otherwise unknown.
[[nodiscard]] inline condition condition_of(const defined_tensor& mask) {
  const scalar_parts& parts = decompose(mask.element());
  return parts.kind == scalar_kind::formula && parts.type == dtype::boolean ? condition(parts.formula) : condition();
}

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/define/formulas.ipp>
#endif
