// How a rewrite sees the node that it is applied to.
#pragma once

#include <graft/rewrite/detail/matching.hpp>
#include <graft/rewrite/emit.hpp>
#include <list>

namespace graft {

/// A node as a rewrite sees it: as in a rule, and with the graph around it.
class rewrite_site : public node_context {
 public:
  rewrite_site(call& state, graph_editor& editor, const node& op) : node_context(state), editor_(&editor), op_(&op) {}

  [[nodiscard]] graph_editor& editor() const { return *editor_; }
  [[nodiscard]] const node& self() const { return *op_; }
  [[nodiscard]] value_id in(std::size_t port) const {
    return port < op_->inputs.size() ? op_->inputs[port] : value_id::none;
  }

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

/// Whether the visited node has to keep its roundings, and the nodes for which that has held a rewrite back.
struct rounding_policy {
  bool is_exact = false;
  std::set<node_id> withheld{};
};

/// One way in which a matcher fits, and the calls that the rewrite has looked at.
struct match_state {
  const capture_list& captures;
  rounding_policy& roundings;
  edited_call root;
  std::list<edited_call> others{};
};
}  // namespace detail

/// The root of a match. Its edits do nothing once it, or a node that it has looked at, has met something unknown.
class match_site : public rewrite_site {
 public:
  match_site(detail::match_state& state, graph_editor& editor)
      : rewrite_site(state.root.state, editor, editor.at(editor.visited())), state_(&state) {}

  [[nodiscard]] const fact& about(value_id id) const { return editor().about(id); }
  /// Ask this last, and only if the rewrite changes the last bits of a result.
  [[nodiscard]] bool may_round() const;
  /// Whether the root has to keep every bit. Unlike `may_round`, this is not reported to the user.
  [[nodiscard]] bool is_exact() const { return state_->roundings.is_exact; }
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

  /// Output 0 of the root is this value.
  void replace_with(value_id value) const;
  /// The root becomes another node of ai.onnx, with the same name and outputs.
  void become(std::string_view type, value_list inputs, attribute_list attributes = {}) const;

  /// The root keeps its operator.
  void change(value_list inputs, attribute_list attributes) const;
  /// The root becomes a node of `Op`, an operator of ai.onnx.
  template <operator_type Op>
  void become(const std::type_identity_t<port_values<Op>>& inputs, settings<Op> attributes = {}) const {
    static_assert(Op::decl.domain.empty(), "graft: for an operator outside ai.onnx, use emit_into");
    if (!can_add<Op>()) return;
    node op = node_of<Op>(editor(), inputs, attributes);
    if (detail::check_opset(op, Op::decl, clauses_of<Op>(), editor().opset()))
      become(op.type, op.inputs, std::move(op.attributes));
  }
  /// Adds a node of `Op`, and gives its output.
  template <operator_type Op>
  [[nodiscard]] value_id add(const std::type_identity_t<port_values<Op>>& inputs, settings<Op> attributes = {}) const {
    return emit<Op>(editor(), inputs, attributes);
  }

 protected:
  [[nodiscard]] value_id captured(std::string_view name) const { return detail::captured(state_->captures, name); }
  [[nodiscard]] rewrite_site site_of(node_id id) const;

 private:
  [[nodiscard]] bool fits_steps(value_id id, std::span<const detail::match_step> steps) const;

  detail::match_state* state_;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/site.ipp>
#endif
