#pragma once

#include <graft/rewrite/rewrite.hpp>
#include <graft/rewrite/rounding.hpp>

namespace graft {

GRAFT_INLINE rewrite_set::rewrite_set(const rewrite_table<simplification>& table) : rules(table) {
  const named_rewrite* last = nullptr;
  for (const auto& row : table.rows())
    if (std::exchange(last, row.entry->named.data()) != row.entry->named.data()) add(row.entry->named);
}

GRAFT_INLINE void rewrite_set::add(std::span<const named_rewrite> more) {
  for (const named_rewrite& row : more)
    if (std::none_of(named.begin(), named.end(), [&](const named_rewrite& own) { return own.name == row.name; }))
      named.push_back(row);
}

GRAFT_INLINE bool detail::is_rewritable(const graph_editor& editor) {
  const node& op = editor.at(editor.visited());
  // Runtimes have few operators for the types that only store quantized numbers.
  const auto is_narrow = [&](const value_list& ports) {
    const dtype type = ports.empty() ? dtype::undefined : editor.about(ports[0]).type;
    return info(type).bits > 0 && info(type).bits <= 8 && !is_portable(type);
  };
  return !is_narrow(op.inputs) && !is_narrow(op.outputs) && editor.operator_of(editor.visited()) &&
         !editor.has_new_subgraphs(editor.visited()) && !op.outputs.empty() && op.outputs[0] != value_id::none &&
         !editor.about(op.outputs[0]).trusted;
}

GRAFT_INLINE bool detail::apply_rule(graph_editor& editor, void (*rule)(rewrite_site)) {
  const std::size_t earlier = editor.edits();
  edited_call root(editor, editor.visited());
  const trial_scope rewriting(editor.known().space());
  rule(rewrite_site(root.state, editor, editor.at(editor.visited())));
  return editor.edits() != earlier;
}

GRAFT_INLINE model rewrite(const analysis& known, const inference_table& rules,
                           std::span<const named_rewrite> rewrites) {
  graph_editor editor(known, rules);
  const std::vector<bool> fragile = values_before_jumps(known);
  editor.sweep([&](node& op) {
    if (!detail::is_rewritable(editor)) return;
    editor.exact = detail::makes_any(op, fragile);
    for (const named_rewrite& row : rewrites)
      if (detail::try_rewrite(editor, row)) return;
  });
  return std::move(editor).finish();
}

}  // namespace graft
