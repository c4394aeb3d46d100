// One element of a symbolic value.
#pragma once

#include <bit>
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
  [[nodiscard]] static element real(double value);

  /// `top / bottom` as floating-point division gives it; `bottom` is positive.
  [[nodiscard]] static element quotient(expr top, expr bottom) {
    return top.known() && bottom.known() ? element(top, bottom) : element();
  }

  /// A float that has been rounded more than once, but is still on the same side of every integer as `top / bottom`.
  /// It is good for rounding to an integer, and for nothing else. `bottom` is a positive number.
  [[nodiscard]] static element close_to(expr top, std::int64_t bottom) {
    return top.known() ? element(top, -bottom) : element();
  }
  [[nodiscard]] static element computed(float32 value);

  [[nodiscard]] bool known() const { return bottom_.known(); }
  /// Unknown unless this is an integer.
  [[nodiscard]] expr integer() const { return identical(bottom_, 1) ? top_ : expr(); }
  /// Unknown unless this is an integer or a quotient.
  [[nodiscard]] expr numerator() const { return is_ratio() ? top_ : expr(); }
  [[nodiscard]] expr denominator() const { return is_ratio() ? bottom_ : expr(); }
  /// The quotient that this is `close_to`; otherwise the element itself.
  [[nodiscard]] element for_rounding() const { return form() == forms::close ? element(top_, -bottom_) : *this; }
  /// Unknown unless this was `computed`.
  [[nodiscard]] float32 computation() const { return float32(form() == forms::computation ? top_ : expr()); }

  /// The number, if there is no symbol in it.
  [[nodiscard]] std::optional<double> literal() const {
    if (form() == forms::real) return std::bit_cast<double>(bottom_.offset());
    if (integer().is_constant()) return static_cast<double>(top_.offset());
    return std::nullopt;
  }

  /// It is unknown unless both are integers or literals.
  friend condition operator==(element a, element b) {
    if (a.integer().known() && b.integer().known()) return equal(a.top_, b.top_);
    return a.literal() && b.literal() ? condition(a.literal() == b.literal()) : condition();
  }
  friend condition operator!=(element a, element b) { return !(a == b); }
  friend bool identical(element a, element b) {
    return a.bottom_.is_same_formula(b.bottom_) &&
           (a.top_.is_same_formula(b.top_) || (!a.top_.known() && !b.top_.known()));
  }

 private:
  /// A tensor may have a million elements, so the form is told from the two members, and has no member of its own.
  enum class forms : std::uint8_t {
    unknown,      // no bottom
    real,         // no top, and the bits of a double as the bottom
    computation,  // a `float32` as the top, and a bottom of 0
    close,        // the quotient with its bottom negated
    ratio         // a positive bottom, which is 1 for an integer
  };

  element(expr top, expr bottom) : top_(top), bottom_(bottom) {}

  [[nodiscard]] forms form() const {
    if (!bottom_.known()) return forms::unknown;
    if (!top_.known()) return forms::real;
    if (!bottom_.is_constant() || bottom_.offset() > 0) return forms::ratio;
    return bottom_.offset() == 0 ? forms::computation : forms::close;
  }
  [[nodiscard]] bool is_ratio() const { return form() == forms::ratio; }

  expr top_, bottom_;
};

[[nodiscard]] inline element simplified(element e) {
  return e.integer().node() != nullptr ? element(simplified(e.integer())) : e;
}

/// Whether graft can read and write elements of this type.
[[nodiscard]] constexpr bool has_elements(dtype type) {
  return is_integer(type) || is_real(type) || type == dtype::boolean;
}

[[nodiscard]] element decode_element(dtype type, std::string_view bytes, std::size_t index);

/// A tensor of these elements; nothing unless all are literals and `has_elements(type)`.
[[nodiscard]] std::optional<tensor> encode_elements(dtype type, std::vector<std::int64_t> dims,
                                                    std::span<const element> elements);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/infer/element.ipp>
#endif
