// Following an axis through a graph.
#pragma once

#include <graft/slice/slice.hpp>

namespace graft {

/// A dim of a value of the main graph.
struct value_dim {
  value_id value = value_id::none;
  std::size_t dim = 0;
  friend auto operator<=>(value_dim, value_dim) = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct axis_trace {
  /// The dims that are the same axis as the first, forwards and backwards. A value may have several.
  std::vector<value_dim> dims;
  /// The nodes that read or make one of these dims, and do not pass it on.
  std::vector<node_id> ends;
};

/// The axes of all nodes of the main graph, for several traces. It refers to the analysis.
class axis_graph {
 public:
  axis_graph(const analysis& known, const slicing_table& inferers);

  [[nodiscard]] std::span<const axis_description> axes(node_id id) const { return axes_[to_index(id)]; }
  [[nodiscard]] axis_trace trace(value_dim start) const;

 private:
  const analysis& known_;
  std::vector<std::vector<axis_description>> axes_;  // by node
  std::vector<std::vector<node_id>> neighbours_;     // by value: its producer and its readers
};

/// Follows a dim along every axis whose pieces are concatenated, such as the height through convolutions.
[[nodiscard]] axis_trace trace_axis(const analysis& known, const slicing_table& inferers, value_id value,
                                    std::size_t dim);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/slice/trace.ipp>
#endif
