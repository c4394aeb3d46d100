// Operators gathered at compile time. Each family is one small Hana map; merging them would take minutes to compile.
#pragma once

#include <graft/registry/properties.hpp>
#include <graft/registry/table_stack.hpp>
#include <graft/support/type_map.hpp>

namespace graft {

/// Registers `Op` in place of an earlier operator of the same name, at the opsets that `Op` covers.
template <operator_type Op> struct replacing;

namespace detail {
template <class Item> struct unwrap {
  using type = Item;
  static constexpr bool replaces = false;
};
template <class Op> struct unwrap<replacing<Op>> {
  using type = Op;
  static constexpr bool replaces = true;
};

template <class Item> using operator_entry = map_entry<typename unwrap<Item>::type, Item>;

struct list_operators {
  template <class... Pair> constexpr auto operator()(Pair...) const {
    return std::array<registration, sizeof...(Pair)>{
        registration{&Pair::key::decl, unwrap<typename Pair::value>::replaces}...};
  }
};

template <class Entry> struct list_entries {
  template <class... Pair> constexpr std::array<Entry, sizeof...(Pair)> operator()(Pair...) const {
    return {Entry::template of<typename Pair::key>()...};
  }
};

template <class T, std::size_t... Size> [[nodiscard]] constexpr auto concatenate(const std::array<T, Size>&... parts) {
  std::array<T, (Size + ... + 0)> out{};
  std::size_t at = 0;
  [[maybe_unused]] const auto append = [&](const auto& part) {
    for (const T& item : part) out[at++] = item;
  };
  (append(parts), ...);
  return out;
}

template <std::size_t Count> struct operator_index {
  std::array<std::uint16_t, std::bit_ceil(2 * Count + 1)> slots{};
  bool clashes = false;
  const schema *earlier = nullptr, *later = nullptr;
};

/// Later operators go in first, so that a lookup meets a replacement before what it replaces.
template <std::size_t Count>
[[nodiscard]] constexpr operator_index<Count> index_operators(const std::array<registration, Count>& operators) {
  operator_index<Count> out;
  out.slots.fill(empty_slot);
  for (std::size_t k = Count; k-- > 0;) {
    std::size_t at = name_hash(operators[k].decl->name) % out.slots.size();
    for (; out.slots[at] != empty_slot; at = (at + 1) % out.slots.size()) {
      const registration& later = operators[out.slots[at]];
      if (later.replaces || !clash(*later.decl, *operators[k].decl)) continue;
      out.clashes = true;
      out.earlier = operators[k].decl;
      out.later = later.decl;
    }
    out.slots[at] = static_cast<std::uint16_t>(k);
  }
  return out;
}

template <bool Clash, const schema* Earlier, const schema* Later> struct check_overlap {
  static_assert(!Clash, "graft: an operator is registered twice for one opset; use graft::replacing<Op> to replace it");
};
}  // namespace detail

/// About 25 operators. Give it a name by deriving from it, which keeps error messages short.
template <class... Op> struct family {
  static_assert((sizeof(detail::check_schema<typename detail::unwrap<Op>::type>) + ... + 1) != 0);
  static_assert((sizeof(detail::check_categories<typename detail::unwrap<Op>::type>) + ... + 1) != 0);
  static constexpr detail::type_map<detail::operator_entry<Op>...> map{};

  template <class Wanted> static constexpr bool contains = detail::has_key<Wanted, decltype(map)>;

  static constexpr auto registrations = boost::hana::unpack(map, detail::list_operators{});
  template <class Entry> static constexpr auto entries = boost::hana::unpack(map, detail::list_entries<Entry>{});
};

/// Families, and other registries, in which no two operators share a name and an opset.
/// `graft::builtin` may be one of the parts.
template <class... Part> struct registry {
  static constexpr auto registrations = detail::concatenate<registration>(Part::registrations...);
  static constexpr auto index = detail::index_operators(registrations);
  static_assert(sizeof(detail::check_overlap<index.clashes, index.earlier, index.later>) != 0);

  template <class Wanted> static constexpr bool contains = (Part::template contains<Wanted> || ...);
  template <class Entry> static constexpr auto entries = detail::concatenate<Entry>(Part::template entries<Entry>...);
};

/// The table of one pass. Naming it compiles that pass's trait for every operator of the registry, and no other trait.
template <class Entry, class Registry>
inline constexpr table<Entry> table_of{Registry::registrations, Registry::template entries<Entry>,
                                       Registry::index.slots};

}  // namespace graft
