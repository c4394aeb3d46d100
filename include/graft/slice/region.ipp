#pragma once

#include <graft/slice/region.hpp>

namespace graft {

GRAFT_INLINE range clip(range wanted, expr extent) {
  const range out{max(wanted.begin, 0), min(wanted.end, extent)};
  return {out.begin.known() ? out.begin : 0, out.end.known() ? out.end : extent};
}

GRAFT_INLINE region whole(std::span<const expr> dims) {
  region out;
  for (const expr dim : dims) out.push_back({0, dim});
  return out;
}

}  // namespace graft
