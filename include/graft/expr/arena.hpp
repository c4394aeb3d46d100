#pragma once

#include <algorithm>
#include <functional>
#include <graft/expr/detail/handle.hpp>
#include <graft/support/hash_index.hpp>
#include <graft/support/limits.hpp>
#include <graft/support/pool.hpp>
#include <string_view>
#include <vector>

namespace graft {

/// Owns symbols and the expressions made of them, and remembers what has been assumed about them. Expressions point
/// into it, so it neither moves nor copies. It is not thread-safe, even for reading: give each thread its own.
class arena {
 public:
  arena() = default;
  arena(const arena&) = delete;
  arena& operator=(const arena&) = delete;
  ~arena() = default;

  /// The symbol of this name, made on first use. `name` is printed as it is, so it should be an identifier.
  [[nodiscard]] expr symbol(std::string_view name, interval range = {1, int64_max},
                            symbol_origin origin = symbol_origin::input) {
    if (const expr found = find_symbol(name); found.known()) return found;
    return detail::whole(add({.origin = origin,
                              .symbols = std::uint64_t{1} << (symbol_count_++ % 64),
                              .name = memory_.copy(name),
                              .declared = range},
                             std::hash<std::string_view>{}(name)));
  }

  /// The symbol of this name, or unknown.
  [[nodiscard]] expr find_symbol(std::string_view name) const {
    const auto at = index_.find(std::hash<std::string_view>{}(name), [&](std::uint32_t k) {
      return nodes_[k]->kind == expr_kind::symbol && nodes_[k]->name == name;
    });
    return at == detail::hash_index::none ? expr() : detail::whole(nodes_[at]);
  }

  /// Changes whenever an assumption is made or withdrawn.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  /// Withdraws, when it ends, every assumption made since it began.
  class scope {
   public:
    explicit scope(arena& owner) : owner_(owner), mark_(owner.trail_.size()) {}
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;
    ~scope() { owner_.roll_back(mark_); }

   private:
    arena& owner_;
    std::size_t mark_;
  };

  // The rest serves the algebra.

  /// How many nodes there are: the next one gets this id.
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }

  /// The one node with these parts; null past the size limit.
  [[nodiscard]] detail::expr_node* intern(expr_kind kind, std::span<const expr> operands,
                                          std::span<const detail::summand> terms = {}) {
    auto hash = static_cast<std::uint64_t>(kind);
    const auto absorb = [&](const detail::expr_node* part, std::int64_t number) {
      hash = detail::mix(detail::mix(hash, part != nullptr ? part->id : ~0U), static_cast<std::uint64_t>(number));
    };
    for (const expr operand : operands) absorb(operand.node(), operand.offset());
    for (const detail::summand part : terms) absorb(part.factor, part.coefficient);
    const auto at = index_.find(hash, [&](std::uint32_t k) {
      const detail::expr_node& old = *nodes_[k];
      return old.kind == kind &&
             std::equal(operands.begin(), operands.end(), old.operands.begin(), old.operands.end()) &&
             std::equal(terms.begin(), terms.end(), old.terms.begin(), old.terms.end());
    });
    return at != detail::hash_index::none ? nodes_[at] : create(kind, operands, terms, hash);
  }

  /// Call before changing what is assumed of `node`.
  void remember(const detail::expr_node& node) {
    trail_.push_back({&node, node.assumed, node.replacement, node.exact});
    ++revision_;
  }

 private:
  struct earlier_state {
    const detail::expr_node* node;
    interval assumed;
    expr replacement;
    bool exact;
  };

  detail::expr_node* create(expr_kind kind, std::span<const expr> operands, std::span<const detail::summand> terms,
                            std::uint64_t hash) {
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

  detail::expr_node* add(const detail::expr_node& parts, std::uint64_t hash) {
    detail::expr_node* node = memory_.copy(std::span(&parts, 1)).data();
    node->id = static_cast<std::uint32_t>(nodes_.size());
    node->owner = this;
    node->itself = node->primitive = {node, 1};
    nodes_.push_back(node);
    index_.insert(hash, node->id);
    return node;
  }

  void roll_back(std::size_t mark) {
    if (trail_.size() > mark) ++revision_;
    for (; trail_.size() > mark; trail_.pop_back()) {
      const earlier_state& old = trail_.back();
      old.node->assumed = old.assumed;
      old.node->replacement = old.replacement;
      old.node->exact = old.exact;
    }
  }

  detail::pool memory_;
  std::vector<detail::expr_node*> nodes_;
  detail::hash_index index_;
  std::vector<earlier_state> trail_;
  std::uint64_t revision_ = 1;
  std::size_t symbol_count_ = 0;
};

namespace detail {

/// Interns a node as it stands. At least one operand is symbolic.
[[nodiscard]] inline expr make_node(expr_kind kind, std::span<const expr> operands) {
  const auto symbolic = std::find_if(operands.begin(), operands.end(), [](expr e) { return e.node() != nullptr; });
  const expr_node* node = symbolic->node()->owner->intern(kind, operands);
  return node != nullptr ? whole(node) : expr();
}

/// As `make_node`, but a node that can take only one value becomes that value.
[[nodiscard]] inline expr make_atom(expr_kind kind, std::span<const expr> operands) {
  if (!std::all_of(operands.begin(), operands.end(), [](expr e) { return e.known(); })) return {};
  const expr atom = make_node(kind, operands);
  const interval range = bounds(atom);
  return range.is_point() ? range.lo : atom;
}

[[nodiscard]] inline expr make_atom(expr_kind kind, std::initializer_list<expr> operands) {
  return make_atom(kind, std::span(operands.begin(), operands.size()));
}

}  // namespace detail
}  // namespace graft
