#pragma once

#include <graft/infer/math/tile.hpp>

namespace graft::math {

GRAFT_INLINE void tile_shape(node_context c, expr_list multiples, rank_alignment alignment) {
  shape dims = c.dims(0);
  c.check(alignment == rank_alignment::pad || multiples.size() == dims.size(),
          {"expected ", dims.size(), " multiples, found ", multiples.size()});
  while (dims.size() < std::min(multiples.size(), limits::rank)) dims.insert(0, 1);
  while (multiples.size() < dims.size()) multiples.insert(0, 1);
  shape out;
  for (const expr times : multiples) {
    c.require(times >= 0, {"expected a multiple of 0 or more, found ", times});
    out.push_back(dims[out.size()] * times);
  }
  rearrange(c, out);
}

GRAFT_INLINE void tile_elements(node_context c, rank_alignment alignment) {
  if (!c.has_value(0)) return c.unsupported({"the input has no value"});
  if (c.rank(1) != 1 || !c.is_constant(1)) return c.unsupported({"the multiples are not a constant list"});
  if (c.value(1).size() > most_tile_multiples)
    return c.unsupported({"there are more than ", most_tile_multiples, " multiples"});
  tile_shape(c, c.integers(1), alignment);
  const dense in(c, 0);
  fill(c, 0, [&](position at) {
    const std::size_t padded = at.size() - in.dims().size();
    for (std::size_t k = padded; k < at.size(); ++k) at[k] %= in.dims()[k - padded];
    return in(at);
  });
}

GRAFT_INLINE void expand_rule::apply(node_context c) {
  shape target = as_dims(c, c.integers(1));
  for (expr& size : target)
    if (!size.known()) size = c.space().fresh("unknown", symbol_origin::lost);
  rearrange(c, broadcast(c, c.dims(0), target));
}

GRAFT_INLINE void expand_kernel::apply(node_context c) {
  expand_rule::apply(c);
  const dense in(c, 0);
  fill(c, 0, in);
}

}  // namespace graft::math
