// A node that has been inferred, as the other traits see it.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/infer/source_dialect.hpp>

namespace graft {

/// A `call` of an analysed node, with the facts that it points to. What a trait leaves in the workspace is withdrawn
/// when this ends.
template <class Entry = inference_entry> struct node_call {
  /// `about` gives the facts of the graph that `op` is part of.
  node_call(const analysis& known, const table<Entry>& operators, const node& op, function_ref<fact(value_id)> about)
      : found(known.operators().resolve(op, operators)),
        inputs(facts_of(known, op.inputs, about)),
        outputs(facts_of(known, op.outputs, about)),
        state{&known.space(), found.row.decl, found.opset(), &op.attributes, inputs, outputs},
        asking_(known.space()) {
    detail::adapt_call(state, op, adapted_);
  }
  /// For a node of the main graph.
  node_call(const analysis& known, const table<Entry>& operators, const node& op)
      : node_call(known, operators, op, [&](value_id id) { return known[id]; }) {}
  node_call(const analysis& known, const node& op) : node_call(known, known.rules(), op) {}
  node_call(const node_call&) = delete;
  node_call& operator=(const node_call&) = delete;
  ~node_call() = default;

  /// The context that a rule of `Op` would get, if the node is of `Op`. It lasts as long as this call.
  template <operator_type Op> [[nodiscard]] std::optional<context<Op>> as() {
    if (!found.row || !detail::clash(*found.row.decl, Op::decl)) return std::nullopt;
    return context<Op>(node_context(state));
  }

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

}  // namespace graft
