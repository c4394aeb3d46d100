// A node that has been inferred, as the other traits see it.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/infer/detail/ge_call.hpp>

namespace graft::detail {

/// A `call` with the facts that it points to. What a trait leaves in the workspace is withdrawn when this ends.
template <class Entry> struct node_call {
  /// `about` gives the facts of the graph that `op` is part of.
  node_call(const analysis& known, const table<Entry>& operators, const node& op, function_ref<fact(value_id)> about)
      : found(known.operators().resolve(op, operators)),
        inputs(facts_of(known, op.inputs, about)),
        outputs(facts_of(known, op.outputs, about)),
        state{&known.space(), found.row.decl, found.opset(), &op.attributes, inputs, outputs},
        asking_(known.space()) {
    adapt_to_ge(state, op, adapted_);
  }
  /// For a node of the main graph.
  node_call(const analysis& known, const table<Entry>& operators, const node& op)
      : node_call(known, operators, op, [&](value_id id) { return known[id]; }) {}
  node_call(const node_call&) = delete;
  node_call& operator=(const node_call&) = delete;
  ~node_call() = default;

  resolution<Entry> found;
  std::vector<fact> inputs, outputs;
  call state;

 private:
  [[nodiscard]] static std::vector<fact> facts_of(const analysis& known, const value_list& values,
                                                  function_ref<fact(value_id)> about) {
    std::vector<fact> out;
    out.reserve(values.size());
    for (const value_id id : values)
      out.push_back(id == value_id::none ? fact{.kind = value_kind::absent} : known.space().refreshed(about(id)));
    return out;
  }

  attribute_list adapted_;
  trial_scope asking_;
};

}  // namespace graft::detail
