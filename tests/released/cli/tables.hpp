// The built-in tables. Each is compiled in a file of its own, and everything else sees only this header.
#pragma once

#include <graft/lower/lowering.hpp>
#include <graft/rewrite/rewrite.hpp>
#include <graft/slice/inferer.hpp>

namespace cli {
[[nodiscard]] const graft::inference_table& rules();
[[nodiscard]] const graft::slicing_table& inferers();
[[nodiscard]] const graft::lowering_table<graft::ge::target>& lowerings();
[[nodiscard]] const graft::lowering_table<graft::onnx::target>& raisings();
[[nodiscard]] const graft::rewrite_table<graft::simplification>& simplifications();
}  // namespace cli
