// The range of a formula in indices, where each index has a range whose ends are formulas in the sizes.
//
// Sums, quotients, minima and maxima keep the order of their operands, so their ends follow from those of the
// operands. A remainder does not. It is taken as a whole: it keeps the order within one row, and is anything across
// two.
#pragma once

#include <graft/expr/index.hpp>
#include <graft/slice/region.hpp>
#include <numeric>

namespace graft::detail {

class index_ranges {
 public:
  /// An index that has been given no range takes all of its extent.
  void set(expr index, range part) {
    if (by_level_.size() <= level_of(index)) by_level_.resize(level_of(index) + 1);
    by_level_[level_of(index)] = part;
  }

  /// It holds every value of `e`. An end that cannot be found is unknown.
  [[nodiscard]] range of(expr e) const {
    if (!has_index(e)) return {e, e + 1};
    for (const summand part : terms_of(e))
      if (const std::optional<range> found = through_remainder(e, part)) return *found;
    range out{e.offset(), expr(e.offset()) + 1};
    for (const summand part : terms_of(e)) out = sum(out, of_term(part));
    return out;
  }

  /// Narrows each index that `holds` bounds.
  void narrow(condition holds) {
    const expr_node* test = holds.form().node();
    if (test == nullptr || (test->kind != expr_kind::non_negative && test->kind != expr_kind::zero)) return;
    narrow_to_non_negative(test->operands[0]);
    if (test->kind == expr_kind::zero) narrow_to_non_negative(-test->operands[0]);
  }

  void narrow_to_non_negative(expr e) {
    for (const summand part : terms_of(e)) {
      // The factor is an index, or the number of the block that it lies in.
      const std::int64_t block = part.factor->indexed ? std::max<std::int64_t>(constant_divisor(part.factor), 1) : 1;
      const expr moved = block > 1 ? part.factor->operands[0] : whole(part.factor), index = moved - moved.offset();
      if (!graft::is_index(index)) continue;
      const expr spare = of(e - part.coefficient * whole(part.factor)).end - 1;
      if (!spare.known()) continue;
      range own = of(index);
      if (part.coefficient > 0)
        own.begin = max(own.begin, ceil_div(-spare, part.coefficient) * block - moved.offset());
      else
        own.end = min(own.end, (floor_div(spare, -part.coefficient) + 1) * block - moved.offset());
      if (own.known()) set(index, own);
    }
  }

  /// Whether some index is known to have no value left.
  [[nodiscard]] bool is_empty() const {
    return std::ranges::any_of(by_level_, [](range part) { return part.known() && part.proved_empty(); });
  }

 private:
  [[nodiscard]] static range sum(range a, range b) { return {a.begin + b.begin, a.end + b.end - 1}; }
  [[nodiscard]] static range around(range a, range b) { return {min(a.begin, b.begin), max(a.end, b.end)}; }

  [[nodiscard]] static range scaled(range part, expr factor) {
    const expr first = part.begin * factor, last = (part.end - 1) * factor;
    if (bounds(factor).lo >= 0) return {first, last + 1};
    return bounds(factor).hi <= 0 ? range{last, first + 1} : range{min(first, last), max(first, last) + 1};
  }

  [[nodiscard]] static range remainder(range part, expr divisor) {
    const condition in_one_row = floor_div(part.begin, divisor) == floor_div(part.end - 1, divisor);
    if (!in_one_row.known()) return {0, divisor};
    return {select(in_one_row, floor_mod(part.begin, divisor), 0),
            select(in_one_row, floor_mod(part.end - 1, divisor) + 1, divisor)};
  }

  /// The algebra writes `x % d` as `x - d*(x // d)`, and merges the quotient with any in `x`. This finds it again.
  [[nodiscard]] std::optional<range> through_remainder(expr e, summand part) const {
    const std::int64_t whole_divisor = part.factor->indexed ? constant_divisor(part.factor) : 0;
    const std::int64_t divisor = whole_divisor != 0 ? std::gcd(whole_divisor, part.coefficient) : 1;
    if (divisor == 1) return std::nullopt;
    const expr dividend = floor_div(part.factor->operands[0], whole_divisor / divisor);
    const std::int64_t times = -part.coefficient / divisor;
    const expr rest = e - times * (dividend - divisor * whole(part.factor));
    if (!rest.known() || terms_of(rest).size() + terms_of(dividend).size() >= terms_of(e).size()) return std::nullopt;
    return sum(of(rest), scaled(remainder(of(dividend), divisor), times));
  }

  [[nodiscard]] range of_term(summand part) const {
    expr factor = part.coefficient;
    std::optional<range> out;
    bool is_positive = true;
    for (const expr atom : part.factor->kind == expr_kind::product
                               ? std::vector(part.factor->operands.begin(), part.factor->operands.end())
                               : std::vector{whole(part.factor)}) {
      if (!has_index(atom)) {
        factor *= atom;
        continue;
      }
      is_positive = is_positive && bounds(atom).lo >= 0;
      if (out && !is_positive) return {};
      const range own = of_atom(*atom.node());
      out = out ? range{out->begin * own.begin, (out->end - 1) * (own.end - 1) + 1} : own;
    }
    return scaled(out.value_or(range{1, 2}), factor);
  }

  [[nodiscard]] range of_atom(const expr_node& atom) const {
    const std::span<const expr> operands = atom.operands;
    if (atom.kind == expr_kind::symbol) {
      const bool is_set = atom.level < by_level_.size() && by_level_[atom.level].known();
      return is_set ? by_level_[atom.level] : range{0, of(operands[0]).end - 1};
    }
    if (atom.kind == expr_kind::select) {
      const condition test(operands[0]);
      const range a = of(operands[1]), b = of(operands[2]);
      return has_index(test.form()) ? around(a, b) : range{select(test, a.begin, b.begin), select(test, a.end, b.end)};
    }
    range out = of(operands[0]);
    if (atom.kind == expr_kind::min || atom.kind == expr_kind::max) {
      for (const expr operand : operands.subspan(1)) {
        const range next = of(operand);
        out = {extremum_of(atom.kind, out.begin, next.begin), extremum_of(atom.kind, out.end, next.end)};
      }
      return out;
    }
    const bool divides = atom.kind == expr_kind::floor_div || atom.kind == expr_kind::mod;
    if (!divides || has_index(operands[1]) || bounds(operands[1]).lo < 0) return {};
    if (atom.kind == expr_kind::mod) return remainder(out, operands[1]);
    return {floor_div(out.begin, operands[1]), floor_div(out.end - 1, operands[1]) + 1};
  }

  std::vector<range> by_level_;
};

}  // namespace graft::detail
