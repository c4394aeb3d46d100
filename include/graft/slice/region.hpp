#pragma once

#include <graft/infer/fact.hpp>
#include <graft/slice/detail/clamped.hpp>

namespace graft {

/// The positions from `begin` up to, but without, `end`.
struct range {
  expr begin, end;

  [[nodiscard]] expr size() const { return end - begin; }
  [[nodiscard]] bool known() const { return begin.known() && end.known(); }
  [[nodiscard]] bool proved_empty() const { return proved(end <= begin); }
  /// Whether the two have the same formulas.
  friend bool operator==(const range& a, const range& b) {
    return identical(a.begin, b.begin) && identical(a.end, b.end);
  }
};

/// A box in a tensor: one range for each dim.
using region = fixed_vector<range, limits::rank>;

/// The least range that holds both.
[[nodiscard]] inline range hull(range a, range b) {
  return {detail::looser(a.begin, b.begin, expr_kind::max), detail::looser(a.end, b.end, expr_kind::min)};
}

/// The part of `wanted` that lies inside a dim of this extent. An end that is unknown becomes the dim's own.
[[nodiscard]] inline range clip(range wanted, expr extent) {
  const range out{detail::clamped(wanted.begin, 0, expr_kind::max),
                  detail::clamped(wanted.end, extent, expr_kind::min)};
  return {out.begin.known() ? out.begin : 0, out.end.known() ? out.end : extent};
}

[[nodiscard]] inline region whole(std::span<const expr> dims) {
  region out;
  for (const expr dim : dims) out.push_back({0, dim});
  return out;
}

[[nodiscard]] inline std::string to_string(range part) { return concat({part.begin, ":", part.end}); }
[[nodiscard]] inline std::string to_string(const region& box) { return "[" + join(box) + "]"; }

}  // namespace graft
