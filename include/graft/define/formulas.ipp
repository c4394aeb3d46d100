#pragma once

#include <graft/define/define.hpp>
#include <graft/define/detail/folding.hpp>
#include <graft/define/formulas.hpp>

namespace graft {

GRAFT_INLINE scalar fold_part(scalar_parts parts) { return detail::folded(std::move(parts)); }

GRAFT_INLINE index_formulas::index_formulas(const analysis& known)
    : known_(known), makers_(known.source().main.values.size()) {
  for (const node& op : known.source().main.nodes)
    for (std::size_t port = 0; port < op.outputs.size(); ++port)
      if (op.outputs[port] != value_id::none) makers_[to_index(op.outputs[port])] = {&op, port};
}

GRAFT_INLINE std::optional<defined_tensor> index_formulas::table(value_id id) const {
  const fact about = known_.space().refreshed(known_[id]);
  defined_tensor out{{{}}, &known_.space().symbols};
  for (const expr dim : about.dims) out.stages[0].indices.push_back(out.symbols->index(out.levels++, dim));
  const scalar element = table_formula(about, out.indices());
  out.stages[0].element = element.known() ? detail::folded(decompose(element)) : element;
  return element.known() ? std::optional(std::move(out)) : std::nullopt;
}

GRAFT_INLINE std::optional<defined_tensor> index_formulas::composed(const defined_tensor& defined,
                                                                    const node& op) const {
  defined_tensor out{.symbols = defined.symbols};
  const auto fold = [](scalar_parts parts) { return detail::folded(std::move(parts)); };
  const auto inlined = [&](scalar_parts parts) {
    if (parts.kind == scalar_kind::recall) return scalar();
    if (parts.kind != scalar_kind::load) return fold(std::move(parts));
    const std::optional<defined_tensor>& source = found_.at(op.inputs[parts.source]);
    return source ? tree_copier(out, fold).element_at(source->stages[0], parts.indices) : scalar();
  };
  out.stages.push_back(tree_copier(out, inlined).copy(defined.stages[0]));
  // Exporters test that positions follow one another, which holds in each of the cases that they join.
  constexpr std::size_t steps = limits::proof_steps / 100;
  if (const condition test = condition_of(out); has_index(test.form()) && test.form().node()->branches != 0)
    out.stages[0].element = provable(test, steps) ? condition(true) : provable(!test, steps) ? condition(false) : test;
  return out.element().known() ? std::optional(std::move(out)) : std::nullopt;
}

GRAFT_INLINE const defined_tensor* index_formulas::of(value_id id) {
  if (to_index(id) >= makers_.size()) return nullptr;
  // A chain of nodes may be as long as the model, so this keeps a stack of its own.
  std::vector<value_id> pending{id};
  while (!pending.empty()) {
    const value_id next = pending.back();
    const auto [op, port] = makers_[to_index(next)];
    std::optional<defined_tensor> made;
    if (!found_.contains(next) && !known_[next].from_data) made = table(next);
    if (!found_.contains(next) && !known_[next].from_data && !made && op != nullptr) {
      const result<defined_tensor> defined = definition_of(known_, *op, port);
      const std::size_t waiting = pending.size();
      for (const scalar_parts* parts : defined ? parts_of(defined->element()) : std::vector<const scalar_parts*>())
        if (parts->kind == scalar_kind::load && !found_.contains(op->inputs[parts->source]))
          pending.push_back(op->inputs[parts->source]);
      if (pending.size() > waiting) continue;
      if (defined) made = composed(*defined, *op);
    }
    found_.try_emplace(next, std::move(made));
    pending.pop_back();
  }
  const std::optional<defined_tensor>& out = found_.at(id);
  return out ? &*out : nullptr;
}

}  // namespace graft
