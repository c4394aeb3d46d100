#pragma once

#include <graft/serial/detail/json_layout.hpp>
#include <graft/serial/serializer.hpp>

namespace graft::detail {

class json_reader {
 public:
  template <class T> [[nodiscard]] static T of(const json_cursor& in) {
    T out{};
    json_reader(in, nullptr).decode(in, out);
    return out;
  }

  template <class T> json_reader& operator()(const char* key, T& value) {
    return in_.has(key) ? required(key, value) : *this;
  }
  template <class T> json_reader& always(const char* key, T& value) { return (*this)(key, value); }
  template <class T> json_reader& required(const char* key, T& value) {
    decode(take(key), value);
    return *this;
  }
  json_reader& names_in(value_table& values) {
    values_ = &values;
    return *this;
  }

  json_reader& version() {
    if (!in_.has("graft")) in_.fail({"not a graft model: the member 'graft' is missing"});
    if (const std::int64_t found = take("graft").integer(); found != json_format_version)
      in_.fail({"expected format version ", json_format_version, ", found ", found, "; a newer graft may read it"});
    return *this;
  }

  json_reader& tagged(attribute_value& value) {
    for (std::size_t k = 1; k <= static_cast<std::size_t>(attribute_kind::reference); ++k) {
      const auto kind = static_cast<attribute_kind>(k);
      const char* key = to_string(kind).data();  // of a literal, so it ends in NUL
      if (!in_.has(key)) continue;
      if (value.kind() != attribute_kind::none)
        in_.fail({"expected one value, found both ", quote(to_string(value.kind())), " and ", quote(key)});
      value = value_from_json(kind, take(key));
    }
    return *this;
  }

  json_reader& elements(tensor& data) {
    if (!in_.has("values")) return (*this)("base64", data.data);
    const json_cursor list = take("values");
    if (data.type != dtype::float32 && !is_integer(data.type))
      list.fail({"expected base64 for a tensor of ", data.type});
    if (checked_product(data.dims) != to_signed(list.size()))
      list.fail({"expected as many values as the dims [", join(data.dims), "] hold, found ", list.size()});
    const std::size_t width = to_index(info(data.type).bits / 8);
    std::string bytes(list.size() * width, '\0');
    for (std::size_t k = 0; k < list.size(); ++k) {
      const std::int64_t bits = data.type == dtype::float32 ? std::bit_cast<std::int32_t>(real_from_json(list.item(k)))
                                                            : list.item(k).integer();
      std::memcpy(&bytes[k * width], &bits, width);
      if (data.type != dtype::float32 &&
          (read_integer(data.type, bytes, k) != bits || (bits < 0 && is_unsigned(data.type))))
        list.item(k).fail({bits, " does not fit into ", data.type});
    }
    data.data = blob(std::move(bytes));
    return *this;
  }

  json_reader& other(residue& rest, const char* key = "other") {
    if (!in_.has(key)) return *this;
    const json_cursor list = take(key);
    wire_writer out;
    for (std::size_t k = 0; k < list.size(); ++k) {
      const json_cursor entry = list.item(k);
      if (entry.value().is_string()) {
        out.raw(whole_fields(entry));
        continue;
      }
      const std::int64_t field = entry.size() == 2 ? entry.item(0).integer() : 0;
      if (field < 1 || field >= 1 << 29 || (field >= 19000 && field < 20000))
        entry.fail({"expected a protobuf field number and a value"});
      if (entry.item(1).value().is_number())
        out.integer(static_cast<std::uint32_t>(field), entry.item(1).integer());
      else
        out.text(static_cast<std::uint32_t>(field), text_from_json(entry.item(1)));
    }
    rest = residue(std::move(out).finish());
    return *this;
  }

 private:
  json_reader(const json_cursor& in, value_table* values) : in_(in), values_(values) {}

  json_cursor take(const char* key) {
    taken_.emplace_back(key);
    return in_[key];
  }

  [[nodiscard]] static std::string whole_fields(const json_cursor& in) {
    const blob bytes(bytes_from_json(in));
    if (!catch_faults<void>([&] {
          for (wire_reader fields(bytes); fields.next();) fields.skip();
        }))
      in.fail({"expected protobuf fields"});
    return std::string(bytes.view());
  }

  template <class T> void decode(const json_cursor& in, T& value) const {
    if constexpr (std::same_as<T, std::string>)
      value = text_from_json(in);
    else if constexpr (std::same_as<T, blob>)
      value = blob(bytes_from_json(in));
    else if constexpr (std::same_as<T, float>)
      value = real_from_json(in);
    else if constexpr (std::same_as<T, bool>)
      value = in.boolean();
    else if constexpr (std::integral<T>)
      value = static_cast<T>(in.integer());
    else if constexpr (std::same_as<T, dtype>)
      value = read_dtype(in);
    else if constexpr (std::same_as<T, value_id>)
      value = (*values_)[text_from_json(in)];
    else if constexpr (named_enum<T>)
      value = read_enum<T>(in);
    else if constexpr (std::same_as<T, text_pairs::value_type>)
      value = read_pair(in);
    else if constexpr (json_array<T>)
      for (std::size_t k = 0; k < in.size(); ++k) value.push_back(decoded<typename T::value_type>(in.item(k)));
    else if constexpr (std::same_as<T, shared_descriptor>)
      value = std::make_shared<const descriptor>(decoded<descriptor>(in));
    else if constexpr (json_nullable<T>)
      value = decoded<std::remove_cvref_t<decltype(*value)>>(in);
    else
      read_object(in, value);
  }

  template <class T> [[nodiscard]] T decoded(const json_cursor& in) const {
    T out{};
    decode(in, out);
    return out;
  }

  template <has_layout T> void read_object(const json_cursor& in, T& value) const {
    if constexpr (std::same_as<T, dimension>) {
      if (!in.value().is_object()) {
        value = in.value().is_string() ? dimension(in.string()) : dimension(in.integer());
        return;
      }
    }
    json_reader inner(in, values_);
    json_layout<T>::members(inner, value);
    if constexpr (std::same_as<T, value_type>)
      if (!in.has("kind") && (value.dims || value.type != dtype::undefined)) value.kind = value_kind::tensor;
    if constexpr (std::same_as<T, tensor>)
      if (value.byte_size() > 0 && value.data.empty() && value.storage == tensor_storage::raw && !value.ge)
        in.fail({"expected the tensor's 'values' or 'base64'"});
    for (const auto& member : in.object().items())
      if (std::ranges::find(inner.taken_, member.key()) == inner.taken_.end())
        in.fail({"unexpected member ", quote(member.key())});
  }

  [[nodiscard]] static dtype read_dtype(const json_cursor& in) {
    if (in.value().is_number()) return static_cast<dtype>(in.integer());
    const std::optional<dtype> type = parse_dtype(in.string());
    if (!type) in.fail({"expected an element type, found ", quote(in.string())});
    return *type;
  }

  template <named_enum T> [[nodiscard]] static T read_enum(const json_cursor& in) {
    const auto names = enum_names(T{});
    const auto position = std::ranges::find(names, in.string()) - names.begin();
    if (position == std::ssize(names)) in.fail({"expected one of ", join(names), ", found ", quote(in.string())});
    return static_cast<T>(position);
  }

  [[nodiscard]] static text_pairs::value_type read_pair(const json_cursor& in) {
    if (in.size() != 2) in.fail({"expected a key and a value"});
    return {text_from_json(in.item(0)), text_from_json(in.item(1))};
  }

  const json_cursor& in_;
  value_table* values_;
  std::vector<std::string_view> taken_;
};

}  // namespace graft::detail
