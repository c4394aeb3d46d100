// The field numbers of onnx.proto.
#pragma once

#include <graft/ir/model.hpp>

namespace graft::detail::onnx_proto {

namespace model_field {
enum : std::uint32_t {
  ir_version = 1,
  producer = 2,
  producer_version = 3,
  doc = 6,
  graph = 7,
  opset = 8,
  metadata = 14,
  function = 25
};
}
namespace graph_field {
enum : std::uint32_t {
  node = 1,
  name = 2,
  initializer = 5,
  input = 11,
  output = 12,
  value_info = 13,
  sparse_initializer = 15
};
}
namespace node_field {
enum : std::uint32_t { input = 1, output = 2, name = 3, type = 4, attribute = 5, domain = 7, overload = 8 };
}
namespace function_field {
enum : std::uint32_t {
  name = 1,
  input = 4,
  output = 5,
  parameter = 6,
  node = 7,
  opset = 9,
  domain = 10,
  default_attribute = 11,
  value_info = 12,
  overload = 13
};
}
namespace tensor_field {
enum : std::uint32_t {
  dims = 1,
  type = 2,
  floats = 4,
  int32s = 5,
  strings = 6,
  int64s = 7,
  name = 8,
  raw = 9,
  doubles = 10,
  uint64s = 11,
  external = 13,
  location = 14
};
}
namespace attribute_field {
enum : std::uint32_t {
  name = 1,
  real = 2,
  integer = 3,
  string = 4,
  tensor = 5,
  graph = 6,
  reals = 7,
  integers = 8,
  strings = 9,
  tensors = 10,
  graphs = 11,
  value_type = 14,
  value_types = 15,
  type = 20,
  reference = 21,
  sparse_tensor = 22,
  sparse_tensors = 23
};
}

/// The kind of each AttributeType, by its number.
inline constexpr auto attribute_kinds =
    std::array{attribute_kind::none,           attribute_kind::real,       attribute_kind::integer,
               attribute_kind::string,         attribute_kind::tensor,     attribute_kind::graph,
               attribute_kind::reals,          attribute_kind::integers,   attribute_kind::strings,
               attribute_kind::tensors,        attribute_kind::graphs,     attribute_kind::sparse_tensor,
               attribute_kind::sparse_tensors, attribute_kind::value_type, attribute_kind::value_types};

/// The field that holds the value of each AttributeType.
inline constexpr auto value_fields = std::to_array<std::uint32_t>(
    {0, attribute_field::real, attribute_field::integer, attribute_field::string, attribute_field::tensor,
     attribute_field::graph, attribute_field::reals, attribute_field::integers, attribute_field::strings,
     attribute_field::tensors, attribute_field::graphs, attribute_field::sparse_tensor, attribute_field::sparse_tensors,
     attribute_field::value_type, attribute_field::value_types});

inline constexpr std::uint32_t opaque_type_field = 7;  // of TypeProto
inline constexpr std::uint32_t shape_field = 2;        // of a tensor's type

/// The field of TypeProto for each kind of value.
inline constexpr auto type_fields = std::to_array<std::pair<std::uint32_t, value_kind>>({{1, value_kind::tensor},
                                                                                         {4, value_kind::sequence},
                                                                                         {5, value_kind::map},
                                                                                         {8, value_kind::sparse_tensor},
                                                                                         {9, value_kind::optional}});

/// The field that holds the elements of a type where they are not raw.
[[nodiscard]] constexpr std::uint32_t typed_field(dtype type) {
  switch (type) {
    case dtype::float32:
    case dtype::complex64: return tensor_field::floats;
    case dtype::float64:
    case dtype::complex128: return tensor_field::doubles;
    case dtype::int64: return tensor_field::int64s;
    case dtype::uint32:
    case dtype::uint64: return tensor_field::uint64s;
    case dtype::string: return tensor_field::strings;
    default: return tensor_field::int32s;
  }
}

/// The bytes that each varint of a typed field stands for.
[[nodiscard]] constexpr std::size_t varint_width(dtype type) { return to_index(std::clamp(info(type).bits / 8, 1, 8)); }

}  // namespace graft::detail::onnx_proto
