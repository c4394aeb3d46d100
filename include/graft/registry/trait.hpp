// What all traits share: telling whether one is specialized, checking it, and asking for it of a whole registry.
#pragma once

#include <graft/registry/schema.hpp>

namespace graft {

/// The base of every primary trait template. They are defined, or a late specialization would be ignored in silence.
struct unspecialized {};

/// It is asked of every trait of every operator, and the builtin instantiates nothing, unlike `std::derived_from`.
template <class Trait>
concept is_unspecialized = __is_base_of(unspecialized, Trait);

/// `static_assert(has_trait<shape_rule, MyOp>)`
template <template <class> class Trait, class Op>
concept has_trait = !is_unspecialized<Trait<Op>>;

namespace detail {
template <class Trait, class Context>
concept applies_to = requires(Context c) {
  { Trait::apply(c) } -> std::same_as<void>;
};

template <class Trait, class Context> struct check_trait {
  static_assert(applies_to<Trait, Context>,
                "graft: the trait needs `static void apply(Context)`, with the context of its operator");
};

/// The trait's `apply` behind a signature that names no operator; null if it is not specialized.
template <class Trait, class Context, class Base> [[nodiscard]] constexpr auto erase_trait() -> void (*)(Base) {
  if constexpr (is_unspecialized<Trait>) {
    return nullptr;
  } else if constexpr (sizeof(check_trait<Trait, Context>) == 0 || !applies_to<Trait, Context>) {
    return nullptr;
  } else if constexpr (std::convertible_to<decltype(&Trait::apply), void (*)(Base)>) {
    return &Trait::apply;  // shared between operators, so compiled once
  } else {
    return [](Base base) { Trait::apply(Context(base)); };
  }
}

template <template <class> class Trait> struct trait_demand {
  template <class Op> struct of_operator {
    static_assert(has_trait<Trait, Op>, "graft: this operator lacks the trait");
  };
  template <class Op> static constexpr trait_demand of() {
    (void)sizeof(of_operator<Op>);
    return {};
  }
};
}  // namespace detail

/// `static_assert(all_have<shape_rule, my_registry>)` fails once for each operator that lacks the trait, and names it.
template <template <class> class Trait, class Registry>
inline constexpr bool all_have = (static_cast<void>(Registry::template entries<detail::trait_demand<Trait>>), true);

}  // namespace graft
