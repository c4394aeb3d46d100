#include <graft/targets/onnx/all.hpp>
#include "tables.hpp"

const graft::lowering_table<graft::onnx::target>& cli::raisings() {
  return graft::table_of<graft::lowering_entry<graft::onnx::target>, graft::ge::all>;
}
