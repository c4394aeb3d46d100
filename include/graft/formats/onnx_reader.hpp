// Reading an `.onnx` file.
//
// It reads all that protobuf allows. A repeated message is merged, the last member of a oneof counts, and unknown
// fields and groups are kept. A known field of the wrong wire type is refused.
#pragma once

#include <graft/ir/model.hpp>

namespace graft {

/// The model in the bytes of an `.onnx` file, from which it borrows its weights. `source` fetches external data.
result<model> read_onnx(const blob& file, std::shared_ptr<const tensor_source> source = nullptr);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/onnx_reader.ipp>
#endif
