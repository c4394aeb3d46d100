// From slices of an operator's outputs to slices of its inputs, along one described axis.
#pragma once

#include <graft/slice/kinds.hpp>

namespace graft {

/// A range for each dim that is cut.
using data_slice = std::vector<std::optional<range>>;

/// The name is for messages.
struct operator_shapes {
  std::string name;
  std::vector<shape> inputs, outputs;
};

/// Takes one slice for each of the axis' output cuts, and gives one for each of its input cuts.
result<std::vector<data_slice>> infer_input_slices(const operator_shapes& op, const axis_description& along,
                                                   std::span<const data_slice> outputs);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/slice/single.ipp>
#endif
