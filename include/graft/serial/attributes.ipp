#pragma once

#include <graft/serial/attributes.hpp>

namespace graft {

namespace detail {

/// One serializer behind signatures that name no type.
struct codec {
  attribute_kind kind;
  wire_tag tag;
  std::uint32_t item_field;  // of a list
  void (*write)(wire_writer&, const attribute_value&, bool typed);
  attribute_value (*read)(wire_reader&);
  json (*to_json)(const attribute_value&);
  attribute_value (*from_json)(const json_cursor&);

  template <wire_serializable T> [[nodiscard]] static constexpr codec of() {
    using own = serializer<T>;
    codec out{kind_of<T>,
              own::tag,
              0,
              [](wire_writer& to, const attribute_value& value, [[maybe_unused]] bool typed) {
                if constexpr (own::tag.wire_case == list_case)
                  own::write(to, list_case, *value.get<T>(), typed);
                else
                  own::write(to, own::tag.wire_case, *value.get<T>());
              },
              [](wire_reader& in) { return attribute_value(own::read(in)); },
              [](const attribute_value& value) { return own::to_json(*value.get<T>()); },
              [](const json_cursor& in) { return attribute_value(own::from_json(in)); }};
    if constexpr (own::tag.wire_case == list_case) out.item_field = own::item_field;
    return out;
  }
};

}  // namespace detail

namespace detail {

/// The run-time lookups, computed from the map.
inline constexpr auto codecs = boost::hana::unpack(
    ge_serializers::map, []<class... Pair>(Pair...) { return std::array{codec::of<typename Pair::key>()...}; });

template <std::predicate<const codec&> Test> [[nodiscard]] const codec* find_codec(Test test) {
  for (const codec& entry : codecs)
    if (test(entry)) return &entry;
  return nullptr;
}

inline void write_definition(wire_writer& out, const attribute& entry) {
  const codec* found = find_codec([&](const codec& c) { return c.kind == entry.value.kind(); });
  if (found != nullptr)
    found->write(out, entry.value, entry.spelling != attribute_spelling::untyped);
  else if (entry.value.kind() != attribute_kind::none)
    throw failure(error_kind::file, {"GE cannot store attribute ", quote(entry.name), ", a ", entry.value.kind()});
}

/// GE writes its bookkeeping lists without a type; their elements then tell it.
[[nodiscard]] inline wire_tag tag_of_list(wire_reader in, attribute& entry) {
  wire_tag tag{list_case, 0};
  std::uint32_t item_field = serializer<std::int64_t>::list_field;
  for (wire_reader list = in.message(); list.next();) {
    if (list.field() == list_type_field) {
      tag.element = list.integer();
      continue;
    }
    item_field = list.field();
    list.skip();
  }
  const codec* by_items = find_codec([&](const codec& c) { return c.item_field == item_field; });
  if (tag.element != 0 || by_items == nullptr) return tag;
  entry.spelling = attribute_spelling::untyped;
  return by_items->tag;
}

inline void read_definition(wire_reader in, attribute& entry) {
  while (in.next()) {
    const wire_tag tag = in.field() == list_case ? tag_of_list(in, entry) : wire_tag{in.field()};
    const codec* found = find_codec([&](const codec& c) { return c.tag == tag; });
    if (found == nullptr)
      in.fail({"attribute ", quote(entry.name), " has the unknown ",
               tag.wire_case == list_case ? "list type " : "case ",
               tag.wire_case == list_case ? tag.element : tag.wire_case});
    entry.value = found->read(in);
  }
}

GRAFT_INLINE void write_attribute_entry(wire_writer& out, std::uint32_t field, const attribute& entry) {
  write_map_entry(out, field, entry.name, [&] { write_definition(out, entry); });
}

GRAFT_INLINE void read_attribute_entry(wire_reader entry, attribute_list& into) {
  attribute& out = into.emplace_back();
  std::optional<wire_reader> definition;
  while (entry.next()) {
    if (entry.field() == 1)
      out.name = entry.text();
    else if (entry.field() == 2)
      definition = entry.message();
    else
      entry.skip();
  }
  if (definition) read_definition(*definition, out);
}

/// Calls `visit` with the type of a kind that only ONNX has.
template <class Visit> auto with_onnx_type(attribute_kind kind, Visit visit) {
  switch (kind) {
    case attribute_kind::sparse_tensor: return visit(std::type_identity<sparse_tensor>());
    case attribute_kind::sparse_tensors: return visit(std::type_identity<std::vector<sparse_tensor>>());
    case attribute_kind::value_type: return visit(std::type_identity<value_type>());
    case attribute_kind::value_types: return visit(std::type_identity<std::vector<value_type>>());
    default: return visit(std::type_identity<attribute_reference>());
  }
}

GRAFT_INLINE json value_to_json(const attribute_value& value) {
  if (const codec* found = find_codec([&](const codec& c) { return c.kind == value.kind(); }))
    return found->to_json(value);
  return with_onnx_type(value.kind(), [&]<class T>(std::type_identity<T>) { return json_writer::of(*value.get<T>()); });
}

GRAFT_INLINE attribute_value value_from_json(attribute_kind kind, const json_cursor& in) {
  if (const codec* found = find_codec([&](const codec& c) { return c.kind == kind; })) return found->from_json(in);
  return with_onnx_type(kind, [&]<class T>(std::type_identity<T>) { return attribute_value(json_reader::of<T>(in)); });
}

}  // namespace detail

GRAFT_INLINE result<std::string> attribute_to_wire(const attribute_value& value) {
  return detail::catch_faults<std::string>([&] {
    detail::wire_writer out;
    detail::write_definition(out, {"", value});
    return std::move(out).finish();
  });
}

GRAFT_INLINE result<attribute> attribute_from_wire(std::string_view name, const blob& bytes) {
  return detail::catch_faults<attribute>([&] {
    attribute out{std::string(name), {}};
    detail::read_definition(detail::wire_reader(bytes), out);
    return out;
  });
}

GRAFT_INLINE result<json> attribute_to_json(const attribute& entry) {
  return detail::catch_faults<json>([&] { return detail::json_writer::of(entry); });
}

GRAFT_INLINE result<attribute> attribute_from_json(const json& document) {
  return detail::catch_faults<attribute>(
      [&] { return detail::json_reader::of<attribute>(detail::json_cursor(document)); });
}

}  // namespace graft
