// Making a tree again, at another position and with changed parts.
#pragma once

#include <graft/define/parts.hpp>
#include <graft/expr/prove.hpp>

namespace graft {

/// Copies one tree into a definition, where each index that the tree makes gets a new level. Shared parts stay shared.
class tree_copier {
 public:
  /// `make` gets each part with its new operands and formulas, and gives what stands for it. It must outlive this.
  tree_copier(defined_tensor& into, function_ref<scalar(scalar_parts)> make) : into_(into), make_(make) {}

  explicit tree_copier(defined_tensor& into) : tree_copier(into, as_it_is) {}

  /// The part as it is, but for a choice that is decided now.
  [[nodiscard]] static scalar remade(scalar_parts parts) {
    return parts.kind == scalar_kind::choice ? where(parts.operands[0], parts.operands[1], parts.operands[2])
                                             : scalar(std::move(parts));
  }

  [[nodiscard]] tensor_stage copy(const tensor_stage& source) && {
    std::vector<expr> indices = source.indices;
    for (expr& index : indices) index = renew(index);
    return {std::move(indices), copy(source.element)};
  }

  [[nodiscard]] scalar element_at(const tensor_stage& source, std::span<const expr> position) && {
    for (std::size_t k = 0; k < position.size(); ++k) places_[level_of(source.indices[k])] = position[k];
    return copy(source.element);
  }

 private:
  static constexpr auto as_it_is = [](scalar_parts parts) { return remade(std::move(parts)); };

  [[nodiscard]] expr moved(expr formula) const {
    if (!has_index(formula)) return formula;
    return substitute(formula, [&](expr symbol) {
      if (!is_index(symbol)) return symbol;
      const auto found = places_.find(level_of(symbol));
      return found != places_.end() ? found->second : expr();
    });
  }

  [[nodiscard]] expr renew(expr index) {
    const expr extent = moved(extent_of(index));
    return places_[level_of(index)] = into_.symbols->index(into_.levels++, extent);
  }

  [[nodiscard]] scalar copy(const scalar& source) {
    const auto found = copies_.find(&decompose(source));
    if (found != copies_.end()) return found->second;
    const scalar made = into_.levels < limits::indices ? copy(decompose(source)) : scalar();
    return copies_.emplace(&decompose(source), made).first->second;
  }

  [[nodiscard]] scalar copy(scalar_parts parts) {
    // A test or a position that has become a formula may spare the rest.
    if (parts.kind == scalar_kind::choice || parts.kind == scalar_kind::lookup) {
      const scalar first = copy(parts.operands[0]);
      const expr known = decompose(first).kind == scalar_kind::formula ? decompose(first).formula : expr();
      if (parts.kind == scalar_kind::choice && known.is_constant())
        return copy(parts.operands[known.offset() != 0 ? 1 : 2]);
      // A position that may lie outside stays a lookup, so that whoever runs the tree tests it.
      if (const expr extent = parts.kind == scalar_kind::lookup ? moved(extent_of(parts.indices[0])) : expr();
          known.known() && extent.known() && provable(known >= -extent && known < extent, limits::proof_steps / 100)) {
        places_[level_of(parts.indices[0])] = select(known < 0, known + extent, known);
        return copy(parts.operands[1]);
      }
    }
    for (expr& index : parts.indices) index = binds_indices(parts.kind) ? renew(index) : moved(index);
    parts.formula = moved(parts.formula);
    parts.when = condition(moved(parts.when.form()));
    for (scalar& operand : parts.operands) operand = copy(operand);
    const scalar whole(parts);
    return whole.known() ? make_(std::move(parts)) : whole;
  }

  defined_tensor& into_;
  function_ref<scalar(scalar_parts)> make_;
  std::unordered_map<std::size_t, expr> places_;  // by the level of the source's index
  std::unordered_map<const scalar_parts*, scalar> copies_;
};

/// A mean as the sum of its terms over their number, or over 1 if there are none.
[[nodiscard]] inline scalar mean_as_quotient(scalar_parts mean) {
  expr count = 1;
  for (const expr index : mean.indices) count *= extent_of(index);
  mean.how = reducer::sum;
  const scalar sum(mean);
  if (proved(mean.when) && !has_index(count)) return sum / cast(max(count, 1), mean.type);
  mean.operands[0] = cast(1, mean.type);
  return sum / max(scalar(std::move(mean)), 1);
}

/// A tree with what `make` gives for each part, which has its new operands already. Indices are not renewed, and what
/// does not change keeps its address.
[[nodiscard]] inline scalar rebuilt(const scalar& root, function_ref<scalar(const scalar&)> make) {
  std::unordered_map<const scalar_parts*, scalar> made;
  const auto visit = [&](const auto& self, const scalar& value) -> scalar {
    if (const auto found = made.find(&decompose(value)); found != made.end()) return found->second;
    scalar_parts parts = decompose(value);
    bool has_changed = false;
    for (scalar& operand : parts.operands) {
      const scalar next = self(self, operand);
      has_changed = has_changed || &decompose(next) != &decompose(operand);
      operand = next;
    }
    return made.emplace(&decompose(value), make(has_changed ? tree_copier::remade(std::move(parts)) : value))
        .first->second;
  };
  return visit(visit, root);
}

/// A tree with a formula in place of an index, on which the extent of no other index may depend.
[[nodiscard]] inline scalar substituted(const scalar& root, expr index, expr replacement) {
  return rebuilt(root, [&](const scalar& value) {
    scalar_parts parts = decompose(value);
    bool has_changed = false;
    const auto moved = [&](expr formula) {
      if (!has_index(formula) || !mentions(formula, index)) return formula;
      has_changed = true;
      return substitute(formula, index, replacement);
    };
    for (expr& position : parts.indices) position = binds_indices(parts.kind) ? position : moved(position);
    parts.formula = moved(parts.formula);
    parts.when = condition(moved(parts.when.form()));
    return has_changed ? scalar(std::move(parts)) : value;
  });
}

}  // namespace graft
