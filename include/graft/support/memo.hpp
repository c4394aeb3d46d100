#pragma once

#include <atomic>
#include <concepts>
#include <graft/support/config.hpp>
#include <memory>

namespace graft::detail {

/// A `T` that is worked out when first asked for, by any thread. A copy starts without it, since it may be changed.
template <class T> class memo {
 public:
  memo() = default;
  memo(const memo& /*other*/) noexcept {}
  memo& operator=(const memo& other) noexcept {
    if (this != &other) delete value_.exchange(nullptr);
    return *this;
  }
  ~memo() { delete value_.load(); }

  template <std::invocable Compute> [[nodiscard]] const T& get(Compute compute) const {
    const T* known = value_.load();
    if (known != nullptr) return *known;
    auto made = std::make_unique<const T>(compute());
    return value_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
  }

 private:
  mutable std::atomic<const T*> value_ = nullptr;
};

}  // namespace graft::detail
