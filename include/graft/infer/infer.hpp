#pragma once

#include <graft/infer/analysis.hpp>

namespace graft {

/// Infers every value of the main graph. Partial knowledge is success; an error means that the model cannot run.
result<analysis> infer(const model& source, const inference_table& rules, const inference_options& options = {});

/// The analysis would outlive a temporary model.
result<analysis> infer(model&&, const inference_table&, const inference_options& = {}) = delete;

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/infer.ipp>
#endif
