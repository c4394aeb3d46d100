// From a model to its C and its weights.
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
