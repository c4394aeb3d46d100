// The owner of formulas. It stores each distinct one once, and keeps what has been assumed about them.
#pragma once

#include <algorithm>
#include <graft/expr/equality.hpp>
#include <graft/support/hash_index.hpp>
#include <graft/support/limits.hpp>
#include <graft/support/pool.hpp>
#include <map>
#include <string_view>
#include <vector>

namespace graft {

namespace detail {
/// The input that a symbol is a dim of, and how the input's number of elements grows with it.
struct input_share {
  const expr_node* symbol;
  std::uint32_t input;
  int power;
  double factor;  // the product of the input's constant dims
};

/// What presume.hpp keeps in an arena.
struct presumption_book {
  std::vector<condition> taken;
  std::vector<input_share> shares;  // in the order in which the symbols were made
  std::uint32_t inputs = 0;
  bool allows_rounding = true, allows_wrapping = true;
  /// A rewritten model tests what was presumed, so that has to follow from the sizes of its inputs.
  bool must_be_computable = false;
};
}  // namespace detail

/// Owns symbols and the expressions made of them, and remembers what has been assumed about them. Expressions point
/// into it, so it neither moves nor copies. It is not thread-safe, even for reading: give each thread its own.
class arena {
 public:
  arena();
  arena(const arena&) = delete;
  arena& operator=(const arena&) = delete;
  ~arena();

  /// The symbol of this name, made on first use. `name` is printed as it is, so it should be an identifier.
  /// A new one is an input size, from 1 on.
  [[nodiscard]] expr symbol(std::string_view name);
  /// A symbol that exists is narrowed to `range`. If that has values which it lacks, the result is unknown, since
  /// formulas may rest on its range already.
  [[nodiscard]] expr symbol(std::string_view name, interval range, symbol_origin origin = symbol_origin::input);

  /// An *index*: a symbol that runs from 0 up to `extent`. Those of one level and one extent are the same symbol.
  [[nodiscard]] expr index(std::size_t level, expr extent);

  /// The symbol of this name, or unknown.
  [[nodiscard]] expr find_symbol(std::string_view name) const;

  /// Changes whenever an assumption is made or withdrawn.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  /// How often a formula of this arena has met one of another. That is a fault of the caller's, and gives an unknown.
  [[nodiscard]] std::size_t foreign_meetings() const { return foreign_meetings_; }

  /// For `roll_back`, which withdraws every assumption made since.
  [[nodiscard]] std::size_t mark() const { return trail_.size(); }
  void roll_back(std::size_t mark);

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
                                          std::span<const detail::summand> terms = {});

  /// Call before changing what is assumed of `node`.
  void remember(const detail::expr_node& node);

  /// Replaces a symbol's replacement by an equal one. No cache has to change for that.
  void shorten(const detail::expr_node& symbol, expr replacement);

  void note_foreign_meeting() { ++foreign_meetings_; }

  /// The node that an assumption has changed, for each position below `mark()`.
  [[nodiscard]] const detail::expr_node& changed_at(std::size_t position) const { return *trail_[position].node; }

  detail::presumption_book presumed;
  /// The most that a size which the data decides can be, by its name.
  std::map<std::string_view, expr> data_bounds;

 private:
  struct earlier_state {
    const detail::expr_node* node;
    interval assumed;
    expr replacement;
    bool exact;
  };

  detail::expr_node* create(expr_kind kind, std::span<const expr> operands, std::span<const detail::summand> terms,
                            std::uint64_t hash);

  detail::expr_node* add(const detail::expr_node& parts, std::uint64_t hash);

  detail::pool memory_;
  std::vector<detail::expr_node*> nodes_;
  detail::hash_index index_;
  std::vector<earlier_state> trail_;
  std::uint64_t revision_ = 1;
  std::size_t symbol_count_ = 0, foreign_meetings_ = 0;
};

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/expr/arena.ipp>
#endif
