// The nodes of a graph under edit, with the producer and the readers of every value.
//
// Counts of readers are exact after each `collect`, which retires the pure nodes that nothing reads. A retired node
// comes back if it is read again, so an edit may use any value that was ever defined. Nodes are in no order while they
// are edited; `order` finds one that is close to the source's.
#pragma once

#include <graft/infer/rules.hpp>
#include <graft/ir/order.hpp>
#include <memory>
#include <optional>

namespace graft::detail {

enum class node_life : std::uint8_t { alive, retired, erased };

struct live_node {
  node op;
  inference_table::row row{};
  node_id origin = node_id::none;  // the node of the source in whose place it stands
  value_list linked{};             // the values that count it as a reader: its inputs, then what its subgraphs read
  node_life life = node_life::alive;
  bool is_pure = false;
  bool is_kept = false;            // from all rewrites, to which its operator is therefore unknown
  bool restores_name = false;      // an Identity that gives a replaced value its name back
  bool has_new_subgraphs = false;  // of which the analysis knows nothing
};

struct live_value {
  static constexpr std::uint32_t no_reading = ~0U;
  const fact* inferred = nullptr;  // unless the analysis has it
  value_id replacement = value_id::none;
  node_id producer = node_id::none;
  std::uint32_t uses = 0, last_reading = no_reading;
  bool is_output = false, is_captured = false;
};

class live_graph {
 public:
  void reserve_values(std::size_t count) { values_.resize(std::max(values_.size(), count)); }

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] live_node& operator[](node_id id) { return *nodes_[to_index(id)]; }
  [[nodiscard]] const live_node& operator[](node_id id) const { return *nodes_[to_index(id)]; }
  [[nodiscard]] live_value& operator[](value_id id) { return values_[to_index(id)]; }
  [[nodiscard]] const live_value& operator[](value_id id) const { return values_[to_index(id)]; }

  /// What stands for `id` after all replacements.
  [[nodiscard]] value_id current(value_id id) const {
    while (id != value_id::none && (*this)[id].replacement != value_id::none) id = (*this)[id].replacement;
    return id;
  }

  /// The node counts as a reader only after `link`.
  node_id add(live_node added) {
    order_.reset();
    nodes_.push_back(std::make_unique<live_node>(std::move(added)));
    return static_cast<node_id>(nodes_.size() - 1);
  }

  /// Brings the counts up to date with the node's ports, and with the values that its subgraphs read.
  void link(node_id id, const value_list& captured) {
    order_.reset();
    live_node& entry = (*this)[id];
    for (const value_id output : entry.op.outputs)
      if (output != value_id::none) (*this)[output].producer = id;
    for (const value_id input : entry.linked) release(input);
    entry.linked = entry.op.inputs;
    entry.linked.insert(entry.linked.end(), captured.begin(), captured.end());
    read_inputs(id);
    maybe_unread_.push_back(id);
  }

  void erase(node_id id) {
    if (std::exchange((*this)[id].life, node_life::erased) != node_life::alive) return;
    order_.reset();
    for (const value_id input : (*this)[id].linked) release(input);
  }

  /// Makes the nodes that have `old` as an input read `with`. Subgraphs and outputs go by the name, and stay.
  void redirect(value_id old, value_id with) {
    order_.reset();
    (*this)[old].replacement = with;
    for (const reading at : readings_of(old)) {
      live_node& reader = (*this)[at.reader];
      if (at.port >= reader.op.inputs.size() || reader.linked[at.port] != old) continue;
      reader.linked[at.port] = with;
      if (reader.op.inputs[at.port] == old) reader.op.inputs[at.port] = with;
      note_reading(at.reader, at.port);
      release(old);
    }
    revive_pending();
  }

  /// Each once, the earliest first.
  [[nodiscard]] std::vector<node_id> readers(value_id id) const {
    std::vector<node_id> out;
    for (const reading at : readings_of(id)) out.push_back(at.reader);
    std::sort(out.begin(), out.end());
    out.erase(std::unique(out.begin(), out.end()), out.end());
    return out;
  }

  void collect() {
    while (!maybe_unread_.empty()) {
      live_node& entry = (*this)[maybe_unread_.back()];
      maybe_unread_.pop_back();
      const auto is_read = [&](value_id output) { return output != value_id::none && (*this)[output].uses > 0; };
      if (entry.life != node_life::alive || !entry.is_pure || std::ranges::any_of(entry.op.outputs, is_read)) continue;
      order_.reset();
      entry.life = node_life::retired;
      for (const value_id input : entry.linked) release(input);
    }
  }

  /// The living nodes, each after its producers. `sources` is the number of nodes that came first, in their order.
  [[nodiscard]] std::vector<node_id> order(std::size_t sources) const {
    if (!order_) order_ = sorted(sources);
    return *order_;
  }

 private:
  /// The readings of one value form a list. One that no longer holds stays in it, and is passed over.
  struct reading {
    node_id reader;
    std::uint32_t port, earlier;
  };

  [[nodiscard]] std::vector<reading> readings_of(value_id id) const {
    std::vector<reading> out;
    for (std::uint32_t at = (*this)[id].last_reading; at != live_value::no_reading; at = readings_[at].earlier) {
      const live_node& reader = (*this)[readings_[at].reader];
      const std::size_t port = readings_[at].port;
      if (reader.life == node_life::alive && port < reader.linked.size() && reader.linked[port] == id)
        out.push_back(readings_[at]);
    }
    return out;
  }

  void note_reading(node_id reader, std::size_t port) {
    const value_id id = (*this)[reader].linked[port];
    if (id == value_id::none) return;
    live_value& value = (*this)[id];
    ++value.uses;
    readings_.push_back({reader, static_cast<std::uint32_t>(port), value.last_reading});
    value.last_reading = static_cast<std::uint32_t>(readings_.size() - 1);
    if (value.uses > 1 || value.producer == node_id::none || (*this)[value.producer].life != node_life::retired) return;
    (*this)[value.producer].life = node_life::alive;
    revived_.push_back(value.producer);
  }

  void read_inputs(node_id id) {
    revived_.push_back(id);
    revive_pending();
  }

  void revive_pending() {
    while (!revived_.empty()) {
      const node_id id = revived_.back();
      revived_.pop_back();
      live_node& entry = (*this)[id];
      for (std::size_t port = 0; port < entry.linked.size(); ++port) {
        if (port < entry.op.inputs.size()) entry.linked[port] = entry.op.inputs[port] = current(entry.op.inputs[port]);
        note_reading(id, port);
      }
    }
  }

  void release(value_id id) {
    if (id != value_id::none && --(*this)[id].uses == 0 && (*this)[id].producer != node_id::none)
      maybe_unread_.push_back((*this)[id].producer);
  }

  [[nodiscard]] std::vector<node_id> sorted(std::size_t sources) const {
    const auto is_alive = [&](node_id id) { return id != node_id::none && (*this)[id].life == node_life::alive; };
    const auto for_each_need = [&](node_id id, auto need) {
      for (const value_id input : (*this)[id].linked)
        if (input != value_id::none && is_alive((*this)[input].producer)) need((*this)[input].producer);
    };
    std::vector<std::pair<node_id, node_id>> added;  // with the origin that each goes before
    for (std::size_t k = sources; k < size(); ++k)
      if (const auto id = static_cast<node_id>(k); is_alive(id)) added.emplace_back((*this)[id].origin, id);
    std::ranges::sort(added);
    dependency_order<node_id> order(size());
    std::size_t next = 0;
    const auto place_sources_before = [&](std::size_t end) {
      for (; next < std::min(end, sources); ++next)
        if (is_alive(static_cast<node_id>(next))) order.place(static_cast<node_id>(next), for_each_need);
    };
    for (const auto& [origin, id] : added) {
      place_sources_before(to_index(origin));
      order.place(id, for_each_need);
    }
    place_sources_before(sources);
    return std::move(order).finish();
  }

  std::vector<std::unique_ptr<live_node>> nodes_;  // so that a visitor's node stays where it is
  std::vector<live_value> values_;
  std::vector<reading> readings_;
  std::vector<node_id> maybe_unread_, revived_;
  mutable std::optional<std::vector<node_id>> order_;  // until the next change, since most sweeps make none
};

}  // namespace graft::detail
