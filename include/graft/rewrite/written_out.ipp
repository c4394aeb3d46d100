#pragma once

#include <graft/define/stages.hpp>
#include <graft/rewrite/written_out.hpp>
#include <graft/rewrite/written_out/tree.hpp>

namespace graft {

namespace detail {
/// A number by which some formula of the tree divides `index`, and which divides its extent; otherwise 1.
[[nodiscard]] inline std::int64_t block_of(expr index, const scalar& root) {
  std::int64_t block = 1;
  const auto search = [&](const auto& self, expr formula) -> void {
    if (!has_index(formula) || is_index(formula)) return;
    const expr_parts parts = decompose(formula);
    const std::int64_t by = parts.kind == expr_kind::floor_div ? parts.operands[1].constant().value_or(1) : 1;
    if (by > 1 && identical(parts.operands[0], index) && proved(floor_mod(extent_of(index), by) == 0))
      block = std::max(block, by);
    for (const expr operand : parts.operands) self(self, operand);
  };
  for (const scalar_parts* parts : parts_of(root))
    for (const expr position : parts->kind == scalar_kind::load ? parts->indices : std::vector<expr>())
      search(search, position);
  return block;
}

/// Makes two indices of each that is taken apart by a quotient, as that of several heads side by side is. Loads then
/// need no Gather. The result counts the indices of each dim.
[[nodiscard]] inline std::vector<std::size_t> split_indices(defined_tensor& defined) {
  std::vector<std::size_t> counts(defined.indices().size(), 1);
  for (std::size_t dim = 0, place = 0, end = 0; dim < counts.size();) {
    const tensor_stage whole = defined.stages[0];
    const std::int64_t block = whole.indices.size() < limits::rank ? block_of(whole.indices[place], whole.element) : 1;
    if (block == 1) {
      if (++place == end + counts[dim]) end += counts[dim++];
      continue;
    }
    ++counts[dim];
    defined.levels = 0;
    std::vector<expr> indices, position;
    const auto next = [&](expr extent) {
      return indices.emplace_back(defined.symbols->index(defined.levels++, extent));
    };
    for (const expr index : whole.indices) {
      const bool is_split = position.size() == place;
      const expr outer = next(is_split ? floor_div(extent_of(index), block) : extent_of(index));
      position.push_back(is_split ? outer * block + next(block) : outer);
    }
    defined.stages[0] = {indices, tree_copier(defined).element_at(whole, position)};
  }
  return counts;
}
}  // namespace detail

GRAFT_INLINE result<stored_tensor> write_out(indexed_writer& out, defined_tensor defined,
                                             std::span<const stored_tensor> inputs, junk_finder junk_of) {
  if (!detail::flatten(defined)) return failure({"it is a recurrence, or is too large"});
  const dtype type = defined.element().type();
  const std::vector<std::size_t> counts = detail::split_indices(defined);
  out.forget_bindings();
  const indexed element = detail::tree_writer(out, defined, inputs, junk_of).write();
  stored_tensor made{out.expanded(out.converted(element, type), defined.indices()).value};
  auto index = defined.indices().begin();
  for (const std::size_t count : counts) {
    expr extent = 1;
    for (std::size_t k = 0; k < count; ++k) extent *= out.stored_extent(*index++);
    made.dims.push_back(extent);
  }
  if (made.dims.size() < defined.indices().size()) made.value = out.reshaped(made.value, made.dims);
  out.forget_bindings();
  if (result<> outcome = out.take_outcome(); !outcome) return outcome.error();
  return made;
}

}  // namespace graft
