#pragma once

#include <bit>
#include <graft/support/text.hpp>

namespace graft {

[[gnu::noinline]] GRAFT_INLINE std::string concat(text_parts parts) {
  std::string out;
  for (const text_part& part : parts) part.append_to(out);
  return out;
}

GRAFT_INLINE error failure(text_parts parts) { return {concat(parts)}; }
GRAFT_INLINE error failure(error_kind kind, text_parts parts) { return {concat(parts), kind}; }

namespace detail {
/// Controls, and the marks that change the direction of the text or break its line.
[[nodiscard]] constexpr bool is_unprintable(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x61c || code == 0x200e || code == 0x200f ||
         (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/// The first character of UTF-8 text, and its length. A byte that starts none stands for itself.
[[nodiscard]] inline std::pair<char32_t, std::size_t> first_character(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length < 2 || length > 4 || length > text.size()) return {first, 1};
  char32_t code = first & (0x7fU >> length);
  for (const char letter : text.substr(1, length - 1)) {
    const auto next = static_cast<unsigned char>(letter);
    if (next >> 6U != 2) return {first, 1};
    code = code << 6U | (next & 0x3fU);
  }
  return {code, length};
}

[[nodiscard]] inline std::string escaped(const char* prefix, char32_t code, int digits) {
  std::string out = prefix;
  while (digits-- > 0) out += std::string_view("0123456789abcdef")[code >> 4 * digits & 15U];
  return out;
}
}  // namespace detail

GRAFT_INLINE std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto [code, length] = detail::first_character(text);
    if (detail::is_unprintable(code))
      out += length == 1 ? detail::escaped("\\x", code, 2) : detail::escaped("\\u", code, 4);
    else
      out += text.substr(0, length);
    text.remove_prefix(length);
  }
  return out;
}

GRAFT_INLINE std::string json_dims(std::vector<std::string> dims) {
  for (std::string& size : dims)
    if (size.find_first_not_of("0123456789") != std::string::npos) size = json_string(size);
  return concat({"[", join(dims, ","), "]"});
}

GRAFT_INLINE std::string json_string(std::string_view text) {
  const auto unit = [](char32_t code) { return detail::escaped("\\u", code, 4); };
  std::string out = "\"";
  while (!text.empty()) {
    const auto [code, length] = detail::first_character(text);
    if ((length == 1) != (code < 0x80) || (code >= 0xd800 && code < 0xe000) || code > 0x10ffff)
      out += unit(0xfffd);
    else if (code >= 0x10000)
      out += unit(0xd7c0 + (code >> 10U)) + unit(0xdc00 + (code & 0x3ffU));
    else
      out += code < 0x20 || code >= 0x7f || code == '"' || code == '\\' ? unit(code) : std::string(1, text[0]);
    text.remove_prefix(length);
  }
  return out + '"';
}

GRAFT_INLINE std::string lower_case(std::string text) {
  for (char& letter : text)
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  return text;
}

GRAFT_INLINE std::string quote(std::string_view name) { return "'" + printable(name) + "'"; }

}  // namespace graft
