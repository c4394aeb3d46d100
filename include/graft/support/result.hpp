// Errors as values.
#pragma once

#include <cassert>
#include <cstdint>
#include <graft/support/config.hpp>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace graft {

/// What is at fault: a file that cannot be read or written, a model that cannot run, what was asked of it, or the
/// rule of an operator.
enum class error_kind : std::uint8_t { file, model, request, rule };

/// Why a call failed.
struct error {
  std::string message;  // one line that a person can act on
  error_kind kind = error_kind::model;
  std::string node{};  // the name of the node at fault, if one is; an unnamed node goes by its first output
};

/// A `T`, or the error that stood in its way. Test it before reading either.
template <class T = void> class [[nodiscard]] result {
 public:
  result(const T& value) : value_(value) {}
  result(T&& value) : value_(std::move(value)) {}
  result(graft::error failure) : error_(std::move(failure)) {}
  /// From a result that says more.
  template <class Derived>
    requires(std::is_base_of_v<T, Derived> && !std::is_same_v<T, Derived>)
  result(result<Derived> more) : error_(more.error()) {
    if (more) value_ = std::move(*more);
  }

  explicit operator bool() const { return value_.has_value(); }
  [[nodiscard]] T& operator*() & { return *operator->(); }
  [[nodiscard]] const T& operator*() const& { return *operator->(); }
  [[nodiscard]] T operator*() && { return std::move(*operator->()); }
  T* operator->() {
    assert(value_);
    return &*value_;
  }
  const T* operator->() const {
    assert(value_);
    return &*value_;
  }
  [[nodiscard]] const graft::error& error() const { return error_; }

 private:
  std::optional<T> value_;
  graft::error error_;
};

template <> class [[nodiscard]] result<void> {
 public:
  result() = default;
  result(graft::error failure) : error_(std::move(failure)), failed_(true) {}

  explicit operator bool() const { return !failed_; }
  [[nodiscard]] const graft::error& error() const { return error_; }

 private:
  graft::error error_;
  bool failed_ = false;
};

}  // namespace graft
