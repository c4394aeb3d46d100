// The rewriting trait.
#pragma once

#include <graft/rewrite/editor.hpp>

namespace graft {

/// A node as a rewrite sees it: as in a rule, and with the graph around it.
class rewrite_site : public node_context {
 public:
  rewrite_site(call& state, graph_editor& editor, node& op) : node_context(state), editor_(&editor), op_(&op) {}

  [[nodiscard]] graph_editor& editor() const { return *editor_; }
  [[nodiscard]] const node& self() const { return *op_; }
  [[nodiscard]] value_id in(std::size_t port) const;

  /// Output 0 is this value. Like every edit here, it does nothing once the site has met something unknown.
  void replace_with(value_id value) const;

  /// The node becomes another of ai.onnx, with the same name and outputs.
  void become(std::string_view type, value_list inputs, attribute_list attributes = {}) const;

 private:
  graph_editor* editor_;
  node* op_;
};

template <operator_type Op> using rewrite_context = operator_context<Op, rewrite_site>;

/// Specialize with `static void apply(rewrite_context<Op>)`. `Pass` is any type that names a set of rewrites.
template <class Op, class Pass> struct rewrite_rule : unspecialized {};

/// The pass of `simplify`.
struct simplification;

template <class Pass> struct rewrite_entry {
  void (*apply)(rewrite_site) = nullptr;

  template <operator_type Op> [[nodiscard]] static constexpr rewrite_entry of() {
    return {detail::erase_trait<rewrite_rule<Op, Pass>, rewrite_context<Op>, rewrite_site>()};
  }
};

template <class Pass> using rewrite_table = table<rewrite_entry<Pass>>;

namespace detail {
void apply_rewrite(graph_editor& editor, void (*rule)(rewrite_site), const schema& decl, std::int64_t opset, node& op);

/// Applies the rule of one node, unless what is known of it rests on stored shapes.
template <class Pass> void apply_rewrite(graph_editor& editor, const rewrite_table<Pass>& rewrites, node& op) {
  const auto found = editor.known().operators().resolve(op, rewrites);
  if (found.row && found.row.entry->apply != nullptr)
    apply_rewrite(editor, found.row.entry->apply, *found.row.decl, found.opset(), op);
}
}  // namespace detail

/// The analysed ONNX model after one sweep of these rewrites, without what nothing reads any more.
template <class Pass>
[[nodiscard]] model rewrite(const analysis& known, const inference_table& rules, const rewrite_table<Pass>& rewrites) {
  graph_editor editor(known, rules);
  editor.sweep([&](node& op) { detail::apply_rewrite(editor, rewrites, op); });
  return std::move(editor).finish();
}

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/rewrite.ipp>
#endif
