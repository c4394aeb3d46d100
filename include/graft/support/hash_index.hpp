#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <graft/support/config.hpp>
#include <string_view>
#include <utility>
#include <vector>

namespace graft::detail {

[[nodiscard]] constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
  const std::uint64_t product = (seed ^ value) * 0x9e3779b97f4a7c15U;
  return product ^ (product >> 29U);
}

/// A word at a time, and inline: exported names are long, and a model has several for each node.
[[nodiscard]] inline std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = text.size(), word = 0;
  if (text.size() < sizeof word) {
    for (const char letter : text) word = word << 8U | static_cast<unsigned char>(letter);
  } else {
    for (std::size_t at = 0; at + sizeof word < text.size(); at += sizeof word) {
      std::memcpy(&word, text.data() + at, sizeof word);
      hash = mix(hash, word);
    }
    std::memcpy(&word, text.data() + text.size() - sizeof word, sizeof word);
  }
  return mix(mix(hash, word), 0);
}

/// An open-addressed index from hashes to positions in a container that the caller owns.
class hash_index {
 public:
  static constexpr std::uint32_t none = ~0U;

  /// The position that `matches` accepts, or `none`.
  template <class Predicate> [[nodiscard]] std::uint32_t find(std::uint64_t hash, Predicate matches) const {
    if (slots_.empty()) return none;
    const auto tag = static_cast<std::uint32_t>(hash);
    for (std::size_t at = tag;; ++at) {
      const slot& here = slots_[at & (slots_.size() - 1)];
      if (here.position == none || (here.tag == tag && matches(here.position))) return here.position;
    }
  }

  void insert(std::uint64_t hash, std::uint32_t position) {
    reserve(++count_);
    place({static_cast<std::uint32_t>(hash), position});
  }

  void reserve(std::size_t count) {
    if (count * 3 < slots_.size() * 2) return;
    std::size_t size = 16;
    while (count * 3 >= size * 2) size *= 2;
    for (const slot& old : std::exchange(slots_, std::vector<slot>(size))) {
      if (old.position != none) place(old);
    }
  }

 private:
  struct slot {
    std::uint32_t tag = 0;
    std::uint32_t position = none;
  };

  void place(slot entry) {
    std::size_t at = entry.tag;
    while (slots_[at & (slots_.size() - 1)].position != none) ++at;
    slots_[at & (slots_.size() - 1)] = entry;
  }

  std::vector<slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace graft::detail
