#pragma once

#include <bit>
#include <cstring>
#include <graft/ir/dtype.hpp>
#include <graft/support/blob.hpp>
#include <graft/support/boxed.hpp>
#include <graft/support/checked.hpp>
#include <graft/support/text.hpp>
#include <vector>

namespace graft {

static_assert(std::endian::native == std::endian::little, "graft borrows little-endian weights from files as they are");

struct descriptor;
struct tensor;

/// Protobuf fields that graft does not model, in wire format. They are written back as they came.
class residue {
 public:
  residue() = default;
  explicit residue(std::string_view fields) { *this += fields; }

  residue& operator+=(std::string_view fields) {
    if (!fields.empty()) fields_.ensure() += fields;
    return *this;
  }
  operator std::string_view() const { return fields_ ? *fields_ : std::string_view(); }
  [[nodiscard]] bool empty() const { return !fields_; }

 private:
  detail::boxed<std::string> fields_;  // nearly every part of a model has a residue, and nearly none needs it
};

using text_pairs = std::vector<std::pair<std::string, std::string>>;

/// Fetches the bytes of tensors that lie outside the model's file.
class tensor_source {
 public:
  virtual ~tensor_source() = default;
  [[nodiscard]] virtual result<blob> load(const tensor& wanted) const = 0;
  /// Whether a model in this folder can refer to the data where it is.
  [[nodiscard]] virtual bool reads_from(std::string_view /*folder*/) const { return false; }
  /// The files of the model and of a tensor's data, which saving must not damage; empty if there are none.
  [[nodiscard]] virtual std::string model_file() const { return {}; }
  [[nodiscard]] virtual std::string data_file(const tensor& /*wanted*/) const { return {}; }
};

/// How an ONNX file holds a tensor's elements.
enum class tensor_storage : std::uint8_t { raw, typed, external };

struct tensor {
  dtype type = dtype::undefined;
  std::vector<std::int64_t> dims{};
  blob data{};                         // row-major and little-endian, whatever the storage
  std::vector<std::string> strings{};  // the elements of an ONNX string tensor
  tensor_storage storage = tensor_storage::raw;
  text_pairs external{};  // location, offset and length
  std::shared_ptr<const tensor_source> source{};
  std::shared_ptr<const descriptor> ge{};  // the rest of a GE tensor's descriptor; `type` and `dims` above prevail
  std::string name{};
  residue rest{};
  bool has_spare_elements = false;  // whether an ONNX file has some in a second field, which `rest` keeps

  /// The elements, fetched now if they are external.
  [[nodiscard]] result<blob> bytes() const {
    if (source) return source->load(*this);
    if (storage == tensor_storage::external)
      return failure(error_kind::file, {"a tensor has external data, but its model has no folder"});
    return data;
  }

  /// What the type and dims call for; nothing for strings, or where the size overflows.
  [[nodiscard]] std::optional<std::int64_t> byte_size() const {
    const std::optional<std::int64_t> count = checked_product(dims);
    const std::optional<std::int64_t> bits =
        count && info(type).bits != 0 ? checked_multiply(*count, info(type).bits) : std::nullopt;
    return bits ? std::optional(detail::divide_up<std::int64_t>(*bits, 8)) : std::nullopt;
  }
};

struct sparse_tensor {
  tensor values, indices;
  std::vector<std::int64_t> dims;
  residue rest;
};

template <class T> inline constexpr dtype dtype_of = dtype::undefined;
template <> inline constexpr dtype dtype_of<float> = dtype::float32;
template <> inline constexpr dtype dtype_of<double> = dtype::float64;
template <> inline constexpr dtype dtype_of<std::uint8_t> = dtype::uint8;
template <> inline constexpr dtype dtype_of<std::int32_t> = dtype::int32;
template <> inline constexpr dtype dtype_of<std::int64_t> = dtype::int64;

template <class T>
concept tensor_element = (dtype_of<T> != dtype::undefined);

template <tensor_element T>
[[nodiscard]] tensor make_tensor(std::vector<std::int64_t> dims, const std::vector<T>& elements) {
  const std::string_view bytes(reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T));
  return {dtype_of<T>, std::move(dims), blob(std::string(bytes))};
}

/// A tensor of rank 1.
template <tensor_element T> [[nodiscard]] tensor make_vector(const std::vector<T>& elements) {
  return make_tensor({to_signed(elements.size())}, elements);
}
template <tensor_element T> [[nodiscard]] tensor make_scalar(T element) { return make_tensor<T>({}, {element}); }

/// Element `index` of bytes that need not be aligned.
template <class T>
  requires std::is_arithmetic_v<T>
[[nodiscard]] T read_element(std::string_view bytes, std::size_t index) {
  T element{};
  std::memcpy(&element, bytes.data() + index * sizeof(T), sizeof(T));
  return element;
}

/// Element `index` of an integer or bool type of at least a byte; a uint64 above 2^63 wraps.
[[nodiscard]] inline std::int64_t read_integer(dtype type, std::string_view bytes, std::size_t index) {
  switch (type) {
    case dtype::int8: return read_element<std::int8_t>(bytes, index);
    case dtype::int16: return read_element<std::int16_t>(bytes, index);
    case dtype::int32: return read_element<std::int32_t>(bytes, index);
    case dtype::int64:
    case dtype::uint64: return read_element<std::int64_t>(bytes, index);
    case dtype::uint32: return read_element<std::uint32_t>(bytes, index);
    default:
      return info(type).bits == 16 ? read_element<std::uint16_t>(bytes, index)
                                   : read_element<std::uint8_t>(bytes, index);
  }
}

/// The elements of a tensor of `T`.
template <tensor_element T> [[nodiscard]] result<std::vector<T>> elements_of(const tensor& source) {
  const result<blob> bytes = source.bytes();
  if (!bytes) return bytes.error();
  if (source.type != dtype_of<T> || source.byte_size() != to_signed(bytes->size()))
    return failure({"expected the data of a ", dtype_of<T>, " tensor"});
  std::vector<T> out(bytes->size() / sizeof(T));
  for (std::size_t k = 0; k < out.size(); ++k) out[k] = read_element<T>(bytes->view(), k);
  return out;
}

}  // namespace graft
