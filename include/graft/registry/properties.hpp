// What a pass may know about an operator in place of its name.
#pragma once

#include <array>
#include <graft/registry/schema.hpp>

namespace graft {

namespace category {
// ops/categories.hpp defines these, together with the rules that they bring.
struct same_shape;
struct pointwise;
struct elementwise;
struct reshaping;
struct piecewise;

// These bring no rule. They tell the passes what they would otherwise have to know by name.

/// Its two inputs may change places.
struct commutative {};
/// Output 0 is input 0.
struct identity {};
/// Its attributes hold its output.
struct constant {};
/// Output 0 is input 0 with its dims in another order.
struct permuting {};
/// Output 0 is input 0 in another element type.
struct casting {};
/// Its output can be tiny everywhere, and then it turns an absolute error of its input into a relative one.
struct exponential {};
/// The last bit of a real input can change a real output by much. One that turns reals into another type need not say
/// so.
struct discontinuous {};
/// It turns reals into another type, but only by whether they are finite.
struct tests_finiteness {};
/// It reads the dims of input 0, and none of its elements.
struct measuring {};
/// Its definition sums products. Only the operators of ONNX have to say so.
struct contracting {};
/// It turns reals into their stored form, with a scale and a zero point as inputs 1 and 2.
struct quantizing {};
/// The inverse of `quantizing`.
struct dequantizing {};
/// Its schema says `random`, but it is so only where the node has the last of its inputs.
struct random_in_training {};
}  // namespace category

namespace detail {
/// Unlike `std::derived_from`, this allows a category that is only declared, from which nothing can derive.
template <class Op, class Category>
concept in_category = requires(const Op* op, const Category* category) { category = op; };

/// Each of these brings rules, and the compiler would only say that they are ambiguous.
template <class Op> struct check_categories {
  static constexpr std::array found{in_category<Op, category::same_shape>, in_category<Op, category::elementwise>,
                                    in_category<Op, category::reshaping>};
  static_assert(found[0] + found[1] + found[2] <= 1,
                "graft: derive from only one of the categories same_shape, pointwise, elementwise and reshaping");
};
}  // namespace detail

/// One member for each category that the operator derives from.
struct operator_properties {
  bool pointwise = false, elementwise = false, reshaping = false, commutative = false;
  bool identity = false, constant = false, permuting = false, casting = false, exponential = false, measuring = false;
  bool quantizing = false, dequantizing = false, random_in_training = false;
  bool discontinuous = false, tests_finiteness = false;

  template <operator_type Op> [[nodiscard]] static constexpr operator_properties of() {
    return {detail::in_category<Op, category::pointwise>,          detail::in_category<Op, category::elementwise>,
            detail::in_category<Op, category::reshaping>,          detail::in_category<Op, category::commutative>,
            detail::in_category<Op, category::identity>,           detail::in_category<Op, category::constant>,
            detail::in_category<Op, category::permuting>,          detail::in_category<Op, category::casting>,
            detail::in_category<Op, category::exponential>,        detail::in_category<Op, category::measuring>,
            detail::in_category<Op, category::quantizing>,         detail::in_category<Op, category::dequantizing>,
            detail::in_category<Op, category::random_in_training>, detail::in_category<Op, category::discontinuous>,
            detail::in_category<Op, category::tests_finiteness>};
  }

  /// Whether output 0 holds the elements of input 0 and no others.
  [[nodiscard]] constexpr bool only_moves() const { return reshaping || permuting || identity; }
};

}  // namespace graft
