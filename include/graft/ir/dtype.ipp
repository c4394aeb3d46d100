#pragma once

#include <graft/ir/dtype.hpp>

namespace graft {

GRAFT_INLINE std::string to_string(dtype type) {
  return info(type).name.empty() ? "type" + std::to_string(static_cast<int>(type)) : std::string(info(type).name);
}

}  // namespace graft
