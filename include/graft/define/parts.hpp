// Looking through the tree of a definition.
#pragma once

#include <graft/infer/definition.hpp>
#include <unordered_map>
#include <unordered_set>

namespace graft {

/// Every part of a tree once, each after its operands. The tree must outlive the list.
[[nodiscard]] inline std::vector<const scalar_parts*> parts_of(const scalar& root) {
  std::vector<const scalar_parts*> out;
  std::unordered_set<const scalar_parts*> seen;
  const auto visit = [&](const auto& self, const scalar_parts& parts) -> void {
    if (!seen.insert(&parts).second) return;
    for (const scalar& operand : parts.operands) self(self, decompose(operand));
    out.push_back(&parts);
  };
  visit(visit, decompose(root));
  return out;
}

/// The parts of a stage that recall its own elements. It is a *recurrence* if there are any.
[[nodiscard]] inline std::vector<const scalar_parts*> recalls_of(const defined_tensor& defined, std::size_t number) {
  std::vector<const scalar_parts*> out = parts_of(defined.stages[number].element);
  std::erase_if(out,
                [&](const scalar_parts* one) { return one->kind != scalar_kind::recall || one->source != number; });
  return out;
}

[[nodiscard]] inline bool is_among(expr index, std::span<const expr> indices) {
  return std::ranges::any_of(indices, is_formula(index));
}

/// Whether a part makes its `indices`. Those of a load only use others.
[[nodiscard]] constexpr bool binds_indices(scalar_kind kind) {
  return kind == scalar_kind::reduction || kind == scalar_kind::lookup;
}

/// Whether the extent of some reduction or lookup depends on `index`.
[[nodiscard]] inline bool bounds_a_loop(expr index, const scalar& root) {
  return std::ranges::any_of(parts_of(root), [&](const scalar_parts* parts) {
    return binds_indices(parts->kind) &&
           std::ranges::any_of(parts->indices, [&](expr own) { return mentions(extent_of(own), index); });
  });
}

/// For each part of a tree, the indices on which its value depends. It need only be computed again when they change.
[[nodiscard]] inline std::unordered_map<const scalar_parts*, std::vector<expr>> free_indices(const scalar& root) {
  std::unordered_map<const scalar_parts*, std::vector<expr>> out;
  for (const scalar_parts* parts : parts_of(root)) {
    std::vector<expr> own;
    const auto add = [&](const std::vector<expr>& more) {
      for (const expr index : more)
        if (std::ranges::none_of(own, is_formula(index))) own.push_back(index);
    };
    for (const scalar& operand : parts->operands) add(out.at(&decompose(operand)));
    for (const expr formula : {parts->formula, parts->when.form()}) add(indices_in(formula));
    for (const expr index : parts->indices) add(indices_in(binds_indices(parts->kind) ? extent_of(index) : index));
    if (binds_indices(parts->kind))
      std::erase_if(own, [&](expr index) { return std::ranges::any_of(parts->indices, is_formula(index)); });
    out.emplace(parts, std::move(own));
  }
  return out;
}

/// The parts that are computed whatever the choices give, if their indices have a value at all.
[[nodiscard]] inline std::unordered_set<const scalar_parts*> unconditional_parts(const scalar& root) {
  std::unordered_set<const scalar_parts*> out;
  const auto visit = [&](const auto& self, const scalar_parts& parts) -> void {
    const auto may_be_empty = [](expr index) { return !proved(extent_of(index) >= 1); };
    if (!out.insert(&parts).second || !proved(parts.when) ||
        (parts.kind == scalar_kind::reduction && std::ranges::any_of(parts.indices, may_be_empty)))
      return;
    const std::size_t count = parts.kind == scalar_kind::choice ? 1 : parts.operands.size();
    for (std::size_t k = 0; k < count; ++k) self(self, decompose(parts.operands[k]));
  };
  visit(visit, decompose(root));
  return out;
}

/// Whether two trees are the same, with the same indices.
[[nodiscard]] inline bool is_same_tree(const scalar& first, const scalar& second) {
  const scalar_parts &a = decompose(first), &b = decompose(second);
  const auto head = [](const scalar_parts& one) {
    return std::tuple(one.kind, one.type, one.size, one.source, one.function, one.how,
                      std::bit_cast<std::int64_t>(one.number));
  };
  return &a == &b || (head(a) == head(b) && identical(a.indices, b.indices) && identical(a.formula, b.formula) &&
                      a.when == b.when && std::ranges::equal(a.operands, b.operands, is_same_tree));
}

/// The number that a part is, if it is a literal.
[[nodiscard]] inline std::optional<double> literal_of(const scalar& value) {
  const scalar_parts& parts = decompose(value);
  if (parts.kind == scalar_kind::number) return parts.number;
  if (parts.kind != scalar_kind::formula || !parts.formula.is_constant()) return std::nullopt;
  return static_cast<double>(parts.formula.offset());
}

/// `value` without the casts around it.
[[nodiscard]] inline const scalar& uncast(const scalar& value) {
  return decompose(value).kind == scalar_kind::cast ? uncast(decompose(value).operands[0]) : value;
}

[[nodiscard]] inline bool applies(const scalar& value, scalar_function function) {
  return decompose(value).kind == scalar_kind::operation && decompose(value).function == function;
}

}  // namespace graft
