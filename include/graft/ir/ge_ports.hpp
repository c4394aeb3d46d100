// What GE keeps about a port in the attributes of its descriptor.
#pragma once

#include <graft/ir/attribute.hpp>

namespace graft::detail {

/// The least and the most of each dim, where -1 is no bound.
using dim_ranges = std::vector<std::vector<std::int64_t>>;
inline constexpr std::string_view range_attribute = "shape_range";

/// The dims and the format that a tensor has in the model, before a compiler lays it out for the chip.
inline constexpr std::string_view origin_dims_attribute = "origin_shape", origin_format_attribute = "origin_format",
                                  origin_known_attribute = "origin_shape_initialized";

/// The names of an input's dims. GE drops the symbolic shape when it loads a file, but keeps this.
inline constexpr std::string_view dim_names_attribute = "graft_dims";

/// On the inputs of the main graph's NetOutput.
inline constexpr std::string_view output_name_attribute = "_origin_output_tensor_name";

[[nodiscard]] inline std::string_view origin_format(const descriptor& port) {
  const auto* origin = port.attributes.get<std::string>(origin_format_attribute);
  return origin != nullptr ? *origin : port.layout;
}

/// Whether a compiler has laid out the tensor differently from its origin format, which rules are written for.
[[nodiscard]] inline bool is_relaid(const descriptor& port) {
  const auto* origin_dims = port.attributes.get<std::vector<std::int64_t>>(origin_dims_attribute);
  const auto* origin = port.attributes.get<std::string>(origin_format_attribute);
  if (port.layout.starts_with("FRACTAL") || port.layout.find("C0") != std::string::npos) return true;
  return origin != nullptr && *origin != port.layout && origin_dims != nullptr && !origin_dims->empty() &&
         port.dims != *origin_dims;
}

/// Until GE has inferred a port, its descriptor looks like that of a float32 scalar.
[[nodiscard]] inline bool is_placeholder(const descriptor& port) {
  const bool* is_set = port.attributes.get<bool>(origin_known_attribute);
  return is_set != nullptr && !*is_set && (!port.dims || port.dims->empty());
}

}  // namespace graft::detail
