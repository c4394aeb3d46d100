// Models in protobuf's text form. An error gives the line and the column.
#pragma once

#include <graft/ir/model.hpp>

namespace graft {

/// A ModelDef, which GE dumps as `ge_proto_*.txt`.
result<model> read_ge_text(std::string_view text, const std::shared_ptr<const tensor_source>& source = nullptr);

/// An ONNX ModelProto. What GE dumps as `ge_onnx_*.pbtxt` has this form too, and gives a GE model.
result<model> read_onnx_text(std::string_view text, const std::shared_ptr<const tensor_source>& source = nullptr);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/text.ipp>
#endif
