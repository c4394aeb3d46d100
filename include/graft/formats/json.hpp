// graft's JSON format, for whole models of either dialect. docs/formats.md describes it.
#pragma once

#include <graft/ir/tensors.hpp>

namespace graft {

/// `source` fetches external data.
result<model> read_json(std::string_view text, const std::shared_ptr<const tensor_source>& source = nullptr);

result<std::string> write_json(const model& source);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/json.ipp>
#endif
