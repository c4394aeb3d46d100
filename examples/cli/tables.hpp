// The built-in tables. Each is compiled in a file of its own, and everything else sees only this header.
#pragma once

#include <graft/slice/inferer.hpp>

namespace cli {
[[nodiscard]] const graft::inference_table& rules();
[[nodiscard]] const graft::slicing_table& inferers();
}  // namespace cli
