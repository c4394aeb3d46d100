#pragma once

#include <graft/builtin.hpp>
#include <graft/driver/builtin_rules.hpp>

namespace graft::driver {

GRAFT_INLINE const inference_table& builtin_rules() { return table_of<inference_entry, builtin>; }

}  // namespace graft::driver
