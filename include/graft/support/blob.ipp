#pragma once

#include <graft/support/blob.hpp>

namespace graft {

GRAFT_INLINE blob::blob(std::string bytes) {
  auto owned = std::make_shared<const std::string>(std::move(bytes));
  bytes_ = *owned;
  owner_ = std::move(owned);
}

GRAFT_INLINE blob::blob(std::shared_ptr<const void> owner, std::string_view bytes)
    : owner_(std::move(owner)), bytes_(bytes) {}

}  // namespace graft
