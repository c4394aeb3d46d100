#pragma once

#include <graft/define/copier.hpp>
#include <graft/define/print.hpp>
#include <graft/fuse/nest.hpp>

namespace graft {

GRAFT_INLINE std::optional<contraction> contraction_of(const scalar& body, std::span<const expr> loops) {
  const auto is_reduction = [](const scalar_parts* parts) { return parts->kind == scalar_kind::reduction; };
  const std::vector<const scalar_parts*> all = parts_of(body);
  if (std::ranges::count_if(all, is_reduction) != 1) return std::nullopt;
  contraction out;
  for (const scalar_parts* parts : all)
    for (const scalar& operand : parts->operands)
      if (is_reduction(&decompose(operand))) out.sum = operand;
  if (!out.sum.known()) out.sum = body;
  const scalar_parts& sum = decompose(out.sum);
  if (sum.how != reducer::sum || !applies(sum.operands[0], scalar_function::multiply) ||
      !unconditional_parts(body).contains(&sum))
    return std::nullopt;

  const auto free = free_indices(body);
  for (const std::size_t side : {0U, 1U}) {
    out.factors[side] = decompose(sum.operands[0]).operands[side];
    if (std::ranges::count(parts_of(out.factors[side]), scalar_kind::load, &scalar_parts::kind) == 0)
      return std::nullopt;
  }
  if (std::ranges::any_of(free.at(&sum), [&](expr index) { return !is_among(index, loops); })) return std::nullopt;
  for (const expr loop : loops) {
    if (identical(extent_of(loop), 1)) continue;
    const bool left = is_among(loop, free.at(&decompose(out.factors[0]))),
               right = is_among(loop, free.at(&decompose(out.factors[1])));
    (left == right ? out.shared : out.own[left ? 0 : 1]).push_back(loop);
  }
  // A convolution by channel has loops of its own on one side only, but it is no product of matrices.
  const auto is_divided = [&](expr loop) {
    return std::ranges::any_of(all, [&](const scalar_parts* parts) {
      return parts->kind == scalar_kind::load && std::ranges::any_of(parts->indices, [&](expr position) {
               return std::ranges::any_of(divisions_in(position),
                                          [&](const expr_parts& one) { return mentions(one.operands[0], loop); });
             });
    });
  };
  const int sides = (out.own[0].empty() ? 0 : 1) + (out.own[1].empty() ? 0 : 1);
  const bool has_groups = std::ranges::any_of(out.shared, is_divided);
  return sides == 2 || (sides == 1 && (out.shared.empty() || has_groups)) ? std::optional(std::move(out))
                                                                          : std::nullopt;
}

GRAFT_INLINE std::vector<expr_parts> divisions_in(expr formula) {
  std::vector<expr_parts> out;
  const auto visit = [&](const auto& self, expr part) -> void {
    if (!has_index(part) || is_index(part)) return;
    const expr_parts parts = decompose(part);
    if (parts.kind == expr_kind::floor_div || parts.kind == expr_kind::mod) out.push_back(parts);
    for (const expr operand : parts.operands) self(self, operand);
  };
  visit(visit, formula);
  return out;
}

GRAFT_INLINE bool is_view(const loop_program& program, const loop_nest& nest) {
  if (nest.passes.size() != 1 || decompose(nest.body()).kind != scalar_kind::load) return false;
  const scalar_parts& load = decompose(nest.body());
  const buffer &from = program[source_of(load)], &to = program[nest.writes[0]];
  const auto flat = [](const buffer& owner, const std::vector<expr>& position) {
    const std::vector<expr> strides = owner.strides();
    expr sum = 0;
    for (std::size_t dim = 0; dim < strides.size(); ++dim) sum += position[dim] * strides[dim];
    return sum;
  };
  return to.role == buffer_role::intermediate && identical(flat(from, load.indices), flat(to, nest.position));
}

GRAFT_INLINE std::optional<std::vector<expr>> detail::position_in_row(const loop_nest& nest,
                                                                      const scalar_parts& reduction) {
  if (!nest.rows || reduction.indices.size() != nest.loops.size() - *nest.rows) return std::nullopt;
  std::vector<expr> out = nest.position;
  for (std::size_t k = 0; k < reduction.indices.size(); ++k) {
    const expr loop = nest.loops[*nest.rows + k];
    if (!identical(extent_of(loop), extent_of(reduction.indices[k]))) return std::nullopt;
    for (expr& position : out) position = substitute(position, loop, reduction.indices[k]);
  }
  return out;
}

GRAFT_INLINE bool may_overwrite(const loop_program& program, const loop_nest& nest, buffer_id read) {
  if (nest.is_kernel() || nest.ordered > 0) return false;
  const buffer &from = program[read], &to = program[nest.writes[0]];
  if (info(from.type).bits != info(to.type).bits || !identical(from.dims, to.dims) ||
      !identical(from.strides(), to.strides()))
    return false;
  const auto is_read = [&](const scalar_parts* one) {
    return one->kind == scalar_kind::load && source_of(*one) == read;
  };
  if (nest.passes.size() > 1 && std::ranges::any_of(parts_of(nest.body()), is_read)) return false;

  const auto free = free_indices(nest.passes[0]);
  const auto certain = unconditional_parts(nest.passes[0]);
  const std::span<const expr> row_loops = std::span(nest.loops).first(nest.rows.value_or(0));
  const auto reads_only = [&](const auto& self, const scalar_parts& parts, const std::vector<expr>& position) -> bool {
    if (is_read(&parts)) return identical(parts.indices, position);
    const bool comes_first =
        parts.kind == scalar_kind::reduction && certain.contains(&parts) &&
        std::ranges::all_of(free.at(&parts), [&](expr index) { return is_among(index, row_loops); });
    const std::vector<expr> own = comes_first ? detail::position_in_row(nest, parts).value_or(position) : position;
    return std::ranges::all_of(parts.operands, [&](const scalar& one) { return self(self, decompose(one), own); });
  };
  return reads_only(reads_only, decompose(nest.passes[0]), nest.position);
}

GRAFT_INLINE void split_loop(loop_nest& nest, expr index, const std::vector<expr>& parts, expr formula) {
  const auto replace_in = [&](std::vector<expr>& indices) {
    const auto found = std::ranges::find_if(indices, is_formula(index));
    if (found != indices.end()) indices.insert(indices.erase(found), parts.begin(), parts.end());
  };
  replace_in(nest.loops);
  for (expr& position : nest.position) position = substitute(position, index, formula);
  for (scalar& pass : nest.passes) {
    pass = rebuilt(substituted(pass, index, formula), [&](const scalar& value) {
      scalar_parts reduction = decompose(value);
      if (reduction.kind != scalar_kind::reduction || !is_among(index, reduction.indices)) return value;
      replace_in(reduction.indices);
      return scalar(std::move(reduction));
    });
  }
}

GRAFT_INLINE std::string to_string(const loop_program& program, const loop_nest& nest) {
  if (nest.is_kernel()) return "a kernel of the host";
  std::vector<buffer_id> read = nest.reads;
  read.push_back(nest.writes[0]);
  std::vector<std::string> loops, names;
  loops.reserve(nest.loops.size());
  names.reserve(read.size());
  for (const expr loop : nest.loops) loops.push_back(concat({loop, " < ", extent_of(loop)}));
  for (const buffer_id id : read) names.push_back(printable(program[id].name));
  std::string out = loops.empty() ? "once:" : "for " + join(loops) + ":";
  for (const scalar& pass : nest.passes) {
    const scalar numbered = rebuilt(pass, [&](const scalar& value) {
      const scalar_parts& parts = decompose(value);
      if (parts.kind != scalar_kind::load) return value;
      return load_of(static_cast<buffer_id>(std::ranges::find(read, source_of(parts)) - read.begin()), parts.type,
                     parts.indices);
    });
    out += "\n  " + to_string(defined_tensor{{{nest.position, numbered}}}, names.back(), names);
  }
  return out;
}

}  // namespace graft
