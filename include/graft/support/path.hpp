// graft holds the names of files as UTF-8.
#pragma once

#include <filesystem>
#include <string_view>

namespace graft::detail {

/// On Windows, a path that is made of plain characters takes them to be in some code page.
[[nodiscard]] inline std::filesystem::path path_of(std::string_view name) {
  return std::u8string(name.begin(), name.end());
}

}  // namespace graft::detail
