#pragma once

#include <graft/rewrite/site.hpp>

namespace graft {

GRAFT_INLINE detail::edited_call::edited_call(const graph_editor& editor, node_id id)
    : state{&editor.known().space(),
            editor.operator_of(id).decl,
            editor.opset_of(id),
            &editor.at(id).attributes,
            {},
            {}} {
  for (const value_id input : editor.at(id).inputs) inputs.push_back(state.space->refreshed(editor.about(input)));
  for (const value_id output : editor.at(id).outputs) outputs.push_back(state.space->refreshed(editor.about(output)));
  state.inputs = {inputs.data(), inputs.size()};
  state.outputs = {outputs.data(), outputs.size()};
}

GRAFT_INLINE bool match_site::may_round() const {
  // A few floats that are computed from sizes tend to end in a Floor or a Ceil, where the last bit decides a size.
  const bool is_size = !output(0).from_data && output(0).count().value_or(int64_max) <= to_signed(limits::rank);
  if (!is_sound() || is_size) return false;
  if (is_exact()) state_->roundings.withheld.insert(editor().visited());
  return !is_exact();
}

GRAFT_INLINE bool match_site::is_sound() const {
  const auto has_answered = [](const detail::edited_call& other) { return other.state.state == status::answered; };
  return ok() && std::ranges::all_of(state_->others, has_answered);
}

GRAFT_INLINE void match_site::replace_with(value_id value) const {
  if (is_sound()) editor().replace(self().outputs[0], value);
}

GRAFT_INLINE void match_site::become(std::string_view type, value_list inputs, attribute_list attributes) const {
  if (is_sound())
    editor().insert({std::string(type), std::move(inputs), self().outputs, std::move(attributes), self().name});
}

GRAFT_INLINE void match_site::change(value_list inputs, attribute_list attributes) const {
  node changed = self();
  changed.inputs = std::move(inputs);
  changed.attributes = std::move(attributes);
  if (is_sound()) editor().insert(std::move(changed));
}

GRAFT_INLINE rewrite_site match_site::site_of(node_id id) const {
  return {state_->others.emplace_back(editor(), id).state, editor(), editor().at(id)};
}

GRAFT_INLINE bool match_site::fits_steps(value_id id, std::span<const detail::match_step> steps) const {
  const auto accept = [](const detail::capture_list&) { return true; };
  return detail::match_search(editor(), accept).run(steps, id);
}

}  // namespace graft
