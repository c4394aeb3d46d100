// Looking into an expression: its parts, its symbols, and its value at given sizes.
#pragma once

#include <functional>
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

[[nodiscard]] inline expr_parts decompose(expr e) {
  const detail::expr_node* node = e.node();
  if (node == nullptr) return {e.known() ? expr_kind::constant : expr_kind::unknown, e.offset()};
  const std::span<const detail::summand> terms = detail::terms_of(e);
  if (terms.size() > 1 || e.offset() != 0) {
    expr_parts sum{expr_kind::sum};
    for (const detail::summand part : terms) sum.operands.push_back(detail::value_of(part));
    if (e.offset() != 0) sum.operands.emplace_back(e.offset());
    return sum;
  }
  if (node->kind == expr_kind::sum)
    return {expr_kind::product, 0, {}, {terms[0].coefficient, detail::whole(terms[0].factor)}};
  return {node->kind, 0, node->name, {node->operands.begin(), node->operands.end()}};
}

/// Whether `test` accepts some symbol of `e`. A symbol may be offered more than once.
[[nodiscard]] inline bool any_symbol(expr e, function_ref<bool(expr)> test) {
  const detail::expr_node* node = e.node();
  if (node == nullptr) return false;
  if (node->kind == expr_kind::symbol) return test(detail::whole(node));
  return std::any_of(node->operands.begin(), node->operands.end(), [&](expr part) { return any_symbol(part, test); }) ||
         std::any_of(node->terms.begin(), node->terms.end(),
                     [&](detail::summand part) { return any_symbol(detail::whole(part.factor), test); });
}

[[nodiscard]] inline bool mentions(expr e, expr symbol) {
  return any_symbol(e, [&](expr found) { return found == symbol; });
}

/// The symbols of `e`, each once.
[[nodiscard]] inline std::vector<expr> symbols_of(expr e) {
  std::vector<expr> found;
  (void)any_symbol(e, [&](expr symbol) {
    if (std::find(found.begin(), found.end(), symbol) == found.end()) found.push_back(symbol);
    return false;
  });
  return found;
}

/// The name of `e` if it is a bare symbol; otherwise empty.
[[nodiscard]] inline std::string_view symbol_name(expr e) {
  const detail::expr_node* node = detail::match(e, expr_kind::symbol);
  return node != nullptr ? node->name : std::string_view();
}

/// The range that a bare symbol was made with, whatever has been assumed since; otherwise no bounds.
[[nodiscard]] inline interval declared_range(expr e) {
  const detail::expr_node* node = detail::match(e, expr_kind::symbol);
  return node != nullptr ? node->declared : interval{};
}

/// `e` with each symbol replaced by what `replace` makes of it.
[[nodiscard]] inline expr substitute(expr e, function_ref<expr(expr)> replace) {
  const detail::expr_node* node = e.node();
  if (node == nullptr) return e;
  if (node->kind == expr_kind::symbol) return replace(detail::whole(node)) + e.offset();
  return detail::rebuild(*node, [&](expr part) { return substitute(part, replace); }) + e.offset();
}

[[nodiscard]] inline expr substitute(expr e, expr symbol, expr replacement) {
  return substitute(e, [&](expr found) { return found == symbol ? replacement : found; });
}

/// Values for symbols, by name.
using bindings = std::map<std::string, std::int64_t, std::less<>>;

/// Nothing if a needed symbol is unbound, a divisor is zero, or the arithmetic overflows.
[[nodiscard]] inline std::optional<std::int64_t> evaluate(expr e, const bindings& sizes) {
  return substitute(e,
                    [&](expr symbol) {
                      const auto found = sizes.find(symbol_name(symbol));
                      return found != sizes.end() ? expr(found->second) : expr();
                    })
      .constant();
}

[[nodiscard]] inline std::optional<bool> evaluate(condition c, const bindings& sizes) {
  const std::optional<std::int64_t> value = evaluate(c.form(), sizes);
  return value ? std::optional(*value != 0) : std::nullopt;
}

}  // namespace graft
