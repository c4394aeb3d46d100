#pragma once

#include <set>
#include <string>

namespace graft::detail {

using name_set = std::set<std::string, std::less<>>;

}  // namespace graft::detail
