// The rewriting trait, and applying rewrites to a model once.
#pragma once

#include <graft/rewrite/named.hpp>

namespace graft {

/// Specialize with `static void apply(rewrite_context<Op>)`, or derive the specialization from a `rewrite_list`. `Pass`
/// is any type that names a set of rewrites.
template <class Op, class Pass> struct rewrite_rule : unspecialized {};

/// The pass of `simplify`.
struct simplification;

template <class Pass> struct rewrite_entry {
  void (*apply)(rewrite_site) = nullptr;
  std::span<const named_rewrite> named{};  // where the rule is a list

  template <operator_type Op> [[nodiscard]] static constexpr rewrite_entry of() {
    rewrite_entry out{detail::erase_trait<rewrite_rule<Op, Pass>, rewrite_context<Op>, rewrite_site>()};
    if constexpr (requires { rewrite_rule<Op, Pass>::checked(); }) out.named = rewrite_rule<Op, Pass>::checked();
    return out;
  }
};

template <class Pass> using rewrite_table = table<rewrite_entry<Pass>>;

/// What `simplify` applies: named rewrites, and before them the `rewrite_rule` of a node's operator.
struct rewrite_set {
  rewrite_set() = default;
  template <class... Rewrite>
  rewrite_set(rewrite_list<Rewrite...> list) : named(list.checked().begin(), list.checked().end()) {}
  /// The lists among the table's rules become `named`.
  rewrite_set(const rewrite_table<simplification>& table);

  /// Appends those rewrites whose names are not taken.
  void add(std::span<const named_rewrite> more);

  std::vector<named_rewrite> named{};
  std::optional<rewrite_table<simplification>> rules{};
};

namespace detail {
/// Whether rewrites may look at the visited node: graft knows it, and what is known of it rests on no stored shape.
[[nodiscard]] bool is_rewritable(const graph_editor& editor);

/// Applies a rule to the visited node, and says whether it has changed the graph.
bool apply_rule(graph_editor& editor, void (*rule)(rewrite_site));

/// The entry of the visited node's operator, or null.
template <class Pass>
[[nodiscard]] const rewrite_entry<Pass>* entry_of(const graph_editor& editor, const rewrite_table<Pass>& rewrites) {
  const schema& decl = *editor.operator_of(editor.visited()).decl;
  return rewrites.find(decl.domain, decl.name, editor.opset_of(editor.visited())).entry;
}
}  // namespace detail

/// The analysed ONNX model after one sweep of these rewrites, without what nothing reads any more.
template <class Pass>
[[nodiscard]] model rewrite(const analysis& known, const inference_table& rules, const rewrite_table<Pass>& rewrites) {
  graph_editor editor(known, rules);
  editor.sweep([&](node&) {
    const rewrite_entry<Pass>* found = detail::is_rewritable(editor) ? detail::entry_of(editor, rewrites) : nullptr;
    if (found != nullptr && found->apply != nullptr) detail::apply_rule(editor, found->apply);
  });
  return std::move(editor).finish();
}

/// The same for named rewrites, of which each node gets the first that applies.
[[nodiscard]] model rewrite(const analysis& known, const inference_table& rules,
                            std::span<const named_rewrite> rewrites);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/rewrite.ipp>
#endif
