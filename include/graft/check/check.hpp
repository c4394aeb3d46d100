// All that makes a model invalid.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/infer/analysis.hpp>

namespace graft {

struct findings {
  /// None for a valid model. One that belongs to a node has its name.
  std::vector<error> faults;
  /// Where the sizes that were given break a guard: the nearest that work, if there are any.
  std::optional<bindings> nearest{};
  /// What could not be checked, and what runtimes disagree on.
  std::vector<std::string> warnings{};
};

/// An error means that the request is at fault, or a rule.
result<findings> check(const model& source, const inference_table& rules, const contract_table& contracts,
                       const inference_options& sizes = {});

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/check/check.ipp>
#endif
