#pragma once

#include <graft/rewrite/rewrite.hpp>

namespace graft {

GRAFT_INLINE value_id rewrite_site::in(std::size_t port) const {
  return port < op_->inputs.size() ? op_->inputs[port] : value_id::none;
}

GRAFT_INLINE void rewrite_site::replace_with(value_id value) const {
  if (ok()) editor_->replace(op_->outputs[0], value);
}

GRAFT_INLINE void rewrite_site::become(std::string_view type, value_list inputs, attribute_list attributes) const {
  if (!ok()) return;
  editor_->insert({std::string(type), std::move(inputs), op_->outputs, std::move(attributes), op_->name});
  editor_->erase();
}

GRAFT_INLINE void detail::apply_rewrite(graph_editor& editor, void (*rule)(rewrite_site), const schema& decl,
                                        std::int64_t opset, node& op) {
  if (!editor.operator_of(op) || op.outputs.empty() || op.outputs[0] == value_id::none ||
      editor.about(op.outputs[0]).trusted)
    return;
  workspace& space = editor.known().space();
  std::vector<fact> inputs, outputs;
  for (const value_id id : op.inputs) inputs.push_back(space.refreshed(editor.about(id)));
  for (const value_id id : op.outputs) outputs.push_back(editor.about(id));
  call state{&space, &decl, opset, &op.attributes, inputs, outputs};
  const trial_scope rewriting(space);
  rule(rewrite_site(state, editor, op));
}

}  // namespace graft
