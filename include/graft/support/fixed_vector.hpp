#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <graft/support/config.hpp>
#include <initializer_list>
#include <new>
#include <span>
#include <type_traits>

namespace graft {

/// A vector with inline room for `Capacity` items and no destructor, which keeps rules quick to compile and to run.
/// Items past the capacity are dropped and `overflowed()` says so; an index past the end reads as `T{}`, or as an
/// unknown formula. A rule that meets an invalid model can therefore run on to its end and report the fault there.
template <class T, std::size_t Capacity>
  requires std::is_trivially_copyable_v<T>
class fixed_vector {
 public:
  using value_type = T;

  fixed_vector() {}  // NOLINT(modernize-use-equals-default): the items stay uninitialized
  fixed_vector(std::initializer_list<T> items) { append(items); }
  fixed_vector(std::span<const T> items) { append(items); }
  fixed_vector(const fixed_vector& other) : overflowed_(other.overflowed_) { append(other); }
  fixed_vector& operator=(const fixed_vector& other) {
    if (this == &other) return *this;
    size_ = 0;
    overflowed_ = other.overflowed_;
    append(other);
    return *this;
  }

  [[nodiscard]] static fixed_vector filled(std::size_t count, T item) {
    fixed_vector out;
    for (std::size_t k = 0; k < std::min(count, Capacity + 1); ++k) out.push_back(item);
    return out;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] bool overflowed() const { return overflowed_; }
  [[nodiscard]] T* begin() { return items_; }
  [[nodiscard]] T* end() { return items_ + size_; }
  [[nodiscard]] const T* begin() const { return items_; }
  [[nodiscard]] const T* end() const { return items_ + size_; }
  [[nodiscard]] T operator[](std::size_t index) const { return index < size_ ? items_[index] : past_the_end(); }
  [[nodiscard]] T& operator[](std::size_t index) {
    return index < size_ ? items_[index] : *new (items_ + Capacity) T(past_the_end());
  }
  /// For an index that may rightly be past the end.
  [[nodiscard]] T value_or(std::size_t index, T otherwise) const { return index < size_ ? items_[index] : otherwise; }
  [[nodiscard]] T back() const { return (*this)[size_ - 1]; }
  [[nodiscard]] bool contains(T item) const {
    return std::any_of(begin(), end(), [&](T own) { return std::equal_to<T>()(own, item); });
  }

  void push_back(T item) {
    if (size_ == Capacity) {
      overflowed_ = true;
    } else {
      new (items_ + size_++) T(item);
    }
  }
  [[gnu::noinline]] void append(std::span<const T> items) {
    const std::size_t count = std::min(items.size(), Capacity - size_);
    for (std::size_t k = 0; k < count; ++k) new (items_ + size_ + k) T(items[k]);
    size_ += count;
    overflowed_ = overflowed_ || count < items.size();
  }
  void insert(std::size_t index, T item) {
    push_back(item);
    if (index < size_) std::rotate(begin() + index, end() - 1, end());
  }
  void erase(std::size_t index) {
    if (index >= size_) return;
    std::copy(begin() + index + 1, end(), begin() + index);
    --size_;
  }

 private:
  [[nodiscard]] static T past_the_end() {
    if constexpr (requires { T::out_of_range(); })
      return T::out_of_range();
    else
      return T{};
  }

  std::size_t size_ = 0;
  bool overflowed_ = false;
  union {
    T items_[Capacity + 1];  // the last takes writes past the end
  };
};

}  // namespace graft
