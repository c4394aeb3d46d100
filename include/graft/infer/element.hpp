// One element of a symbolic value.
#pragma once

#include <cmath>
#include <graft/expr/expr.hpp>
#include <graft/expr/print.hpp>
#include <graft/ir/tensor.hpp>

namespace graft {

/// An integer formula, a real literal, the rounded quotient of two formulas, a longer computation in float32, or
/// unknown. Bools are 0 and 1.
class element {
 public:
  element() = default;
  element(expr integer) : top_(integer), bottom_(integer.known() ? expr(1) : expr()) {}
  template <std::integral Int> element(Int integer) : element(expr(static_cast<std::int64_t>(integer))) {}

  /// A whole number becomes an integer, except for -0.0, which divides differently.
  [[nodiscard]] static element real(double value) {
    if (std::abs(value) < 0x1p53 && value == std::floor(value) && !(value == 0 && std::signbit(value)))
      return static_cast<std::int64_t>(value);
    return {expr(), std::bit_cast<std::int64_t>(value)};
  }

  /// `top / bottom` as floating-point division gives it; `bottom` is positive.
  [[nodiscard]] static element quotient(expr top, expr bottom) {
    return top.known() && bottom.known() ? element(top, bottom) : element();
  }

  [[nodiscard]] static element computed(float32 value) {
    if (const std::optional<float> number = value.literal()) return real(static_cast<double>(*number));
    return value.operation() == expr_kind::unknown ? element(value.form()) : element(value.form(), 0);
  }

  [[nodiscard]] bool known() const { return bottom_.known(); }
  /// Unknown unless this is an integer.
  [[nodiscard]] expr integer() const { return bottom_ == 1 ? top_ : expr(); }
  /// Unknown unless this is an integer or a quotient.
  [[nodiscard]] expr numerator() const { return bottom_ == 0 ? expr() : top_; }
  [[nodiscard]] expr denominator() const { return numerator().known() ? bottom_ : expr(); }
  /// Unknown unless this was `computed`.
  [[nodiscard]] float32 computation() const { return float32(bottom_ == 0 ? top_ : expr()); }

  /// The number, if there is no symbol in it.
  [[nodiscard]] std::optional<double> literal() const {
    if (!top_.known()) return known() ? std::optional(std::bit_cast<double>(bottom_.offset())) : std::nullopt;
    return integer().is_constant() ? std::optional(static_cast<double>(top_.offset())) : std::nullopt;
  }

  friend bool operator==(element a, element b) {
    return a.bottom_ == b.bottom_ && (a.top_ == b.top_ || (!a.top_.known() && !b.top_.known()));
  }

 private:
  element(expr top, expr bottom) : top_(top), bottom_(bottom) {}

  expr top_, bottom_;  // a real literal has no top, and its bits as the bottom; a computation has the bottom 0
};

[[nodiscard]] inline element simplified(element e) {
  return e.integer().node() != nullptr ? element(simplified(e.integer())) : e;
}

/// Whether graft can read and write elements of this type.
[[nodiscard]] constexpr bool has_elements(dtype type) {
  return is_integer(type) || is_real(type) || type == dtype::boolean;
}

[[nodiscard]] inline element decode_element(dtype type, std::string_view bytes, std::size_t index) {
  if (type == dtype::float32) return element::real(static_cast<double>(read_element<float>(bytes, index)));
  if (type == dtype::float64) return element::real(read_element<double>(bytes, index));
  const std::int64_t value = read_integer(type, bytes, index);
  if (type == dtype::boolean) return value != 0 ? 1 : 0;
  return type == dtype::uint64 && value < 0 ? element() : element(value);
}

/// A tensor of these elements; nothing unless all are literals and `has_elements(type)`.
[[nodiscard]] inline std::optional<tensor> encode_elements(dtype type, std::vector<std::int64_t> dims,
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

}  // namespace graft
