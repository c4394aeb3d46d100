// The multiply-adds of a definition.
#pragma once

#include <graft/define/parts.hpp>
#include <graft/infer/rules.hpp>

namespace graft::detail {

/// Whether a sum of such terms is a sum of products. One of squares is not, since no runtime computes it as one.
[[nodiscard]] inline bool is_product(const scalar& term) {
  const scalar_parts& parts = decompose(uncast(term));
  if (parts.kind == scalar_kind::choice) return is_product(parts.operands[1]) || is_product(parts.operands[2]);
  return applies(uncast(term), scalar_function::multiply) && !parts.adapts &&
         &decompose(parts.operands[0]) != &decompose(parts.operands[1]);
}

/// Of a filter that is written out, as `a*x[t] + b*x[t + 1]` is: the loads that have a fixed weight.
inline void find_weighted_loads(const scalar& sum, std::vector<const scalar_parts*>& found) {
  const std::vector<scalar>& operands = decompose(sum).operands;
  if (applies(sum, scalar_function::add) || applies(sum, scalar_function::subtract))
    for (const scalar& operand : operands) find_weighted_loads(operand, found);
  for (std::size_t k = 0; k < 2 && applies(sum, scalar_function::multiply); ++k) {
    const scalar_parts& tap = decompose(operands[1 - k]);
    const bool is_padded = tap.kind == scalar_kind::choice && decompose(tap.operands[0]).kind == scalar_kind::formula;
    if (literal_of(operands[k]) && (is_padded ? decompose(tap.operands[1]) : tap).kind == scalar_kind::load)
      found.push_back(&tap);
  }
}

/// How many values these indices take together. A transposed window works once for each position of its input.
[[nodiscard]] inline expr values_of(const std::vector<expr>& indices, const defined_tensor& defined) {
  expr count = 1;
  for (const expr index : indices) {
    expr extent = extent_of(index);
    for (const window_note& note : defined.windows)
      if (note.scaled.known() && identical(note.index, index)) extent = note.extent;
    count *= has_index(extent) ? expr() : extent;
  }
  return count;
}

/// Each sum counts once for all values of the indices that it depends on. Padding counts as any other input does.
[[nodiscard]] inline expr multiply_adds_of(const defined_tensor& defined) {
  expr work = 0;
  for (const tensor_stage& one : defined.stages) {
    const auto free = free_indices(one.element);
    std::unordered_set<const scalar_parts*> counted;
    std::vector<const scalar_parts*> all = parts_of(one.element);
    std::ranges::reverse(all);  // so that a whole filter comes before its partial sums
    for (const scalar_parts* parts : all) {
      const bool sums =
          parts->kind == scalar_kind::reduction && (parts->how == reducer::sum || parts->how == reducer::mean);
      if (sums && is_product(parts->operands[0]))
        work += values_of(free.at(parts), defined) * values_of(parts->indices, defined);
      if (parts->kind != scalar_kind::operation) continue;
      std::vector<const scalar_parts*> taps;
      find_weighted_loads(scalar(*parts), taps);
      std::erase_if(taps, [&](const scalar_parts* load) { return counted.contains(load); });
      if (taps.size() < 2) continue;
      counted.insert(taps.begin(), taps.end());
      work += values_of(free.at(parts), defined) * taps.size();
    }
  }
  return work;
}

/// By the operator's cost rule, or else by its definition. A stage is scratch memory, unless it is a recurrence, of
/// which a runtime keeps only the last step. The context is left unsupported if neither can say.
[[nodiscard]] inline expr work_by(const inference_entry& entry, work_context c) {
  if (entry.work != nullptr) return entry.work(c);
  std::size_t port = 0;
  while (port < c.output_count() && !c.output(port).present()) ++port;
  const result<defined_tensor> defined =
      entry.define != nullptr ? define(entry.define, call_of(c), port) : failure({"it has no cost rule"});
  if (!defined) {
    c.unsupported({defined.error().message});
    return {};
  }
  expr scratch = 0;
  for (std::size_t number = 1; number < defined->stages.size(); ++number)
    if (const tensor_stage& one = defined->stages[number]; recalls_of(*defined, number).empty())
      scratch += ceil_div(values_of(one.indices, *defined) * info(one.element.type()).bits, 8);
  c.needs_scratch(scratch);
  return multiply_adds_of(*defined);
}

}  // namespace graft::detail
