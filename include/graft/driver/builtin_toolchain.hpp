// The tables of the built-in operators for all passes.
#pragma once

#include <graft/driver/builtin_rules.hpp>
#include <graft/driver/toolchain.hpp>

namespace graft::driver {

[[nodiscard]] toolchain builtin_toolchain();

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/builtin_toolchain.ipp>
#endif
