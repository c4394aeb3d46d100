#pragma once

#include <graft/slice/math/elementwise.hpp>

namespace graft::math {

GRAFT_INLINE void slice_broadcast(region_context c, std::span<const std::size_t> ports, std::size_t last) {
  const std::size_t rank = c.wanted().size();
  for (std::size_t dim = 0; dim < std::min(rank, last); ++dim) {
    std::vector<cut> cuts;
    for (const std::size_t port : ports)
      if (const std::size_t own = c.input(port).dims.size(); own + dim >= rank)
        cuts.push_back({port, own + dim - rank});
    c.broadcast(cuts, dim);
  }
}

GRAFT_INLINE void broadcast_inferer::apply(region_context c) {
  std::vector<std::size_t> ports(c.input_count());
  for (std::size_t k = 0; k < ports.size(); ++k) ports[k] = k;
  slice_broadcast(c, ports);
}

GRAFT_INLINE void slice_mixing(region_context c, const integer_list& mixed, std::initializer_list<std::size_t> scales) {
  const std::size_t rank = c.rank(0);
  for (std::size_t dim = 0; dim < rank; ++dim) {
    std::vector<cut> cuts;
    for (const std::size_t port : scales)
      if (const std::size_t own = c.input(port).dims.size(); own + dim >= rank)
        cuts.push_back({port, own + dim - rank});
    if (!mixed.contains(to_signed(dim))) {
      cuts.insert(cuts.begin(), {0, dim});
      c.broadcast(cuts, dim);
      continue;
    }
    c.along<axis::unsplit>({{0, dim}}, dim);
    for (const cut at : cuts)
      if (refuted(equal(c.input(at.port).dims[at.dim], 1))) c.need(at.port, at.dim, c.wanted()[dim]);
  }
}

GRAFT_INLINE void slice_per_channel(region_context c, const integer_list& mixed, std::size_t channel, std::size_t first,
                                    std::size_t last) {
  for (std::size_t dim = 0; dim < c.rank(0); ++dim) {
    std::vector<cut> cuts{{0, dim}};
    for (std::size_t port = first; dim == channel && port <= last; ++port)
      if (c.input(port).dims.size() == 1) cuts.push_back({port, 0});
    if (mixed.contains(to_signed(dim)))
      c.along<axis::unsplit>({{0, dim}}, dim);
    else
      c.broadcast(cuts, dim);
  }
}

GRAFT_INLINE void slice_transpose(region_context c, const integer_list& given) {
  const integer_list order = permutation(c, given);
  for (std::size_t dim = 0; dim < order.size(); ++dim) c.pass(0, to_index(order[dim]), dim);
}

GRAFT_INLINE void slice_accumulation(region_context c, bool exclusive, bool reverse) {
  const std::size_t axis = c.axis(c.constants(1)[0], c.rank(0));
  slice_mixing(c, {to_signed(axis)});
  const range part = c.wanted()[axis];
  c.need(0, axis,
         reverse ? range{part.begin + (exclusive ? 1 : 0), c.dims(0)[axis]} : range{0, part.end - (exclusive ? 1 : 0)});
}

GRAFT_INLINE void slice_one_hot(region_context c, std::int64_t given_axis) {
  const std::size_t axis = c.axis(given_axis, c.rank(0) + 1);
  for (std::size_t dim = 0; dim < c.rank(0); ++dim) c.pass(0, dim, dim < axis ? dim : dim + 1);
}

}  // namespace graft::math
