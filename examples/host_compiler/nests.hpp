// One C function for a nest.
#pragma once

#include "function.hpp"
#include "schedule.hpp"
#include "weights.hpp"

namespace host {

[[nodiscard]] c_function write_nest(const graft::loop_program& program, const graft::loop_nest& nest,
                                    const schedule& plan, weights_file& weights);

/// For a claimed node that maps each element `x` of its input to `element`.
[[nodiscard]] c_function write_map(const graft::loop_program& program, const graft::loop_nest& nest,
                                   const std::string& element, weights_file& weights);

}  // namespace host
