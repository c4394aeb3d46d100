// Hana maps from types to types. Their entries are empty, which compiles three times faster than `hana::pair`.
#pragma once

#include <boost/hana/at_key.hpp>
#include <boost/hana/contains.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/map.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/type.hpp>
#include <boost/hana/unpack.hpp>
#include <graft/support/config.hpp>

namespace graft::detail {
struct map_entry_tag {};
template <class Key, class Value> struct map_entry {
  using hana_tag = map_entry_tag;
  using key = Key;
  using value = Value;
};
}  // namespace graft::detail

template <> struct boost::hana::first_impl<graft::detail::map_entry_tag> {
  template <class Entry> static constexpr auto apply(const Entry&) { return type_c<typename Entry::key>; }
};
template <> struct boost::hana::second_impl<graft::detail::map_entry_tag> {
  template <class Entry> static constexpr auto apply(const Entry&) { return type_c<typename Entry::value>; }
};

namespace graft::detail {
template <class... Entry> using type_map = boost::hana::map<Entry...>;

template <class Key, class Map>
inline constexpr bool has_key = decltype(boost::hana::contains(Map{}, boost::hana::type_c<Key>))::value;
template <class Key, class Map>
using value_at = typename decltype(+boost::hana::at_key(Map{}, boost::hana::type_c<Key>))::type;

template <class Key, class... Listed>
inline constexpr int occurrences = (0 + ... + (std::is_same_v<Key, Listed> ? 1 : 0));
}  // namespace graft::detail
