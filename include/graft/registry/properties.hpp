// What a pass may know about an operator in place of its name.
#pragma once

#include <graft/registry/schema.hpp>

namespace graft {

// ops/categories.hpp defines and explains these.
namespace category {
struct same_shape;
struct pointwise;
struct elementwise;
struct reshaping;
struct piecewise;
struct commutative;
struct identity;
struct constant;
struct permuting;
struct casting;
struct exponential;
struct measuring;
struct quantizing;
struct dequantizing;
struct random_in_training;
struct discontinuous;
struct tests_finiteness;
}  // namespace category

namespace detail {
/// Unlike `std::derived_from`, this allows a category that is only declared, from which nothing can derive.
template <class Op, class Category>
concept in_category = std::is_convertible_v<const Op*, const Category*>;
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
