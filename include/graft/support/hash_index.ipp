#pragma once

#include <graft/support/hash_index.hpp>

namespace graft::detail {

GRAFT_INLINE void hash_index::reserve(std::size_t count) {
  if (count * 3 < slots_.size() * 2) return;
  std::size_t size = 16;
  while (count * 3 >= size * 2) size *= 2;
  for (const slot& old : std::exchange(slots_, std::vector<slot>(size))) {
    if (old.position != none) place(old);
  }
}

GRAFT_INLINE void hash_index::place(slot entry) {
  std::size_t at = entry.tag;
  while (slots_[at & (slots_.size() - 1)].position != none) ++at;
  slots_[at & (slots_.size() - 1)] = entry;
}

}  // namespace graft::detail
