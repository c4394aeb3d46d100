// All nodes that keep a model from streaming, and the largest part between them.
#pragma once

#include <graft/infer/analysis.hpp>

namespace graft::detail {

class stream_obstacles {
 public:
  explicit stream_obstacles(const graph& source) : source_(source), before_(source.values.size()) {}

  /// For each node in order, with the values whose elements it reads. `why` is set if it is an obstacle itself.
  void add(const node& op, const value_list& reads, const error* why, bool is_streamed) {
    std::set<std::size_t> earlier = before(reads);
    if (why != nullptr) {
      const auto number = to_index(std::ranges::find(causes_, why->message, &error::message) - causes_.begin());
      if (number == causes_.size() && number < most_listed) causes_.push_back(*why);
      earlier.insert(number);
    } else if (is_streamed) {
      part& own = parts_.try_emplace(earlier, part{&op, &op}).first->second;
      own.last = &op;
      ++own.nodes;
    }
    for (const value_id id : op.outputs)
      if (id != value_id::none) before_[to_index(id)] = earlier;
  }

  /// `first` with a line for each other obstacle that an output depends on, and one for the largest part.
  [[nodiscard]] error completed(error first) const {
    value_list outputs;
    for (const declaration& output : source_.outputs) outputs.push_back(output.value);
    const std::string own = first.message;
    for (const std::size_t number : before(outputs))
      if (number == most_listed || causes_[number].message != own)
        first.message += "\n" + (number == most_listed ? "and more" : causes_[number].message);
    const auto largest = std::ranges::max_element(parts_, {}, [](const auto& entry) { return entry.second.nodes; });
    if (largest != parts_.end() && largest->second.nodes > 1)
      first.message +=
          concat({"\nthe largest part that would stream has ", largest->second.nodes, " nodes, from ",
                  describe(source_, *largest->second.first), " to ", describe(source_, *largest->second.last)});
    return first;
  }

 private:
  static constexpr std::size_t most_listed = 64;

  /// The streamed nodes that follow the same obstacles.
  struct part {
    const node *first, *last;
    std::size_t nodes = 0;
  };

  [[nodiscard]] std::set<std::size_t> before(const value_list& values) const {
    std::set<std::size_t> out;
    for (const value_id id : values)
      if (id != value_id::none) out.insert(before_[to_index(id)].begin(), before_[to_index(id)].end());
    return out;
  }

  const graph& source_;
  std::vector<error> causes_;
  std::vector<std::set<std::size_t>> before_;  // by value, the causes that its elements depend on
  std::map<std::set<std::size_t>, part> parts_;
};

}  // namespace graft::detail
