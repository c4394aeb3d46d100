// Slicing where dims pass straight through: the categories, and operators that have no definition.
#pragma once

#include <graft/infer/math/reduce.hpp>
#include <graft/infer/math/reshape.hpp>
#include <graft/slice/inferer.hpp>

namespace graft::math {

/// The listed inputs broadcast against the output; of its dims, those before `last` can be cut.
inline void slice_broadcast(region_context c, std::span<const std::size_t> ports, std::size_t last = limits::rank) {
  const std::size_t rank = c.wanted().size();
  for (std::size_t dim = 0; dim < std::min(rank, last); ++dim) {
    std::vector<cut> cuts;
    for (const std::size_t port : ports)
      if (const std::size_t own = c.input(port).dims.size(); own + dim >= rank)
        cuts.push_back({port, own + dim - rank});
    c.broadcast(cuts, dim);
  }
}

struct broadcast_inferer {
  static void apply(region_context c) {
    std::vector<std::size_t> ports(c.input_count());
    for (std::size_t k = 0; k < ports.size(); ++k) ports[k] = k;
    slice_broadcast(c, ports);
  }
};

/// Only input 0 is cut.
struct unary_inferer {
  static void apply(region_context c) { slice_broadcast(c, std::array{std::size_t{0}}); }
};

/// The inferer of an operator's definition, in place of the one that its category brings.
template <operator_type Op> struct follows {
  static void apply(region_context c) { c.follow(graft::detail::erase_definition<Op>()); }
};

struct shape_only_inferer {
  static void apply(region_context c) { c.skip(0); }
};

/// The output has the dims of input 0, and each element depends on all of input 0 along the `mixed` ones.
/// The `scales` broadcast against the output.
inline void slice_mixing(region_context c, const integer_list& mixed, std::initializer_list<std::size_t> scales = {}) {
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

/// As `slice_mixing`, where inputs `first` to `last` have one element for each channel.
inline void slice_per_channel(region_context c, const integer_list& mixed, std::size_t channel, std::size_t first,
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

template <class Kind> void slice_reduction(region_context c, const reduction& how) {
  for (std::size_t dim = 0, next = 0; dim < c.rank(0); ++dim) {
    if (!how.axes.contains(to_signed(dim)))
      c.along<axis::elementwise>({{0, dim}}, next++);
    else
      c.along<Kind>({{0, dim}}, how.keep_dims ? std::optional(next++) : std::nullopt);
  }
}

}  // namespace graft::math
