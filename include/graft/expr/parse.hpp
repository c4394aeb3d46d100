// Reads the subset of Python that expressions print as.
#pragma once

#include <graft/expr/expr.hpp>
#include <graft/support/text.hpp>
#include <string>

namespace graft {

/// Gives the symbol for a name, or unknown to refuse the name.
using symbol_lookup = function_ref<expr(std::string_view)>;

[[nodiscard]] result<expr> parse_expr(std::string_view text, symbol_lookup lookup);

/// Names that are new to `symbols` become input sizes.
[[nodiscard]] result<expr> parse_expr(std::string_view text, arena& symbols);

[[nodiscard]] result<condition> parse_condition(std::string_view text, symbol_lookup lookup);

[[nodiscard]] result<condition> parse_condition(std::string_view text, arena& symbols);

/// The nearest name that both this parser and Python read as a symbol.
[[nodiscard]] std::string to_identifier(std::string_view name);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/expr/parse.ipp>
#endif
