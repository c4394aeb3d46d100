#pragma once

#include <graft/driver/builtin_toolchain.hpp>

namespace graft::test {
[[nodiscard]] inline const driver::toolchain& tools() {
  static const driver::toolchain builtin = driver::builtin_toolchain();
  return builtin;
}
}  // namespace graft::test
