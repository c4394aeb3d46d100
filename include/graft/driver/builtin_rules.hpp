// The shape rules and kernels of the built-in operators, for a program that only infers.
#pragma once

#include <graft/infer/rules.hpp>

namespace graft::driver {

[[nodiscard]] const inference_table& builtin_rules();

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/builtin_rules.ipp>
#endif
