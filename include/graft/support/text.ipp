#pragma once

#include <graft/support/text.hpp>

namespace graft {

[[gnu::noinline]] GRAFT_INLINE std::string concat(text_parts parts) {
  std::string out;
  for (const text_part& part : parts) part.append_to(out);
  return out;
}

GRAFT_INLINE error failure(text_parts parts) { return {concat(parts)}; }
GRAFT_INLINE error failure(error_kind kind, text_parts parts) { return {concat(parts), kind}; }

GRAFT_INLINE std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string out;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x20 || code == 0x7f) {
      out += {'\\', 'x', digits[code >> 4U], digits[code & 15U]};
    } else {
      out += letter;
    }
  }
  return out;
}

GRAFT_INLINE std::string lower_case(std::string text) {
  for (char& letter : text)
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  return text;
}

GRAFT_INLINE std::string quote(std::string_view name) { return "'" + printable(name) + "'"; }

}  // namespace graft
