// The graphs of a lowered model while they grow. Terms are numbered across all of them and named late, so that the one
// which turns out to be a node's output can take that output's name.
#pragma once

#include <deque>
#include <graft/infer/namesakes.hpp>
#include <graft/lower/builder.hpp>
#include <unordered_map>

namespace graft::detail {

class name_pool {
 public:
  /// The result is the pool's own copy, as that of `unique` is.
  std::string_view reserve(std::string_view name) { return taken_.name(taken_[name]); }
  void make_room(std::size_t count) { taken_.reserve(count); }
  [[nodiscard]] std::string_view unique(std::string_view wanted) { return taken_.name(taken_.add_unique(wanted)); }

 private:
  value_table taken_;
};

/// Dims that one node needs to be equal, or to broadcast.
struct dim_meeting {
  std::vector<expr> sizes{};
  bool broadcasts = false;
};

/// Its nodes hold terms in place of value ids.
struct draft {
  std::vector<node> nodes{};
  std::vector<initializer> weights{};
  terms inputs{};
  constant_pool<term> small_constants{};
  std::vector<dim_meeting> meetings{};
};

[[nodiscard]] constexpr value_id as_id(term value) { return static_cast<value_id>(value); }
[[nodiscard]] constexpr term as_term(value_id id) { return static_cast<term>(id); }

class drafts {
 public:
  explicit drafts(const analysis& known) : known_(known) {}

  name_pool value_names, node_names, graph_names;
  draft* current = nullptr;

  [[nodiscard]] const fact& about(term value) const { return value == term::none ? absent : entry_of(value).inferred; }
  void learn(term value, const fact& inferred) { entry_of(value).inferred = inferred; }
  /// A fact as a file shows it, where dims go by the names that the source gives them.
  [[nodiscard]] fact shown(fact inferred) const {
    if (known_.bound_inputs().namesakes.empty()) return inferred;
    const std::span<expr> dims = known_.space().keep(inferred.dims);
    for (expr& dim : dims) dim = shown_dim(known_, dim);
    inferred.dims = dims;
    return inferred;
  }
  /// What holds of a term at the sizes that a report covers, or null. A file may show it, but nothing computes with it.
  [[nodiscard]] const fact* usual(term value) const { return entry_of(value).usual; }
  void set_usual(term value, const fact& usual) { entry_of(value).usual = &usual; }
  [[nodiscard]] bool is_named(term value) const { return !entry_of(value).name.empty(); }
  /// The text has to outlive the drafts.
  void name(term value, std::string_view text) { entry_of(value).name = text; }
  [[nodiscard]] std::size_t term_count() const { return entries_.size(); }

  term make(const fact& inferred) {
    entries_.push_back({inferred});
    return static_cast<term>(entries_.size() - 1);
  }
  term make_constant(workspace& space, const tensor& data) {
    return make(space.constant_of(tensors_.emplace_back(data)));
  }
  term make_input(const fact& inferred, std::string_view text) {
    const term value = current->inputs.emplace_back(make(inferred));
    name(value, text);
    return value;
  }

  node& append(std::string_view domain, std::string_view type, const terms& inputs, const terms& outputs,
               attribute_list attributes) {
    node& op =
        current->nodes.emplace_back(node{std::string(type), {}, {}, std::move(attributes), {}, std::string(domain)});
    for (const term value : inputs) op.inputs.push_back(as_id(value));
    for (const term value : outputs) op.outputs.push_back(as_id(value));
    return op;
  }

  /// Names what has no name yet, and turns the terms into values of the graph. Its ports are left to the caller.
  [[nodiscard]] graph to_graph(draft done, std::string_view title) {
    graph out{.name = std::string(title), .nodes = std::move(done.nodes), .initializers = std::move(done.weights)};
    ++graphs_;
    out.values.reserve(out.nodes.size() + out.initializers.size());
    for (node& op : out.nodes) {
      if (op.name.empty()) op.name = node_names.unique(concat({title, "/", op.type}));
      for (std::size_t k = 0; k < op.outputs.size(); ++k)
        if (op.outputs[k] != value_id::none && !is_named(as_term(op.outputs[k])))
          name(as_term(op.outputs[k]), value_names.unique(concat({op.name, ":", k})));
      for (value_id& id : op.inputs) id = value_in(out, as_term(id));
      for (value_id& id : op.outputs) id = value_in(out, as_term(id));
    }
    for (initializer& weight : out.initializers) weight.value = value_in(out, as_term(weight.value));
    return out;
  }

  /// `owner` is the graph that `to_graph` has made last.
  [[nodiscard]] value_id value_in(graph& owner, term value) {
    if (value == term::none) return value_id::none;
    entry& own = entry_of(value);
    if (own.name.empty()) own.name = value_names.unique("constant");
    if (own.graph_number != graphs_) own.id = owner.values[own.name];
    own.graph_number = graphs_;
    return own.id;
  }

 private:
  struct entry {
    fact inferred;
    std::string_view name{};
    const fact* usual = nullptr;
    // Its value in the last graph that has it, which spares looking up its name for each reader.
    std::uint32_t graph_number = 0;
    value_id id = value_id::none;
  };

  [[nodiscard]] entry& entry_of(term value) { return entries_[static_cast<std::size_t>(value)]; }
  [[nodiscard]] const entry& entry_of(term value) const { return entries_[static_cast<std::size_t>(value)]; }

  static constexpr fact absent{.kind = value_kind::absent};
  const analysis& known_;
  std::deque<entry> entries_;
  std::deque<tensor> tensors_;  // which facts point to
  std::uint32_t graphs_ = 0;
};

}  // namespace graft::detail
