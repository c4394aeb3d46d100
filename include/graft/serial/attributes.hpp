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
    throw failure({"GE cannot store attribute ", quote(entry.name), ", a ", entry.value.kind()});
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

inline void write_attribute_map(wire_writer& out, std::uint32_t field, const attribute_list& attributes) {
  attribute_list sorted = attributes;
  settle_map(sorted);
  for (const attribute& entry : sorted)
    out.message(field, [&] {
      out.text(1, entry.name);
      out.message(2, [&] { write_definition(out, entry); });
    });
}

inline void read_attribute_entry(wire_reader entry, attribute_list& into) {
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

inline json value_to_json(const attribute_value& value) {
  if (const codec* found = find_codec([&](const codec& c) { return c.kind == value.kind(); }))
    return found->to_json(value);
  return with_onnx_type(value.kind(), [&]<class T>(std::type_identity<T>) { return json_writer::of(*value.get<T>()); });
}

inline attribute_value value_from_json(attribute_kind kind, const json_cursor& in) {
  if (const codec* found = find_codec([&](const codec& c) { return c.kind == kind; })) return found->from_json(in);
  return with_onnx_type(kind, [&]<class T>(std::type_identity<T>) { return attribute_value(json_reader::of<T>(in)); });
}

template <user_serializable T> result<T> load_named(const named_attributes& saved) {
  if (saved.name != serializer<T>::name)
    return failure({"expected a ", std::string_view(serializer<T>::name), ", found a ", printable(saved.name)});
  return serializer<T>::load(saved.attributes);
}

template <class T> inline constexpr bool is_user_list = false;
template <user_serializable T> inline constexpr bool is_user_list<std::vector<T>> = true;
}  // namespace detail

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
    return catch_faults<T>([&] {
      T items;
      for (const named_attributes& item : *value)
        items.push_back(or_throw(detail::load_named<typename T::value_type>(item)));
      return items;
    });
  } else if constexpr (user_serializable<T>) {
    return detail::load_named<T>(*value);
  } else {
    return *value;
  }
}

/// The bytes of GE's AttrDef.
inline result<std::string> attribute_to_wire(const attribute_value& value) {
  return catch_faults<std::string>([&] {
    wire_writer out;
    detail::write_definition(out, {"", value});
    return std::move(out).finish();
  });
}

inline result<attribute> attribute_from_wire(std::string_view name, const blob& bytes) {
  return catch_faults<attribute>([&] {
    attribute out{std::string(name), {}};
    detail::read_definition(wire_reader(bytes), out);
    return out;
  });
}

/// An object with the name, and the value under the name of its kind.
inline result<json> attribute_to_json(const attribute& entry) {
  return catch_faults<json>([&] { return detail::json_writer::of(entry); });
}
inline result<attribute> attribute_from_json(const json& document) {
  return catch_faults<attribute>([&] { return detail::json_reader::of<attribute>(json_cursor(document)); });
}

}  // namespace graft
