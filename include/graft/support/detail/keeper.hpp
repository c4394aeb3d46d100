// Keeps other objects alive for as long as the object that it is a member of.
#pragma once

#include <forward_list>
#include <memory>
#include <mutex>

namespace graft::detail {

/// What it keeps is no part of its owner's value, so a const owner can take more, from any thread, and a copy starts
/// empty.
class keeper {
 public:
  keeper() = default;
  keeper(const keeper&) noexcept {}
  keeper(keeper&&) noexcept = default;
  keeper& operator=(keeper other) noexcept {
    kept_.swap(other.kept_);
    return *this;
  }

  void keep(std::shared_ptr<const void> object) const {
    static std::mutex turn;
    const std::lock_guard lock(turn);
    kept_.push_front(std::move(object));
  }

 private:
  mutable std::forward_list<std::shared_ptr<const void>> kept_;
};

}  // namespace graft::detail
