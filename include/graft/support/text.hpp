// Building messages without iostreams, which would add a static initializer.
#pragma once

#include <concepts>
#include <graft/support/result.hpp>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace graft {

/// One piece of a message: text, an integer, or anything with a `to_string`. It borrows its argument and is printed
/// only on demand, so a message that is never needed costs next to nothing.
class text_part {
 public:
  text_part(const char* text) : object_(text), append_(append_literal) {}
  template <class T>
    requires(!std::is_array_v<T> && !std::is_pointer_v<T>)
  text_part(const T& object) : object_(&object), append_(append_object<T>) {}

  void append_to(std::string& out) const { append_(out, object_); }

 private:
  static void append_literal(std::string& out, const void* text) { out += static_cast<const char*>(text); }
  template <class T> static void append_object(std::string& out, const void* erased) {
    const T& object = *static_cast<const T*>(erased);
    if constexpr (std::convertible_to<T, std::string_view>) {
      out += std::string_view(object);
    } else if constexpr (std::integral<T>) {
      out += std::to_string(object);
    } else {
      out += to_string(object);
    }
  }

  const void* object_;
  void (*append_)(std::string&, const void*);
};

using text_parts = std::initializer_list<text_part>;

[[nodiscard]] std::string concat(text_parts parts);

[[nodiscard, gnu::cold]] error failure(text_parts parts);
[[nodiscard, gnu::cold]] error failure(error_kind kind, text_parts parts);

template <class Range> [[nodiscard]] std::string join(const Range& items, std::string_view separator = ", ") {
  std::string out;
  std::string_view pending;
  for (const auto& item : items) {
    out += std::exchange(pending, separator);
    text_part(item).append_to(out);
  }
  return out;
}

/// `text` with its control characters and direction marks spelled out, so that a name from a model cannot break a line
/// or drive a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// `text` with its ASCII letters in lower case, whatever the locale.
[[nodiscard]] std::string lower_case(std::string text);

[[nodiscard]] std::string quote(std::string_view name);

/// A JSON string in ASCII. What is not UTF-8 becomes U+FFFD.
[[nodiscard]] std::string json_string(std::string_view text);
/// A JSON list of dims: a number for each that is one, and a string for a formula.
[[nodiscard]] std::string json_dims(std::vector<std::string> dims);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/support/text.ipp>
#endif
