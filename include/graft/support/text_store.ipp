#pragma once

#include <graft/support/text_store.hpp>

namespace graft::detail {

GRAFT_INLINE text_store& text_store::operator=(text_store other) noexcept {
  blocks_.swap(other.blocks_);
  room_ = other.room_;
  return *this;
}

GRAFT_INLINE blob text_store::share(std::string_view text) {
  const std::string_view kept = keep(text);
  return {blocks_.back(), kept};
}

[[gnu::noinline]] GRAFT_INLINE void text_store::grow(std::size_t bytes) {
  room_ = std::max(bytes, std::size_t{64} << std::min<std::size_t>(blocks_.size(), 10));
  blocks_.push_back(std::make_shared<std::string>(room_, '\0'));
}

}  // namespace graft::detail
