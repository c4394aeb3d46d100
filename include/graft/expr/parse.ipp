#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <graft/expr/detail/piecewise.hpp>
#include <graft/expr/float32.hpp>
#include <graft/expr/parse.hpp>

namespace graft {

namespace detail {

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

[[nodiscard]] constexpr bool is_word_letter(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Recursive descent. Truth values travel as 0 and 1, as in Python.
class expr_parser {
 public:
  expr_parser(std::string_view text, symbol_lookup lookup) : text_(text), lookup_(lookup) {}

  [[nodiscard]] result<expr> run() {
    const expr value = choice();
    if (!peek().empty())
      fail({"unexpected ", quote(peek()),
            peek() == "/"   ? " (floor division is '//')"
            : peek() == "=" ? " (equality is '==')"
                            : ""});
    if (!value.known()) fail({"it divides by zero, overflows or is too large"});
    if (problem_.empty()) return value;
    return failure({"cannot read ", quote(text_.substr(0, 200)), ": ", problem_});
  }

 private:
  static condition truth(expr value) { return not_equal(value, 0); }

  expr choice() {
    const expr first = any();
    if (!take("if")) return first;
    const condition test = truth(any());
    expect("else");
    return select(test, first, nested(&expr_parser::choice));
  }

  expr any() {
    expr value = all();
    while (take("or")) value = as_integer(truth(value) || truth(all()));
    return value;
  }

  expr all() {
    expr value = negation();
    while (take("and")) value = as_integer(truth(value) && truth(negation()));
    return value;
  }

  expr negation() { return take("not") ? as_integer(!truth(nested(&expr_parser::negation))) : comparison(); }

  expr comparison() {
    constexpr std::array<std::string_view, 6> signs{"==", "!=", "<=", ">=", "<", ">"};
    expr left = sum();
    std::optional<condition> chain;
    for (std::string_view sign = peek(); std::ranges::find(signs, sign) != signs.end(); sign = peek()) {
      expect(sign);
      const expr right = sum();
      const condition link = sign == "=="   ? equal(left, right)
                             : sign == "!=" ? not_equal(left, right)
                             : sign == "<=" ? left <= right
                             : sign == ">=" ? left >= right
                             : sign == "<"  ? left < right
                                            : left > right;
      chain = chain.value_or(true) && link;
      left = right;
    }
    return chain ? as_integer(*chain) : left;
  }

  expr sum() {
    for (expr value = product();;) {
      if (take("+")) {
        value += product();
      } else if (take("-")) {
        value = value - product();
      } else {
        return value;
      }
    }
  }

  expr product() {
    for (expr value = factor();;) {
      if (take("*")) {
        value *= factor();
      } else if (take("//")) {
        value = floor_div(value, factor());
      } else if (take("%")) {
        value = floor_mod(value, factor());
      } else {
        return value;
      }
    }
  }

  /// These two give the form of a `float32`.
  expr real_product() {
    for (float32 value(real_factor());;) {
      if (take("*"))
        value = value * float32(real_factor());
      else if (take("/"))
        value = value / float32(real_factor());
      else
        return value.form();
    }
  }

  expr real_factor() {
    if (const std::string_view next = peek(); !next.empty() && is_digit(next[0])) {
      float number = 0;
      const auto [end, code] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), number);
      at_ = to_index(end - text_.data());
      return code == std::errc() ? float32::of(number).form() : fail({"a number is past float32"});
    }
    if (peek() != "(" || !encloses_reals()) return float32::of(factor()).form();
    expect("(");
    const expr value = nested(&expr_parser::real_product);
    expect(")");
    return value;
  }

  /// Whether the parentheses that open here hold a point or a single slash, outside any `floor32` or `ceil32`.
  [[nodiscard]] bool encloses_reals() const {
    int depth = 1, call_depth = 0;
    for (std::size_t k = at_ + 1; k + 1 < text_.size() && depth > 0; ++k) {
      if (text_[k] == '(' && call_depth == 0 && is_word_letter(text_[k - 1])) call_depth = depth;
      depth += text_[k] == '(' ? 1 : text_[k] == ')' ? -1 : 0;
      if (depth <= call_depth) call_depth = 0;
      if (call_depth == 0 && (text_[k] == '.' || (text_[k] == '/' && text_[k - 1] != '/' && text_[k + 1] != '/')))
        return true;
    }
    return false;
  }

  expr factor() {
    if (take("-")) return take("9223372036854775808") ? int64_min : -nested(&expr_parser::factor);
    if (take("(")) {
      const expr value = nested(&expr_parser::choice);
      expect(")");
      return value;
    }
    const std::string_view word = peek();
    if (word.empty() || !is_word_letter(word[0])) return fail({"expected a number or a name, found ", describe(word)});
    expect(word);
    if (is_digit(word[0])) {
      std::int64_t number = 0;
      const auto [end, code] = std::from_chars(word.data(), word.data() + word.size(), number);
      return code == std::errc() && end == word.data() + word.size() ? number
                                                                     : fail({quote(word), " is not a 64-bit integer"});
    }
    if (word == "True" || word == "False") return word == "True" ? 1 : 0;
    if (word == "min" || word == "max") return extremum(word == "min" ? expr_kind::min : expr_kind::max);
    if ((word == "floor32" || word == "ceil32") && take("(")) {
      const float32 inside(nested(&expr_parser::real_product));
      expect(")");
      return word == "floor32" ? floor32(inside) : ceil32(inside);
    }
    const expr symbol = lookup_(word);
    return symbol.known() ? symbol : fail({"there is no symbol ", quote(word)});
  }

  expr extremum(expr_kind kind) {
    expect("(");
    expr value = nested(&expr_parser::choice);
    while (take(",")) value = detail::extremum(kind, value, nested(&expr_parser::choice));
    expect(")");
    return value;
  }

  expr nested(expr (expr_parser::*rule)()) {
    if (depth_ == 2 * limits::expression_depth) return fail({"it nests too deeply"});
    ++depth_;
    const expr value = (this->*rule)();
    --depth_;
    return value;
  }

  /// The next token; empty at the end, and after a fault.
  std::string_view peek() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    const std::string_view rest = problem_.empty() ? text_.substr(at_) : std::string_view();
    if (rest.empty() || is_word_letter(rest[0])) {
      return rest.substr(0, to_index(std::find_if_not(rest.begin(), rest.end(), is_word_letter) - rest.begin()));
    }
    const std::string_view pair = rest.substr(0, 2);
    return pair == "//" || pair == "==" || pair == "!=" || pair == "<=" || pair == ">=" ? pair : rest.substr(0, 1);
  }

  bool take(std::string_view token) {
    if (peek() != token) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail({"expected ", quote(token), ", found ", describe(peek())});
  }

  static std::string describe(std::string_view token) { return token.empty() ? "the end" : quote(token); }

  expr fail(text_parts why) {
    if (problem_.empty()) problem_ = concat({concat(why), " at column ", at_ + 1});
    return {};
  }

  std::string_view text_;
  symbol_lookup lookup_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
  std::string problem_;
};

}  // namespace detail

GRAFT_INLINE result<expr> parse_expr(std::string_view text, symbol_lookup lookup) {
  return detail::expr_parser(text, lookup).run();
}

GRAFT_INLINE result<expr> parse_expr(std::string_view text, arena& symbols) {
  return parse_expr(text, [&](std::string_view name) { return symbols.symbol(name); });
}

GRAFT_INLINE result<condition> parse_condition(std::string_view text, symbol_lookup lookup) {
  const result<expr> value = parse_expr(text, lookup);
  return value ? result<condition>(not_equal(*value, 0)) : value.error();
}

GRAFT_INLINE result<condition> parse_condition(std::string_view text, arena& symbols) {
  return parse_condition(text, [&](std::string_view name) { return symbols.symbol(name); });
}

GRAFT_INLINE std::string to_identifier(std::string_view name) {
  constexpr std::string_view reserved =
      " False None True and as assert async await break class continue def del elif else except finally for from "
      "global "
      "if import in is lambda max min nonlocal not or pass raise return try while with yield ";
  std::string out(name);
  std::replace_if(out.begin(), out.end(), [](char c) { return !detail::is_word_letter(c); }, '_');
  if (out.empty() || detail::is_digit(out[0]) || out[0] == '_') out.insert(0, "d");
  return reserved.find(" " + out + " ") != std::string_view::npos ? out + "_" : out;
}

}  // namespace graft
