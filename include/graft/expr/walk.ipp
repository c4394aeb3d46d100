#pragma once

#include <algorithm>
#include <graft/expr/detail/rebuild.hpp>
#include <graft/expr/float32.hpp>
#include <graft/expr/walk.hpp>

namespace graft {

GRAFT_INLINE expr_parts decompose(expr e) {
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

GRAFT_INLINE bool any_symbol(expr e, function_ref<bool(expr)> test) {
  const detail::expr_node* node = e.node();
  if (node == nullptr) return false;
  if (node->kind == expr_kind::symbol) return test(detail::whole(node));
  return std::ranges::any_of(node->operands, [&](expr part) { return any_symbol(part, test); }) ||
         std::ranges::any_of(node->terms,
                             [&](detail::summand part) { return any_symbol(detail::whole(part.factor), test); });
}

GRAFT_INLINE bool mentions(expr e, expr symbol) {
  return any_symbol(e, [&](expr found) { return identical(found, symbol); });
}

GRAFT_INLINE std::vector<expr> symbols_of(expr e) {
  std::vector<expr> found;
  (void)any_symbol(e, [&](expr symbol) {
    if (std::ranges::find_if(found, is_formula(symbol)) == found.end()) found.push_back(symbol);
    return false;
  });
  return found;
}

GRAFT_INLINE bool is_computable(expr e) {
  if (e.is_constant()) return true;
  const expr_parts parts = decompose(e);
  return origin_of(e) == symbol_origin::input && !detail::is_float_kind(parts.kind) &&
         std::ranges::all_of(parts.operands, is_computable);
}

GRAFT_INLINE expr data_bound(expr symbol) {
  if (symbol_name(symbol).empty()) return {};
  const auto& all = symbol.node()->owner->data_bounds;
  const auto found = all.find(symbol_name(symbol));
  return found != all.end() ? found->second : expr();
}

GRAFT_INLINE interval declared_range(expr e) {
  const detail::expr_node* node = detail::match(e, expr_kind::symbol);
  return node != nullptr ? node->declared : interval{};
}

GRAFT_INLINE expr substitute(expr e, function_ref<expr(expr)> replace) {
  const detail::expr_node* node = e.node();
  if (node == nullptr) return e;
  if (node->kind == expr_kind::symbol) return replace(detail::whole(node)) + e.offset();
  return detail::rebuild(*node, [&](expr part) { return substitute(part, replace); }) + e.offset();
}

GRAFT_INLINE expr substitute(expr e, expr symbol, expr replacement) {
  return substitute(e, [&](expr found) { return identical(found, symbol) ? replacement : found; });
}

GRAFT_INLINE std::optional<std::int64_t> evaluate(expr e, const bindings& sizes) {
  return substitute(e,
                    [&](expr symbol) {
                      const auto found = sizes.find(symbol_name(symbol));
                      return found != sizes.end() ? expr(found->second) : expr();
                    })
      .constant();
}

GRAFT_INLINE std::optional<bool> evaluate(condition c, const bindings& sizes) {
  const std::optional<std::int64_t> value = evaluate(c.form(), sizes);
  return value ? std::optional(*value != 0) : std::nullopt;
}

}  // namespace graft
