// The map of serializers, and attributes to and from both stored forms.
#pragma once

#include <graft/serial/builtin.hpp>
#include <graft/support/type_map.hpp>

namespace graft {

namespace detail {
template <class T>
[[nodiscard]] constexpr bool stored_alike([[maybe_unused]] wire_tag tag, [[maybe_unused]] std::string_view name) {
  if constexpr (user_serializable<T>)
    return name == serializer<T>::name;
  else if constexpr (wire_serializable<T>)
    return tag == serializer<T>::tag;
  else
    return false;
}

template <class T, class... All> [[nodiscard]] constexpr int sharing_tag() {
  if constexpr (user_serializable<T>)
    return (int{stored_alike<All>({}, serializer<T>::name)} + ...);
  else if constexpr (wire_serializable<T>)
    return (int{stored_alike<All>(serializer<T>::tag, {})} + ...);
  else
    return 1;
}

template <class T> struct check_serializer {
  static_assert(user_serializable<T> || wire_serializable<T>,
                "graft: this type has no serializer, or one with a missing or wrong member");
};

template <class T, int Registered, int SharingTag> struct check_registered : check_serializer<T> {
  static_assert(Registered == 1, "graft: this type is registered twice");
  static_assert(Registered != 1 || SharingTag == 1, "graft: another type has the same wire tag or name");
};
}  // namespace detail

/// Serializers by type. `ge_serializers::with<Mine...>` checks that your types clash with nothing.
template <class... T> struct serializers {
  static_assert((sizeof(detail::check_registered<T, detail::occurrences<T, T...>, detail::sharing_tag<T, T...>()>) +
                 ... + 1) != 0);
  static constexpr detail::type_map<detail::map_entry<T, serializer<T>>...> map{};

  template <class... More> using with = serializers<T..., More...>;
  template <class Wanted> static constexpr bool contains = detail::has_key<Wanted, decltype(map)>;
  template <class Wanted> using of = detail::value_at<Wanted, decltype(map)>;
};

using ge_serializers =
    serializers<bool, std::int64_t, float, std::string, blob, dtype, descriptor, tensor, graph, named_attributes,
                std::vector<bool>, std::vector<std::int64_t>, std::vector<float>, std::vector<std::string>,
                std::vector<blob>, std::vector<dtype>, std::vector<descriptor>, std::vector<tensor>, std::vector<graph>,
                std::vector<named_attributes>, std::vector<std::vector<std::int64_t>>, std::vector<std::vector<float>>>;

/// Any type that has a serializer, or a vector of a user's type, as an attribute.
template <class T> [[nodiscard]] attribute_value to_attribute(const T& value) {
  if constexpr (detail::is_user_list<T>) {
    std::vector<named_attributes> items;
    items.reserve(value.size());
    for (const auto& item : value) items.push_back(*to_attribute(item).template get<named_attributes>());
    return items;
  } else if constexpr (user_serializable<T>) {
    return named_attributes{std::string(serializer<T>::name), serializer<T>::save(value)};
  } else if constexpr (wire_serializable<T>) {
    return value;
  } else {
    (void)detail::check_serializer<T>{};
    return {};
  }
}

/// The attribute of this name as a `T`; an error if it is missing or holds something else.
template <class T> result<T> get_attribute(const attribute_list& attributes, std::string_view name) {
  using stored = std::conditional_t<detail::is_user_list<T>, std::vector<named_attributes>,
                                    std::conditional_t<user_serializable<T>, named_attributes, T>>;
  (void)detail::check_serializer<stored>{};
  const attribute* found = attributes.find(name);
  const auto* value = attributes.get<stored>(name);
  if (value == nullptr)
    return failure({"expected attribute ", quote(name), " to be ", kind_of<stored>, ", found ",
                    found != nullptr ? found->value.kind() : attribute_kind::none});
  if constexpr (detail::is_user_list<T>) {
    return detail::load_named<typename T::value_type>(*value);
  } else if constexpr (user_serializable<T>) {
    return detail::load_named<T>(*value);
  } else {
    return *value;
  }
}

/// The bytes of GE's AttrDef.
result<std::string> attribute_to_wire(const attribute_value& value);

result<attribute> attribute_from_wire(std::string_view name, const blob& bytes);

/// An object with the name, and the value under the name of its kind.
result<json> attribute_to_json(const attribute& entry);
result<attribute> attribute_from_json(const json& document);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/serial/attributes.ipp>
#endif
