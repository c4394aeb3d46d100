// A definition as text, in the manner of Python.
#pragma once

#include <graft/infer/definition.hpp>

namespace graft {

/// Such as `y[i, j] = sum(a[i, k] * b[k, j] for k < 64)`. Stages, and parts that are used twice, get further lines.
/// `inputs` has a name for each port; a port past its end is named by its number.
[[nodiscard]] std::string to_string(const defined_tensor& defined, std::string_view output = "y",
                                    std::span<const std::string> inputs = {});

/// The name of a function in such text, which is that of C's function where there is one.
[[nodiscard]] constexpr std::string_view to_string(scalar_function function) {
  constexpr std::array names{"negate", "abs",   "sign",   "floor",    "ceil",     "round",  "invert",     "sqrt",
                             "exp",    "expm1", "log",    "log1p",    "logistic", "erf",    "sin",        "cos",
                             "tan",    "asin",  "acos",   "atan",     "sinh",     "cosh",   "tanh",       "asinh",
                             "acosh",  "atanh", "add",    "subtract", "multiply", "divide", "modulo",     "fmod",
                             "pow",    "min",   "max",    "both",     "either",   "differ", "shift_left", "shift_right",
                             "equal",  "less",  "at_most"};
  static_assert(names.size() == static_cast<std::size_t>(scalar_function::at_most) + 1);
  return names[static_cast<std::size_t>(function)];
}

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/define/print.ipp>
#endif
