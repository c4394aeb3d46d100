// Sizes on their way through float32. Each operation rounds, so `h * (96 * (1 / h))` is not always 96: the operations
// are kept as they were written, and run in float32 once their sizes are known. expr.hpp brings the definitions.
#pragma once

#include <bit>
#include <graft/expr/handle.hpp>

namespace graft {
namespace detail {
/// Up to here a float32 has a bit behind the point, which the short spelling of `floor32` in integers relies on.
inline constexpr std::int64_t largest_short_result = (1 << 23) - 1;

[[nodiscard]] constexpr bool is_float_choice(expr_kind kind) {
  return kind == expr_kind::float_min || kind == expr_kind::float_max;
}

[[nodiscard]] constexpr bool is_float_kind(expr_kind kind) {
  return is_among(kind,
                  {expr_kind::float_product, expr_kind::float_quotient, expr_kind::float_min, expr_kind::float_max});
}
}  // namespace detail

/// A float32 number that is not negative: a literal, a size, or a product, quotient, minimum or maximum of such.
class float32 {
 public:
  constexpr float32() = default;
  /// From the representation, which `decompose` gives for the operands of the float kinds.
  constexpr explicit float32(expr form) : form_(form) {}

  /// Unknown for a number that is negative or not finite.
  [[nodiscard]] static float32 of(float number);
  [[nodiscard]] static float32 of(expr size);

  [[nodiscard]] constexpr bool known() const { return form_.known(); }
  /// The bits of a literal, a symbolic size, or a node of one of the float kinds.
  [[nodiscard]] constexpr expr form() const { return form_; }
  [[nodiscard]] std::optional<float> literal() const {
    if (!form_.is_constant()) return std::nullopt;
    return std::bit_cast<float>(static_cast<std::uint32_t>(form_.offset()));
  }
  /// The last operation, or `unknown` for a literal and for a size.
  [[nodiscard]] expr_kind operation() const {
    return form_.node() != nullptr && detail::is_float_kind(form_.node()->kind) ? form_.node()->kind
                                                                                : expr_kind::unknown;
  }
  [[nodiscard]] float32 left() const { return float32(form_.node()->operands[0]); }
  [[nodiscard]] float32 right() const { return float32(form_.node()->operands[1]); }

 private:
  expr form_;
};

namespace detail {
[[nodiscard]] float32 make_float(expr_kind operation, float32 a, float32 b);
[[nodiscard]] expr to_integer(expr_kind rounding, float32 x);
}  // namespace detail

/// These are unknown past `limits::float_roundings`, and so is a quotient whose divisor may be 0.
[[nodiscard]] inline float32 operator*(float32 a, float32 b) {
  return detail::make_float(expr_kind::float_product, a, b);
}
[[nodiscard]] inline float32 operator/(float32 a, float32 b) {
  return detail::make_float(expr_kind::float_quotient, a, b);
}
[[nodiscard]] inline float32 min(float32 a, float32 b) { return detail::make_float(expr_kind::float_min, a, b); }
[[nodiscard]] inline float32 max(float32 a, float32 b) { return detail::make_float(expr_kind::float_max, a, b); }

/// These are unknown past that limit too, counting the roundings inside the sizes of `x`.
[[nodiscard]] inline expr floor32(float32 x) { return detail::to_integer(expr_kind::float_floor, x); }
[[nodiscard]] inline expr ceil32(float32 x) { return detail::to_integer(expr_kind::float_ceil, x); }

}  // namespace graft
