#pragma once

#include <graft/ir/tensor.hpp>

namespace graft {

GRAFT_INLINE result<blob> tensor::bytes() const {
  if (source) return source->load(*this);
  if (storage == tensor_storage::external)
    return failure(error_kind::file, {"a tensor has external data, but its model has no folder"});
  return data;
}

GRAFT_INLINE std::optional<std::int64_t> tensor::byte_size() const {
  const std::optional<std::int64_t> count = checked_product(dims);
  const std::optional<std::int64_t> bits =
      count && info(type).bits != 0 ? checked_multiply(*count, info(type).bits) : std::nullopt;
  return bits ? std::optional(detail::divide_up<std::int64_t>(*bits, 8)) : std::nullopt;
}

GRAFT_INLINE std::int64_t read_integer(dtype type, std::string_view bytes, std::size_t index) {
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

GRAFT_INLINE residue& residue::operator+=(std::string_view fields) {
  if (!fields.empty()) fields_.ensure() += fields;
  return *this;
}

}  // namespace graft
