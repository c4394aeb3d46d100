// Attributes of a user's own types. Rules read them too, so this header leaves out the formats.
#pragma once

#include <graft/ir/attribute.hpp>
#include <graft/registry/trait.hpp>
#include <graft/support/text.hpp>

namespace graft {

/// For a type of your own, specialize it with
///
///     static constexpr std::string_view name;
///     static attribute_list save(const T&);
///     static result<T> load(const attribute_list&);
///
/// The value is then stored as named attributes, which GE and any graft can carry. GE's 22 types have instead a
/// `wire_tag tag`, and `write`, `read`, `to_json` and `from_json`.
template <class T> struct serializer : unspecialized {};

template <class T>
concept user_serializable = !attribute_type<T> && requires(const T& value, const attribute_list& saved) {
  { serializer<T>::name } -> std::convertible_to<std::string_view>;
  { serializer<T>::save(value) } -> std::same_as<attribute_list>;
  { serializer<T>::load(saved) } -> std::same_as<result<T>>;
};

namespace detail {
template <user_serializable T> result<T> load_named(const named_attributes& saved) {
  if (saved.name != serializer<T>::name)
    return failure({"expected a ", std::string_view(serializer<T>::name), ", found a ", printable(saved.name)});
  return serializer<T>::load(saved.attributes);
}

template <class T> inline constexpr bool is_user_list = false;
template <user_serializable T> inline constexpr bool is_user_list<std::vector<T>> = true;

template <user_serializable T> result<std::vector<T>> load_named(const std::vector<named_attributes>& saved) {
  std::vector<T> items;
  for (const named_attributes& one : saved) {
    result<T> item = load_named<T>(one);
    if (!item) return item.error();
    items.push_back(*std::move(item));
  }
  return items;
}
}  // namespace detail

}  // namespace graft
