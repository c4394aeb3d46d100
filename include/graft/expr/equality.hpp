// The two ways to compare formulas: whether they are equal, which is a condition, and whether they are the same
// formula.
#pragma once

#include <algorithm>
#include <functional>
#include <graft/expr/handle.hpp>
#include <graft/support/hash_index.hpp>

namespace graft {

[[nodiscard]] inline condition operator==(expr a, expr b) { return equal(a, b); }
[[nodiscard]] inline condition operator!=(expr a, expr b) { return !equal(a, b); }

/// Whether both are known, and are the same formula. False means "not proved", never "different".
[[nodiscard]] constexpr bool identical(expr a, expr b) { return a.is_same_formula(b); }

[[nodiscard]] inline bool identical(std::span<const expr> a, std::span<const expr> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](expr x, expr y) { return identical(x, y); });
}

/// For the algorithms of the standard library, as in `std::ranges::find_if(dims, is_formula(time))`.
[[nodiscard]] constexpr auto is_formula(expr wanted) {
  return [wanted](expr e) { return identical(e, wanted); };
}

namespace detail {
template <class Divisor> struct check_rounding {
  static_assert(sizeof(Divisor) == 0,
                "graft: say how a formula is divided: floor_div, ceil_div, trunc_div, floor_mod or trunc_mod");
};
}  // namespace detail

template <class Divisor> expr operator/(std::same_as<expr> auto, Divisor) {
  return sizeof(detail::check_rounding<Divisor>);
}
template <class Divisor> expr operator%(std::same_as<expr> auto, Divisor) {
  return sizeof(detail::check_rounding<Divisor>);
}

}  // namespace graft

/// As a key, a formula stands for its form. An unknown is identical to nothing, not even itself, so it is no key.
template <> struct std::equal_to<graft::expr> {
  [[nodiscard]] constexpr bool operator()(graft::expr a, graft::expr b) const { return identical(a, b); }
};

template <> struct std::hash<graft::expr> {
  [[nodiscard]] std::size_t operator()(graft::expr e) const noexcept {
    const graft::detail::expr_node* node = e.node();
    return graft::detail::mix(graft::detail::mix(1, node != nullptr ? node->id : ~0U),
                              static_cast<std::uint64_t>(e.offset()));
  }
};
