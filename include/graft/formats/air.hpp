// GE's `.air` file, which is one ModelDef.
#pragma once

#include <graft/ir/model.hpp>

namespace graft {

/// `source` fetches the weights that lie in files of their own.
result<model> read_air(const blob& file, const std::shared_ptr<const tensor_source>& source = nullptr);

/// The same model always gives the same bytes. External weights are fetched and embedded.
result<std::string> write_air(const model& source);
/// The same bytes in parts, of which the large weights are the model's own and no copies.
result<std::vector<blob>> write_air_parts(const model& source);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/formats/air.ipp>
#endif
