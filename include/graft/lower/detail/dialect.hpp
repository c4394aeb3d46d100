// What the lowering pass leaves to the dialect of its target: how constants, inputs, subgraphs and models are written.
#pragma once

#include <graft/ir/model.hpp>
#include <graft/lower/detail/draft.hpp>

namespace graft::detail {

/// Where the emitted operators of other domains than the target's end up.
enum class foreign_operators : std::uint8_t {
  stay,        // unless they come from an expansion
  are_lowered  // always, since the dialect has only its own
};

/// What a graph is to its caller. The result of a loop's test is no output of the loop.
enum class subgraph_role : std::uint8_t { body, loop_test };

/// The tensor without what only the source's format knows about it.
[[nodiscard]] inline tensor bare(const tensor& data) {
  const tensor_storage storage = data.source ? tensor_storage::external : tensor_storage::raw;
  return {data.type, data.dims, data.data, data.strings, storage, data.external, data.source};
}

/// A policy is given the `drafts` of the pass, and adds its nodes to `drafts::current`.
class dialect_policy {
 public:
  virtual ~dialect_policy() = default;

  [[nodiscard]] virtual foreign_operators foreigners() const = 0;
  /// An error if no tensor of the dialect can have this type.
  virtual result<> check_type(dtype type) const = 0;
  /// Notes that the result uses a domain at an opset, and gives the opset at which it imports that.
  virtual std::int64_t import(std::string_view domain, std::int64_t opset) = 0;

  /// `name` is that of a weight of the source, or else empty.
  virtual term constant(tensor data, std::string_view name) = 0;
  /// In a subgraph, `caller_port` is the input of the calling node that it stands for.
  virtual term input(const fact& inferred, std::string_view name, std::optional<std::int64_t> caller_port) = 0;
  /// A second term with the same elements.
  virtual term copy(term value) = 0;
  /// Adds what the dialect wants to know about a new node.
  virtual void complete(node& op, const schema& decl) = 0;
  /// Gives the copy of a node that is in the dialect already what only the dialect knows about it.
  virtual void inherit(node& /*copy*/, const node& /*original*/) const {}
  /// Whether a node has to have the outputs that nobody reads.
  [[nodiscard]] virtual bool needs_every_output() const { return false; }

  /// Whether a node can stand for an operator of the source, to be lowered later; and adding such a node.
  [[nodiscard]] virtual bool has_calls() const { return false; }
  virtual void add_call(std::string_view /*original*/, const terms& /*inputs*/, const terms& /*outputs*/,
                        const attribute_list& /*attributes*/) {}

  /// These two end the current draft. The first gives what stands for the subgraph in an attribute.
  [[nodiscard]] virtual graph finish_subgraph(std::string_view title, terms results, subgraph_role role) = 0;
  [[nodiscard]] virtual model finish_model(std::string_view title, const terms& results) = 0;
};

}  // namespace graft::detail
