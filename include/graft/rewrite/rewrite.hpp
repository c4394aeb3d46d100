// Sets of rewrites at run time, and applying one to a model once.
#pragma once

#include <graft/rewrite/detail/matching.hpp>
#include <graft/rewrite/named.hpp>
#include <graft/rewrite/rounding.hpp>

namespace graft {

/// Rewrites in the order in which they are tried on a node.
struct rewrite_set : std::vector<named_rewrite> {
  rewrite_set() = default;
  template <class... Rewrite>
  rewrite_set(rewrite_list<Rewrite...> list) : vector(list.checked().begin(), list.checked().end()) {}

  /// Appends those rewrites whose names are not taken.
  void add(std::span<const named_rewrite> more) {
    for (const named_rewrite& row : more)
      if (std::ranges::count(*this, row.name, &named_rewrite::name) == 0) push_back(row);
  }
};

namespace detail {
/// Whether rewrites may look at the visited node: graft knows it, and what is known of it rests on no stored shape.
[[nodiscard]] inline bool is_rewritable(const graph_editor& editor) {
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

/// Tries one rewrite on the visited node, and says whether it has changed the graph.
[[nodiscard]] inline bool try_rewrite(graph_editor& editor, const named_rewrite& rewrite, rounding_policy& roundings) {
  const node_id id = editor.visited();
  const auto act = [&](const capture_list& captures) {
    const std::size_t earlier = editor.edits();
    match_state state{captures, roundings, {editor, id}};
    const trial_scope rewriting(editor.known().space());
    rewrite.apply(match_site(state, editor));
    return editor.edits() != earlier;
  };
  return match_search(editor, act).run(rewrite.steps, editor.at(id).outputs[0]);
}
}  // namespace detail

/// The analysed ONNX model after each node has got the first rewrite that applies, without what nothing reads any more.
[[nodiscard]] inline model rewrite(const analysis& known, const inference_table& rules,
                                   std::span<const named_rewrite> rewrites) {
  graph_editor editor(known, rules);
  const std::vector<bool> fragile = values_before_jumps(known);
  editor.sweep([&](node& op) {
    if (!detail::is_rewritable(editor)) return;
    detail::rounding_policy roundings{makes_any(op, fragile)};
    for (const named_rewrite& row : rewrites)
      if (detail::try_rewrite(editor, row, roundings)) return;
  });
  return std::move(editor).finish();
}

}  // namespace graft
