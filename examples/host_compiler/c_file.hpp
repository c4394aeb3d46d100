// The source and its header: the functions of the nests, the size program, and the two functions that users call.
#pragma once

#include <graft/fuse/sizes.hpp>
#include "function.hpp"

namespace host {

struct c_call {
  c_function function;
  std::string subject;  // the nodes of its nest
};

struct c_files {
  std::string source, header;
  std::size_t functions = 0;
};

/// `stem` is the name of the files without their extensions. `sizes` has the conditions of a run, and gets all sizes.
[[nodiscard]] graft::result<c_files> write_c(const std::string& stem, const graft::loop_program& program,
                                             const graft::buffer_plan& plan, graft::size_program sizes,
                                             const std::vector<c_call>& calls, std::size_t weight_bytes);

}  // namespace host
