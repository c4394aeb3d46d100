// Slicing through a whole graph.
//
// The pass goes through the nodes from the last to the first. By the time that it comes to a node, all readers of its
// outputs have said which parts they need. It asks the node's inferer what the box around those parts needs of the
// inputs. An inferer may ask for too much but never for too little, and a box only grows, so no needed element is
// missed.
//
// A box may be too large, since the pass does not see what a zero weight hides. An input that is read only for its
// shape is not needed. A dim that indices pick from, as in Gather, is needed whole. So is the input of a Dropout in
// training, since its mask is drawn at once.
#pragma once

#include <graft/infer/analysis.hpp>
#include <graft/ir/ge.hpp>
#include <graft/ir/order.hpp>
#include <graft/slice/inferer.hpp>

namespace graft {

/// What `wanted`, a part of output `port` of a node of the main graph, needs of that node's inputs.
[[nodiscard]] slice_answer slice_node(const analysis& known, const slicing_table& inferers, const node& op,
                                      std::size_t port, const region& wanted);

/// The axes along which a node can be cut. Each lists all the outputs that it runs through.
[[nodiscard]] std::vector<axis_description> axes_of(const analysis& known, const slicing_table& inferers,
                                                    const node& op);

/// For each value of the main graph, the part of it that is needed, or nothing if none of its elements is read.
class needs {
 public:
  explicit needs(std::size_t values) : parts_(values) {}

  [[nodiscard]] std::optional<region> operator[](value_id id) const;

  void add(value_id id, const region& part);

  /// The nodes at which a part of an output fell back to the whole of the inputs, the last one first.
  std::vector<node_id> fallbacks;

 private:
  std::vector<std::optional<std::vector<range>>> parts_;
};

/// What `wanted`, a part of `value`, needs of every value before it. Its ends may be formulas in the analysis' arena.
result<needs> slice(const analysis& known, const slicing_table& inferers, value_id value, const region& wanted);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/slice/slice.ipp>
#endif
