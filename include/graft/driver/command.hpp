// The whole command, for any toolchain. Only this header needs CLI11, and only it prints.
#pragma once

#include <graft/driver/toolchain.hpp>

namespace graft::driver {

/// What happens once a report is printed. Taking a large model apart costs a fifth of the time of inferring it, which a
/// `main` that has nothing else to do can save by exiting.
enum class on_success : std::uint8_t { come_back, exit };

/// Takes the arguments of `main`, and returns its status: 0 for success, 1 for a refusal and 2 for a usage error.
/// A toolchain that could not be put together is reported as a refusal.
[[nodiscard]] int run_command(int count, const char* const* words, const result<toolchain>& tools,
                              on_success then = on_success::come_back);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/command.ipp>
#endif
