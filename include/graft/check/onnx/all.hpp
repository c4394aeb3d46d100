// The contracts of ONNX's operators, as a table. Each stands in the header of its operator.
#pragma once

#include <graft/ops/onnx/all.hpp>

namespace graft::onnx {

inline constexpr contract_table contracts = table_of<contract_entry, all>;

}  // namespace graft::onnx
