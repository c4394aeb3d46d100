// The handle types and the operations on them. The operations call one another, so they are declared here once and
// defined in detail/. Include <graft/expr/expr.hpp>, which brings all of them.
#pragma once

#include <concepts>
#include <cstdint>
#include <graft/expr/interval.hpp>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace graft {

class arena;

enum class expr_kind : std::uint8_t {
  unknown,
  constant,
  symbol,
  sum,
  product,
  floor_div,
  mod,
  min,
  max,
  select,
  // Conditions. The first three compare their one operand with zero.
  zero,
  non_zero,
  non_negative,
  all,
  any,
  // A `float32` rounded to an integer, and the operations inside it.
  float_floor,
  float_ceil,
  float_product,
  float_quotient,
  float_min,
  float_max
};

namespace detail {
[[nodiscard]] constexpr bool is_among(expr_kind kind, std::initializer_list<expr_kind> listed) {
  for (const expr_kind one : listed)
    if (one == kind) return true;
  return false;
}
[[nodiscard]] constexpr bool is_condition_kind(expr_kind kind) {
  return is_among(kind,
                  {expr_kind::zero, expr_kind::non_zero, expr_kind::non_negative, expr_kind::all, expr_kind::any});
}
}  // namespace detail

/// Where a symbol comes from: an input's dim, a size that the data decides, or a size that graft could not follow.
enum class symbol_origin : std::uint8_t { input, data, lost };

namespace detail {
struct expr_node;
}

/// A symbolic integer: an interned polynomial plus a constant. It is as cheap to copy as two words, and lives as long
/// as the arena of its symbols. A default-made `expr` is *unknown*, as is the result of an overflow, of a division by
/// zero, of passing the size limit, and of any operation on an unknown.
class expr {
 public:
  constexpr expr() = default;
  template <std::integral Int>
    requires(!std::same_as<Int, bool>)
  constexpr expr(Int value)
      : bits_(std::in_range<std::int64_t>(value) ? 0 : unknown_bits), offset_(static_cast<std::int64_t>(value)) {}
  expr(const detail::expr_node* node, std::int64_t offset)
      : bits_(reinterpret_cast<std::uintptr_t>(node)), offset_(offset) {}

  /// The unknown that a list gives for an index past its end. It survives arithmetic, so that a rule can be told.
  [[nodiscard]] static constexpr expr out_of_range() {
    expr out;
    out.bits_ = out_of_range_bits;
    return out;
  }

  [[nodiscard]] constexpr bool known() const { return (bits_ & unknown_bits) == 0; }
  [[nodiscard]] constexpr bool is_out_of_range() const { return bits_ == out_of_range_bits; }
  [[nodiscard]] constexpr bool is_constant() const { return bits_ == 0; }
  [[nodiscard]] constexpr std::optional<std::int64_t> constant() const {
    return is_constant() ? std::optional(offset_) : std::nullopt;
  }

  /// True if both are known and have the same canonical form. False means "not proved", never "different".
  [[nodiscard]] constexpr bool is_same_formula(expr other) const {
    return known() && bits_ == other.bits_ && offset_ == other.offset_;
  }

  // The representation, for the algebra. Hosts walk an expression with `decompose`.
  [[nodiscard]] const detail::expr_node* node() const {
    return known() ? reinterpret_cast<const detail::expr_node*>(bits_) : nullptr;  // NOLINT(performance-no-int-to-ptr)
  }
  [[nodiscard]] constexpr std::int64_t offset() const { return offset_; }

 private:
  // A tag rather than a sentinel's address, which would differ between shared libraries.
  static constexpr std::uintptr_t unknown_bits = 1, out_of_range_bits = 3;
  std::uintptr_t bits_ = unknown_bits;
  std::int64_t offset_ = 0;
};

/// A truth value in symbols. It does not convert to `bool`: ask whether it is `proved` or `refuted`.
class condition {
 public:
  constexpr condition() = default;
  template <std::same_as<bool> Bool> constexpr condition(Bool value) : form_(value ? 1 : 0) {}
  constexpr explicit condition(expr form) : form_(form) {}

  [[nodiscard]] constexpr bool known() const { return form_.known(); }
  /// The representation: 0, 1, or a node of one of the condition kinds. `as_integer` gives a number to compute with.
  [[nodiscard]] constexpr expr form() const { return form_; }
  /// It is only here so that `if (a == b)` and `a != 1 ? a : b` get a message that says what to write.
  template <std::same_as<bool> Bool> explicit operator Bool() const {
    static_assert(sizeof(Bool) == 0,
                  "graft: a condition is no bool; write select(c, a, b), proved(c) or identical(a, b)");
    return false;
  }
  friend constexpr bool operator==(condition a, condition b) { return a.form_.is_same_formula(b.form_); }

 private:
  expr form_;
};

[[nodiscard]] constexpr bool proved(condition c) { return c.form().is_same_formula(1); }
[[nodiscard]] constexpr bool refuted(condition c) { return c.form().is_same_formula(0); }

[[nodiscard]] expr operator+(expr a, expr b);
[[nodiscard]] expr operator-(expr a, expr b);
[[nodiscard]] expr operator-(expr a);
[[nodiscard]] expr operator*(expr a, expr b);

/// Python's `//` and `%`: the quotient rounds down, and the remainder has the divisor's sign.
[[nodiscard]] expr floor_div(expr a, expr b);
[[nodiscard]] expr floor_mod(expr a, expr b);

[[nodiscard]] expr min(expr a, expr b);
[[nodiscard]] expr max(expr a, expr b);
[[nodiscard]] expr select(condition c, expr if_true, expr if_false);

[[nodiscard]] condition equal(expr a, expr b);
[[nodiscard]] condition operator>=(expr a, expr b);
[[nodiscard]] condition operator!(condition c);
[[nodiscard]] condition operator&&(condition a, condition b);
[[nodiscard]] condition operator||(condition a, condition b);
[[nodiscard]] condition operator&&(std::same_as<bool> auto a, condition b) { return condition(a) && b; }
[[nodiscard]] condition operator&&(condition a, std::same_as<bool> auto b) { return a && condition(b); }
[[nodiscard]] condition operator||(std::same_as<bool> auto a, condition b) { return condition(a) || b; }
[[nodiscard]] condition operator||(condition a, std::same_as<bool> auto b) { return a || condition(b); }

/// A range that holds every value of `e`, given the symbols' ranges and the arena's assumptions.
[[nodiscard]] interval bounds(expr e);

/// `e` rebuilt with all that its arena has been told since it was made.
[[nodiscard]] expr simplified(expr e);

namespace detail {

struct summand {
  const expr_node* factor;  // an atom or a product of atoms
  std::int64_t coefficient;
  friend bool operator==(summand, summand) = default;
};

struct expr_node {
  expr_kind kind = expr_kind::symbol;
  symbol_origin origin = symbol_origin::input;  // the least certain among its symbols
  bool partial = false;                         // it divides by something that may be zero
  std::uint8_t depth = 1;
  std::uint16_t size = 1;
  std::uint16_t branches = 0;  // operands of the min, max and select atoms inside
  std::uint32_t id = 0;        // order of creation
  bool indexed = false;        // an index is among its symbols
  std::uint16_t level = 0;     // of an index, whose one operand is its extent
  std::uint64_t symbols = 0;   // one bit per symbol, modulo 64
  arena* owner = nullptr;
  std::span<const expr> operands{};
  std::span<const summand> terms{};  // of a sum, leading summand first
  summand itself{};                  // lets any other node be read as a sum of one summand
  summand primitive{};  // of a sum: itself as a multiple of a node with coprime coefficients, the first positive
  std::string_view name{};
  interval declared{};

  // What the arena has been told about this node.
  mutable interval assumed{};
  mutable expr replacement{};
  mutable bool exact = false;     // a floor division of a symbol that leaves no remainder
  mutable bool presumed = false;  // a condition that is listed among the presumptions

  // Caches, each valid for one revision of the arena.
  mutable std::uint64_t bounds_revision = 0;
  mutable std::uint64_t simplified_revision = 0;
  mutable interval cached_bounds{};
  mutable expr cached_simplified{};
};

[[nodiscard]] inline std::span<const summand> terms_of(expr e) {
  const expr_node* node = e.node();
  if (node == nullptr) return {};
  return node->kind == expr_kind::sum ? node->terms : std::span(&node->itself, 1);
}

[[nodiscard]] inline expr whole(const expr_node* node) { return {node, 0}; }

/// The node of `e`, if `e` is just one node of this kind.
[[nodiscard]] inline const expr_node* match(expr e, expr_kind kind) {
  return e.node() != nullptr && e.offset() == 0 && e.node()->kind == kind ? e.node() : nullptr;
}

[[nodiscard]] inline bool is_index(const expr_node* node) { return node->indexed && node->kind == expr_kind::symbol; }

[[nodiscard]] inline bool is_partial(expr e) { return e.node() != nullptr && e.node()->partial; }

[[nodiscard]] inline bool is_piecewise(const expr_node* node) {
  return node->kind == expr_kind::min || node->kind == expr_kind::max || node->kind == expr_kind::select;
}

/// The divisor of a floor division by a constant, which is at least 2; otherwise 0.
[[nodiscard]] inline std::int64_t constant_divisor(const expr_node* node) {
  return node->kind == expr_kind::floor_div ? node->operands[1].constant().value_or(0) : 0;
}

/// The canonical order of the operands of min, max, and, or.
[[nodiscard]] inline bool created_before(expr a, expr b) {
  const auto key = [](expr e) { return std::pair(e.node() != nullptr ? e.node()->id : ~0U, e.offset()); };
  return key(a) < key(b);
}

}  // namespace detail
}  // namespace graft
