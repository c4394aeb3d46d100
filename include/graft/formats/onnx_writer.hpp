// Each message starts with its residue, so that a field which graft models prevails over a stale copy there.
#pragma once

#include <graft/ir/model.hpp>

namespace graft {

/// The bytes of an `.onnx` file. References to external data are written as they are; `save_model` also moves the data.
result<std::string> write_onnx(const model& source);
/// The same bytes in parts, of which the large weights are the model's own and no copies.
result<std::vector<blob>> write_onnx_parts(const model& source);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/onnx_writer.ipp>
#endif
