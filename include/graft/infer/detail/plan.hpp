// The order in which a graph's nodes are visited, and what else can be worked out once, however often it runs.
#pragma once

#include <graft/infer/stored.hpp>
#include <graft/ir/order.hpp>

namespace graft::detail {

/// Most graphs are in order, define each value once and read nothing from outside. A plan starts out supposing so, and
/// checks each node just before its visit, which saves a trip through memory. The first surprise makes it `settle`.
class graph_plan {
 public:
  explicit graph_plan(const graph& body) : body_(&body), order_(body.nodes.size()), defined_(given_values(body)) {
    for (std::size_t k = 0; k < order_.size(); ++k) order_[k] = static_cast<node_id>(k);
  }

  [[nodiscard]] std::size_t size() const { return order_.size(); }
  [[nodiscard]] node_id operator[](std::size_t position) const { return order_[position]; }
  /// The names that the graph reads but does not define, once the plan has settled.
  [[nodiscard]] std::span<const std::string_view> captured() const { return captured_; }
  [[nodiscard]] std::vector<node_id> order() && { return std::move(order_); }

  /// Checks the node at this position, and notes what it defines. Call it for each position in turn, and for the one
  /// past the end. After false, the plan has to `settle`.
  [[nodiscard]] bool advance(std::size_t position) {
    if (settled_) return true;
    const auto is_defined = [&](value_id id) { return id != value_id::none && defined_[to_index(id)]; };
    if (position == size()) {
      const auto declared = [&](const declaration& port) { return is_defined(port.value); };
      return std::ranges::all_of(body_->inputs, declared) && std::ranges::all_of(body_->outputs, declared);
    }
    const node& op = body_->nodes[position];
    bool plain =
        !op.ge && std::ranges::all_of(op.inputs, [&](value_id id) { return id == value_id::none || is_defined(id); });
    for_each_subgraph(op, [&](const graph&) { plain = false; });
    for (const value_id output : op.outputs) {
      plain = plain && !is_defined(output);
      if (output != value_id::none) defined_[to_index(output)] = true;
    }
    return plain;
  }

  /// Sorts the nodes. Those that `advance` has accepted keep their places.
  result<> settle() {
    if (settled_) return {};
    const result<> defined = verify_definitions(*body_);
    result<std::vector<node_id>> order = defined ? topological_order(*body_) : defined.error();
    if (!order) return order.error();
    order_ = std::move(*order);
    captured_ = captures(*body_);
    settled_ = true;
    return {};
  }

  /// The type that the file stores for a value, or null.
  [[nodiscard]] const value_type* stored(value_id id) {
    if (stored_.empty()) stored_ = stored_types(*body_);
    return stored_[to_index(id)];
  }

 private:
  const graph* body_;
  std::vector<node_id> order_;
  std::vector<bool> defined_;
  std::vector<std::string_view> captured_;
  std::vector<const value_type*> stored_;
  bool settled_ = false;
};

}  // namespace graft::detail
