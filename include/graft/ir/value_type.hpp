// The type that a file declares for a value.
#pragma once

#include <graft/ir/tensor.hpp>
#include <graft/support/boxed.hpp>

namespace graft {

/// A size, a name, or neither.
struct dimension {
  dimension() = default;
  template <std::integral Int> dimension(Int extent) : size(extent) {}
  dimension(const char* symbol) : name(symbol) {}
  dimension(std::string symbol) : name(std::move(symbol)) {}

  std::optional<std::int64_t> size;
  std::optional<std::string> name;
  residue rest;
};

enum class value_kind : std::uint8_t { absent, unknown, tensor, sparse_tensor, sequence, optional, map };

struct value_type {
  value_kind kind = value_kind::absent;
  dtype type = dtype::undefined;  // of a tensor's elements, or a map's keys
  std::optional<std::vector<dimension>> dims{};
  detail::boxed<value_type> item{};  // of a sequence or an optional; a map's values
  residue rest{}, inner_rest{};
};

[[nodiscard]] inline value_type tensor_type(dtype type, std::vector<dimension> dims) {
  return {value_kind::tensor, type, std::move(dims)};
}

/// `type` with no word on its shape, or on that of its items.
[[nodiscard]] inline value_type without_dims(value_type type) {
  type.dims.reset();
  if (type.item) *type.item = without_dims(*type.item);
  return type;
}

[[nodiscard]] constexpr std::string_view to_string(value_kind kind) {
  constexpr std::array names{"absent", "unknown", "tensor", "sparse_tensor", "sequence", "optional", "map"};
  return names[static_cast<std::size_t>(kind)];
}

}  // namespace graft
