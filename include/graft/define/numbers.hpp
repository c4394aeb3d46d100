// The numbers of every element type: how they are stored, converted and computed with.
#pragma once

#include <graft/infer/scalar.hpp>

namespace graft {

/// A floating-point type uses the first member, and any other the second. That has the bits of a uint64.
struct any_number {
  double real = 0;
  std::int64_t whole = 0;
};

/// False for strings, complex numbers, and the few types whose packing graft does not know.
[[nodiscard]] bool has_numbers(dtype type);

[[nodiscard]] any_number read_number(dtype type, std::string_view bytes, std::size_t index);
[[nodiscard]] tensor encode_numbers(dtype type, std::vector<std::int64_t> dims, std::span<const any_number> numbers);

/// The nearest number of the type. An integer wraps around, and a real that is too large becomes infinite, or else NaN.
[[nodiscard]] any_number narrowed(any_number value, dtype type);

/// Nothing for a real that no int64 can hold, where an integer is asked for.
[[nodiscard]] std::optional<any_number> convert_number(any_number value, dtype from, dtype to);

/// A function of numbers of `type`, in 64 bits. Nothing for an integer that is divided by 0.
[[nodiscard]] std::optional<any_number> compute_number(scalar_function function, dtype type, any_number a,
                                                       any_number b);

/// The term that leaves a reduction as it is. That of a mean is 0.
[[nodiscard]] any_number neutral_number(reducer how, dtype type);

/// What a pool takes for the maximum of a window without elements. ONNX is silent, so it is onnxruntime's.
[[nodiscard]] double maximum_of_nothing(dtype type);

/// The least and the largest finite number of a type.
[[nodiscard]] std::pair<double, double> finite_range(dtype type);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/define/numbers.ipp>
#endif
