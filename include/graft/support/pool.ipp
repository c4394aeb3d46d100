#pragma once

#include <algorithm>
#include <cstdint>
#include <graft/support/pool.hpp>

namespace graft::detail {

[[gnu::noinline]] GRAFT_INLINE void pool::grow(std::size_t bytes) {
  room_ = std::max(bytes, std::size_t{4096} << std::min<std::size_t>(blocks_.size(), 8));
  next_ = static_cast<std::byte*>(
      blocks_.emplace_back(block{std::unique_ptr<void, release>(::operator new(room_)), room_}).start.get());
}

GRAFT_INLINE bool pool::owns(const void* object) const {
  const auto holds = [&](const block& one) {
    return reinterpret_cast<std::uintptr_t>(object) - reinterpret_cast<std::uintptr_t>(one.start.get()) < one.size;
  };
  return std::any_of(blocks_.rbegin(), blocks_.rend(), holds);  // most objects are young
}

GRAFT_INLINE std::string_view pool::copy(std::string_view text) {
  return {copy(std::span(text.data(), text.size())).data(), text.size()};
}

}  // namespace graft::detail
