// The parts of an ONNX model that graft keeps as bytes, but that name values: quantization annotations, the sharding
// specs of nodes, and the graphs and bindings of training.
#pragma once

#include <graft/ir/model.hpp>

namespace graft {

/// Drops the annotations and sharding specs of values that `made` no longer has. The scales and zero points that the
/// other annotations name are copied from `source`, if no node reads them any more.
void mend_references(model& made, const model& source);

/// What the training graphs of a model need of its main graph.
struct training_needs {
  std::vector<value_id> read, updated;
};
[[nodiscard]] training_needs training_needs_of(const model& source);

/// For a result that cannot be trained as its source was. It adds a warning if there was anything to drop.
void drop_training(model& made, std::vector<std::string>& warnings);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/ir/references.ipp>
#endif
