// The trait that says how much work an operator does.
#pragma once

#include <graft/infer/context.hpp>
#include <graft/registry/properties.hpp>
#include <graft/registry/trait.hpp>
#include <graft/support/function_ref.hpp>

namespace graft {

/// A node whose outputs have their dims already.
class work_context : public node_context {
 public:
  work_context(call& state, function_ref<expr(const graph&)> meter, expr& scratch)
      : node_context(state), meter_(meter), scratch_(&scratch) {}

  /// The number of elements of an output; unknown if its rank is.
  [[nodiscard]] expr output_size(std::size_t port = 0) const {
    return output(port).ranked ? product(output(port).dims) : expr();
  }
  /// The multiply-adds of one run of a subgraph. Its memory then counts as the node's.
  [[nodiscard]] expr work_of(const graph* body) const { return body != nullptr ? meter_(*body) : expr(); }
  /// Says that the node holds this many bytes while it runs, besides its inputs and outputs. They may be unknown.
  void needs_scratch(expr bytes) const { *scratch_ = max(*scratch_, bytes); }

 private:
  function_ref<expr(const graph&)> meter_;
  expr* scratch_;
};

template <operator_type Op> using cost_context = operator_context<Op, work_context>;

/// Specialize with `static expr apply(cost_context<Op>)`, which gives the multiply-adds of a node, or unknown. Without
/// it, an operator that is pointwise, elementwise or reshaping has none, and any other has those of its definition.
/// Without that too, the work and the scratch memory are unknown.
template <class Op> struct cost_rule : unspecialized {};

namespace math {
/// The rule of an operator that sums no products.
struct no_products {
  static expr apply(work_context) { return 0; }
};
/// The rule of one whose work depends on how a runtime goes about it.
struct unknown_work {
  static expr apply(work_context) { return {}; }
};
/// The rule of one whose scratch memory is not known either.
struct unknown_cost {
  static expr apply(work_context c) {
    c.needs_scratch({});
    return {};
  }
};
}  // namespace math

namespace detail {
/// A namespace of operators declares `sums_products_only_by_rule(const void*)` if each of them that does has a rule, or
/// is `contracting`. The others then cost nothing even where their definition needs a size that is not known.
template <class Op>
concept sums_no_products =
    in_category<Op, category::pointwise> || in_category<Op, category::elementwise> ||
    in_category<Op, category::reshaping> ||
    (!in_category<Op, category::contracting> && requires(const Op* op) { sums_products_only_by_rule(op); });

template <class Op>
concept has_valid_cost_rule = requires(cost_context<Op> c) {
  { cost_rule<Op>::apply(c) } -> std::convertible_to<expr>;
};

using erased_cost_rule = expr (*)(work_context);

template <operator_type Op> [[nodiscard]] constexpr erased_cost_rule erase_cost_rule() {
  if constexpr (!has_trait<cost_rule, Op>) {
    return sums_no_products<Op> ? &math::no_products::apply : nullptr;
  } else if constexpr (has_valid_cost_rule<Op>) {
    return [](work_context c) -> expr { return cost_rule<Op>::apply(cost_context<Op>(c)); };
  } else {
    static_assert(has_valid_cost_rule<Op>, "graft: a cost_rule needs `static expr apply(cost_context<Op>)`");
    return nullptr;
  }
}
}  // namespace detail

}  // namespace graft
