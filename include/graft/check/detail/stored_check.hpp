// The types that a file stores, against those that are inferred.
//
// onnxruntime runs a model whose stored shapes are wrong, and onnx's checker refuses only what its own inference sees.
// That follows no computed size, and compares no symbol with a number. Whatever else is stale is only a warning.
#pragma once

#include <graft/check/findings.hpp>
#include <graft/infer/stored.hpp>

namespace graft::detail {

[[nodiscard]] inline bool has_other_sizes(const value_type& stored, const fact& proved) {
  const auto may_agree = [](const dimension& dim, expr size) {
    return !(dim.size >= 0) || !size.is_constant() || size.constant() == dim.size;
  };
  return stored.dims && proved.ranked && !proved.trusted &&
         !std::equal(stored.dims->begin(), stored.dims->end(), proved.dims.begin(), proved.dims.end(), may_agree);
}

/// For each value, whether onnx's inference gets its dims from the inputs of its node.
[[nodiscard]] inline std::vector<bool> plainly_shaped(const graph& part, std::span<const fact> facts) {
  const std::vector<const value_type*> stored = stored_types(part);
  std::vector<bool> out(part.values.size(), true);
  const auto is_at_hand = [&](value_id id) {
    if (id == value_id::none) return true;
    const fact& input = facts[to_index(id)];
    const value_type* said = stored[to_index(id)];
    const auto is_stated = [](const dimension& dim, expr size) { return size.constant() == dim.size; };
    return out[to_index(id)] ||
           (said != nullptr && said->dims &&
            std::equal(said->dims->begin(), said->dims->end(), input.dims.begin(), input.dims.end(), is_stated));
  };
  const auto is_computed = [&](value_id id) {
    return id != value_id::none && facts[to_index(id)].has_value && facts[to_index(id)].constant == nullptr;
  };
  for (const node& op : part.nodes) {
    const bool is_plain = !op.domain.starts_with("com.") && !has_subgraphs(op) &&
                          std::ranges::all_of(op.inputs, is_at_hand) && std::ranges::none_of(op.inputs, is_computed);
    for (const value_id output : op.outputs)
      if (output != value_id::none) out[to_index(output)] = is_plain;
  }
  return out;
}

/// The dims count only with `compares_dims`, because those inside a subgraph may differ from run to run.
inline void check_stored(const model& source, const graph& part, std::span<const fact> facts, bool compares_dims,
                         findings& out) {
  if (facts.size() < part.values.size()) return;
  const std::vector<bool> is_plain = plainly_shaped(part, facts);
  for (const std::vector<declaration>* list : {&part.inputs, &part.outputs, &part.value_info}) {
    for (const declaration& stored : *list) {
      const bool is_input = list == &part.inputs;
      // GE leaves the types of a subgraph's inputs at their default.
      if (stored.value == value_id::none || (is_input && source.dialect != dialect::onnx)) continue;
      const fact& inferred = facts[to_index(stored.value)];
      const value_kind kind = stored.type.kind;
      const bool is_other_kind = kind != value_kind::absent && kind != value_kind::unknown &&
                                 kind != value_kind::sparse_tensor && inferred.present() && !inferred.trusted &&
                                 inferred.kind != value_kind::unknown && kind != inferred.kind;
      const bool has_other_dims =
          compares_dims && !is_input && is_plain[to_index(stored.value)] && has_other_sizes(stored.type, inferred);
      // The body of a Loop may declare an optional for the sequence that it first gets.
      if ((is_other_kind && !is_input) || has_other_dims || contradicts(without_dims(stored.type), inferred))
        out.faults.emplace_back(failure({"the file stores ", quote(part.values.name(stored.value)), " as ",
                                         spelled(stored.type), ", but it is ", inferred}),
                                fault_topic::stored_type);
    }
  }
}

}  // namespace graft::detail
