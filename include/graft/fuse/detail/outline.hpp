// What fusion has to know of a step before it looks at its readers.
#pragma once

#include <graft/fuse/detail/shaping.hpp>

namespace graft::detail {

enum class step_work : std::uint8_t { view, cheap, costly, reduction, contraction, recurrence, kernel };

struct step_outline {
  step_work work = step_work::kernel;
  /// The buffers of which it loads an element more than once, by one load.
  std::vector<buffer_id> repeated{};
  /// Those that it only loads at its own position, in any order of the dims.
  std::vector<buffer_id> aligned{};
  std::size_t depth = 0;  // the most reductions on a way from an input to its result
  /// The reduction or the contraction that it follows position by position, if there is one.
  std::optional<step_work> follows{};

  [[nodiscard]] bool reduces() const { return work >= step_work::reduction; }
};

/// The indices of a position if each dim is one of `loops` or 0, and none comes twice.
[[nodiscard]] inline std::optional<std::vector<expr>> loops_in(std::span<const expr> position,
                                                               std::span<const expr> loops) {
  std::vector<expr> out;
  for (const expr one : position) {
    if (identical(one, 0)) continue;
    if (!is_among(one, loops) || is_among(one, out)) return std::nullopt;
    out.push_back(one);
  }
  return out;
}

[[nodiscard]] inline std::vector<expr> without_units(std::vector<expr> indices) {
  std::erase_if(indices, [](expr index) { return identical(extent_of(index), 1); });
  return indices;
}

/// Whether a load runs no more often than its buffer has elements.
[[nodiscard]] inline bool loads_once(const scalar_parts& load, const std::vector<expr>& around, const buffer& source) {
  const auto is_shifted = [&](expr index) {
    return std::ranges::any_of(load.indices, [&](expr position) {
      const std::vector<expr> own = indices_in(position);
      return own.size() == 1 && identical(own[0], index) && divisions_in(position).empty();
    });
  };
  expr turns = 1;
  for (const expr index : around) turns *= extent_of(index);
  return std::ranges::all_of(around, is_shifted) || proved(turns <= product(source.dims));
}

[[nodiscard]] inline step_work work_of(const loop_step& step) {
  if (step.is_kernel()) return step_work::kernel;
  if (std::ranges::count(step.reads, step.writes[0]) > 0) return step_work::recurrence;
  if (decompose(step.body.element).operands.empty()) return step_work::view;
  if (contraction_of(step.body.element, step.body.indices)) return step_work::contraction;
  step_work out = step_work::cheap;
  for (const scalar_parts* parts : parts_of(step.body.element)) {
    if (parts->kind == scalar_kind::reduction) return step_work::reduction;
    const bool divides_by_literal =
        parts->function == scalar_function::divide && is_floating(parts->type) && literal_of(parts->operands.back());
    if ((is_costly(*parts) && !divides_by_literal) || parts->kind == scalar_kind::lookup) out = step_work::costly;
  }
  return out;
}

[[nodiscard]] inline step_outline outline_of(const loop_program& program, const loop_step& step) {
  step_outline out{work_of(step)};
  if (step.is_kernel()) return out;
  const std::vector<expr> loops = without_units(step.body.indices);
  const auto free = free_indices(step.body.element);
  out.aligned = step.reads;
  std::unordered_set<const scalar_parts*> seen;
  const auto visit = [&](const auto& self, const scalar_parts& parts, std::vector<expr> around) -> void {
    if (!seen.insert(&parts).second) return;
    if (parts.kind == scalar_kind::reduction) {
      around = free.at(&parts);
      around.insert(around.end(), parts.indices.begin(), parts.indices.end());
    } else if (parts.kind == scalar_kind::load) {
      if (!loads_once(parts, around, program[source_of(parts)])) out.repeated.push_back(source_of(parts));
      const std::optional<std::vector<expr>> own = loops_in(parts.indices, loops);
      if (!own || own->size() != loops.size()) std::erase(out.aligned, source_of(parts));
    }
    for (const scalar& operand : parts.operands) self(self, decompose(operand), around);
  };
  visit(visit, decompose(step.body.element), loops);
  return out;
}

/// One for each step.
[[nodiscard]] inline std::vector<step_outline> outlines_of(const loop_program& program) {
  std::vector<step_outline> out;
  out.reserve(program.steps.size());
  std::vector<const step_outline*> makers(program.buffers.size());
  std::vector<bool> is_read_later(program.buffers.size());  // by or after another reduction
  for (const loop_step& step : program.steps) {
    step_outline& own = out.emplace_back(outline_of(program, step));
    const auto maker = [&](buffer_id id) { return id != buffer_id::none ? makers[to_index(id)] : nullptr; };
    for (const buffer_id read : step.reads)
      own.depth = std::max(own.depth, maker(read) != nullptr ? maker(read)->depth : 0);
    own.depth += own.reduces() ? 1U : 0U;
    for (const buffer_id read : step.reads)
      if (maker(read) != nullptr && maker(read)->depth != own.depth) is_read_later[to_index(read)] = true;
    for (const buffer_id written : step.writes)
      if (written != buffer_id::none) makers[to_index(written)] = &own;
  }
  for (step_outline& own : out) {
    for (const buffer_id read : own.reduces() ? std::vector<buffer_id>() : own.aligned) {
      const step_outline* maker = makers[to_index(read)];
      if (maker == nullptr || maker->work > step_work::contraction || program[read].role == buffer_role::output)
        continue;
      const std::optional<step_work> leader = maker->reduces() ? maker->work : maker->follows;
      if (leader == step_work::reduction || !is_read_later[to_index(read)]) own.follows = std::max(own.follows, leader);
    }
  }
  return out;
}

}  // namespace graft::detail
