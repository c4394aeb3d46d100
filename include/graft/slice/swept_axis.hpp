// What a piece reads and makes along one axis. Tiling, streaming and `check_operator` share this arithmetic.
//
// A piece can be run in two ways. It may be given exactly the padding that it needs, which is none inside the tensor.
// Or the operator pads it as it pads the whole. Its outputs next to an inner edge are then wrong, so it reads enough
// more that the wanted ones are right. The second way needs no attribute that depends on where the piece lies.
#pragma once

#include <graft/slice/kinds.hpp>
#include <graft/slice/piece.hpp>

namespace graft::detail {

/// One axis whose pieces are concatenated, with the extents of the whole.
struct swept_axis {
  axis_description along;
  expr input_extent, output_extent;

  /// Whether its kind is built in, and all its numbers are fixed.
  [[nodiscard]] bool is_regular() const;

  [[nodiscard]] axis_cycle cycle() const;

  /// The length of the row that an axis with shifts sweeps.
  [[nodiscard]] expr row_length() const;

  /// What a piece that pads as the whole does has to read for `wanted`. Either range may reach past the tensor, and
  /// then stands for its part inside. That part is not empty unless the one of `wanted` is.
  [[nodiscard]] range reads(range wanted) const;
  /// Whether such a piece may read this range, which depends on the strides.
  [[nodiscard]] bool is_aligned(range read) const;
  /// What it makes of an aligned range, right or wrong.
  [[nodiscard]] range makes(range read) const;

  struct step {
    range read, made;
    std::optional<margins> padding{};
  };
  /// Whether `padded_exactly` can be asked.
  [[nodiscard]] bool may_pad_exactly() const;
  /// For constant ranges, of a window that takes any padding. Both of the step's ranges lie inside the tensors.
  [[nodiscard]] step padded_exactly(range wanted) const;
  /// The same where it pads as the whole does.
  [[nodiscard]] step padded_as_whole(range wanted) const;

 private:
  [[nodiscard]] const window& sweep() const { return along.geometry.sweep; }
  /// Whether some window lies wholly in the padding.
  [[nodiscard]] bool pads_past_reach() const;
  [[nodiscard]] expr aligned_end(expr end) const;
};

}  // namespace graft::detail

#ifndef GRAFT_COMPILED
#include <graft/slice/swept_axis.ipp>
#endif
