// Rewriting a model to run piece by piece.
#pragma once

#include <graft/rewrite/cost.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/slice/slice.hpp>

namespace graft {

/// At least one of the budget and the grid has to be given.
struct tile_options {
  inference_options sizes{};                          // which must fix every size
  std::optional<std::int64_t> max_memory{};           // as `run_cost::peak_bytes` counts it
  std::optional<std::array<std::int64_t, 2>> grid{};  // rows and columns
};

struct tiled_stretch {
  std::string first, last;  // its nodes, as messages name them
  std::int64_t rows, columns;
};

struct tiled {
  graft::model model;
  run_cost before, after;
  std::vector<tiled_stretch> stretches;
};

/// A standard ONNX model that computes the same outputs at the given sizes. Where the budget cannot be met, the error
/// names the smallest that can.
result<tiled> tile(const model& source, const inference_table& rules, const slicing_table& inferers,
                   const rewrite_set& rewrites, const tile_options& options);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/tile.ipp>
#endif
