// Proving that the rows of a batch do not affect each other.
//
// It does not prove that a result is the same at every place in the batch, or for every size of the batch.
#pragma once

#include <graft/slice/slice.hpp>

namespace graft {

/// The nodes of the main graph at which one row may first get to depend on another. None means that no row does.
/// `rows` is a size of the inputs. A row is one position along it, or a run of positions in a dim that is a multiple.
[[nodiscard]] std::vector<node_id> nodes_that_mix(const analysis& known, const slicing_table& inferers, expr rows);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/slice/independent.ipp>
#endif
