// Giving a fused tree its loops: no division that a second loop can spare, and each row's reductions once.
#pragma once

#include <graft/define/copier.hpp>
#include <graft/fuse/nest.hpp>

namespace graft::detail {

/// The loops on which the reductions of a tree depend, if they leave some out.
[[nodiscard]] inline std::optional<std::vector<expr>> row_loops_of(const scalar& body, std::span<const expr> loops) {
  const auto free = free_indices(body);
  const auto certain = unconditional_parts(body);
  const auto turns = std::ranges::count_if(loops, [](expr loop) { return !identical(extent_of(loop), 1); });
  std::optional<std::vector<expr>> out;
  for (const scalar_parts* parts : parts_of(body)) {
    if (parts->kind != scalar_kind::reduction || !certain.contains(parts)) continue;
    const std::vector<expr>& own = free.at(parts);
    const bool is_outermost = std::ranges::all_of(own, [&](expr index) { return is_among(index, loops); });
    if (is_outermost && std::ssize(own) < turns && (!out || own.size() > out->size())) out = own;
  }
  return out;
}

class nest_shaper {
 public:
  nest_shaper(arena& symbols, loop_nest& nest) : symbols_(symbols), nest_(nest) {}

  void run() {
    constexpr int most_splits = 24;
    if (std::ranges::count(nest_.reads, nest_.writes[0]) > 0) {
      std::erase(nest_.reads, nest_.writes[0]);
      return count_ordered_loops(nest_.body());
    }
    for (int count = 0; count < most_splits && split_once();) ++count;
    const std::optional<std::vector<expr>> rows = row_loops_of(nest_.body(), nest_.loops);
    if (!rows) return;
    std::stable_partition(nest_.loops.begin(), nest_.loops.end(), [&](expr loop) { return is_among(loop, *rows); });
    nest_.rows = rows->size();
    store_costly_part();
  }

 private:
  [[nodiscard]] bool split_once() {
    // A loop that only one factor has is left whole, since a kernel does better with long ones.
    const std::optional<contraction> product = contraction_of(nest_.body(), nest_.loops);
    std::vector<expr> indices = product ? product->shared : nest_.loops, extents;
    for (const scalar_parts* parts : parts_of(nest_.body())) {
      if (!binds_indices(parts->kind)) continue;
      if (parts->kind == scalar_kind::reduction && parts->how < reducer::place_of_max)
        indices.insert(indices.end(), parts->indices.begin(), parts->indices.end());
      for (const expr index : parts->indices) extents.push_back(extent_of(index));
    }
    std::erase_if(indices, [&](expr index) {
      return std::ranges::any_of(extents, [&](expr extent) { return mentions(extent, index); });
    });
    for (const scalar_parts* parts : parts_of(product ? product->sum : nest_.body()))
      for (const expr position : parts->kind == scalar_kind::load ? parts->indices : std::vector<expr>())
        for (const expr_parts& division : divisions_in(position))
          for (const expr index : indices_in(division.operands[0]))
            if (is_among(index, indices) && split(index, division.operands[0], division.operands[1])) return true;
    return false;
  }

  [[nodiscard]] bool split(expr index, expr dividend, expr divisor) {
    const expr extent = extent_of(index), step = substitute(dividend, index, index + 1) - dividend;
    const expr width = floor_div(divisor, step), count = floor_div(extent, width);
    if (has_index(step + divisor + extent) || !identical(width * step, divisor) || !identical(count * width, extent) ||
        !proved(width >= 1) || identical(width, 1) || identical(count, 1) || nest_.levels + 2 > limits::indices)
      return false;
    const expr outer = symbols_.index(nest_.levels, count), inner = symbols_.index(nest_.levels + 1, width);
    nest_.levels += 2;
    loop_nest other = nest_;
    split_loop(other, index, {outer, inner}, outer * width + inner);
    const bool is_whole = other.body().known() && std::ranges::all_of(other.position, &expr::known);
    if (is_whole) nest_ = std::move(other);
    return is_whole;
  }

  /// The exponentials of a softmax are both summed and divided.
  void store_costly_part() {
    constexpr std::size_t largest = 2000;
    const scalar body = nest_.body();
    if (decompose(body).size > largest) return;
    const auto free = free_indices(body);
    const auto certain = unconditional_parts(body);
    const auto are_among = [](const std::vector<expr>& some, std::span<const expr> all) {
      return std::ranges::all_of(some, [&](expr index) { return is_among(index, all); });
    };
    const std::span<const expr> rows = std::span(nest_.loops).first(nest_.rows.value_or(0));
    for (const scalar_parts* costly : parts_of(body)) {
      if (!is_costly(*costly) || costly->type != body.type() || !certain.contains(costly) ||
          !are_among(free.at(costly), nest_.loops) || are_among(free.at(costly), rows))
        continue;
      std::vector<std::pair<scalar, std::vector<expr>>> twins;
      for (const scalar_parts* reduction : parts_of(body)) {
        const bool is_of_row = reduction->kind == scalar_kind::reduction && certain.contains(reduction) &&
                               are_among(free.at(reduction), rows);
        const auto position = is_of_row ? position_in_row(nest_, *reduction) : std::nullopt;
        scalar twin(*costly);
        for (std::size_t k = 0; position && k < reduction->indices.size(); ++k)
          twin = substituted(twin, nest_.loops[rows.size() + k], reduction->indices[k]);
        if (position && is_same_tree(twin, reduction->operands[0])) twins.emplace_back(twin, *position);
      }
      if (twins.empty()) continue;
      twins.emplace_back(scalar(*costly), nest_.position);
      const auto stored = [&](const scalar& value) {
        for (const auto& [twin, position] : twins)
          if (is_same_tree(value, twin)) return load_of(nest_.writes[0], body.type(), position);
        return value;
      };
      nest_.passes = {scalar(*costly), rebuilt(body, stored)};
      return;
    }
  }

  /// A load of the nest's own buffer is ordered by the first dim in which it is sure to lie before the element.
  void count_ordered_loops(const scalar& value) {
    const scalar_parts& parts = decompose(value);
    if (parts.kind == scalar_kind::load && source_of(parts) == nest_.writes[0]) {
      std::size_t count = 0;
      for (std::size_t dim = 0; dim < parts.indices.size(); ++dim) {
        count += identical(nest_.position[dim], 0) ? 0U : 1U;
        if (proved(simplified(parts.indices[dim] < nest_.position[dim]))) break;
      }
      nest_.ordered = std::max(nest_.ordered, count);
    }
    const bool tests_indices =
        parts.kind == scalar_kind::choice && decompose(parts.operands[0]).kind == scalar_kind::formula;
    for (std::size_t k = 0; k < parts.operands.size(); ++k) {
      const arena::scope supposed(symbols_);
      const condition test(tests_indices ? decompose(parts.operands[0]).formula : expr());
      if (!tests_indices || k == 0 || assume(k == 1 ? test : !test)) count_ordered_loops(parts.operands[k]);
    }
  }

  arena& symbols_;
  loop_nest& nest_;
};

}  // namespace graft::detail
