#pragma once

#include <boost/container/small_vector.hpp>
#include <graft/ir/attribute.hpp>
#include <graft/support/hash_index.hpp>
#include <graft/support/memo.hpp>
#include <graft/support/pool.hpp>
#include <set>

namespace graft {

/// A value of one graph. `none` stands for an optional port that is left out.
enum class value_id : std::uint32_t { none = ~0U };
/// A position in `graph::nodes`.
enum class node_id : std::uint32_t { none = ~0U };

[[nodiscard]] constexpr std::size_t to_index(value_id id) { return static_cast<std::size_t>(id); }
[[nodiscard]] constexpr std::size_t to_index(node_id id) { return static_cast<std::size_t>(id); }

using value_list = boost::container::small_vector<value_id, 4>;

/// What only a GE operator has.
struct ge_details {
  std::vector<shared_descriptor> inputs, outputs;
  std::vector<std::string> control_inputs;  // names of nodes that must run first
  std::vector<std::string> subgraphs;       // names in `model::subgraphs`
  std::vector<std::string> edge_spelling;   // the file's own list of edges, kept only where graft would write another
};

struct node {
  std::string type;
  value_list inputs{}, outputs{};
  attribute_list attributes{};
  std::string name{};
  std::string domain{};  // empty for ai.onnx; "ge" for every GE operator
  detail::boxed<ge_details> ge{};
  detail::boxed<std::string> overload{};  // tells functions of one name apart
  residue rest{};
};

struct declaration {
  value_id value = value_id::none;
  value_type type{};
  residue rest{};
};

struct initializer {
  value_id value = value_id::none;
  tensor data;
};

/// The names of a graph's values. A subgraph lists the outer values that it reads under their outer names.
class value_table {
 public:
  /// The value of this name, added if it is new. The empty name is `none`.
  value_id operator[](std::string_view name) {
    if (name.empty()) return value_id::none;
    const std::size_t hash = detail::hash_text(name);
    if (const value_id found = find(name, hash); found != value_id::none) return found;
    const auto added = static_cast<std::uint32_t>(names_.size());
    names_.push_back(letters_.copy(name));
    index_.insert(hash, added);
    return value_id{added};
  }

  /// A new value, named `hint` or else `hint` and a number.
  [[nodiscard]] value_id add_unique(std::string_view hint) {
    if (!hint.empty() && !is_taken(hint)) return (*this)[hint];
    std::string name = concat({hint, "_", ++suffix_});
    while (is_taken(name)) name = concat({hint, "_", ++suffix_});
    return (*this)[name];
  }

  /// Keeps `add_unique` from choosing this name.
  void avoid(std::string_view name) { avoided_.emplace(name); }
  /// Whether a value has this name, or it is avoided.
  [[nodiscard]] bool is_taken(std::string_view name) const {
    return find(name) != value_id::none || avoided_.contains(name);
  }

  [[nodiscard]] value_id find(std::string_view name) const { return find(name, detail::hash_text(name)); }
  [[nodiscard]] std::string_view name(value_id id) const {
    return id == value_id::none ? std::string_view() : names_[to_index(id)];
  }
  [[nodiscard]] std::size_t size() const { return names_.size(); }
  void reserve(std::size_t count) {
    names_.reserve(count);
    index_.reserve(count);
  }

 private:
  [[nodiscard]] value_id find(std::string_view name, std::size_t hash) const {
    return value_id{index_.find(hash, [&](std::uint32_t at) { return names_[at] == name; })};
  }

  detail::pool letters_;
  std::vector<std::string_view> names_;
  detail::hash_index index_;
  std::set<std::string, std::less<>> avoided_;
  std::size_t suffix_ = 0;
};

/// In a GE graph the inputs are the outputs of its Data nodes, and the outputs are the inputs of its NetOutput.
struct graph {
  std::string name;
  value_table values{};
  std::vector<node> nodes{};  // in any order
  std::vector<declaration> inputs{}, outputs{}, value_info{};
  std::vector<initializer> initializers{};
  std::vector<sparse_tensor> sparse_initializers{};
  std::vector<std::string> listed_inputs{},
      listed_outputs{};  // GE's own lists of `node:index`, which it may leave empty
  attribute_list attributes{};
  residue rest{};
  /// For `captures`, once the graph is in an attribute and cannot change.
  detail::memo<std::vector<std::string_view>> captured{};
};

/// A node's name, or that of its first output if it has none.
[[nodiscard]] inline std::string_view node_name(const graph& owner, const node& op) {
  return op.name.empty() && !op.outputs.empty() ? owner.values.name(op.outputs[0]) : op.name;
}

/// How messages name a node: `node 'attention/scores' (MatMul)`.
[[nodiscard]] inline std::string describe(const graph& owner, const node& op) {
  const bool by_output = op.name.empty() && !op.outputs.empty();
  return concat({by_output ? "the node of " : "node ", quote(node_name(owner, op)), " (", printable(op.type), ")"});
}

/// An error of the model that starts by naming `op`.
[[nodiscard, gnu::cold]] inline error failure_at(const graph& owner, const node& op, text_parts what) {
  return {describe(owner, op) + concat(what), error_kind::model, std::string(node_name(owner, op))};
}

/// Calls `visit` with each graph among the attributes of `op`.
template <std::invocable<const graph&> Visit> void for_each_subgraph(const node& op, Visit visit) {
  for (const attribute& entry : op.attributes) {
    if (const auto* one = entry.value.get<graph>()) visit(*one);
    if (const auto* many = entry.value.get<std::vector<graph>>()) std::ranges::for_each(*many, visit);
  }
}

[[nodiscard]] inline bool has_subgraphs(const node& op) {
  bool found = false;
  for_each_subgraph(op, [&](const graph&) { found = true; });
  return found;
}

}  // namespace graft
