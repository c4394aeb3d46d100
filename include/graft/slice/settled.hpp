// Where the elements of a value are known without its data, as those of scores are behind a mask.
//
// A score that has had a *low* number added to it is taken to be low too, and its exponential to be 0. That is so in
// float32 unless the scores of one query differ by nearly as much as that number.
#pragma once

#include <cmath>
#include <graft/define/copier.hpp>
#include <graft/define/formulas.hpp>
#include <graft/define/numbers.hpp>

namespace graft::detail {

inline constexpr double highest_low = -1e4;
/// No model has scores that differ by this much.
inline constexpr double beyond_any_score = -1e8;

/// Wherever `when` holds, the element is `value`, or at least low too. A bool is 0 or 1.
struct settled_case {
  condition when;
  double value = 0;
  bool is_exact = true;

  [[nodiscard]] bool is_low() const { return value <= highest_low; }
};
using settled_cases = std::vector<settled_case>;

/// Whether a part is 0 where its operand is low.
[[nodiscard]] inline bool raises(const scalar_parts& parts) {
  return parts.kind == scalar_kind::operation &&
         (parts.function == scalar_function::exp || parts.function == scalar_function::logistic);
}

class case_finder {
 public:
  /// `of_load` gives the cases of an input, at the position of the load. It must outlive this.
  explicit case_finder(function_ref<settled_cases(const scalar_parts&)> of_load) : of_load_(of_load) {}

  /// The tree must outlive this.
  [[nodiscard]] const settled_cases& of(const scalar& value) {
    const scalar_parts& parts = decompose(value);
    if (const auto found = found_.find(&parts); found != found_.end()) return found->second;
    settled_cases out;
    for (const settled_case& next : cases_of(value)) add(out, next);
    return found_.emplace(&parts, std::move(out)).first->second;
  }

  /// Where a term leaves a reduction as it is.
  [[nodiscard]] condition where_neutral(const scalar_parts& reduction) {
    condition out = !reduction.when;
    for (const settled_case& one : of(reduction.operands[0]))
      if (reduction.how == reducer::sum ? one.value == 0 : reduction.how == reducer::max && one.is_low())
        out = out || one.when;
    return out;
  }

  /// The highest of the low numbers whose exponential was taken to be 0.
  [[nodiscard]] double mildest_mask() const { return mildest_mask_; }

 private:
  static void add(settled_cases& all, const settled_case& next) {
    constexpr std::size_t most = 8;
    if (!next.when.known() || refuted(next.when) || std::isnan(next.value) || (!next.is_exact && !next.is_low()))
      return;
    const auto same = std::ranges::find_if(
        all, [&](const settled_case& one) { return one.value == next.value && one.is_exact == next.is_exact; });
    if (same != all.end() && (same->when || next.when).known())
      same->when = same->when || next.when;
    else if (all.size() < most)
      all.push_back(next);
  }

  [[nodiscard]] settled_cases cases_of(const scalar& value) {
    const scalar_parts& parts = decompose(value);
    if (parts.kind == scalar_kind::formula && parts.type == dtype::boolean)
      return {{condition(parts.formula), 1}, {!condition(parts.formula), 0}};
    if (const std::optional<double> literal = literal_of(value)) return {{true, *literal}};
    if (parts.kind == scalar_kind::formula) return {{parts.formula == 0, 0}, {parts.formula == 1, 1}};
    if (parts.kind == scalar_kind::load) return of_load_(parts);
    if (parts.kind == scalar_kind::choice) return of_choice(parts);
    if (parts.kind != scalar_kind::operation && parts.kind != scalar_kind::cast) return {};
    settled_cases out;
    for (const settled_case& a : of(parts.operands.front())) {
      if (parts.operands.size() == 1) out.push_back(applied(parts, a, a));
      for (const settled_case& b : parts.operands.size() == 2 ? of(parts.operands[1]) : settled_cases())
        out.push_back(applied(parts, a, b));
    }
    for (std::size_t side = 0; side < 2 && parts.operands.size() == 2; ++side)
      for (const settled_case& one : of(parts.operands[side])) out.push_back(whatever_the_other(parts, side, one));
    return out;
  }

  [[nodiscard]] settled_cases of_choice(const scalar_parts& parts) {
    settled_cases out;
    for (const settled_case& test : of(parts.operands[0]))
      for (const settled_case& one : of(parts.operands[test.value != 0 ? 1 : 2]))
        out.push_back({test.when && one.when, one.value, one.is_exact});
    for (const settled_case& a : of(parts.operands[1]))
      for (const settled_case& b : of(parts.operands[2]))
        if (a.value == b.value || (a.is_low() && b.is_low()))
          out.push_back({a.when && b.when, std::max(a.value, b.value), a.value == b.value && a.is_exact && b.is_exact});
    return out;
  }

  [[nodiscard]] settled_case applied(const scalar_parts& parts, const settled_case& a, const settled_case& b) {
    using f = scalar_function;
    const dtype from = parts.operands[0].type();
    const condition when = a.when && b.when;
    if (raises(parts) && a.is_low()) {
      mildest_mask_ = std::max(mildest_mask_, a.value);
      return {when, 0};
    }
    const bool keeps_low =
        parts.kind == scalar_kind::cast
            ? is_floating(parts.type)
            : parts.function == f::add || parts.function == f::min || parts.function == f::max ||
                  ((parts.function == f::multiply || parts.function == f::divide) && (a.is_exact || b.is_exact));
    if (!has_numbers(from) || !has_numbers(parts.type) || ((!a.is_exact || !b.is_exact) && !keeps_low)) return {};
    const auto number = [&](double real) {
      return any_number{real, is_floating(from) || std::abs(real) > 0x1p53 ? 0 : static_cast<std::int64_t>(real)};
    };
    if (!is_floating(from) && std::max(std::abs(a.value), std::abs(b.value)) > 0x1p53) return {};
    const std::optional<any_number> made = parts.kind == scalar_kind::cast
                                               ? convert_number(number(a.value), from, parts.type)
                                               : compute_number(parts.function, from, number(a.value), number(b.value));
    if (!made) return {};
    const any_number held = narrowed(*made, parts.type);
    return {when, is_floating(parts.type) ? held.real : static_cast<double>(held.whole), a.is_exact && b.is_exact};
  }

  /// What one operand decides alone, where the other is an ordinary number.
  [[nodiscard]] static settled_case whatever_the_other(const scalar_parts& parts, std::size_t side,
                                                       const settled_case& one) {
    using f = scalar_function;
    const f function = parts.function;
    if (parts.type == dtype::boolean) return function == (one.value != 0 ? f::either : f::both) ? one : settled_case{};
    if (one.value == 0 && (function == f::multiply || (function == f::divide && side == 0))) return one;
    const double moved = function == f::subtract && side == 1 && one.is_exact ? -one.value : one.value;
    const bool moves =
        function == f::add || function == f::min || (function == f::subtract && (side == 0 || one.is_exact));
    return moves && is_floating(parts.type) ? settled_case{one.when, moved, false} : settled_case{};
  }

  function_ref<settled_cases(const scalar_parts&)> of_load_;
  std::unordered_map<const scalar_parts*, settled_cases> found_;
  double mildest_mask_ = -HUGE_VAL;
};

/// The cases of the values of a graph. One that depends on no data has those of its formula.
class settled_values {
 public:
  explicit settled_values(index_formulas& formulas) : formulas_(formulas) {}

  [[nodiscard]] bool has(value_id id) const { return found_.contains(id); }
  void set(value_id id, const std::vector<expr>& indices, const settled_cases& cases) { found_[id] = {indices, cases}; }

  /// Whether some case of a value holds at some of its positions only.
  [[nodiscard]] bool is_masked(value_id id) {
    return std::ranges::any_of(of(id).cases, [](const settled_case& one) { return has_index(one.when.form()); });
  }

  [[nodiscard]] settled_cases at(value_id id, const std::vector<expr>& position) {
    auto [indices, out] = of(id);
    for (settled_case& one : out) {
      one.when = condition(substitute(one.when.form(), [&, &own = indices](expr symbol) {
        const auto found = std::ranges::find_if(own, is_formula(symbol));
        return found != own.end() ? position[to_index(found - own.begin())] : symbol;
      }));
    }
    return out;
  }

 private:
  struct indexed_cases {
    std::vector<expr> indices;
    settled_cases cases;
  };

  [[nodiscard]] const indexed_cases& of(value_id id) {
    if (const defined_tensor* formula = has(id) ? nullptr : formulas_.of(id)) {
      const auto no_cases = [](const scalar_parts&) { return settled_cases(); };
      set(id, formula->indices(), case_finder(no_cases).of(formula->element()));
    }
    return has(id) ? found_.at(id) : none_;
  }

  index_formulas& formulas_;
  std::unordered_map<value_id, indexed_cases> found_;
  indexed_cases none_;
};

}  // namespace graft::detail
