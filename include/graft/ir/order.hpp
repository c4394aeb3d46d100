// Who defines and who reads each value: the verifier and the topological sort.
#pragma once

#include <graft/ir/graph.hpp>
#include <unordered_map>

namespace graft {

/// For each value, the node that defines it, or `none`.
[[nodiscard]] std::vector<node_id> producers(const graph& source);

/// For each value, the nodes that read it, from inside their subgraphs too. Each is listed once.
[[nodiscard]] std::vector<std::vector<node_id>> readers(const graph& source);

/// For each value, whether it is an input or an initializer.
[[nodiscard]] std::vector<bool> given_values(const graph& source);

[[nodiscard]] std::vector<std::string_view> captures(const node& op);

/// The names that `source` reads but does not define, each once.
[[nodiscard]] std::vector<std::string_view> captures(const graph& source);

/// The values of `owner` that `op` reads, directly or from inside its subgraphs.
[[nodiscard]] value_list values_read(const graph& owner, const node& op);

/// The topological sort, of items that are numbered from 0. Each is placed after those that it depends on.
template <class Item> class dependency_order {
 public:
  explicit dependency_order(std::size_t count) : marks_(count) { order_.reserve(count); }

  /// Places `root` and all that it needs. `for_each_need(item, need)` calls `need` with each item that `item` depends
  /// on. The result is an item that depends on itself, if there is one.
  template <class ForEach> std::optional<Item> place(Item root, ForEach for_each_need) {
    std::optional<Item> cyclic;
    // The search has a stack of its own, since a graph may be deeper than the machine's.
    for (pending_.push_back(root); !pending_.empty();) {
      const Item here = pending_.back();
      if (mark_of(here) != mark::unseen) {
        if (std::exchange(mark_of(here), mark::placed) == mark::open) order_.push_back(here);
        pending_.pop_back();
        continue;
      }
      mark_of(here) = mark::open;
      for_each_need(here, [&](Item before) {
        if (mark_of(before) == mark::open && !cyclic) cyclic = here;
        if (mark_of(before) == mark::unseen) pending_.push_back(before);
      });
    }
    return cyclic;
  }

  [[nodiscard]] std::vector<Item> finish() && { return std::move(order_); }

 private:
  enum class mark : std::uint8_t { unseen, open, placed };
  [[nodiscard]] mark& mark_of(Item item) { return marks_[static_cast<std::size_t>(item)]; }

  std::vector<mark> marks_;
  std::vector<Item> order_, pending_;
};

/// The nodes, each after those that it depends on, and otherwise as they stand. A cycle is an error.
[[nodiscard]] result<std::vector<node_id>> topological_order(const graph& source);

/// Puts the nodes in topological order.
result<> sort_nodes(graph& target);

namespace detail {
result<> verify_definitions(const graph& source);
}  // namespace detail

/// Checks that every value is defined exactly once and that there is no cycle, in subgraphs too.
result<> verify(const graph& source);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/ir/order.ipp>
#endif
