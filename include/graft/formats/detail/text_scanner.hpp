// The tokens of protobuf's text form.
#pragma once

#include <algorithm>
#include <charconv>
#include <graft/support/checked.hpp>
#include <graft/support/result.hpp>
#include <graft/support/text.hpp>

namespace graft::detail {

/// Its faults are thrown as an `error` with a line and a column.
class text_scanner {
 public:
  explicit text_scanner(std::string_view text) : text_(text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) fail({"the text is in UTF-16; save it as UTF-8"});
    if (text.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  }

  /// At the token that was looked at last.
  [[noreturn]] void fail(text_parts what) const {
    const std::string_view before = text_.substr(0, token_);
    const std::size_t line_start = before.rfind('\n') + 1;
    throw failure(error_kind::file, {"line ", std::ranges::count(before, '\n') + 1, ", column ",
                                     token_ - line_start + 1, ": ", concat(what)});
  }
  [[noreturn]] void expected(std::string_view what) const {
    constexpr std::size_t shown = 20;
    const std::string_view rest = text_.substr(token_, shown);
    fail({"expected ", what, ", found ", rest.empty() ? "the end" : quote(rest.substr(0, rest.find_first_of("\r\n")))});
  }

  [[nodiscard]] bool at_end() {
    skip_blanks();
    return at_ == text_.size();
  }

  bool accept(char mark) {
    if (at_end() || text_[at_] != mark) return false;
    ++at_;
    return true;
  }

  /// A name or a number; empty if there is neither.
  [[nodiscard]] std::string_view word() {
    skip_blanks();
    const auto in_word = [](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '+' || c == '-';
    };
    while (at_ < text_.size() && in_word(text_[at_])) ++at_;
    return text_.substr(token_, at_ - token_);
  }

  /// Strings that follow each other are one.
  [[nodiscard]] std::string string() {
    if (!at_quote()) expected("a string");
    std::string out;
    while (at_quote()) {
      const char mark = text_[at_++];
      for (char c = next_in_string(); c != mark; c = next_in_string()) {
        if (c == '\\')
          unescape(out);
        else
          out.push_back(c);
      }
    }
    return out;
  }

 private:
  void skip_blanks() {
    for (;;) {
      token_ = at_ = std::min(text_.find_first_not_of(" \t\r\n\v\f", at_), text_.size());
      if (at_ == text_.size() || text_[at_] != '#') return;
      at_ = std::min(text_.find('\n', at_), text_.size());
    }
  }

  [[nodiscard]] bool at_quote() { return !at_end() && (text_[at_] == '"' || text_[at_] == '\''); }

  [[nodiscard]] char next_in_string() {
    if (at_ == text_.size() || text_[at_] == '\n') fail({"the string does not end"});
    return text_[at_++];
  }

  [[nodiscard]] std::uint32_t digits(std::size_t least, std::size_t most, int base) {
    const std::string_view candidates = text_.substr(at_, most);
    std::uint32_t value = 0;
    const char* end = std::from_chars(candidates.data(), candidates.data() + candidates.size(), value, base).ptr;
    if (end < candidates.data() + least) fail({"the string has an escape that protobuf does not know"});
    at_ += to_index(end - candidates.data());
    return value;
  }

  void unescape(std::string& out) {
    constexpr std::string_view letters = "abfnrtv\\'\"?", meanings = "\a\b\f\n\r\t\v\\'\"?";
    const char kind = next_in_string();
    if (const std::size_t place = letters.find(kind); place != std::string_view::npos)
      return out.push_back(meanings[place]);
    if (kind == 'x' || kind == 'X') return out.push_back(static_cast<char>(digits(1, 2, 16)));
    if (kind == 'u' || kind == 'U') return append_utf8(out, kind == 'u' ? digits(4, 4, 16) : digits(8, 8, 16));
    --at_;
    const std::uint32_t byte = digits(1, 3, 8);
    if (byte > 0xFF) fail({"the string has an escape that is no byte"});
    out.push_back(static_cast<char>(byte));
  }

  void append_utf8(std::string& out, std::uint32_t code) const {
    if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) fail({"the string has an escape that is no character"});
    if (code < 0x80) return out.push_back(static_cast<char>(code));
    const unsigned more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    out.push_back(static_cast<char>(0xFF80U >> more | code >> 6 * more));
    for (unsigned k = more; k-- > 0;) out.push_back(static_cast<char>(0x80U | (code >> 6 * k & 0x3FU)));
  }

  std::string_view text_;
  std::size_t at_ = 0, token_ = 0;
};

}  // namespace graft::detail
