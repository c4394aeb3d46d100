#pragma once

#include <algorithm>
#include <graft/support/blob.hpp>
#include <vector>

namespace graft::detail {

/// Many short texts, packed side by side. They never move, and a copy of the store shares them.
class text_store {
 public:
  text_store() = default;
  text_store(const text_store& other) : blocks_(other.blocks_) {}
  text_store(text_store&& other) noexcept : blocks_(std::move(other.blocks_)), room_(std::exchange(other.room_, 0)) {}
  text_store& operator=(text_store other) noexcept;
  ~text_store() = default;

  [[nodiscard]] std::string_view keep(std::string_view text) {
    if (text.size() > room_ || blocks_.empty()) grow(text.size());
    std::string& block = *blocks_.back();
    char* const first = block.data() + block.size() - std::exchange(room_, room_ - text.size());
    return {first, text.copy(first, text.size())};
  }

  /// The same, for a holder that may outlive the store.
  [[nodiscard]] blob share(std::string_view text);

 private:
  void grow(std::size_t bytes);

  std::vector<std::shared_ptr<std::string>> blocks_;
  std::size_t room_ = 0;  // at the end of the last block; only the store that made a block writes to it
};

}  // namespace graft::detail

#ifndef GRAFT_COMPILED
#include <graft/support/text_store.ipp>
#endif
