#pragma once

#include <cmath>
#include <graft/infer/element.hpp>

namespace graft {

GRAFT_INLINE element element::computed(float32 value) {
  if (const std::optional<float> number = value.literal()) return real(static_cast<double>(*number));
  return value.operation() == expr_kind::unknown ? element(value.form()) : element(value.form(), 0);
}

namespace detail {
/// A sign, five bits of exponent and ten of significand.
[[nodiscard]] inline double from_float16(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return bits >> 15 != 0 ? -size : size;
}
}  // namespace detail

GRAFT_INLINE element decode_element(dtype type, std::string_view bytes, std::size_t index) {
  if (type == dtype::float16) return element::real(detail::from_float16(read_element<std::uint16_t>(bytes, index)));
  if (type == dtype::bfloat16)
    return element::real(
        static_cast<double>(std::bit_cast<float>(std::uint32_t{read_element<std::uint16_t>(bytes, index)} << 16U)));
  if (type == dtype::float32) return element::real(static_cast<double>(read_element<float>(bytes, index)));
  if (type == dtype::float64) return element::real(read_element<double>(bytes, index));
  const std::int64_t value = read_integer(type, bytes, index);
  if (type == dtype::boolean) return value != 0 ? 1 : 0;
  return type == dtype::uint64 && value < 0 ? element() : element(value);
}

GRAFT_INLINE std::optional<tensor> encode_elements(dtype type, std::vector<std::int64_t> dims,
                                                   std::span<const element> elements) {
  if (!has_elements(type)) return std::nullopt;
  const std::size_t width = to_index(info(type).bits / 8);
  std::string bytes(elements.size() * width, '\0');
  for (std::size_t k = 0; k < elements.size(); ++k) {
    const std::optional<double> number = elements[k].literal();
    if (!number || (!is_real(type) && !elements[k].integer().known())) return std::nullopt;
    const std::int64_t bits = type == dtype::float32   ? std::bit_cast<std::int32_t>(static_cast<float>(*number))
                              : type == dtype::float64 ? std::bit_cast<std::int64_t>(*number)
                                                       : elements[k].integer().offset();
    std::memcpy(&bytes[k * width], &bits, width);
  }
  return tensor{type, std::move(dims), blob(std::move(bytes))};
}

GRAFT_INLINE element element::real(double value) {
  if (std::abs(value) < 0x1p53 && value == std::floor(value) && !(value == 0 && std::signbit(value)))
    return static_cast<std::int64_t>(value);
  return {expr(), std::bit_cast<std::int64_t>(value)};
}

}  // namespace graft
