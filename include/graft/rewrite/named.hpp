// Named rewrites, and lists of them.
#pragma once

#include <graft/rewrite/site.hpp>

namespace graft {

namespace detail {
// These are not constexpr, so reaching one while checking a key is a compile error that shows its name.
template <class Rewrite> void the_matcher_captures_no_such_name() {}
template <class Rewrite, class Op> void the_matcher_captures_no_such_node() {}

template <class Root> struct site_for {
  using type = operator_context<Root, match_site>;
};
template <> struct site_for<void> {
  using type = match_site;
};
template <class Rewrite>
using root_site = typename site_for<typename std::remove_const_t<decltype(Rewrite::matcher)>::root>::type;
}  // namespace detail

/// A name that the matcher of `Rewrite` captures, checked while compiling. Unless `Op` is `void`, it names a node of
/// `Op`.
template <class Rewrite, class Op = void> struct capture_key {
  consteval capture_key(const char* given) : name(given) {
    bool has_name = false, has_node = false;
    for (const detail::match_step& step : Rewrite::matcher.steps) {
      if (step.name != name || step.kind == detail::step_kind::attribute) continue;
      has_name = true;
      if constexpr (!std::is_void_v<Op>)
        has_node = has_node || (step.kind == detail::step_kind::node && step.property == nullptr &&
                                step.decl->name == Op::decl.name);
    }
    if (!has_name) detail::the_matcher_captures_no_such_name<Rewrite>();
    if (!std::is_void_v<Op> && !has_node) detail::the_matcher_captures_no_such_node<Rewrite, Op>();
  }
  std::string_view name;
};

/// What the action of `Rewrite` is given: the context of the root, and the captures.
template <class Rewrite> class matched : public detail::root_site<Rewrite> {
 public:
  explicit matched(match_site site) : detail::root_site<Rewrite>(site) {}

  /// None for a name in a choice that was not taken.
  [[nodiscard]] value_id operator[](capture_key<Rewrite> key) const { return this->captured(key.name); }

  /// The context of a captured node, which must not be in a choice that was not taken.
  template <operator_type Op>
  [[nodiscard]] rewrite_context<Op> at(std::type_identity_t<capture_key<Rewrite, Op>> key) const {
    return rewrite_context<Op>(this->site_of(this->editor().producer_id(this->captured(key.name))));
  }
};

/// A type with a `name`, a `summary`, a `matcher` and `static void apply(matched<Rewrite>)`. The action may decline by
/// changing nothing.
template <class Rewrite>
concept rewrite_type = requires {
  std::string_view(Rewrite::name);
  std::string_view(Rewrite::summary);
  Rewrite::matcher.steps;
  &Rewrite::apply;
};

/// A rewrite at run time.
struct named_rewrite {
  std::string_view name, summary;
  std::span<const detail::match_step> steps{};
  void (*apply)(match_site) = nullptr;

  template <class Rewrite> [[nodiscard]] static constexpr named_rewrite of() {
    static_assert(rewrite_type<Rewrite>, "graft: a rewrite needs a name, a summary, a matcher and `apply`");
    if constexpr (rewrite_type<Rewrite>)
      return {Rewrite::name, Rewrite::summary, Rewrite::matcher.steps,
              detail::erase_trait<Rewrite, matched<Rewrite>, match_site>()};
    return {};
  }
};

namespace detail {

template <class Rewrite, std::size_t Sharing> struct check_rewrite_name {
  static_assert(Sharing == 1, "graft: two rewrites of one list have the same name");
};
template <class List, class... Rewrite> struct list_without;
}  // namespace detail

/// Rewrites in the order in which they are tried on a node.
template <class... Rewrite> struct rewrite_list {
  static constexpr std::array<named_rewrite, sizeof...(Rewrite)> rows{named_rewrite::of<Rewrite>()...};
  [[nodiscard]] static constexpr std::size_t count(std::string_view name) {
    std::size_t found = 0;
    for (const named_rewrite& row : rows) found += row.name == name ? 1U : 0U;
    return found;
  }

  /// The added rewrites are tried first.
  template <class... More> using with = rewrite_list<More..., Rewrite...>;
  template <class... Unwanted>
  using without = typename detail::list_without<rewrite_list<>, rewrite_list<Unwanted...>, Rewrite...>::type;
  template <class Wanted> static constexpr bool contains = (std::same_as<Wanted, Rewrite> || ...);

  /// The rows, once their names are checked.
  [[nodiscard]] static constexpr std::span<const named_rewrite> checked() {
    static_assert((sizeof(detail::check_rewrite_name<Rewrite, count(Rewrite::name)>) + ... + 1) != 0);
    return rows;
  }
};

namespace detail {
template <class Kept, class Unwanted> struct list_without<Kept, Unwanted> {
  using type = Kept;
};
template <class... Kept, class Unwanted, class First, class... Rest>
struct list_without<rewrite_list<Kept...>, Unwanted, First, Rest...>
    : list_without<
          std::conditional_t<Unwanted::template contains<First>, rewrite_list<Kept...>, rewrite_list<Kept..., First>>,
          Unwanted, Rest...> {};
}  // namespace detail

}  // namespace graft
