// GE's conventions for the boundary of a graph, for calls and for strings.
#pragma once

#include <charconv>
#include <graft/ir/model.hpp>
#include <map>

namespace graft {

/// On a subgraph's Data, the input of the calling operator; on the inputs of its NetOutput, the output.
inline constexpr std::string_view parent_index_attribute = "_parent_node_index";

[[nodiscard]] inline bool is_ge_input(const node& op) {
  return op.ge && (op.type == "Data" || op.type == "RefData") && !op.outputs.empty() && op.outputs[0] != value_id::none;
}
[[nodiscard]] inline bool is_ge_output(const node& op) { return op.ge && op.type == "NetOutput"; }

/// On a PartitionedCall that stands for an operator of another dialect: `domain::opset::type`.
inline constexpr std::string_view original_type_attribute = "original_type";

struct operator_name {
  std::string_view domain, type;
  std::optional<std::int64_t> opset;
};

[[nodiscard]] inline const std::string* original_type(const node& op) {
  return op.ge && op.type == "PartitionedCall" && op.ge->subgraphs.empty()
             ? op.attributes.get<std::string>(original_type_attribute)
             : nullptr;
}

/// The operator that a node applies, or that it stands for.
[[nodiscard]] operator_name identify(const node& op, std::span<const opset_import> imports);

namespace detail {
/// The attributes that GE and its parsers put on nodes of any type, besides those that start with `_`.
[[nodiscard]] inline bool is_ge_bookkeeping(std::string_view attribute) {
  constexpr auto names =
      std::to_array<std::string_view>({original_type_attribute, "is_input_const", "is_last_node", "OUTPUT_IS_VAR",
                                       "OwnerGraphIsUnknown", "resize_original_type"});
  return std::ranges::find(names, attribute) != names.end();
}

/// For an input of a GE subgraph, the input of the calling node that it stands for; otherwise null.
[[nodiscard]] inline const std::int64_t* caller_port(const node& op) {
  return is_ge_input(op) ? op.attributes.get<std::int64_t>(parent_index_attribute) : nullptr;
}

/// A GE node holds only the names of its subgraphs, and the model holds the graphs. This refers to the model.
class ge_subgraph_index {
 public:
  explicit ge_subgraph_index(const model& source) {
    for (const graph& part : source.subgraphs) by_name_[part.name] = &part;
  }

  /// Null if the node has no subgraph at this position.
  [[nodiscard]] const graph* of(const node& op, std::size_t position) const {
    if (!op.ge || position >= op.ge->subgraphs.size()) return nullptr;
    const auto found = by_name_.find(op.ge->subgraphs[position]);
    return found != by_name_.end() ? found->second : nullptr;
  }

 private:
  std::map<std::string_view, const graph*> by_name_;
};
}  // namespace detail

/// GE's form of a string tensor: an offset and a length for each string, then the strings, each ending in NUL.
[[nodiscard]] std::string pack_ge_strings(const std::vector<std::string>& strings);

/// Stops at the first string that the bytes do not hold.
[[nodiscard]] std::vector<std::string> unpack_ge_strings(std::string_view bytes, std::size_t count);

/// The type that a descriptor states. A symbolic dim is named by its formula.
[[nodiscard]] value_type to_value_type(const descriptor& port);

/// Sets the inputs and outputs of a GE graph from its Data and NetOutput operators.
void declare_ge_boundary(graph& target);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/ir/ge.ipp>
#endif
