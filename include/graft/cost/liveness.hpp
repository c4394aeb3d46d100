// How many bytes each value takes, and for how long, when the nodes of a graph run one after the other.
//
// A value lives from the node that makes it to its last reader, and an output to the end. So the memory at a node is a
// running sum, to which each value adds its bytes where it is made, and from which it takes them after its last use.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/ir/order.hpp>

namespace graft {

/// Unknown unless the type is known and every size is exact.
[[nodiscard]] expr bytes_of(const fact& inferred);

enum class value_role : std::uint8_t {
  constant,  // it depends on no input
  input,
  intermediate,
  output,
  /// A real inside a *quantized group*: an operator between nodes that dequantize its inputs and one that quantizes its
  /// output. A runtime runs the group as one operator, on the stored integers.
  unstored
};

struct lifetime {
  value_role role = value_role::constant;
  expr bytes{};
  /// The positions in `liveness::order` of the first and the last node that need its memory.
  std::size_t born = 0, last_use = 0;
};

class liveness {
 public:
  /// Of the main graph.
  explicit liveness(const analysis& known);
  /// Of a subgraph, or of the body of a function. The analysis must have kept its facts.
  liveness(const analysis& known, const graph& body);

  [[nodiscard]] std::span<const node_id> order() const { return order_; }
  [[nodiscard]] const lifetime& operator[](value_id id) const { return values_[to_index(id)]; }

  /// For each position in `order`, the bytes of the values in this role that are alive while the node runs. Values of
  /// unknown size are left out.
  [[nodiscard]] std::vector<expr> alive(value_role role) const;
  /// The intermediates and the outputs whose size is unknown, in the order in which they are computed.
  [[nodiscard]] const std::vector<value_id>& unknown() const { return unknown_; }

 private:
  void follow(const analysis& known, const graph& body, function_ref<const fact&(value_id)> about);
  void find_quantized_groups(const analysis& known, const graph& body, function_ref<const fact&(value_id)> about);

  std::vector<node_id> order_;
  std::vector<lifetime> values_;
  std::vector<value_id> unknown_;
};

namespace detail {
/// Whether a node that quantizes or dequantizes has one constant scale and zero point for its whole tensor.
[[nodiscard]] bool has_one_scale(const node& op, function_ref<const fact&(value_id)> about);
}  // namespace detail

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/cost/liveness.ipp>
#endif
