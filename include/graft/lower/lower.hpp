#pragma once

#include <graft/infer/infer.hpp>
#include <graft/ir/builder.hpp>
#include <graft/ir/splice.hpp>
#include <graft/lower/detail/pass.hpp>

namespace graft {

struct lowering_options {
  inference_options sizes{};
  /// Leaves a PartitionedCall for each node that becomes more than one GE operator. Lowering the result finishes the
  /// job.
  bool keep_calls = false;
};

struct lowered {
  graft::model model;
  std::vector<std::string> warnings;
};

namespace detail {
/// The target has no defaults for inputs, so an initializer that a caller may override becomes a constant.
inline void freeze_defaults(model& target, std::vector<std::string>& warnings) {
  std::vector<bool> initialized(target.main.values.size());
  for (const initializer& weight : target.main.initializers)
    if (weight.value != value_id::none) initialized[to_index(weight.value)] = true;
  const std::size_t frozen = std::erase_if(target.main.inputs, [&](const declaration& input) {
    return input.value != value_id::none && initialized[to_index(input.value)];
  });
  if (frozen > 0 && initializers_are_overridable(target))
    warnings.push_back(concat({"inputs that have an initializer become constants: ", frozen}));
}
}  // namespace detail

/// The model in the target's dialect, with its value names and dim names. The error lists every operator in the way.
template <lowering_target Target>
result<lowered> lower(model source, const inference_table& rules, const lowering_table<Target>& lowerings,
                      lowering_options options = {}) {
  const auto is_done = [&](const node& op) { return identify(op, source.opsets).domain == Target::domain; };
  const bool finished =
      (source.dialect == dialect::ge) == (Target::domain == ge_domain) &&
      (Target::domain.empty() || std::all_of(source.main.nodes.begin(), source.main.nodes.end(), is_done));
  if (finished) return lowered{std::move(source), {"the model is in the target dialect already"}};
  std::vector<std::string> warnings;
  if (const result<> inlined = inline_functions(source); !inlined) return inlined.error();
  detail::freeze_defaults(source, warnings);
  options.sizes.keep_subgraphs = true;
  const result<analysis> known = infer(source, rules, options.sizes);
  if (!known) return known.error();
  warnings.insert(warnings.end(), known->warnings().begin(), known->warnings().end());
  const auto find = [&](const operator_name& name) {
    const auto row = lowerings.find(name.domain, name.type, name.opset.value_or(opset_range::open));
    return std::pair(row.decl, row ? detail::erased_lowering(*row.entry) : detail::erased_lowering());
  };
  const detail::lowering_job job{*known, rules, find, Target::domain, Target::opset, options.keep_calls};
  result<model> out = detail::lowering_pass(job).run();
  if (!out) return out.error();
  return lowered{std::move(*out), std::move(warnings)};
}

/// Lowers one operator that is in no graft graph. The result is a model with the inputs `input0`, `input1`, ... and
/// the outputs `output0`, ...; an input whose value is all numbers becomes a constant.
template <lowering_target Target>
result<lowered> lower_operator(const inference_table& rules, const lowering_table<Target>& lowerings,
                               std::string_view domain, std::string_view name, const operator_call& given) {
  graph_builder g;
  value_list inputs, outputs;
  for (const fact& known : given.inputs) {
    const std::string label = concat({"input", inputs.size()});
    const std::optional<tensor> data = known.constant != nullptr ? *known.constant
                                       : known.has_value
                                           ? encode_elements(known.type, *constant_dims(known), known.value)
                                           : std::nullopt;
    inputs.push_back(!known.present() ? value_id::none
                     : data           ? g.constant(*data, label)
                                      : g.input(label, to_value_type(known)));
  }
  for (std::size_t k = 0; k < given.outputs; ++k) g.output(outputs.emplace_back(g.value(concat({"output", k}))));
  g.add(concat({domain, "::", name}), inputs, given.attributes, outputs);
  model one{.main = std::move(g).finish(), .opsets = {{std::string(domain), given.opset}}};
  return lower(std::move(one), rules, lowerings);
}

template <operator_type Op, lowering_target Target>
result<lowered> lower_operator(const inference_table& rules, const lowering_table<Target>& lowerings,
                               operator_call given) {
  given.opset = std::min<std::int64_t>(given.opset, Op::decl.opsets.last);
  return lower_operator(rules, lowerings, Op::decl.domain, Op::decl.name, given);
}

}  // namespace graft
