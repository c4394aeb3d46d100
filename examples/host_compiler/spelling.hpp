// How C spells types, numbers, names, and the arithmetic of single numbers.
#pragma once

#include <graft/infer/scalar.hpp>

namespace host {

/// Empty for a type that C lacks.
[[nodiscard]] std::string c_type(graft::dtype type);
[[nodiscard]] std::string c_integer(std::int64_t number);
[[nodiscard]] std::string c_real(double number, graft::dtype type);

/// A string literal that is also safe inside a comment, whatever `text` holds. A very long text is cut.
[[nodiscard]] std::string c_string(std::string_view text);

/// The operands are names or literals, of `type`. An integer divisor is not 0.
[[nodiscard]] std::string c_operation(graft::scalar_function function, graft::dtype type, const std::string& a,
                                      const std::string& b);
[[nodiscard]] std::string c_cast(const std::string& value, graft::dtype from, graft::dtype to);

}  // namespace host
