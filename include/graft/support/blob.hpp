#pragma once

#include <graft/support/config.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace graft {

/// Immutable bytes that share their owner, such as a mapped file. A copy costs a reference count.
class blob {
 public:
  blob() = default;
  explicit blob(std::string bytes) {
    auto owned = std::make_shared<const std::string>(std::move(bytes));
    bytes_ = *owned;
    owner_ = std::move(owned);
  }
  blob(std::shared_ptr<const void> owner, std::string_view bytes) : owner_(std::move(owner)), bytes_(bytes) {}

  [[nodiscard]] std::string_view view() const { return bytes_; }
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  /// `part`, which lies inside these bytes, kept alive by the same owner.
  [[nodiscard]] blob share(std::string_view part) const { return {owner_, part}; }

  /// Whether the owner is one that `Deleter` frees. Without RTTI the answer may be false for all.
  template <class Deleter> [[nodiscard]] bool is_freed_by() const {
    return std::get_deleter<Deleter>(owner_) != nullptr;
  }

  friend bool operator==(const blob& a, const blob& b) { return a.bytes_ == b.bytes_; }

 private:
  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
};

}  // namespace graft
