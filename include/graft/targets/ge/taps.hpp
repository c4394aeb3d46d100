// Windows that no GE operator has, as a gather: a table says which places of one dim each step reads.
#pragma once

#include <graft/targets/ge/terms.hpp>

namespace graft::ge {

class taps {
 public:
  /// `starts` has one int64 for each step, and `offsets` one for each cell of the window. A place may lie outside `x`.
  taps(builder c, term x, std::size_t axis, term starts, term offsets)
      : c_(c),
        axis_(axis),
        rank_(c.about(x).dims.size()),
        extent_(dim_of(c, x, axis)),
        places_(add(c, unsqueeze(c, starts, {1}), offsets)) {}

  /// The table, with a row for each step.
  [[nodiscard]] term places() const { return places_; }
  /// The dim of `read` that runs through one window.
  [[nodiscard]] std::int64_t cell_axis() const { return to_signed(axis_) + 1; }

  /// The windows of a tensor with the dims of `x`. A place outside reads the nearest edge.
  [[nodiscard]] term read(term x) const {
    c_.needs_positive(shape(c_.about(x).dims)[axis_]);
    const term last = squeeze(c_, shifted(c_, extent_, -1), {0});
    return gather(c_, x, emit<ClipByValue>(c_, {places_, c_.index(0), last}), to_signed(axis_));
  }
  /// As `read`, with `filler` outside.
  [[nodiscard]] term read(term x, double filler) const {
    return emit<SelectV2>(c_, {aligned(inside()), read(x), number(c_, filler, x)});
  }

  /// Which places lie inside `x`, and which before the end of its padding.
  [[nodiscard]] term inside() const {
    return emit<LogicalAnd>(c_, {emit<GreaterEqual>(c_, {places_, c_.index(0)}), emit<Less>(c_, {places_, extent_})});
  }
  [[nodiscard]] term within(term padding) const { return emit<Less>(c_, {places_, add(c_, extent_, padding)}); }

  /// A table like `places`, shaped to broadcast against the windows.
  [[nodiscard]] term aligned(term table) const { return unsqueeze(c_, table, math::count_up(2, rank_ - axis_ + 1)); }
  [[nodiscard]] term total(term windows) const { return reduce<ReduceSum>(c_, windows, {cell_axis()}, false); }

 private:
  builder c_;
  std::size_t axis_, rank_;
  term extent_, places_;
};

/// 0, `step`, ... with `count` elements, a list of one.
[[nodiscard]] inline term multiples(builder c, term count, std::int64_t step) {
  return step == 1 ? positions(c, count) : multiply(c, positions(c, count), c.index(step));
}

}  // namespace graft::ge
