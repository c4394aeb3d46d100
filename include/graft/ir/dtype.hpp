// Element types, and the three numberings that files use for them.
#pragma once

#include <array>
#include <cstdint>
#include <graft/support/config.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace graft {

/// Types that ONNX has carry its numbers; those that only GE has follow from 100.
enum class dtype : std::int32_t {
  undefined,
  float32,
  uint8,
  int8,
  uint16,
  int16,
  int32,
  int64,
  string,
  boolean,
  float16,
  float64,
  uint32,
  uint64,
  complex64,
  complex128,
  bfloat16,
  float8e4m3fn,
  float8e4m3fnuz,
  float8e5m2,
  float8e5m2fnuz,
  uint4,
  int4,
  float4e2m1,
  float8e8m0,
  uint2,
  int2,
  float6e2m3,
  float6e3m2,
  dual_sub_int8 = 100,
  dual_sub_uint8,
  qint8,
  qint16,
  qint32,
  quint8,
  quint16,
  resource,
  string_ref,
  dual,
  variant,
  uint1,
  complex32,
  hifloat8,
  float4e1m2,
  hifloat4
};

inline constexpr dtype last_onnx_type = dtype::float6e3m2;

struct dtype_info {
  dtype type;
  std::string_view name;
  int bits;       // 0 where the size is not fixed
  int ge_stored;  // in a TensorDescriptor; -1 where GE lacks the type
  int ge_number;  // in attributes
};

inline constexpr auto dtypes = std::to_array<dtype_info>({
    {dtype::undefined, "undefined", 0, 0, 28},
    {dtype::float32, "float32", 32, 1, 0},
    {dtype::uint8, "uint8", 8, 4, 4},
    {dtype::int8, "int8", 8, 3, 2},
    {dtype::uint16, "uint16", 16, 6, 7},
    {dtype::int16, "int16", 16, 5, 6},
    {dtype::int32, "int32", 32, 7, 3},
    {dtype::int64, "int64", 64, 8, 9},
    {dtype::string, "string", 0, 13, 13},
    {dtype::boolean, "bool", 8, 11, 12},
    {dtype::float16, "float16", 16, 2, 1},
    {dtype::float64, "float64", 64, 12, 11},
    {dtype::uint32, "uint32", 32, 9, 8},
    {dtype::uint64, "uint64", 64, 10, 10},
    {dtype::complex64, "complex64", 64, 16, 16},
    {dtype::complex128, "complex128", 128, 17, 17},
    {dtype::bfloat16, "bfloat16", 16, 27, 27},
    {dtype::float8e4m3fn, "float8e4m3fn", 8, 35, 36},
    {dtype::float8e4m3fnuz, "float8e4m3fnuz", 8, -1, -1},
    {dtype::float8e5m2, "float8e5m2", 8, 34, 35},
    {dtype::float8e5m2fnuz, "float8e5m2fnuz", 8, -1, -1},
    {dtype::uint4, "uint4", 4, -1, -1},
    {dtype::int4, "int4", 4, 28, 29},
    {dtype::float4e2m1, "float4e2m1", 4, 39, 40},
    {dtype::float8e8m0, "float8e8m0", 8, 36, 37},
    {dtype::uint2, "uint2", 2, 31, 32},
    {dtype::int2, "int2", 2, 30, 31},
    {dtype::float6e2m3, "float6e2m3", 6, 38, 39},
    {dtype::float6e3m2, "float6e3m2", 6, 37, 38},
    {dtype::dual_sub_int8, "dual_sub_int8", 8, 14, 14},
    {dtype::dual_sub_uint8, "dual_sub_uint8", 8, 15, 15},
    {dtype::qint8, "qint8", 8, 18, 18},
    {dtype::qint16, "qint16", 16, 19, 19},
    {dtype::qint32, "qint32", 32, 20, 20},
    {dtype::quint8, "quint8", 8, 21, 21},
    {dtype::quint16, "quint16", 16, 22, 22},
    {dtype::resource, "resource", 0, 23, 23},
    {dtype::string_ref, "string_ref", 0, 24, 24},
    {dtype::dual, "dual", 0, 25, 25},
    {dtype::variant, "variant", 0, 26, 26},
    {dtype::uint1, "uint1", 1, 29, 30},
    {dtype::complex32, "complex32", 32, 32, 33},
    {dtype::hifloat8, "hifloat8", 8, 33, 34},
    {dtype::float4e1m2, "float4e1m2", 4, 40, 41},
    {dtype::hifloat4, "hifloat4", 4, 41, 42},
});

namespace detail {
/// A GE number that graft does not know is kept this far above its value, so that it can be written back.
inline constexpr int unlisted_ge_type = 1 << 20;

[[nodiscard]] constexpr dtype from_ge(int dtype_info::* numbering, std::int64_t number) {
  if (number < 0 || number >= unlisted_ge_type) return dtype::undefined;
  for (const dtype_info& row : dtypes)
    if (row.*numbering == number) return row.type;
  return static_cast<dtype>(unlisted_ge_type + number);
}
}  // namespace detail

[[nodiscard]] constexpr dtype_info info(dtype type) {
  if (type >= dtype::undefined && type <= last_onnx_type) return dtypes[static_cast<std::size_t>(type)];
  for (const dtype_info& row : dtypes)
    if (row.type == type) return row;
  const int unlisted =
      static_cast<int>(type) < detail::unlisted_ge_type ? -1 : static_cast<int>(type) - detail::unlisted_ge_type;
  return {type, "", 0, unlisted, unlisted};
}

[[nodiscard]] constexpr dtype from_ge_number(std::int64_t number) {
  return detail::from_ge(&dtype_info::ge_number, number);
}
[[nodiscard]] constexpr dtype from_ge_stored(std::int64_t number) {
  return detail::from_ge(&dtype_info::ge_stored, number);
}

[[nodiscard]] inline std::string to_string(dtype type) {
  return info(type).name.empty() ? "type" + std::to_string(static_cast<int>(type)) : std::string(info(type).name);
}

[[nodiscard]] constexpr std::optional<dtype> parse_dtype(std::string_view name) {
  for (const dtype_info& row : dtypes)
    if (row.name == name) return row.type;
  return std::nullopt;
}

[[nodiscard]] constexpr bool is_unsigned(dtype type) {
  return type == dtype::uint8 || type == dtype::uint16 || type == dtype::uint32 || type == dtype::uint64;
}
/// An integer of whole bytes.
[[nodiscard]] constexpr bool is_integer(dtype type) {
  return type == dtype::int64 || type == dtype::int32 || type == dtype::int16 || type == dtype::int8 ||
         is_unsigned(type);
}
/// float32 or float64: the real types that graft computes with.
[[nodiscard]] constexpr bool is_real(dtype type) { return type == dtype::float32 || type == dtype::float64; }

/// Whether every opset and runtime can slice, join, reshape and choose between tensors of this type.
[[nodiscard]] constexpr bool is_portable(dtype type) {
  return is_integer(type) || is_real(type) || type == dtype::float16 || type == dtype::boolean;
}

/// Of a float of 16 bits or more; 0 for other types.
[[nodiscard]] constexpr double largest_finite(dtype type) {
  switch (type) {
    case dtype::float16: return 0x1.ffcp15;
    case dtype::bfloat16: return 0x1.fep127;
    case dtype::float32: return 0x1.fffffep127;
    case dtype::float64: return 0x1.fffffffffffffp1023;
    default: return 0;
  }
}

/// The floats of 16 bits, which graft reads but does not compute in.
[[nodiscard]] constexpr bool is_half(dtype type) { return type == dtype::float16 || type == dtype::bfloat16; }

/// The first opset of ai.onnx, and the first IR version, that have a type.
struct type_arrival {
  int opset = 1, ir_version = 1;
};

[[nodiscard]] constexpr type_arrival arrival_of(dtype type) {
  if (type == dtype::bfloat16) return {13, 4};
  if (type >= dtype::float8e4m3fn && type <= dtype::float8e5m2fnuz) return {19, 9};
  if (type == dtype::int4 || type == dtype::uint4) return {21, 10};
  if (type == dtype::float4e2m1) return {23, 11};
  if (type == dtype::float8e8m0) return {24, 12};
  if (type == dtype::int2 || type == dtype::uint2) return {25, 13};
  return type == dtype::float6e2m3 || type == dtype::float6e3m2 ? type_arrival{28, 14} : type_arrival{};
}

}  // namespace graft
