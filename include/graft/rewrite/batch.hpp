// Turning a model for one sample into one for any number of them.
//
// A scalar output becomes a list. No Loop is added. Random numbers that follow from no input are the same in all
// samples.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/rewrite/checks.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/slice/inferer.hpp>

namespace graft {

struct batch_options {
  inference_options sizes{};
  /// The inputs that get a batch, each with the dim along which. All samples share the others. If it is empty, that is
  /// each input whose first dim is 1, and each dim that has the name of the first input's first.
  std::map<std::string, std::int64_t, std::less<>> along{};
  checking checks = checking::by_nodes;
};

struct batched {
  graft::model model{};
  std::vector<std::string> unchecked{}, warnings{};
};

/// The tables that batching takes. They must outlive the call.
struct batching_tools {
  const inference_table& rules;
  const slicing_table& inferers;
  const rewrite_set& rewrites;
};

/// Each output is those of separate runs, joined along one dim. `source` needs opset 13 or later. The error lists every
/// node that cannot take a batch.
result<batched> batch(model source, const batching_tools& tools, const batch_options& options);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/batch.ipp>
#endif
