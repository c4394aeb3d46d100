// From a model to its C and its weights.
//
// graft makes the loop nests, the plan of their buffers and the size program. The rest is done here:
// - windows.cpp gives a convolution a padded copy of its input.
// - schedule.cpp chooses the loop of each nest that runs in the lanes of a vector, and stores its result with that dim
//   last. So an image lies with its channels last between two convolutions.
// - nests.cpp writes the loops. One factor of a contraction is packed into panels, while compiling if it is a weight.
// - elements.cpp, spelling.cpp and function.cpp write a tree as statements.
// - runtime.hpp has the vector functions, and the one tuned kernel, which keeps a tile of sums in registers.
// - c_file.cpp writes the size program and the calls. Nests with equal text share a function.
// - dialect.cpp adds two operators of the host's own.
#pragma once

#include "c_file.hpp"

namespace host {

struct compiled {
  c_files files;
  std::string weights;
  std::size_t nests = 0;
  std::vector<std::string> warnings;
};

/// The error lists the nodes that cannot be compiled, one in each line.
[[nodiscard]] graft::result<compiled> compile(const graft::model& source, const graft::inference_options& sizes,
                                              const std::string& stem);

}  // namespace host
