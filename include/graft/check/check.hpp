// All that makes a model invalid.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/check/findings.hpp>
#include <graft/infer/analysis.hpp>

namespace graft {

/// An error means that the request is at fault, or a rule.
result<findings> check(const model& source, const inference_table& rules, const contract_table& contracts,
                       const inference_options& sizes = {});

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/check/check.ipp>
#endif
