#pragma once

#include <graft/support/pool.hpp>

namespace graft::detail {

[[gnu::noinline]] GRAFT_INLINE void pool::grow(std::size_t bytes) {
  room_ = std::max(bytes, std::size_t{4096} << std::min<std::size_t>(blocks_.size(), 8));
  next_ = static_cast<std::byte*>(blocks_.emplace_back(::operator new(room_)).get());
}

GRAFT_INLINE std::string_view pool::copy(std::string_view text) {
  return {copy(std::span(text.data(), text.size())).data(), text.size()};
}

}  // namespace graft::detail
