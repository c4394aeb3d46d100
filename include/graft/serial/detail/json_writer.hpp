#pragma once

#include <graft/serial/detail/json_layout.hpp>
#include <graft/serial/serializer.hpp>

namespace graft::detail {

class json_writer {
 public:
  template <class T> [[nodiscard]] static json of(const T& value) { return json_writer(nullptr).encode(value); }

  /// A member, left out where it is empty or has its default.
  template <class T> json_writer& operator()(const char* key, const T& value) {
    if constexpr (json_nullable<T>) {
      if (value) out_[key] = encode(*value);
    } else if constexpr (std::is_scalar_v<T>) {
      if (value != T{}) out_[key] = encode(value);
    } else if (json encoded = encode(value); !encoded.empty() && encoded != json("")) {
      out_[key] = std::move(encoded);
    }
    return *this;
  }
  template <class T> json_writer& always(const char* key, const T& value) {
    out_[key] = encode(value);
    return *this;
  }
  template <class T> json_writer& required(const char* key, const T& value) { return always(key, value); }
  json_writer& version() { return always("graft", json_format_version); }
  json_writer& names_in(const value_table& values) {
    values_ = &values;
    return *this;
  }

  json_writer& tagged(const attribute_value& value) {
    if (value.kind() != attribute_kind::none) out_[std::string(to_string(value.kind()))] = value_to_json(value);
    return *this;
  }

  /// A few numbers are written out, so that they can be read and edited.
  json_writer& elements(const tensor& data) {
    constexpr std::int64_t most_listed = 64;
    const std::optional<std::int64_t> count = checked_product(data.dims);
    const bool listed = (data.type == dtype::float32 || (is_integer(data.type) && data.type != dtype::uint64)) &&
                        data.byte_size() == to_signed(data.data.size()) && count <= most_listed;
    if (!listed) return (*this)("base64", data.data);
    for (std::size_t k = 0; k < to_index(*count); ++k)
      out_["values"].push_back(data.type == dtype::float32 ? real_to_json(read_element<float>(data.data.view(), k))
                                                           : json(read_integer(data.type, data.data.view(), k)));
    return *this;
  }

  /// Fields that graft does not model: a number and an integer or a string, or else the whole field in base64.
  json_writer& other(const residue& rest, const char* key = "other") {
    const blob bytes(nullptr, rest);
    for (wire_reader in(bytes); in.next();) {
      const std::uint32_t field = in.field();
      const bool reserved = field >= 19000 && field < 20000;  // by protobuf, so that protozero would not write it
      if (!reserved && in.is(wire_reader::type::varint))
        out_[key].push_back(json::array({field, in.integer()}));
      else if (!reserved && in.is(wire_reader::type::length_delimited))
        out_[key].push_back(json::array({field, text_to_json(std::string(in.text()))}));
      else
        out_[key].push_back(bytes_to_json(in.skip()));
    }
    return *this;
  }

 private:
  explicit json_writer(const value_table* values) : values_(values) {}

  template <class T> [[nodiscard]] json encode(const T& value) const {
    if constexpr (std::same_as<T, std::string>)
      return text_to_json(value);
    else if constexpr (std::same_as<T, blob>)
      return bytes_to_json(value.view());
    else if constexpr (std::same_as<T, float>)
      return real_to_json(value);
    else if constexpr (std::integral<T>)
      return value;
    else if constexpr (std::same_as<T, dtype>)
      return info(value).name.empty() ? json(static_cast<int>(value)) : json(info(value).name);
    else if constexpr (std::same_as<T, value_id>)
      return text_to_json(std::string(values_->name(value)));
    else if constexpr (named_enum<T>)
      return enum_names(value)[static_cast<std::size_t>(value)];
    else if constexpr (std::same_as<T, text_pairs::value_type>)
      return json::array({encode(value.first), encode(value.second)});
    else if constexpr (std::same_as<T, shared_descriptor>)
      return encode(*value);
    else if constexpr (json_array<T>) {
      json list = json::array();
      for (const typename T::value_type& item : value) list.push_back(encode(item));
      return list;
    } else {
      if constexpr (std::same_as<T, dimension>)
        if (value.rest.empty() && value.size.has_value() != value.name.has_value() && is_utf8(value.name.value_or("")))
          return value.size ? json(*value.size) : json(*value.name);
      json_writer inner(values_);
      json_layout<T>::members(inner, value);
      return std::move(inner.out_);
    }
  }

  const value_table* values_;
  json out_ = json::object();
};

}  // namespace graft::detail
