#pragma once

#include <algorithm>
#include <cstddef>
#include <graft/support/config.hpp>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace graft::detail {

/// Bump allocation for objects without destructors. Everything is freed with the pool, and nothing moves before.
class pool {
 public:
  template <class T>
    requires std::is_trivially_destructible_v<T>
  [[nodiscard]] std::span<T> make(std::size_t count) {
    T* first = static_cast<T*>(allocate(count * sizeof(T)));
    std::uninitialized_value_construct_n(first, count);
    return {first, count};
  }

  template <class T>
    requires std::is_trivially_destructible_v<T>
  [[nodiscard]] std::span<T> copy(std::span<const T> items) {
    T* first = static_cast<T*>(allocate(items.size_bytes()));
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  [[nodiscard]] std::string_view copy(std::string_view text);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool owns(const void* object) const;

 private:
  struct release {
    void operator()(void* start) const { ::operator delete(start); }
  };

  void* allocate(std::size_t bytes) {
    constexpr std::size_t alignment = alignof(void*);
    bytes = (bytes + alignment - 1) / alignment * alignment;
    if (bytes > room_) grow(bytes);
    room_ -= bytes;
    size_ += bytes;
    next_ += bytes;
    return next_ - bytes;
  }

  void grow(std::size_t bytes);

  struct block {
    std::unique_ptr<void, release> start;
    std::size_t size;
  };

  std::vector<block> blocks_;
  std::byte* next_ = nullptr;
  std::size_t room_ = 0, size_ = 0;
};

}  // namespace graft::detail

#ifndef GRAFT_COMPILED
#include <graft/support/pool.ipp>
#endif
