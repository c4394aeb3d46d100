// Repeating a tensor: Tile and Expand. Tile's kernel is the model for all others: check what it needs, answer
// `unsupported` where the shape rule should take over, set the dims, then fill in the elements.
#pragma once

#include <graft/infer/math/broadcast.hpp>

namespace graft::math {

/// ONNX wants one multiple for each dim; GE pads the shorter list with leading 1s.
enum class rank_alignment : std::uint8_t { exact, pad };

inline constexpr std::size_t most_tile_multiples = 8;

/// Input 0 repeated by `multiples`.
void tile_shape(node_context c, expr_list multiples, rank_alignment alignment);

/// Input 0 repeated by input 1: `[a, b]` by `[2]` is `[a, b, a, b]`.
void tile_elements(node_context c, rank_alignment alignment);

/// Input 0 broadcast against the shape in input 1.
struct expand_rule {
  static void apply(node_context c);
};

struct expand_kernel {
  static void apply(node_context c);
};

}  // namespace graft::math

#ifndef GRAFT_COMPILED
#include <graft/infer/math/tile.ipp>
#endif
