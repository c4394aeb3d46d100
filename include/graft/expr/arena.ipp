#pragma once

#include <graft/expr/arena.hpp>

namespace graft {

GRAFT_INLINE arena::arena() = default;

GRAFT_INLINE arena::~arena() = default;

GRAFT_INLINE expr arena::symbol(std::string_view name) {
  const expr found = find_symbol(name);
  return found.known() ? found : symbol(name, {1, int64_max});
}

GRAFT_INLINE expr arena::symbol(std::string_view name, interval range, symbol_origin origin) {
  if (const expr found = find_symbol(name); found.known()) {
    interval& declared = nodes_[found.node()->id]->declared;
    if (intersect(declared, range) != range) return {};
    if (std::exchange(declared, range) != range) ++revision_;
    return found;
  }
  return detail::whole(add({.origin = origin,
                            .symbols = std::uint64_t{1} << (symbol_count_++ % 64),
                            .name = memory_.copy(name),
                            .declared = range},
                           detail::hash_text(name)));
}

GRAFT_INLINE expr arena::index(std::size_t level, expr extent) {
  const detail::expr_node* limit = extent.node();
  if (!extent.known() || level >= limits::indices) return extent.is_out_of_range() ? extent : expr();
  const std::uint64_t hash =
      detail::mix(detail::mix(level, limit != nullptr ? limit->id : ~0U), static_cast<std::uint64_t>(extent.offset()));
  const auto at = index_.find(hash, [&](std::uint32_t k) {
    return detail::is_index(nodes_[k]) && nodes_[k]->level == level && identical(nodes_[k]->operands[0], extent);
  });
  if (at != detail::hash_index::none) return detail::whole(nodes_[at]);

  constexpr std::string_view letters = "ijklmnpqrstuv";
  std::string name = level < letters.size() ? std::string(1, letters[level]) : std::to_string(level).insert(0, "i");
  while (find_symbol(name).known()) name += '_';
  // It has the bits of its extent too, so that `bounds` sees that the two move together.
  return detail::whole(add({.indexed = true,
                            .level = static_cast<std::uint16_t>(level),
                            .symbols = std::uint64_t{1} << (63 - level % 64) | (limit != nullptr ? limit->symbols : 0),
                            .operands = memory_.copy(std::span<const expr>(&extent, 1)),
                            .name = memory_.copy(name),
                            .declared = {0, int64_max}},
                           hash));
}

GRAFT_INLINE expr arena::find_symbol(std::string_view name) const {
  const auto at = index_.find(detail::hash_text(name), [&](std::uint32_t k) {
    return nodes_[k]->kind == expr_kind::symbol && !nodes_[k]->indexed && nodes_[k]->name == name;
  });
  return at == detail::hash_index::none ? expr() : detail::whole(nodes_[at]);
}

GRAFT_INLINE detail::expr_node* arena::intern(expr_kind kind, std::span<const expr> operands,
                                              std::span<const detail::summand> terms) {
  auto hash = static_cast<std::uint64_t>(kind);
  const auto absorb = [&](const detail::expr_node* part, std::int64_t number) {
    hash = detail::mix(detail::mix(hash, part != nullptr ? part->id : ~0U), static_cast<std::uint64_t>(number));
  };
  for (const expr operand : operands) absorb(operand.node(), operand.offset());
  for (const detail::summand part : terms) absorb(part.factor, part.coefficient);
  const auto at = index_.find(hash, [&](std::uint32_t k) {
    const detail::expr_node& old = *nodes_[k];
    return old.kind == kind && identical(operands, old.operands) &&
           std::equal(terms.begin(), terms.end(), old.terms.begin(), old.terms.end());
  });
  return at != detail::hash_index::none ? nodes_[at] : create(kind, operands, terms, hash);
}

GRAFT_INLINE detail::expr_node* arena::create(expr_kind kind, std::span<const expr> operands,
                                              std::span<const detail::summand> terms, std::uint64_t hash) {
  detail::expr_node node{.kind = kind};
  std::size_t size = 1;
  std::size_t branches = detail::is_piecewise(&node) ? operands.size() : 0;
  const auto inherit = [&](const detail::expr_node* part) {
    size += part != nullptr ? part->size : 1U;
    if (part == nullptr) return;
    branches += part->branches;
    node.depth = std::max(node.depth, static_cast<std::uint8_t>(part->depth + 1));
    node.origin = std::max(node.origin, part->origin);
    node.partial = node.partial || part->partial;
    node.indexed = node.indexed || part->indexed;
    node.symbols |= part->symbols;
  };
  for (const expr operand : operands) inherit(operand.node());
  for (const detail::summand part : terms) inherit(part.factor);
  if (size > limits::expression_size || node.depth > limits::expression_depth) return nullptr;
  const bool divides = kind == expr_kind::floor_div || kind == expr_kind::mod || kind == expr_kind::float_quotient;
  if (divides && !operands[1].is_constant()) node.partial = true;
  node.size = static_cast<std::uint16_t>(size);
  node.branches = static_cast<std::uint16_t>(branches);
  node.operands = memory_.copy(operands);
  node.terms = memory_.copy(terms);
  return add(node, hash);
}

GRAFT_INLINE detail::expr_node* arena::add(const detail::expr_node& parts, std::uint64_t hash) {
  detail::expr_node* node = memory_.copy(std::span(&parts, 1)).data();
  node->id = static_cast<std::uint32_t>(nodes_.size());
  node->owner = this;
  node->itself = node->primitive = {node, 1};
  nodes_.push_back(node);
  index_.insert(hash, node->id);
  return node;
}

GRAFT_INLINE void arena::roll_back(std::size_t mark) {
  if (trail_.size() > mark) ++revision_;
  for (; trail_.size() > mark; trail_.pop_back()) {
    const earlier_state& old = trail_.back();
    old.node->assumed = old.assumed;
    old.node->replacement = old.replacement;
    old.node->exact = old.exact;
  }
}

GRAFT_INLINE void arena::shorten(const detail::expr_node& symbol, expr replacement) {
  trail_.push_back({&symbol, symbol.assumed, symbol.replacement, symbol.exact});
  symbol.replacement = replacement;
}

GRAFT_INLINE void arena::remember(const detail::expr_node& node) {
  trail_.push_back({&node, node.assumed, node.replacement, node.exact});
  ++revision_;
}

}  // namespace graft
