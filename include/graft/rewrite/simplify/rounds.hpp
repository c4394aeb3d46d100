// Simplifying one graph, and those inside it, on one analysis.
//
// A round folds constants and then works through the nodes: each is merged with a twin, or given to the first rewrite
// that applies, and what that adds is visited next. Rounds go on while they change something, since a value that loses
// a reader can let an earlier pattern match. Sizes are rebuilt only then, when it is known which are still needed.
#pragma once

#include <graft/rewrite/simplify.hpp>
#include <graft/rewrite/simplify/folding.hpp>
#include <graft/rewrite/simplify/fusable.hpp>
#include <graft/rewrite/simplify/merging.hpp>
#include <graft/rewrite/simplify/sizes.hpp>

namespace graft::detail {

inline constexpr named_rewrite folding_step{"fold-constants", "Computes what constants and fixed sizes decide"},
    sharing_step{"share-constants", "Keeps one of several equal constants"},
    merging_step{"merge-twins", "Keeps one of several nodes that compute the same"},
    sizing_step{"rebuild-sizes", "Computes each size formula once"};

/// What the graphs of one model share.
struct simplification_state {
  const rewrite_set& rewrites;
  const simplify_options& options;
  std::int64_t room = 0;  // the bytes that folding may still add
  std::map<std::string, std::size_t, std::less<>> applied{};
  std::size_t withheld = 0;
  bool has_given_up = false;
  std::unordered_map<const schema*, std::vector<const named_rewrite*>> by_operator{};

  [[nodiscard]] bool allows(std::string_view name) const { return !options.skip.contains(name); }
  void count(std::string_view name, std::size_t times) {
    if (times == 0) return;
    const auto found = applied.find(name);
    (found != applied.end() ? found->second : applied[std::string(name)]) += times;
  }
};

class graph_simplifier {
 public:
  /// `is_exact` says whether a node of the source has to keep its roundings.
  graph_simplifier(graph_editor& editor, simplification_state& shared, function_ref<bool(const node&)> is_exact)
      : editor_(editor), shared_(shared), is_exact_(is_exact), constants_(editor), twins_(editor) {}

  void run() && {
    const auto is_exact = [&](node_id id) { return is_exact_(editor_.origin(id)); };
    if (shared_.options.spares_fusions && !editor_.known().input_sizes().empty())
      for (const node_id id : fusable_finder(editor_).run())
        if (id != node_id::none) editor_.keep_as_it_is(id);
    constant_folder folder(editor_, shared_.room, is_exact);
    bool has_settled = false;
    for (std::size_t round = 0; round < limits::nesting && !has_settled && !shared_.has_given_up; ++round) {
      if (shared_.allows(folding_step.name)) shared_.count(folding_step.name, folder.run());
      const std::size_t earlier = editor_.edits();
      shared_.has_given_up = !editor_.work_through([&](node& op) {
        roundings_.is_exact = is_exact(editor_.visited());
        visit(op);
      });
      has_settled = editor_.edits() == earlier && !rebuild_sizes();
    }
    shared_.has_given_up = shared_.has_given_up || !has_settled;
    simplify_subgraphs();
    shared_.withheld += roundings_.withheld.size();
  }

 private:
  void visit(node& op) {
    if (shared_.allows(sharing_step.name)) shared_.count(sharing_step.name, constants_.share(op));
    if (editor_.is_pure(editor_.visited()) && shared_.allows(merging_step.name) && twins_.merge(op))
      return shared_.count(merging_step.name, 1);
    if (!is_rewritable(editor_) || editor_.is_renaming(op)) return;
    const schema& decl = *editor_.operator_of(editor_.visited()).decl;
    for (const named_rewrite* row : rewrites_for(decl))
      if (try_rewrite(editor_, *row, roundings_)) return shared_.count(row->name, 1);
  }

  /// Those whose root may be of the visited node's operator.
  [[nodiscard]] const std::vector<const named_rewrite*>& rewrites_for(const schema& decl) {
    const auto [entry, is_new] = shared_.by_operator.try_emplace(&decl);
    if (!is_new) return entry->second;
    for (const named_rewrite& row : shared_.rewrites)
      if (shared_.allows(row.name) && fits_operator(editor_, row.steps.data(), editor_.visited()))
        entry->second.push_back(&row);
    return entry->second;
  }

  [[nodiscard]] bool rebuild_sizes() {
    // Before opset 7, arithmetic does not broadcast as the builder needs.
    if (!shared_.allows(sizing_step.name) || !editor_.can_add_nodes() || editor_.opset() < 7) return false;
    const std::size_t saved = size_builder(editor_).run();
    shared_.count(sizing_step.name, saved);
    return saved > 0;
  }

  void simplify_subgraphs() {
    // There a subgraph could hold an integer neither as a Constant nor as an initializer.
    if (!initializers_are_overridable(editor_.known().source()) && editor_.opset() < 9) return;
    for (const node_id id : editor_.order()) {
      if (!has_subgraphs(editor_.at(id)) || editor_.has_new_subgraphs(id) || !editor_.is_alive(id)) continue;
      editor_.edit(id, [&](node& op) {
        for (attribute& entry : op.attributes)
          if (const auto* body = entry.value.get<graph>(); body != nullptr && !editor_.known().facts_in(*body).empty())
            simplify_subgraph(entry, *body);
      });
    }
  }

  void simplify_subgraph(attribute& entry, const graph& body) {
    const bool is_exact = is_exact_(editor_.origin(editor_.visited()));
    const auto like_owner = [&](const node&) { return is_exact; };
    graph_editor inner(editor_, body);
    graph_simplifier(inner, shared_, like_owner).run();
    const bool is_outdated = inner.outdates_analysis();
    graph simpler = inner.finish_graph();
    if (inner.edits() == 0 && simpler.nodes.size() == body.nodes.size() &&
        simpler.initializers.size() == body.initializers.size())
      return;
    const bool reads_less = captures(simpler).size() < captures(body).size();
    entry.value = std::move(simpler);
    editor_.touch_subgraphs();
    if (is_outdated || reads_less) editor_.outdate_analysis();
  }

  graph_editor& editor_;
  simplification_state& shared_;
  function_ref<bool(const node&)> is_exact_;
  rounding_policy roundings_;
  equal_constants constants_;
  common_nodes twins_;
};

}  // namespace graft::detail
