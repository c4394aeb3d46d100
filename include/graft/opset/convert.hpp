// The same model at another opset of ai.onnx.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/infer/analysis.hpp>

namespace graft {

inline constexpr std::int64_t first_target_opset = 13;

struct converted_model {
  graft::model model;
  /// By operator, how many nodes were written out as their definitions.
  std::map<std::string, std::size_t> written_out{};
  std::vector<std::string> warnings{};
};

/// Its functions are inlined, and its IR version is the least that fits. The error lists all that has no equivalent.
result<converted_model> convert_opset(model source, const inference_table& rules, const contract_table& contracts,
                                      std::int64_t opset, progress_monitor* monitor = nullptr);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/opset/convert.ipp>
#endif
