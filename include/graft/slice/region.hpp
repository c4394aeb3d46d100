#pragma once

#include <graft/infer/fact.hpp>

namespace graft {

/// The positions from `begin` up to, but without, `end`.
struct range {
  expr begin, end;

  [[nodiscard]] expr size() const { return end - begin; }
  [[nodiscard]] bool known() const { return begin.known() && end.known(); }
  [[nodiscard]] bool proved_empty() const { return proved(end <= begin); }
  friend bool operator==(const range&, const range&) = default;
};

/// A box in a tensor: one range for each dim.
using region = fixed_vector<range, limits::rank>;

/// The least range that holds both.
[[nodiscard]] range hull(range a, range b);

/// The part of `wanted` that lies inside a dim of this extent. An end that is unknown becomes the dim's own.
[[nodiscard]] range clip(range wanted, expr extent);

[[nodiscard]] region whole(std::span<const expr> dims);

[[nodiscard]] inline std::string to_string(range part) { return concat({part.begin, ":", part.end}); }
[[nodiscard]] inline std::string to_string(const region& box) { return "[" + join(box) + "]"; }

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/slice/region.ipp>
#endif
