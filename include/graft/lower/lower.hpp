// Lowering a model to another dialect.
//
// A node that becomes one operator keeps its name, and otherwise the operators are `NAME/Type_N`. The operators of a
// graph share the small constants that lowering adds. An If that the sizes decide is replaced by its branch. Random
// operators keep whole-numbered seeds. A raised model keeps only the weights that something reads.
#pragma once

#include <graft/infer/infer.hpp>
#include <graft/ir/builder.hpp>
#include <graft/ir/splice.hpp>
#include <graft/lower/lowering.hpp>
#include <graft/rewrite/checks.hpp>

namespace graft {

struct lowering_options {
  inference_options sizes{};
  /// Leaves a PartitionedCall, with `original_type` and the node's attributes, for each node of the main graph that
  /// becomes more than one GE operator. Lowering the result finishes the job. Such a file is for graft alone: GE loads
  /// it, but only its parsers expand calls, and each of its plugins has one fixed `original_type` where graft writes
  /// the model's opset.
  bool keep_calls = false;
  checking checks = checking::by_nodes;
};

struct lowered {
  graft::model model;
  std::vector<std::string> warnings;
  std::vector<std::string> unchecked{};  // the conditions outside which the result may give other numbers
};

namespace detail {

result<lowered> lower_model(model source, const inference_table& rules, const erased_target& target,
                            const lowering_options& options);

[[nodiscard]] model model_of_operator(std::string_view domain, std::string_view name, const operator_call& given);
}  // namespace detail

/// The model in the target's dialect, with its value names and dim names. The error lists every operator in the way.
template <lowering_target Target>
// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved, in a call that depends on `Target`
result<lowered> lower(model source, const inference_table& rules, const lowering_table<Target>& lowerings,
                      const lowering_options& options = {}) {
  const auto resolve = [&](const operator_resolver& operators, const node& op) {
    const auto found = operators.resolve(op, lowerings);
    return detail::resolved_lowering{found.name, found.row.decl,
                                     found.row ? detail::erased_lowering(*found.row.entry) : detail::erased_lowering(),
                                     found.unaccounted.empty() ? "" : found.obstacle()};
  };
  const auto lowering_of = [&](const schema& decl, std::int64_t opset) {
    const auto found = lowerings.find(decl.domain, decl.name, opset);
    return found ? detail::erased_lowering(*found.entry) : detail::erased_lowering();
  };
  return detail::lower_model(std::move(source), rules, {Target::domain, Target::opset, resolve, lowering_of}, options);
}

/// Lowers one operator that is in no graft graph. The result is a model with the inputs `input0`, `input1`, ... and
/// the outputs `output0`, ...; an input whose value is all numbers becomes a constant.
template <lowering_target Target>
result<lowered> lower_operator(const inference_table& rules, const lowering_table<Target>& lowerings,
                               std::string_view domain, std::string_view name, const operator_call& given) {
  return lower(detail::model_of_operator(domain, name, given), rules, lowerings);
}

template <operator_type Op, lowering_target Target>
result<lowered> lower_operator(const inference_table& rules, const lowering_table<Target>& lowerings,
                               operator_call given) {
  given.opset = std::min<std::int64_t>(given.opset, Op::decl.opsets.last);
  return lower_operator(rules, lowerings, Op::decl.domain, Op::decl.name, given);
}

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/lower/lower.ipp>
#endif
