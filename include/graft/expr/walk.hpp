// Looking into an expression: its parts, its symbols, and its value at given sizes.
#pragma once

#include <graft/expr/expr.hpp>
#include <map>
#include <string>
#include <vector>

namespace graft {

/// One level of an expression, as an ordinary tree.
struct expr_parts {
  expr_kind kind = expr_kind::unknown;
  std::int64_t value = 0;   // of a constant
  std::string_view name{};  // of a symbol
  /// Two or more for a sum, product, min, max, `all` and `any`; two for `floor_div` and `mod`; one for a comparison
  /// with zero; for a select, its condition's form and then its two branches. The float kinds have the forms of
  /// `float32` numbers: one for `float_floor` and `float_ceil`, otherwise two.
  std::vector<expr> operands{};
};

[[nodiscard]] expr_parts decompose(expr e);

/// Whether `test` accepts some symbol of `e`. A symbol may be offered more than once.
[[nodiscard]] bool any_symbol(expr e, function_ref<bool(expr)> test);

[[nodiscard]] bool mentions(expr e, expr symbol);

/// The symbols of `e`, each once.
[[nodiscard]] std::vector<expr> symbols_of(expr e);

/// Whether integer arithmetic gives `e` from the sizes of the inputs.
[[nodiscard]] bool is_computable(expr e);

/// The name of `e` if it is a bare symbol; otherwise empty.
[[nodiscard]] inline std::string_view symbol_name(expr e) {
  const detail::expr_node* node = detail::match(e, expr_kind::symbol);
  return node != nullptr ? node->name : std::string_view();
}

/// The range that a bare symbol was made with, whatever has been assumed since; otherwise no bounds.
[[nodiscard]] interval declared_range(expr e);

/// For a size that the data decides, the most that it can be, as a formula; otherwise unknown.
[[nodiscard]] expr data_bound(expr symbol);

/// `e` with each symbol replaced by what `replace` makes of it.
[[nodiscard]] expr substitute(expr e, function_ref<expr(expr)> replace);

[[nodiscard]] expr substitute(expr e, expr symbol, expr replacement);

/// Values for symbols, by name.
using bindings = std::map<std::string, std::int64_t, std::less<>>;

/// Nothing if a needed symbol is unbound, a divisor is zero, or the arithmetic overflows.
[[nodiscard]] std::optional<std::int64_t> evaluate(expr e, const bindings& sizes);

[[nodiscard]] std::optional<bool> evaluate(condition c, const bindings& sizes);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/expr/walk.ipp>
#endif
