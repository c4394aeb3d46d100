// The serializers of GE's 22 attribute types.
#pragma once

#include <graft/serial/detail/ge_graph.hpp>
#include <graft/serial/detail/json_reader.hpp>
#include <graft/serial/detail/json_writer.hpp>

namespace graft {

namespace detail {
/// `ListField` and `ListTag` say where a list of `T` stands in GE's ListValue.
template <class T, std::uint32_t Case, std::uint32_t ListField = 0, std::int64_t ListTag = 0> struct ge_serializer {
  static constexpr wire_tag tag{Case};
  static constexpr std::uint32_t list_field = ListField;
  static constexpr std::int64_t list_tag = ListTag;
  static json to_json(const T& value) { return json_writer::of(value); }
  static T from_json(const json_cursor& in) { return json_reader::of<T>(in); }
};

/// A type that travels as a varint. Lists of them are packed.
template <class Self, class T> struct as_varint {
  static void write(wire_writer& out, std::uint32_t field, T value) { out.integer(field, Self::to_number(value)); }
  static T read(wire_reader& in) { return Self::from_number(in.integer()); }
};

template <class T, std::uint32_t Case> struct rows_serializer : ge_serializer<std::vector<std::vector<T>>, Case> {
  static void write(wire_writer& out, std::uint32_t field, const std::vector<std::vector<T>>& rows) {
    out.message(field, [&] {
      for (const std::vector<T>& row : rows) write_row(out, 1, row);
    });
  }
  static std::vector<std::vector<T>> read(wire_reader& in) {
    std::vector<std::vector<T>> rows;
    for (wire_reader list = in.message(); list.next();) rows.push_back(read_row<T>(list.message()));
    return rows;
  }
};

inline constexpr std::uint32_t list_type_field = 20;
}  // namespace detail

template <> struct serializer<bool> : detail::ge_serializer<bool, 5, 5, 4>, detail::as_varint<serializer<bool>, bool> {
  static std::int64_t to_number(bool value) { return value ? 1 : 0; }
  static bool from_number(std::int64_t number) { return number != 0; }
};

template <>
struct serializer<std::int64_t> : detail::ge_serializer<std::int64_t, 3, 3, 2>,
                                  detail::as_varint<serializer<std::int64_t>, std::int64_t> {
  static std::int64_t to_number(std::int64_t value) { return value; }
  static std::int64_t from_number(std::int64_t number) { return number; }
};

template <>
struct serializer<dtype> : detail::ge_serializer<dtype, 15, 12, 10>, detail::as_varint<serializer<dtype>, dtype> {
  static std::int64_t to_number(dtype value) { return detail::ge_type(value, &dtype_info::ge_number); }
  static dtype from_number(std::int64_t number) { return from_ge_number(number); }
};

template <> struct serializer<float> : detail::ge_serializer<float, 4, 4, 3> {
  static void write(detail::wire_writer& out, std::uint32_t field, float value) { out.real(field, value); }
  static float read(detail::wire_reader& in) { return in.real(); }
};

template <> struct serializer<std::string> : detail::ge_serializer<std::string, string_case, 2, 1> {
  static void write(detail::wire_writer& out, std::uint32_t field, const std::string& value) { out.text(field, value); }
  static std::string read(detail::wire_reader& in) { return std::string(in.text()); }
};

template <> struct serializer<blob> : detail::ge_serializer<blob, 7, 7, 5> {
  static void write(detail::wire_writer& out, std::uint32_t field, const blob& value) { out.text(field, value.view()); }
  static blob read(detail::wire_reader& in) {
    return blob(std::string(in.text()));
  }  // only tensors borrow from the file
};

template <> struct serializer<descriptor> : detail::ge_serializer<descriptor, 11, 8, 6> {
  static void write(detail::wire_writer& out, std::uint32_t field, const descriptor& value) {
    detail::write_descriptor(out, field, value);
  }
  static descriptor read(detail::wire_reader& in) { return detail::read_descriptor(in.message()); }
};

template <> struct serializer<tensor> : detail::ge_serializer<tensor, 12, 9, 7> {
  static void write(detail::wire_writer& out, std::uint32_t field, const tensor& value) {
    detail::write_ge_tensor(out, field, value);
  }
  static tensor read(detail::wire_reader& in) { return detail::read_ge_tensor(in.message()); }
};

template <> struct serializer<graph> : detail::ge_serializer<graph, 13, 10, 8> {
  static void write(detail::wire_writer& out, std::uint32_t field, const graph& value) {
    detail::write_ge_graph(out, field, value);
  }
  static graph read(detail::wire_reader& in) { return detail::read_ge_graph(in.message()); }
};

template <> struct serializer<named_attributes> : detail::ge_serializer<named_attributes, 10, 11, 9> {
  static void write(detail::wire_writer& out, std::uint32_t field, const named_attributes& value) {
    out.message(field, [&] {
      out.text_if_any(1, value.name);
      detail::write_attribute_map(out, 2, value.attributes);
      out.raw(value.rest);
    });
  }
  static named_attributes read(detail::wire_reader& in) {
    named_attributes out;
    for (detail::wire_reader fields = in.message(); fields.next();) {
      if (fields.field() == 1)
        out.name = fields.text();
      else if (fields.field() == 2)
        detail::read_attribute_entry(fields.nested(), out.attributes);
      else
        out.rest += fields.skip();
    }
    detail::settle_map(out.attributes);
    return out;
  }
};

template <> struct serializer<std::vector<std::vector<std::int64_t>>> : detail::rows_serializer<std::int64_t, 14> {};
template <> struct serializer<std::vector<std::vector<float>>> : detail::rows_serializer<float, 16> {};

/// A list of any of the ten single types. Its tag is written even when it is empty, which keeps its type.
template <class T>
  requires(serializer<T>::list_tag > 0)
struct serializer<std::vector<T>> : detail::ge_serializer<std::vector<T>, list_case> {
  using item = serializer<T>;
  static constexpr wire_tag tag{list_case, item::list_tag};
  static constexpr std::uint32_t item_field = item::list_field;
  static constexpr bool varints = std::derived_from<item, detail::as_varint<item, T>>;

  static void write(detail::wire_writer& out, std::uint32_t field, const std::vector<T>& values, bool typed = true) {
    out.message(field, [&] {
      if constexpr (varints) {
        std::vector<std::int64_t> numbers(values.size());
        std::transform(values.begin(), values.end(), numbers.begin(), item::to_number);
        out.packed(item_field, numbers);
      } else if constexpr (std::same_as<T, float>) {
        out.packed(item_field, values);
      } else {
        for (const T& value : values) item::write(out, item_field, value);
      }
      if (typed) out.integer(detail::list_type_field, tag.element);
    });
  }

  static std::vector<T> read(detail::wire_reader& in) {
    std::vector<T> values;
    std::vector<std::int64_t> numbers;
    for (detail::wire_reader list = in.message(); list.next();) {
      if (list.field() == detail::list_type_field)
        list.skip();
      else if (list.field() != item_field)
        list.fail({"a list of ", kind_of<T>, " also has the field ", list.field()});
      else if constexpr (varints)
        list.integers(numbers);
      else if constexpr (std::same_as<T, float>)
        list.reals(values);
      else
        values.push_back(item::read(list));
    }
    if constexpr (varints)
      for (const std::int64_t number : numbers) values.push_back(item::from_number(number));
    return values;
  }
};

}  // namespace graft
