#pragma once

namespace graft {

inline constexpr int version_major = 0;
inline constexpr int version_minor = 2;
inline constexpr int version_patch = 0;
inline constexpr const char* version = "0.2.0";

}  // namespace graft
