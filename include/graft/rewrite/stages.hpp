// Choosing where to cut a model into stages that run one after the other.
#pragma once

#include <graft/infer/analysis.hpp>

namespace graft {

/// What `extract` takes. `to` has the values that later stages read, and the model's outputs that this one computes.
struct model_stage {
  std::vector<value_id> from{}, to{};
};

/// One of the two is given.
struct stage_options {
  /// The stages then have about equal weights: at most a quarter more than the heaviest needs to have.
  std::optional<std::int64_t> count{};
  /// There are then as few stages as can be.
  std::optional<std::int64_t> max_weights{};
};

/// Each stage is a run of the nodes in their order. Among the cuts that the options allow, these pass the fewest bytes.
result<std::vector<model_stage>> choose_stages(const analysis& known, const stage_options& options);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/stages.ipp>
#endif
