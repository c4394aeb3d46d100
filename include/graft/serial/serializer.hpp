// The trait that says how an attribute is stored.
#pragma once

#include <graft/ir/graph.hpp>
#include <graft/registry/trait.hpp>
#include <graft/registry/user_attribute.hpp>
#include <graft/serial/json.hpp>

namespace graft {

/// Where a value stands in GE's AttrDef: its case and, for the list case, the type of the elements.
struct wire_tag {
  std::uint32_t wire_case = 0;
  std::int64_t element = 0;
  friend constexpr bool operator==(wire_tag, wire_tag) = default;
};

inline constexpr std::uint32_t list_case = 1, string_case = 2;

template <class T>
concept wire_serializable =
    requires(const T& value, detail::wire_writer& out, detail::wire_reader& in, const detail::json_cursor& at) {
      { serializer<T>::tag } -> std::convertible_to<wire_tag>;
      serializer<T>::write(out, 1U, value);
      { serializer<T>::read(in) } -> std::same_as<T>;
      { serializer<T>::to_json(value) } -> std::same_as<json>;
      { serializer<T>::from_json(at) } -> std::same_as<T>;
    };

namespace detail {
// Attributes contain graphs, which contain attributes. serial/attributes.hpp defines these.
void write_attribute_entry(wire_writer& out, std::uint32_t field, const attribute& entry);
void read_attribute_entry(wire_reader entry, attribute_list& into);
[[nodiscard]] json value_to_json(const attribute_value& value);
[[nodiscard]] attribute_value value_from_json(attribute_kind kind, const json_cursor& in);

/// One entry of a protobuf map from names to messages.
void write_map_entry(wire_writer& out, std::uint32_t field, std::string_view name, std::invocable auto write_value) {
  out.message(field, [&] {
    out.text(1, name);
    out.message(2, write_value);
  });
}

/// The entries of a protobuf map, by their keys. Of two with one key, the later counts.
[[nodiscard]] inline auto in_map_order(const attribute_list& entries) {
  boost::container::small_vector<const attribute*, 16> out;
  for (const attribute& entry : entries) out.push_back(&entry);
  if (std::ranges::adjacent_find(entries, std::greater_equal(), &attribute::name) == entries.end()) return out;
  std::sort(out.begin(), out.end(), [](const attribute* a, const attribute* b) {
    const int order = a->name.compare(b->name);
    return order != 0 ? order < 0 : a > b;
  });
  out.erase(
      std::unique(out.begin(), out.end(), [](const attribute* a, const attribute* b) { return a->name == b->name; }),
      out.end());
  return out;
}

inline void settle_map(attribute_list& entries) {
  attribute_list settled;
  settled.reserve(entries.size());
  for (const attribute* entry : in_map_order(entries)) settled.push_back(*entry);
  entries = std::move(settled);
}

inline void write_attribute_map(wire_writer& out, std::uint32_t field, const attribute_list& attributes) {
  for (const attribute* entry : in_map_order(attributes)) write_attribute_entry(out, field, *entry);
}
}  // namespace detail

}  // namespace graft
