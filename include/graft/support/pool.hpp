#pragma once

#include <algorithm>
#include <cstdint>
#include <graft/support/blob.hpp>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace graft::detail {

/// Bump allocation for objects without destructors. Nothing moves, and a copy of the pool shares what is there.
class pool {
 public:
  pool() = default;
  pool(const pool& other) : blocks_(other.blocks_) {}
  pool(pool&& other) noexcept : blocks_(std::move(other.blocks_)), room_(std::exchange(other.room_, 0)) {}
  pool& operator=(pool other) noexcept {
    blocks_.swap(other.blocks_);
    room_ = other.room_;
    return *this;
  }
  ~pool() = default;

  template <class T>
    requires std::is_trivially_destructible_v<T>
  [[nodiscard]] std::span<T> make(std::size_t count) {
    T* first = allocate<T>(count);
    std::uninitialized_value_construct_n(first, count);
    return {first, count};
  }

  template <class T>
    requires std::is_trivially_destructible_v<T>
  [[nodiscard]] std::span<T> copy(std::span<const T> items) {
    T* first = allocate<T>(items.size());
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  [[nodiscard]] std::string_view copy(std::string_view text) {
    return {copy(std::span(text.data(), text.size())).data(), text.size()};
  }

  /// The same, for a holder that may outlive the pool.
  [[nodiscard]] blob share(std::string_view text) {
    const std::string_view kept = copy(text);
    return {blocks_.back().start, kept};
  }

  /// The bytes that this pool has handed out.
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] bool owns(const void* object) const {
    const auto holds = [&](const block& one) {
      return reinterpret_cast<std::uintptr_t>(object) - reinterpret_cast<std::uintptr_t>(one.start.get()) < one.size;
    };
    return std::any_of(blocks_.rbegin(), blocks_.rend(), holds);  // most objects are young
  }

 private:
  struct block {
    std::shared_ptr<void> start;
    std::size_t size;
  };

  /// The size of a block is a multiple of every alignment, so rounding the room down aligns the next object.
  template <class T> [[nodiscard]] T* allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    room_ -= room_ % alignof(T);
    if (bytes >= room_) grow(bytes);
    size_ += bytes;
    const block& last = blocks_.back();
    void* first = static_cast<std::byte*>(last.start.get()) + last.size - std::exchange(room_, room_ - bytes);
    return static_cast<T*>(first);
  }

  [[gnu::noinline]] void grow(std::size_t bytes) {
    constexpr std::size_t smallest = 64, most_doublings = 14;
    room_ = std::max((bytes / smallest + 1) * smallest, smallest << std::min(2 * blocks_.size(), most_doublings));
    blocks_.push_back({{::operator new(room_), [](void* start) { ::operator delete(start); }}, room_});
  }

  std::vector<block> blocks_;
  std::size_t room_ = 0;  // at the end of the last block; only the pool that made a block writes to it
  std::size_t size_ = 0;
};

}  // namespace graft::detail
