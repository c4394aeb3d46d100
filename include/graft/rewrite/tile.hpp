// Rewriting a model to run piece by piece.
//
// The model is first simplified, without any rewrite that changes roundings. Without `along`, the tiles divide the last
// two dims that windows sweep, or else the longest dim of the largest value.
//
// - A grid has no more tiles than positions, and a stretch that is cut along one dim has rows times columns tiles. With
//   a grid and no budget, all that can be tiled is, however much work that repeats.
// - Weights stay outside the body of a Loop, since onnxruntime would keep further copies there. Only short lists and
//   small filters go inside, where they run faster.
// - Under a mask that shows each query a band of keys, a tile reads only its band. It reads all keys if a padding mask
//   could hide that whole band, or if the mask adds more than -1e8, since the other keys might then count.
// - Dynamic quantization takes one pass over the tiles for its range, and one more for the rest.
// - A reduction inside a quantized group takes its input whole, since partial results would be rounded once more.
// - Circular padding between convolutions of stride 1 is moved in front of the first.
// - Slice, Pad, Concat and Split are cut along their own dim too. A Split is first written as Slices, if each cut lies
//   at a fixed distance from an end. A Pad that both crops and repeats its input may run whole.
// - In a Loop, an input of a Concat is made whole if more than 64 positions lie beside it. So is the input of a Slice
//   whose start is no fixed number.
#pragma once

#include <graft/cost/run_cost.hpp>
#include <graft/rewrite/checks.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/slice/slice.hpp>

namespace graft {

/// At least one of the budget, the grid and the piece has to be given.
struct tile_options {
  inference_options sizes{};                          // which must fix every size, unless there is `along`
  std::optional<std::int64_t> max_memory{};           // as `run_cost::peak_bytes` counts it
  std::optional<std::array<std::int64_t, 2>> grid{};  // rows and columns
  /// The names of one or two dims of the inputs, along which to cut. They may stay dynamic.
  std::vector<std::string> along{};
  std::optional<std::int64_t> piece{};  // its length along those dims
  /// Writes a Loop for fixed sizes too, in place of the tiles one after the other.
  bool loop = false;
  checking checks = checking::by_nodes;
};

/// Nodes that run tile by tile.
struct tiled_stretch {
  std::string first, last;     // its nodes, as messages name them
  std::int64_t rows, columns;  // of its grid; 0 where that depends on the sizes
  /// The length of a piece of its results in each direction, if it is a Loop; otherwise 0.
  std::array<std::int64_t, 2> piece{};
  std::string end{};  // why its last result is joined into a whole
};

/// A node that cannot run on a tile.
struct tile_obstacle {
  std::string node, reason;
};

/// A peak in bytes, as Python expressions in the sizes. The second is the case that prevails where all are large.
struct peak_formula {
  std::string everywhere, at_large_sizes;
};

struct tiled {
  graft::model model;
  run_cost before, after;  // at `sizes`
  std::vector<tiled_stretch> stretches;
  std::vector<tile_obstacle> obstacles{};
  /// Where sizes stay dynamic: those at which plans were compared, and the peaks at any sizes.
  bindings sizes{};
  peak_formula peak_before{}, peak_after{};
  std::vector<std::string> unchecked{};  // the conditions outside which the result may give other numbers
  std::vector<std::string> warnings{};
};

/// A standard ONNX model that computes the same outputs. Where the budget cannot be met, the error names the smallest
/// that can.
result<tiled> tile(const model& source, const inference_table& rules, const slicing_table& inferers,
                   const rewrite_set& rewrites, const tile_options& options);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/tile.ipp>
#endif
