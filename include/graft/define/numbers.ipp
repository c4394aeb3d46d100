#pragma once

#include <cmath>
#include <graft/define/numbers.hpp>

namespace graft {

namespace detail {

/// A floating-point type of at most 16 bits, with a sign.
struct small_float {
  /// Which codes are no numbers: those of the largest exponent, the largest code, negative zero, or none.
  enum class spare : std::uint8_t { exponent, last_code, negative_zero, none };
  int bits, fraction_bits, bias;
  spare specials;

  [[nodiscard]] static constexpr std::optional<small_float> of(dtype type) {
    switch (type) {
      case dtype::float16: return {{16, 10, 15, spare::exponent}};
      case dtype::bfloat16: return {{16, 7, 127, spare::exponent}};
      case dtype::float8e4m3fn: return {{8, 3, 7, spare::last_code}};
      case dtype::float8e4m3fnuz: return {{8, 3, 8, spare::negative_zero}};
      case dtype::float8e5m2: return {{8, 2, 15, spare::exponent}};
      case dtype::float8e5m2fnuz: return {{8, 2, 16, spare::negative_zero}};
      case dtype::float4e2m1: return {{4, 1, 1, spare::none}};
      default: return std::nullopt;
    }
  }

  [[nodiscard]] int sign_bit() const { return 1 << (bits - 1); }
  [[nodiscard]] int largest_code() const {
    return sign_bit() - 1 - (specials == spare::exponent ? 1 << fraction_bits : specials == spare::last_code ? 1 : 0);
  }

  [[nodiscard]] double decode(int code) const {
    const int size = code & (sign_bit() - 1), exponent = size >> fraction_bits, one = 1 << fraction_bits;
    double out = std::ldexp(size % one + (exponent > 0 ? one : 0), std::max(exponent, 1) - bias - fraction_bits);
    if (size > largest_code()) out = size % one == 0 ? HUGE_VAL : std::nan("");
    if (specials == spare::negative_zero && code == sign_bit()) out = std::nan("");
    return code >= sign_bit() ? -out : out;
  }

  [[nodiscard]] int encode(double value) const {
    const int sign = std::signbit(value) ? sign_bit() : 0;
    const bool has_top_nan = specials == spare::exponent || specials == spare::last_code;
    const int not_a_number = has_top_nan ? sign_bit() - 1 : sign_bit();
    if (std::isnan(value)) return not_a_number;
    int size = sign_bit();
    if (std::isfinite(value)) {
      // A fraction that rounds up to the next power of two carries into the exponent by itself.
      const int exponent = std::max(value == 0 ? 1 - bias : std::ilogb(value), 1 - bias);
      size = ((exponent + bias - 1) << fraction_bits) +
             static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent)));
    }
    if (size <= largest_code()) return size == 0 && specials == spare::negative_zero ? 0 : sign | size;
    if (specials == spare::none) return sign | largest_code();
    return specials == spare::exponent ? sign | (largest_code() + 1) : not_a_number;
  }
};

/// float8e8m0 holds a power of two. A number between two of them rounds up.
[[nodiscard]] inline std::uint64_t encode_power(double value) {
  if (std::isnan(value)) return 255;
  return static_cast<std::uint64_t>(std::clamp(std::ceil(std::log2(std::abs(value))) + 127, 0.0, 254.0));
}

[[nodiscard]] constexpr bool is_signed_whole(dtype type) {
  return (is_integer(type) && !is_unsigned(type)) || type == dtype::int4 || type == dtype::int2;
}

[[nodiscard]] inline any_number from_code(dtype type, std::uint64_t code) {
  if (type == dtype::float32) return {static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(code)))};
  if (type == dtype::float64) return {std::bit_cast<double>(code)};
  if (type == dtype::int64 || type == dtype::uint64) return {0, static_cast<std::int64_t>(code)};
  if (type == dtype::boolean) return {0, code != 0 ? 1 : 0};
  if (type == dtype::float8e8m0) return {code == 255 ? std::nan("") : std::ldexp(1.0, static_cast<int>(code) - 127)};
  if (const auto format = small_float::of(type)) return {format->decode(static_cast<int>(code))};
  const int spare = 64 - info(type).bits;
  return {0, is_signed_whole(type) ? static_cast<std::int64_t>(code << spare) >> spare
                                   : static_cast<std::int64_t>(code << spare >> spare)};
}

[[nodiscard]] inline std::uint64_t to_code(dtype type, any_number value) {
  if (type == dtype::float32) return std::bit_cast<std::uint32_t>(static_cast<float>(value.real));
  if (type == dtype::float64) return std::bit_cast<std::uint64_t>(value.real);
  if (type == dtype::float8e8m0) return encode_power(value.real);
  if (const auto format = small_float::of(type)) return static_cast<std::uint64_t>(format->encode(value.real));
  return static_cast<std::uint64_t>(value.whole);
}

[[nodiscard]] inline double real_function(scalar_function function, double a, double b) {
  using f = scalar_function;
  switch (function) {
    case f::negate: return -a;
    case f::abs: return std::abs(a);
    case f::sign: return a > 0 ? 1 : a < 0 ? -1 : a;
    case f::floor: return std::floor(a);
    case f::ceil: return std::ceil(a);
    case f::round: return std::nearbyint(a);
    case f::sqrt: return std::sqrt(a);
    case f::exp: return std::exp(a);
    case f::expm1: return std::expm1(a);
    case f::log: return std::log(a);
    case f::log1p: return std::log1p(a);
    case f::logistic: return 1 / (1 + std::exp(-a));
    case f::erf: return std::erf(a);
    case f::sin: return std::sin(a);
    case f::cos: return std::cos(a);
    case f::tan: return std::tan(a);
    case f::asin: return std::asin(a);
    case f::acos: return std::acos(a);
    case f::atan: return std::atan(a);
    case f::sinh: return std::sinh(a);
    case f::cosh: return std::cosh(a);
    case f::tanh: return std::tanh(a);
    case f::asinh: return std::asinh(a);
    case f::acosh: return std::acosh(a);
    case f::atanh: return std::atanh(a);
    case f::add: return a + b;
    case f::subtract: return a - b;
    case f::multiply: return a * b;
    case f::divide: return a / b;
    case f::remainder: return std::fmod(a, b);
    case f::modulo: {
      const double rest = std::fmod(a, b);
      return rest == 0 ? std::copysign(0.0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
    }
    case f::power: return std::pow(a, b);
    case f::min: return std::isnan(a) || a < b ? a : b;
    case f::max: return std::isnan(a) || a > b ? a : b;
    default: return std::nan("");
  }
}

[[nodiscard]] inline std::uint64_t whole_power(std::uint64_t base, std::uint64_t exponent) {
  std::uint64_t out = 1;
  for (; exponent > 0; exponent /= 2, base *= base) out *= exponent % 2 == 1 ? base : 1;
  return out;
}

/// It computes in unsigned numbers, which wrap around.
[[nodiscard]] inline std::optional<std::uint64_t> whole_function(scalar_function function, dtype type, std::int64_t a,
                                                                 std::int64_t b) {
  using f = scalar_function;
  const auto x = static_cast<std::uint64_t>(a), y = static_cast<std::uint64_t>(b);
  const wide left = type == dtype::uint64 ? wide{x} : wide{a}, right = type == dtype::uint64 ? wide{y} : wide{b};
  const auto bits = [](wide value) { return static_cast<std::uint64_t>(value); };
  if (function >= f::divide && function <= f::remainder && b == 0) return std::nullopt;
  switch (function) {
    case f::negate: return 0 - x;
    case f::abs: return left < 0 ? 0 - x : x;
    case f::sign: return bits(std::clamp<wide>(left, -1, 1));
    case f::invert: return type == dtype::boolean ? 1 - x : ~x;
    case f::add: return x + y;
    case f::subtract: return x - y;
    case f::multiply: return x * y;
    case f::divide: return bits(left / right);
    case f::modulo: return bits(left - right * divide_down(left, right));
    case f::remainder: return bits(left % right);
    case f::power: return right >= 0 || a == 1 || a == -1 ? whole_power(x, y) : 0;
    case f::min: return left < right ? x : y;
    case f::max: return left > right ? x : y;
    case f::both: return x & y;
    case f::either: return x | y;
    case f::differ: return x ^ y;
    case f::shift_left: return y < 64 ? x << y : 0;
    case f::shift_right: return bits(left >> std::min<std::uint64_t>(y, 64));
    case f::equal: return left == right;
    case f::less: return left < right;
    case f::at_most: return left <= right;
    default: return x;  // the roundings
  }
}

}  // namespace detail

GRAFT_INLINE bool has_numbers(dtype type) {
  return has_elements(type) || detail::small_float::of(type) || detail::is_signed_whole(type) || type == dtype::uint4 ||
         type == dtype::uint2 || type == dtype::float8e8m0;
}

GRAFT_INLINE any_number read_number(dtype type, std::string_view bytes, std::size_t index) {
  if (type == dtype::float32) return {static_cast<double>(read_element<float>(bytes, index))};
  const std::size_t bits = to_index(info(type).bits);
  std::uint64_t code = 0;
  std::memcpy(&code, bytes.data() + index * bits / 8, std::max<std::size_t>(bits / 8, 1));
  return detail::from_code(type, bits < 8 ? code >> (index * bits % 8) & ((1U << bits) - 1) : code);
}

GRAFT_INLINE tensor encode_numbers(dtype type, std::vector<std::int64_t> dims, std::span<const any_number> numbers) {
  const std::size_t bits = to_index(info(type).bits);
  std::string bytes((numbers.size() * bits + 7) / 8, '\0');
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    std::uint64_t code = detail::to_code(type, numbers[k]);
    char& first = bytes[k * bits / 8];
    if (bits < 8) code = static_cast<unsigned char>(first) | (code & ((1U << bits) - 1)) << (k * bits % 8);
    std::memcpy(&first, &code, std::max<std::size_t>(bits / 8, 1));
  }
  return {type, std::move(dims), blob(std::move(bytes))};
}

GRAFT_INLINE any_number narrowed(any_number value, dtype type) {
  return detail::from_code(type, detail::to_code(type, value));
}

GRAFT_INLINE std::optional<any_number> convert_number(any_number value, dtype from, dtype to) {
  if (to == dtype::boolean) return any_number{0, (is_floating(from) ? value.real != 0 : value.whole != 0) ? 1 : 0};
  if (is_floating(to) && !is_floating(from))
    value.real = from == dtype::uint64 ? static_cast<double>(static_cast<std::uint64_t>(value.whole))
                                       : static_cast<double>(value.whole);
  if (is_floating(to) || !is_floating(from)) return value;
  const bool is_held = value.real >= -0x1p63 && value.real < (to == dtype::uint64 ? 0x1p64 : 0x1p63);
  if (!is_held) return std::nullopt;
  return any_number{0, static_cast<std::int64_t>(static_cast<detail::wide>(value.real))};
}

GRAFT_INLINE std::optional<any_number> compute_number(scalar_function function, dtype type, any_number a,
                                                      any_number b) {
  if (!is_floating(type)) {
    const std::optional<std::uint64_t> bits = detail::whole_function(function, type, a.whole, b.whole);
    return bits ? std::optional(any_number{0, static_cast<std::int64_t>(*bits)}) : std::nullopt;
  }
  if (function < scalar_function::equal) return any_number{detail::real_function(function, a.real, b.real)};
  const bool holds = (function != scalar_function::less && a.real == b.real) ||
                     (function != scalar_function::equal && a.real < b.real);
  return any_number{0, holds ? 1 : 0};
}

GRAFT_INLINE std::pair<double, double> finite_range(dtype type) {
  if (type == dtype::boolean) return {0, 1};
  if (is_floating(type)) {
    const auto format = detail::small_float::of(type);
    const double most = format ? format->decode(format->largest_code()) : largest_finite(type);
    return {-most, most};
  }
  const double count = std::ldexp(1.0, info(type).bits);
  return detail::is_signed_whole(type) ? std::pair(-count / 2, count / 2 - 1) : std::pair(0.0, count - 1);
}

GRAFT_INLINE double maximum_of_nothing(dtype type) {
  return is_real(type) ? finite_range(type).first : neutral_number(reducer::max, type).real;
}

GRAFT_INLINE any_number neutral_number(reducer how, dtype type) {
  if (how <= reducer::mean) return how == reducer::product ? any_number{1, 1} : any_number{0, 0};
  const bool is_least = how == reducer::max || how == reducer::place_of_max;
  if (is_floating(type)) return {is_least ? -HUGE_VAL : HUGE_VAL};
  const double end = is_least ? finite_range(type).first : finite_range(type).second;
  return {end, end < 0x1p63 ? static_cast<std::int64_t>(end) : type == dtype::uint64 ? -1 : int64_max};
}

}  // namespace graft
