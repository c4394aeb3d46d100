// The trait that says how a node is spelled at another opset, where its contract does not.
#pragma once

#include <graft/infer/context.hpp>
#include <graft/ir/sink.hpp>
#include <graft/registry/table.hpp>
#include <graft/registry/trait.hpp>

namespace graft {

/// The rule sees the node as it is at its own opset, and edits a copy. It calls `unsupported` where no node of the
/// operator would mean the same. The node is then written out by its definition.
class restating_context : public node_context {
 public:
  restating_context(call& state, node& copy, node_sink& out, bool& is_restated)
      : node_context(state), copy_(&copy), out_(&out), is_restated_(&is_restated) {}

  /// Takes the nodes that come before the copy.
  [[nodiscard]] node_sink& out() const { return *out_; }
  [[nodiscard]] std::int64_t target() const { return out_->opset(); }
  /// Whether only one of the two opsets is older than `change`.
  [[nodiscard]] bool crosses(std::int64_t change) const { return (opset() < change) != (target() < change); }

  [[nodiscard]] value_id in(std::size_t port) const {
    return port < copy_->inputs.size() ? copy_->inputs[port] : value_id::none;
  }
  /// The caller answers for its meaning.
  [[nodiscard]] node& copy() const {
    *is_restated_ = true;
    return *copy_;
  }
  void set_input(std::size_t port, value_id value) const {
    copy().inputs.resize(std::max(copy_->inputs.size(), port + 1), value_id::none);
    copy_->inputs[port] = value;
  }
  /// Puts another node in its place, with the same outputs.
  void become(node other) const {
    copy().type = std::move(other.type);
    copy_->inputs = std::move(other.inputs);
    copy_->attributes = std::move(other.attributes);
  }

 private:
  node* copy_;
  node_sink* out_;
  bool* is_restated_;
};

template <operator_type Op> using opset_context = operator_context<Op, restating_context>;

/// Specialize with `static void apply(opset_context<Op>)`.
template <class Op> struct opset_rule : unspecialized {};

struct opset_entry {
  void (*rule)(restating_context) = nullptr;

  template <operator_type Op> [[nodiscard]] static constexpr opset_entry of() {
    return {detail::erase_trait<opset_rule<Op>, opset_context<Op>, restating_context>()};
  }
};

}  // namespace graft
