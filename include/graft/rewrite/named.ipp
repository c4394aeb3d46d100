#pragma once

#include <graft/rewrite/named.hpp>

namespace graft {

GRAFT_INLINE bool detail::try_rewrite(graph_editor& editor, const named_rewrite& rewrite) {
  const node_id id = editor.visited();
  const auto act = [&](const capture_list& captures) {
    const std::size_t earlier = editor.edits();
    match_state state{captures, {editor, id}};
    const trial_scope rewriting(editor.known().space());
    rewrite.apply(match_site(state, editor));
    return editor.edits() != earlier;
  };
  return match_search(editor, act).run(rewrite.steps, editor.at(id).outputs[0]);
}

}  // namespace graft
