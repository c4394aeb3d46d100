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

namespace detail {

inline result<> check_cuts(const operator_shapes& op, const std::vector<cut>& cuts, const std::vector<shape>& ports,
                           const char* side) {
  if (cuts.empty()) return failure({op.name, ": the axis has no cut information for the ", side, "s"});
  for (const cut at : cuts) {
    if (at.port >= ports.size()) return failure({op.name, ": there is no ", side, " ", at.port});
    if (at.dim >= ports[at.port].size()) return failure({op.name, ": ", side, " ", at.port, " has no dim ", at.dim});
  }
  return {};
}

inline result<> check_output_slice(const operator_shapes& op, cut at, const data_slice& given) {
  const shape& dims = op.outputs[at.port];
  if (given.size() != dims.size())
    return failure(
        {op.name, ": expected a slice of ", dims.size(), " dims for output ", at.port, ", found ", given.size()});
  if (!given[at.dim]) return failure({op.name, ": output ", at.port, " has no range on its cut dim ", at.dim});
  for (std::size_t dim = 0; dim < given.size(); ++dim)
    if (dim != at.dim && given[dim])
      return failure({op.name, ": output ", at.port, " has a range on dim ", dim, ", which is not cut"});
  const range part = *given[at.dim];
  if (proved(part.begin < 0)) return failure({op.name, ": the range ", part, " is negative"});
  if (proved(part.end < part.begin)) return failure({op.name, ": the range ", part, " is reversed"});
  if (proved(part.end > dims[at.dim]))
    return failure({op.name, ": the range ", part, " is past the extent ", dims[at.dim], " of output ", at.port});
  return {};
}

}  // namespace detail

/// Takes one slice for each of the axis' output cuts, and gives one for each of its input cuts.
inline result<std::vector<data_slice>> infer_input_slices(const operator_shapes& op, const axis_description& along,
                                                          std::span<const data_slice> outputs) {
  if (result<> valid = detail::check_cuts(op, along.inputs, op.inputs, "input"); !valid) return valid.error();
  if (result<> valid = detail::check_cuts(op, along.outputs, op.outputs, "output"); !valid) return valid.error();
  if (outputs.size() != along.outputs.size())
    return failure(
        {op.name, ": expected ", along.outputs.size(), " output slices, one for each cut, found ", outputs.size()});
  std::optional<range> wanted;
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    if (result<> valid = detail::check_output_slice(op, along.outputs[k], outputs[k]); !valid) return valid.error();
    const range part = *outputs[k][along.outputs[k].dim];
    wanted = hull(wanted.value_or(part), part);
  }
  std::vector<data_slice> out;
  for (const cut at : along.inputs) {
    const expr extent = op.inputs[at.port][at.dim];
    range part = along.kind.input_range(*wanted, extent, along.geometry);
    if (out.size() < along.shifts.size())
      part = {part.begin + along.shifts[out.size()], part.end + along.shifts[out.size()]};
    if (!along.kind.overhangs) {
      const condition stretched = equal(extent, 1);
      part = {select(stretched, 0, part.begin), select(stretched, 1, part.end)};
      if (proved(part.end > extent))
        return failure({op.name, ": the range ", part, " is past the extent ", extent, " of input ", at.port});
    }
    out.emplace_back(op.inputs[at.port].size())[at.dim] = clip(part, extent);
  }
  return out;
}

}  // namespace graft
