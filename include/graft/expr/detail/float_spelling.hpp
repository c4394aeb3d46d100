// `floor32` and `ceil32` in Python's integer arithmetic. Every float32 is a ratio of integers, and rounding one is a
// division by the right power of two. It is written as text because the terms outgrow 64 bits and the size limit.
//
// For example, the float32 nearest to 1.3 is 5452595 / 2^22, a little less than 1.3. So at a width of 10 the exact
// product is 12.9999995..., whose floor is 12. But the runtime first rounds that product to 24 bits, which gives 13.
// The formula for `floor32(1.3*width)` therefore adds half a unit in the last place to the exact product before it
// rounds down.
#pragma once

#include <graft/expr/detail/float_algebra.hpp>
#include <graft/expr/presume.hpp>
#include <graft/support/text.hpp>
#include <vector>

namespace graft::detail {

inline constexpr int float_digits = std::numeric_limits<float>::digits;
inline constexpr int longest_shift = 62;  // whose power of two fits an int64

/// A product of powers of two, positive or not, and of factors that are written out.
struct spelled_ratio {
  std::vector<std::string> above{}, below{};
  int exponent = 0;

  [[nodiscard]] spelled_ratio inverse() const { return {below, above, -exponent}; }
  [[nodiscard]] spelled_ratio times(const spelled_ratio& other) const {
    spelled_ratio out{above, below, exponent + other.exponent};
    const auto cancel = [](const std::string& factor, std::vector<std::string>& side, std::vector<std::string>& rest) {
      const auto twin = std::ranges::find(rest, factor);
      if (twin != rest.end())
        rest.erase(twin);
      else
        side.push_back(factor);
    };
    for (const std::string& factor : other.above) cancel(factor, out.above, out.below);
    for (const std::string& factor : other.below) cancel(factor, out.below, out.above);
    return out;
  }
  [[nodiscard]] spelled_ratio shifted(int bits) const { return {above, below, exponent + bits}; }

  /// The ratio, rounded down.
  [[nodiscard]] std::string floored() const {
    if (below.empty() && exponent >= 0) return top();
    return concat(
        {top(), " // ",
         below.size() + (exponent < 0 ? 1 : 0) > 1 || exponent < -longest_shift ? "(" + bottom() + ")" : bottom()});
  }
  [[nodiscard]] std::string top() const { return product(above, exponent); }
  [[nodiscard]] std::string bottom() const { return product(below, -exponent); }

 private:
  [[nodiscard]] static std::string product(std::vector<std::string> factors, int bits) {
    for (; bits > 0; bits -= longest_shift)
      factors.insert(factors.begin(), concat({std::int64_t{1} << std::min(bits, longest_shift)}));
    return factors.empty() ? "1" : join(factors, "*");
  }
};

class float_speller {
 public:
  /// `spell_size` writes an integer formula so that it can stand as a factor.
  explicit float_speller(function_ref<std::string(expr)> spell_size) : spell_size_(spell_size) {}

  /// The last rounding matters only if it reaches a whole number, so it is enough to add half a unit in the last place
  /// of the nearest one. The result without any rounding tells which that is.
  [[nodiscard]] std::string rounded(const expr_node& node) const {
    const number x = follow(float32(node.operands[0]));
    if (!fits_small_inputs(whole(&node), largest_short_result)) return fully_rounded(x, node.kind);
    const std::string quarters = x.ideal.shifted(2).floored();
    if (node.kind == expr_kind::float_floor)
      return concat({"((", x.value.shifted(float_digits + 2).floored(), " + ", leading_power("(" + quarters + " - 1)"),
                     ") // ", 1 << (float_digits + 2), ")"});
    return concat({"(-((-", x.value.shifted(float_digits).floored(), " + ", leading_power("(" + quarters + " + 1)"),
                   " // 4) // ", 1 << float_digits, "))"});
  }

 private:
  struct number {
    spelled_ratio value, ideal;  // with all roundings but the last, and with none
    spelled_ratio scale;         // a power of two: the value is `scale` times something from `lo` to `hi`
    double lo = 1, hi = 1;
    expr_kind unrounded = expr_kind::unknown;  // the operation whose rounding is still due
  };

  /// The long form, which is right however large the result is.
  [[nodiscard]] static std::string fully_rounded(const number& x, expr_kind rounding) {
    const std::string down = settled(x).value.floored();
    return rounding == expr_kind::float_floor ? "(" + down + ")" : "(-(-" + down + "))";
  }

  /// The largest power of two in `size`, or 1. Each term covers two powers, up to the limit on sizes in float32.
  [[nodiscard]] static std::string leading_power(const std::string& size) {
    std::string out = concat({"max(1, min(", size, ", 2)"});
    for (std::int64_t power = 4; power <= limits::float_size; power *= 4)
      out += concat({", ", power, "*min(", size, " // ", power, ", 2)"});
    return out + ")";
  }

  [[nodiscard]] number follow(float32 x) const {
    if (const std::optional<float> literal = x.literal()) {
      int exponent = 0;
      const auto mantissa = static_cast<std::uint32_t>(std::ldexp(std::frexp(*literal, &exponent), float_digits));
      const int zeros = std::countr_zero(mantissa);
      spelled_ratio exact{.exponent = exponent - float_digits + zeros};
      if (mantissa >> zeros != 1) exact.above.push_back(concat({mantissa >> zeros}));
      return {exact, exact, {}, static_cast<double>(*literal), static_cast<double>(*literal)};
    }
    if (x.operation() == expr_kind::unknown) {
      const std::string size = spell_size_(x.form());
      return {{{size}}, {{size}}, {{leading_power(size)}}, 1, 2};
    }
    const bool divides = x.operation() == expr_kind::float_quotient, exact = scales_exactly(x);
    const number a = exact ? follow(x.left()) : settled(follow(x.left())), b = settled(follow(x.right()));
    const expr_kind unrounded = exact ? a.unrounded : x.operation();
    if (!divides)
      return {
          a.value.times(b.value), a.ideal.times(b.ideal), a.scale.times(b.scale), a.lo * b.lo, a.hi * b.hi, unrounded};
    return {a.value.times(b.value.inverse()),
            a.ideal.times(b.ideal.inverse()),
            a.scale.times(b.scale.inverse()),
            a.lo / b.hi,
            a.hi / b.lo,
            unrounded};
  }

  /// `x` rounded to 24 bits, with one case for each power of two that it may start with.
  [[nodiscard]] static number settled(number x) {
    if (x.unrounded == expr_kind::unknown) return x;
    const spelled_ratio scaled = x.value.times(x.scale.inverse());
    const int first = std::ilogb(x.lo), last = std::max(first, std::ilogb(std::nextafter(x.hi, 0.0)));
    std::string cases;
    for (int power = first; power <= last; ++power) {
      const spelled_ratio units = scaled.shifted((float_digits - 1) - power);
      // A quotient of two floats never falls halfway between two others.
      const std::string nearest = x.unrounded == expr_kind::float_quotient
                                      ? concat({"(", units.shifted(1).floored(), " + 1) // 2"})
                                      : nearest_even(units);
      cases += power == first ? nearest : concat({1 << (power - first), "*(", nearest, ")"});
      if (const spelled_ratio share = scaled.shifted(-1 - power); power < last)
        cases += concat({" if ", share.top(), " < ", share.bottom(), " else "});
    }
    const auto to_float = [](double end) { return static_cast<double>(static_cast<float>(end)); };
    return {x.scale.times({{"(" + cases + ")"}, {}, first - (float_digits - 1)}), x.ideal, x.scale, to_float(x.lo),
            to_float(x.hi)};
  }

  /// Counts the odd results and the even ones separately, so that a half goes to the even.
  [[nodiscard]] static std::string nearest_even(const spelled_ratio& x) {
    const std::string twice = "2*" + x.top(), unit = x.bottom();
    return concat(
        {"(", twice, " + ", unit, ") // (4*", unit, ") + (", twice, " + 3*", unit, " - 1) // (4*", unit, ")"});
  }

  function_ref<std::string(expr)> spell_size_;
};

}  // namespace graft::detail
