// Showing that conditions cannot all hold.
//
// Each symbol, atom and product becomes a variable, so that every comparison is linear. An atom brings its definition:
// `q = a // c` gives `c*q <= a < c*q + c`, and a minimum is at most each operand and equal to one of them. Such a
// choice, like an `or`, is split into cases, all of which have to be refuted. A product is at first a free variable.
// Where that is not enough, an inequality about one of its factors is multiplied by the rest, if that is not negative.
// Every step only adds what follows, so a refutation is sound.
#pragma once

#include <graft/expr/detail/integer_system.hpp>
#include <graft/expr/detail/polynomial.hpp>
#include <graft/expr/walk.hpp>
#include <map>
#include <memory>
#include <set>

namespace graft::detail {

/// Either an inequality, or all or any of its parts.
struct statement {
  enum class form : std::uint8_t { non_negative, all, any };
  form kind;
  expr tested{};
  std::vector<statement> parts{};

  [[nodiscard]] static statement at_least(expr a, expr b) { return {form::non_negative, a - b}; }
  [[nodiscard]] static statement all(std::vector<statement> parts) { return {form::all, {}, std::move(parts)}; }
  [[nodiscard]] static statement any(std::vector<statement> parts) { return {form::any, {}, std::move(parts)}; }
  [[nodiscard]] static statement same(expr a, expr b) { return all({at_least(a, b), at_least(b, a)}); }

  /// That a condition has this truth value. It is taken as it stands, without what its arena has been told.
  [[nodiscard]] static statement of(condition c, bool truth) {
    const expr_node* node = c.form().node();
    if (node == nullptr) return c.known() && proved(c) != truth ? any({}) : all({});
    const expr e = node->operands[0];
    if (node->kind == expr_kind::non_negative) return truth ? at_least(e, 0) : at_least(-1, e);
    if (node->kind == expr_kind::zero || node->kind == expr_kind::non_zero)
      return (node->kind == expr_kind::zero) == truth ? same(e, 0) : any({at_least(e, 1), at_least(-1, e)});
    statement out{(node->kind == expr_kind::all) == truth ? form::all : form::any};
    for (const expr part : node->operands) out.parts.push_back(of(condition(part), truth));
    return out;
  }

  [[nodiscard]] static statement within(expr e, interval range) {
    statement out = all({});
    if (range.bounded_below()) out.parts.push_back(at_least(e, range.lo));
    if (range.bounded_above()) out.parts.push_back(at_least(range.hi, e));
    return out;
  }
};

/// The quotient of those terms that the divisor divides: `i` for `i*m + j` and `m`.
[[nodiscard]] inline expr evident_quotient(expr dividend, expr divisor) {
  expr sum = 0;
  if (divisor.offset() != 0 || terms_of(divisor).size() != 1) return sum;
  for (const summand part : terms_of(dividend))
    if (const expr quotient = divide_terms(part, terms_of(divisor)[0]); quotient.known()) sum = sum + quotient;
  return sum;
}

/// What a symbol, an atom or a product is by definition.
[[nodiscard]] inline statement definition_of(const expr_node& node) {
  using say = statement;
  const expr self = whole(&node);
  const std::span<const expr> operands = node.operands;
  const auto by_positive = [&](statement holds) {
    return bounds(operands[1]).lo > 0 ? std::move(holds) : say::any({std::move(holds), say::at_least(0, operands[1])});
  };
  const auto is_remainder = [&](expr rest) {
    return say::all({say::at_least(rest, 0), say::at_least(node.exact ? 0 : operands[1] - 1, rest)});
  };
  switch (node.kind) {
    case expr_kind::symbol: return node.indexed ? say::at_least(operands[0] - 1, self) : say::all({});
    case expr_kind::floor_div: {
      const statement defined = is_remainder(operands[0] - operands[1] * self);
      if (operands[1].is_constant()) return by_positive(defined);
      // Its product with the divisor has bounds only once it is known on which side of the evident part it lies.
      const expr evident = evident_quotient(operands[0], operands[1]);
      return by_positive(say::all({defined, say::any({say::at_least(evident - 1, self), say::same(self, evident),
                                                      say::at_least(self, evident + 1)})}));
    }
    case expr_kind::mod:
      return by_positive(say::all(
          {is_remainder(self), say::same(self, operands[0] - operands[1] * floor_div(operands[0], operands[1]))}));
    case expr_kind::select: {
      const condition when(operands[0]);
      return say::any({say::all({say::of(when, true), say::same(self, operands[1])}),
                       say::all({say::of(when, false), say::same(self, operands[2])})});
    }
    case expr_kind::min:
    case expr_kind::max: {
      statement bounded = say::all({}), reached = say::any({});
      for (const expr operand : operands) {
        const expr gap = node.kind == expr_kind::min ? operand - self : self - operand;
        bounded.parts.push_back(say::at_least(gap, 0));
        reached.parts.push_back(say::at_least(0, gap));
      }
      bounded.parts.push_back(std::move(reached));
      return bounded;
    }
    default: return say::all({});
  }
}

/// A set of statements. Each case of a split works on a copy.
class refutation {
 public:
  explicit refutation(proof_budget& budget) : budget_(&budget) {}

  /// A part that is unknown, because it overflowed, is left out.
  void add(const statement& given) {
    if (given.kind == statement::form::non_negative) return add_inequality(given.tested);
    if (given.kind == statement::form::any) return choices_.push_back(std::make_shared<const statement>(given));
    for (const statement& part : given.parts) add(part);
  }

  [[nodiscard]] bool succeeds() && {
    if (is_linearly_refuted()) return true;
    if (choices_.empty()) return is_refuted_with_products();
    // Products often decide without any split, and then save their cost in each case.
    if (!std::exchange(tried_products_, true) && refutation(*this).is_refuted_with_products()) return true;
    const std::shared_ptr<const statement> choice = choices_.front();
    choices_.erase(choices_.begin());
    return std::ranges::all_of(choice->parts, [&](const statement& one_case) {
      if (!budget_->spend(case_cost)) return false;
      refutation inner = *this;
      inner.add(one_case);
      return std::move(inner).succeeds();
    });
  }

 private:
  static constexpr std::size_t most_variables = 96, product_rounds = 2;
  /// In steps of the budget. The first also bounds how deep the cases nest.
  static constexpr std::size_t case_cost = 4000, product_cost = 200;

  void add_inequality(expr e) {
    if (!e.known() || e.offset() == int64_min || !stated_.emplace(e.node(), e.offset()).second) return;
    inequalities_.push_back(e);
    for (const summand part : terms_of(e)) introduce(*part.factor);
  }

  void introduce(const expr_node& node) {
    if (std::ranges::find(variables_, &node) != variables_.end()) return;
    variables_.push_back(&node);
    if (variables_.size() > most_variables) return;  // it stays free
    add(statement::within(whole(&node), bounds(whole(&node))));
    add(definition_of(node));
    if (node.replacement.known()) add(statement::same(whole(&node), node.replacement));
    if (node.kind == expr_kind::product)
      for (const expr factor : node.operands) introduce(*factor.node());
  }

  [[nodiscard]] bool is_linearly_refuted() const {
    if (!budget_->spend(inequalities_.size() * variables_.size())) return false;
    std::vector<integer_system::row> rows(inequalities_.size(), integer_system::row(variables_.size() + 1));
    for (std::size_t k = 0; k < rows.size(); ++k) {
      rows[k].back() = inequalities_[k].offset();
      for (const summand part : terms_of(inequalities_[k]))
        rows[k][to_index(std::ranges::find(variables_, part.factor) - variables_.begin())] = part.coefficient;
    }
    return integer_system(std::move(rows), *budget_).is_unsolvable();
  }

  /// States which factors of products are ordered. Only rounding may show that, as it does for `(h + 7) // 8` and
  /// `(h + 3) // 4`, and an inequality has lost it once it is multiplied.
  void order_factors() {
    constexpr std::size_t most_factors = 12;
    std::vector<const expr_node*> factors;
    for (const expr_node* product : variables_)
      for (const expr factor : product->kind == expr_kind::product ? product->operands : std::span<const expr>())
        if (factors.size() < most_factors && std::ranges::find(factors, factor.node()) == factors.end())
          factors.push_back(factor.node());
    for (const expr_node* a : factors) {
      for (const expr_node* b : factors) {
        if (a == b || (a->symbols & b->symbols) == 0) continue;
        // A size such as `h // 8 + 1` is a sum, so its atom may exceed the other by 1.
        for (const std::int64_t excess : {-1, 0, 1}) {
          refutation opposite(*budget_);
          opposite.add_inequality(whole(a) - whole(b) - excess - 1);
          if (!opposite.is_linearly_refuted()) continue;
          add_inequality(whole(b) + excess - whole(a));
          break;
        }
      }
    }
  }

  [[nodiscard]] bool is_refuted_with_products() {
    order_factors();
    const std::vector<expr> given = inequalities_;
    for (std::size_t round = 0, first = 0; round < product_rounds; ++round) {
      const std::size_t before = inequalities_.size(), end = variables_.size();
      for (; first < end; ++first)
        if (variables_[first]->kind == expr_kind::product) multiply_into(*variables_[first], given);
      if (inequalities_.size() == before) return false;
      if (is_linearly_refuted()) return true;
    }
    return false;
  }

  /// Multiplies each inequality that has a divisor of `product` by what turns that divisor into it.
  void multiply_into(const expr_node& product, const std::vector<expr>& given) {
    for (const expr inequality : given) {
      for (const summand part : terms_of(inequality)) {
        const expr rest = divide_terms({&product, 1}, {part.factor, 1});
        if (rest.node() == nullptr || variables_.size() >= most_variables || !budget_->spend(product_cost)) continue;
        const interval range = bounds(rest);
        if (range.bounded_below()) add_inequality(inequality * (rest - range.lo));
        if (range.bounded_above()) add_inequality(inequality * (range.hi - rest));
      }
    }
  }

  proof_budget* budget_;
  std::vector<const expr_node*> variables_;
  std::vector<expr> inequalities_;  // each is at least 0
  std::set<std::pair<const expr_node*, std::int64_t>> stated_;
  std::vector<std::shared_ptr<const statement>> choices_;
  bool tried_products_ = false;
};

}  // namespace graft::detail
