// Computing only a part of an output.
#pragma once

#include <graft/rewrite/checks.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/slice/inferer.hpp>

namespace graft {

/// A range along one dim, as in Python: a negative end counts from the dim's, and either may lie outside.
struct output_part {
  std::string output;
  std::size_t dim = 0;
  std::int64_t begin = 0, end = int64_max;
  bool drops_dim = false;  // the range is one position
};

/// A model whose output is that part, under the same name. Each node before it computes only what is still needed.
result<model> with_output_part(model source, const inference_table& rules, const slicing_table& inferers,
                               const rewrite_set& rewrites, const output_part& wanted);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/rewrite/output_part.ipp>
#endif
