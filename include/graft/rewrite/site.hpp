// How a rewrite sees the node that it is applied to.
#pragma once

#include <graft/rewrite/detail/matching.hpp>
#include <list>

namespace graft {

/// A node as a rewrite sees it: as in a rule, and with the graph around it.
class rewrite_site : public node_context {
 public:
  rewrite_site(call& state, graph_editor& editor, const node& op) : node_context(state), editor_(&editor), op_(&op) {}

  [[nodiscard]] graph_editor& editor() const { return *editor_; }
  [[nodiscard]] const node& self() const { return *op_; }
  [[nodiscard]] value_id in(std::size_t port) const;

  /// Output 0 is this value. Like every edit here, it does nothing once the site has met something unknown.
  void replace_with(value_id value) const;

  /// The node becomes another of ai.onnx, with the same name and outputs.
  void become(std::string_view type, value_list inputs, attribute_list attributes = {}) const;

 private:
  graph_editor* editor_;
  const node* op_;
};

template <operator_type Op> using rewrite_context = operator_context<Op, rewrite_site>;

namespace detail {
/// A `call` of a node under edit, with the facts that it points to.
struct edited_call {
  edited_call(const graph_editor& editor, node_id id);
  edited_call(const edited_call&) = delete;
  edited_call& operator=(const edited_call&) = delete;
  ~edited_call() = default;

  boost::container::small_vector<fact, 4> inputs, outputs;
  call state;
};

/// One way in which a matcher fits, and the calls that the rewrite has looked at.
struct match_state {
  const capture_list& captures;
  edited_call root;
  std::list<edited_call> others{};
};
}  // namespace detail

/// An attribute of `Op`, whose name is checked while compiling.
template <operator_type Op> struct attribute_of {
  attribute_key<Op, void> key;
  attribute_value value;
};

/// The root of a match. Its edits do nothing once it, or a node that it has looked at, has met something unknown.
class match_site : public rewrite_site {
 public:
  match_site(detail::match_state& state, graph_editor& editor)
      : rewrite_site(state.root.state, editor, editor.at(editor.visited())), state_(&state) {}

  [[nodiscard]] const fact& about(value_id id) const { return editor().about(id); }
  /// Ask this last, and only if the rewrite changes the last bits of a result.
  [[nodiscard]] bool may_round() const;
  [[nodiscard]] bool is_sound() const;

  /// The node that computes a value, if it is of `Op`.
  template <operator_type Op> [[nodiscard]] std::optional<rewrite_context<Op>> producer(value_id id) const {
    return node_as<Op>(editor().producer_id(id));
  }
  template <operator_type Op> [[nodiscard]] std::optional<rewrite_context<Op>> node_as(node_id id) const {
    return editor().applies(id, Op::decl) ? std::optional(rewrite_context<Op>(site_of(id))) : std::nullopt;
  }
  /// Whether the root is of `Op`.
  template <operator_type Op> [[nodiscard]] bool is() const { return editor().applies(editor().visited(), Op::decl); }
  /// Whether the model's opset has `Op`, and the analysis knows it.
  template <operator_type Op> [[nodiscard]] bool can_add() const {
    return editor().can_add_nodes() && Op::decl.opsets.contains(editor().opset()) &&
           editor().rules().find("", Op::decl.name, editor().opset());
  }
  /// Whether another matcher fits a value.
  template <class Op, std::size_t Size> [[nodiscard]] bool fits(value_id id, const matcher<Op, Size>& wanted) const {
    return fits_steps(id, wanted.steps);
  }

  void replace_with(value_id value) const;
  void become(std::string_view type, value_list inputs, attribute_list attributes = {}) const;

  /// The root becomes a node of `Op`, an operator of ai.onnx.
  template <operator_type Op>
  void become(value_list inputs, std::initializer_list<attribute_of<Op>> attributes = {}) const {
    if (can_add<Op>()) become(Op::decl.name, std::move(inputs), listed(attributes));
  }
  /// Adds a node of `Op`, an operator of ai.onnx, and gives its output.
  template <operator_type Op>
  [[nodiscard]] value_id add(const value_list& inputs, std::initializer_list<attribute_of<Op>> attributes = {}) const {
    return editor().add(Op::decl.name, inputs, listed(attributes));
  }

 protected:
  [[nodiscard]] value_id captured(std::string_view name) const { return detail::captured(state_->captures, name); }
  [[nodiscard]] rewrite_site site_of(node_id id) const;

 private:
  template <class Op> [[nodiscard]] static attribute_list listed(std::initializer_list<attribute_of<Op>> attributes) {
    static_assert(Op::decl.domain.empty(), "graft: for an operator outside ai.onnx, use graph_editor::insert");
    attribute_list out;
    for (const attribute_of<Op>& entry : attributes) out.set(Op::decl.attributes[entry.key.index].name, entry.value);
    return out;
  }
  [[nodiscard]] bool fits_steps(value_id id, std::span<const detail::match_step> steps) const;

  detail::match_state* state_;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/site.ipp>
#endif
