// Repeating a tensor: Tile and Expand. Tile's kernel is the model for all others: check what it needs, answer
// `unsupported` where the shape rule should take over, set the dims, then fill in the elements.
#pragma once

#include <graft/infer/math/broadcast.hpp>

namespace graft::math {

/// ONNX wants one multiple for each dim; GE pads the shorter list with leading 1s.
enum class rank_alignment : std::uint8_t { exact, pad };

inline constexpr std::size_t most_tile_multiples = 8;

/// Input 0 repeated by `multiples`.
inline void tile_shape(node_context c, expr_list multiples, rank_alignment alignment) {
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

/// Input 0 repeated by input 1: `[a, b]` by `[2]` is `[a, b, a, b]`.
inline void tile_elements(node_context c, rank_alignment alignment) {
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

/// Input 0 broadcast against the shape in input 1.
struct expand_rule {
  static void apply(node_context c) {
    shape target = listed_dims(c, 1);
    for (expr& size : target)
      if (!size.known()) size = c.space().fresh("unknown", symbol_origin::lost);
    rearrange(c, broadcast(c, c.dims(0), target));
  }
};

struct expand_kernel {
  static void apply(node_context c) {
    expand_rule::apply(c);
    const dense in(c, 0);
    fill(c, 0, in);
  }
};

}  // namespace graft::math
