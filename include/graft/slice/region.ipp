#pragma once

#include <graft/slice/detail/clamped.hpp>
#include <graft/slice/region.hpp>

namespace graft {

GRAFT_INLINE range hull(range a, range b) {
  return {detail::looser(a.begin, b.begin, expr_kind::max), detail::looser(a.end, b.end, expr_kind::min)};
}

GRAFT_INLINE range clip(range wanted, expr extent) {
  const range out{detail::clamped(wanted.begin, 0, expr_kind::max),
                  detail::clamped(wanted.end, extent, expr_kind::min)};
  return {out.begin.known() ? out.begin : 0, out.end.known() ? out.end : extent};
}

GRAFT_INLINE region whole(std::span<const expr> dims) {
  region out;
  for (const expr dim : dims) out.push_back({0, dim});
  return out;
}

}  // namespace graft
