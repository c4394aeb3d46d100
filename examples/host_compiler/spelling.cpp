#include "spelling.hpp"
#include <charconv>
#include <cmath>
#include <graft/define/print.hpp>

namespace host {
using graft::concat, graft::dtype;
using f = graft::scalar_function;

std::string c_type(dtype type) {
  if (type == dtype::float32) return "float";
  if (type == dtype::float64) return "double";
  if (type == dtype::boolean) return "uint8_t";
  const int bits = info(type).bits;
  return is_integer(type) && bits >= 8 ? concat({is_unsigned(type) ? "uint" : "int", bits, "_t"}) : "";
}

std::string c_integer(std::int64_t number) {
  if (number == graft::int64_min) return "INT64_MIN";
  return number < 0 ? concat({"(", number, ")"}) : std::to_string(number);
}

std::string c_real(double number, dtype type) {
  const double held = type == dtype::float32 ? static_cast<double>(static_cast<float>(number)) : number;
  std::string out = std::isnan(held) ? "NAN" : "INFINITY";
  if (std::isfinite(held)) {
    std::array<char, 32> digits{};
    char* const end = std::to_chars(digits.begin(), digits.end(), std::abs(held), std::chars_format::hex).ptr;
    out = "0x" + std::string(digits.data(), end) + (type == dtype::float32 ? "f" : "");
  }
  return std::signbit(held) ? "(-" + out + ")" : out;
}

std::string c_string(std::string_view text) {
  constexpr std::size_t longest = 500;
  std::string out = "\"";
  char last = 0;
  for (const char letter : text.substr(0, longest)) {
    const int code = static_cast<unsigned char>(letter);
    // Two question marks may start a trigraph, and a star beside a slash a comment.
    const bool makes_pair =
        (letter == '?' && last == '?') || (letter == '/' && last == '*') || (letter == '*' && last == '/');
    const bool is_plain = code >= ' ' && code <= '~' && letter != '"' && letter != '\\' && !makes_pair;
    out += is_plain ? std::string{letter} : concat({"\\", code / 64, code / 8 % 8, code % 8});
    last = letter;
  }
  return out + (text.size() > longest ? "...\"" : "\"");
}

namespace {

std::string of_reals(f function, dtype type, const std::string& a, const std::string& b) {
  const auto call = [&](std::string_view name, const std::string& arguments) {
    return concat({name, type == dtype::float32 ? "f(" : "(", arguments, ")"});
  };
  switch (function) {
    case f::negate: return "-" + a;
    case f::abs: return call("fabs", a);
    case f::sign: return concat({a, " > 0 ? 1 : ", a, " < 0 ? -1 : ", a});
    case f::round: return call("nearbyint", a);
    case f::logistic: return "1 / (1 + " + call("exp", "-" + a) + ")";
    case f::add: return a + " + " + b;
    case f::subtract: return a + " - " + b;
    case f::multiply: return a + " * " + b;
    case f::divide: return a + " / " + b;
    case f::modulo: return concat({"(", c_type(type), ")real_mod(", a, ", ", b, ")"});
    case f::min: return concat({a, " < ", b, " || isnan(", a, ") ? ", a, " : ", b});
    case f::max: return concat({a, " > ", b, " || isnan(", a, ") ? ", a, " : ", b});
    default: return call(to_string(function), function >= f::add ? a + ", " + b : a);
  }
}

/// Sums and products wrap around, which C only promises of unsigned numbers.
std::string of_integers(f function, dtype type, const std::string& a, const std::string& b) {
  const std::string x = "(uint64_t)" + a, y = "(uint64_t)" + b, fits = concat({y, " < ", info(type).bits});
  const bool is_signed = type != dtype::boolean && !is_unsigned(type);
  switch (function) {
    case f::negate: return "0 - " + x;
    case f::abs: return is_signed ? concat({a, " < 0 ? 0 - ", x, " : ", x}) : a;
    case f::sign: return concat({a, " > 0 ? 1 : ", a, " == 0 ? 0 : -1"});
    case f::invert: return (type == dtype::boolean ? "!" : "~") + a;
    case f::add: return x + " + " + y;
    case f::subtract: return x + " - " + y;
    case f::multiply: return x + " * " + y;
    case f::divide: return is_signed ? concat({"trunc_div(", a, ", ", b, ")"}) : a + " / " + b;
    case f::modulo: return is_signed ? concat({"floor_mod(", a, ", ", b, ")"}) : a + " % " + b;
    case f::remainder: return concat({is_signed ? b + " == -1 ? 0 : " : "", a, " % ", b});
    case f::power: return concat({"whole_power(", a, ", ", b, ")"});
    case f::min: return concat({a, " < ", b, " ? ", a, " : ", b});
    case f::max: return concat({a, " > ", b, " ? ", a, " : ", b});
    case f::both: return a + " & " + b;
    case f::either: return a + " | " + b;
    case f::differ: return a + " ^ " + b;
    case f::shift_left: return concat({fits, " ? ", x, " << ", b, " : 0"});
    case f::shift_right: return concat({fits, " ? ", a, " >> ", b, " : ", is_signed ? "-(" + a + " < 0)" : "0"});
    default: return a;  // an integer is round already
  }
}

}  // namespace

std::string c_operation(f function, dtype type, const std::string& a, const std::string& b) {
  if (function >= f::equal) return concat({a, function == f::equal ? " == " : function == f::less ? " < " : " <= ", b});
  return is_real(type) ? of_reals(function, type, a, b)
                       : concat({"(", c_type(type), ")(", of_integers(function, type, a, b), ")"});
}

std::string c_cast(const std::string& value, dtype from, dtype to) {
  if (to == dtype::boolean) return value + " != 0";
  return concat({"(", c_type(to), ")", is_real(from) && !is_real(to) ? "whole_part(" + value + ")" : value});
}

}  // namespace host
