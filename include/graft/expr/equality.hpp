// `==` and `!=` on formulas.
#pragma once

#include <graft/expr/handle.hpp>
#include <graft/support/hash_index.hpp>

namespace graft {

/// What `a == b` gives. As a `bool` it says whether the two are the same formula, and as a `condition` it is
/// `equal(a, b)`. So `if (a == b)` and `c.require(a == b, ...)` both mean what they say.
struct equality {
  bool is_same;
  expr a, b;

  constexpr operator bool() const { return is_same; }
  operator condition() const { return is_same ? condition(true) : equal(a, b); }
};

namespace detail {
template <class T> inline constexpr bool is_comparison = std::same_as<T, equality>;
}

/// An `equality`, or what `!`, `&&` and `||` make of such. Each keeps both meanings, and works out a condition only
/// when one is wanted.
template <class T>
concept comparison = detail::is_comparison<T>;

template <comparison Inner> struct negated_comparison {
  Inner inner;

  constexpr operator bool() const { return !static_cast<bool>(inner); }
  operator condition() const { return !inner.operator condition(); }
};

template <comparison Left, comparison Right> struct joined_comparisons {
  Left left;
  Right right;

  constexpr operator bool() const { return static_cast<bool>(left) && static_cast<bool>(right); }
  operator condition() const { return left.operator condition() && right.operator condition(); }
};

template <class Inner> inline constexpr bool detail::is_comparison<negated_comparison<Inner>> = true;
template <class Left, class Right> inline constexpr bool detail::is_comparison<joined_comparisons<Left, Right>> = true;

template <comparison T> [[nodiscard]] constexpr negated_comparison<T> operator!(T a) { return {a}; }
template <comparison A, comparison B> [[nodiscard]] constexpr joined_comparisons<A, B> operator&&(A a, B b) {
  return {a, b};
}
template <comparison A, comparison B> [[nodiscard]] constexpr auto operator||(A a, B b) { return !(!a && !b); }

[[nodiscard]] constexpr equality operator==(expr a, expr b) { return {a.is_same_formula(b), a, b}; }
[[nodiscard]] constexpr negated_comparison<equality> operator!=(expr a, expr b) { return !(a == b); }

}  // namespace graft

/// An unknown equals nothing, not even itself, so it is no key.
template <> struct std::hash<graft::expr> {
  [[nodiscard]] std::size_t operator()(graft::expr e) const noexcept {
    const graft::detail::expr_node* node = e.node();
    return graft::detail::mix(graft::detail::mix(1, node != nullptr ? node->id : ~0U),
                              static_cast<std::uint64_t>(e.offset()));
  }
};
