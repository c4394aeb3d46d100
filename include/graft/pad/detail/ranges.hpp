// Between which numbers the elements of a padded value lie, those in its padding included.
//
// Data is taken to be *ordinary*: finite, and so far from overflowing that sums and products of it are ordinary too.
// Padding that is computed from such data, and from zeros, is no different. It is *wild* if it may be anything.
#pragma once

#include <cmath>
#include <graft/define/numbers.hpp>
#include <graft/define/parts.hpp>
#include <graft/rewrite/indexed.hpp>

namespace graft::detail {

struct number_range {
  static constexpr double ordinary = 1e18;

  double lo = -ordinary, hi = ordinary;
  bool is_wild = false;

  [[nodiscard]] static number_range wild() { return {.is_wild = true}; }
  [[nodiscard]] static number_range only(double number) {
    return std::isnan(number) ? wild() : number_range{number, number};
  }
  [[nodiscard]] number_range tamed() const { return {lo, hi}; }
  [[nodiscard]] bool is_ordinary() const { return lo >= -ordinary && hi <= ordinary; }
  [[nodiscard]] bool has_zero() const { return is_wild || (lo <= 0 && hi >= 0); }
  [[nodiscard]] number_range covering(const number_range& other) const {
    return {std::min(lo, other.lo), std::max(hi, other.hi), is_wild || other.is_wild};
  }

  /// A half overflows too soon to be trusted.
  [[nodiscard]] junk_kind junk(dtype type) const {
    if (is_wild || hi == HUGE_VAL || (is_floating(type) && !is_real(type))) return junk_kind::any;
    return lo == -HUGE_VAL ? junk_kind::finite_or_lowest : junk_kind::finite;
  }
};

/// Of a value that is known, such as a weight. The bytes may lie in a file.
[[nodiscard]] inline number_range range_of_constant(const tensor& data) {
  const result<blob> bytes = data.bytes();
  const std::int64_t count = checked_product(data.dims).value_or(0);
  if (!bytes || !has_numbers(data.type) || data.byte_size() != to_signed(bytes->size()) || count == 0) return {};
  number_range out{HUGE_VAL, -HUGE_VAL};
  for (std::int64_t k = 0; k < count; ++k) {
    const any_number one = read_number(data.type, bytes->view(), to_index(k));
    out = out.covering(number_range::only(is_floating(data.type) ? one.real : static_cast<double>(one.whole)));
  }
  return out;
}

class range_finder {
 public:
  /// What a window sees that lies wholly in padding.
  enum class windows : std::uint8_t { filled, empty };
  struct source {
    function_ref<number_range(const scalar_parts&)> of_load;
    /// Whether a load is of a constant, which need not be read where it is only a factor of a sum.
    function_ref<bool(const scalar_parts&)> is_weight;
    function_ref<bool(const scalar_parts&, const scalar_parts&)> are_same_loads;
    stored_sizes* sizes;
    const defined_tensor* defined;
    windows past_end = windows::filled;
  };

  explicit range_finder(const source& given) : source_(given) {}

  /// The tree must outlive this.
  [[nodiscard]] number_range of(const scalar& value) {
    const scalar_parts& parts = decompose(value);
    if (const auto found = found_.find(&parts); found != found_.end()) return found->second;
    found_[&parts] = {};  // for a stage that recalls itself
    return found_[&parts] =
               parts.type == dtype::boolean && parts.kind != scalar_kind::load ? number_range{0, 1} : of_part(value);
  }

 private:
  using f = scalar_function;

  [[nodiscard]] number_range of_part(const scalar& value) {
    const scalar_parts& parts = decompose(value);
    if (const std::optional<double> literal = literal_of(value)) return number_range::only(*literal);
    switch (parts.kind) {
      case scalar_kind::formula: return of_formula(parts.formula);
      case scalar_kind::load: return source_.of_load(parts);
      case scalar_kind::recall: return of(source_.defined->stages[parts.source].element);
      case scalar_kind::lookup: return of(parts.operands[1]);
      case scalar_kind::choice: return of_branch(parts, true).covering(of_branch(parts, false));
      case scalar_kind::reduction: return of_reduction(parts);
      case scalar_kind::cast: return held_in(of(parts.operands[0]), parts.type);
      case scalar_kind::operation:
        return held_in(parts.operands.size() == 1 ? of_function(parts.function, of(parts.operands[0])) : of_pair(parts),
                       parts.type);
      default: return number_range::wild();
    }
  }

  [[nodiscard]] number_range of_formula(expr formula) const {
    if (is_index(formula))
      return {0,
              static_cast<double>(source_.sizes->stored(extent_of(formula)).constant().value_or(int64_max / 16) - 1)};
    if (has_index(formula)) return {};
    return clipped({static_cast<double>(bounds(formula).lo), static_cast<double>(bounds(formula).hi)});
  }

  [[nodiscard]] static number_range clipped(const number_range& range) {
    constexpr double most = number_range::ordinary;
    return {std::clamp(range.lo, -most, most), std::clamp(range.hi, -most, most), range.is_wild};
  }

  [[nodiscard]] static number_range held_in(const number_range& range, dtype type) {
    if (is_floating(type))
      return {narrowed({range.lo}, dtype::float32).real, narrowed({range.hi}, dtype::float32).real, range.is_wild};
    if (!has_numbers(type)) return range;
    const auto [least, most] = finite_range(type);
    if (range.lo >= least && range.hi <= most) return {std::trunc(range.lo), std::trunc(range.hi), range.is_wild};
    return clipped({least, most, range.is_wild || !range.is_ordinary()});
  }

  /// A test against a literal narrows what it tests.
  [[nodiscard]] number_range of_branch(const scalar_parts& choice, bool holds) {
    const scalar &test = choice.operands[0], &branch = choice.operands[holds ? 1 : 2];
    if (!applies(test, f::less) && !applies(test, f::at_most)) return of(branch);
    const std::vector<scalar>& sides = decompose(test).operands;
    const std::size_t tested = literal_of(sides[1]) ? 0 : 1;
    const std::optional<double> bound = literal_of(sides[1 - tested]);
    if (!bound || decompose(branch).size > decompose(sides[tested]).size * 8 + 64) return of(branch);
    number_range own = of(sides[tested]);
    const bool is_below = holds == (tested == 0);
    own = is_below ? number_range{std::min(own.lo, *bound), std::min(own.hi, *bound), own.is_wild}
                   : number_range{std::max(own.lo, *bound), std::max(own.hi, *bound), own.is_wild};
    range_finder narrower(source_);
    narrower.found_[&decompose(sides[tested])] = own;
    return narrower.of(branch);
  }

  /// Whether a value is a term less the largest of its like, as in a softmax.
  [[nodiscard]] static bool is_below_largest(const scalar& value) {
    if (!applies(value, f::subtract)) return false;
    const scalar_parts &own = decompose(decompose(value).operands[0]),
                       &largest = decompose(decompose(value).operands[1]);
    return largest.kind == scalar_kind::reduction && largest.how == reducer::max &&
           decompose(largest.operands[0]).size == own.size;
  }

  [[nodiscard]] number_range of_factor(const scalar& value) {
    const scalar_parts& parts = decompose(uncast(value));
    return parts.kind == scalar_kind::load && source_.is_weight(parts) ? number_range{} : of(value);
  }

  [[nodiscard]] number_range of_reduction(const scalar_parts& parts) {
    if (parts.how >= reducer::place_of_max) return of_formula(parts.indices[0]);
    const scalar& term = parts.operands[0];
    const bool has_gaps = !proved(parts.when);
    if (parts.how == reducer::sum && applies(term, f::multiply) && !is_square(decompose(term))) {
      const number_range a = of_factor(decompose(term).operands[0]), b = of_factor(decompose(term).operands[1]);
      return {.is_wild = a.is_wild || b.is_wild || !a.is_ordinary() || !b.is_ordinary()};
    }
    number_range out = of(term);
    if (parts.how == reducer::product) return number_range::wild();
    if (parts.how == reducer::mean) return {out.lo, out.hi, out.is_wild || !out.is_ordinary() || has_gaps};
    const bool may_be_empty =
        !std::ranges::all_of(parts.indices, [](expr index) { return proved(extent_of(index) > 0); });
    if (parts.how != reducer::sum)
      return may_be_empty || (has_gaps && source_.past_end == windows::empty)
                 ? out.covering(number_range::only(neutral_number(parts.how, parts.type).real))
                 : out;
    const bool has_one =
        !has_gaps && !may_be_empty && applies(term, f::exp) && is_below_largest(decompose(term).operands[0]);
    return {has_one      ? 1
            : out.lo < 0 ? -number_range::ordinary
                         : 0,
            out.hi > 0 ? number_range::ordinary : 0, out.is_wild || !out.is_ordinary()};
  }

  [[nodiscard]] static number_range of_function(f function, const number_range& x) {
    constexpr double largest_exponent = 40;
    const auto rising = [&](bool is_defined) {
      const auto at = [&](double end) {
        return compute_number(function, dtype::float64, {end}, {end}).value_or(any_number{}).real;
      };
      return is_defined ? number_range{at(x.lo), at(x.hi), x.is_wild} : number_range::wild();
    };
    switch (function) {
      case f::negate: return {-x.hi, -x.lo, x.is_wild};
      case f::abs: return {std::max({x.lo, -x.hi, 0.0}), std::max(-x.lo, x.hi), x.is_wild};
      case f::sin:
      case f::cos: return {-1, 1, x.is_wild || !x.is_ordinary()};
      case f::sqrt: return rising(x.lo >= 0);
      case f::log: return rising(x.lo > 0);
      case f::log1p: return rising(x.lo > -1);
      case f::exp:
      case f::expm1: return rising(x.hi <= largest_exponent);
      default:
        return rising((function >= f::sign && function <= f::round) || function == f::logistic || function == f::erf ||
                      function == f::tanh || function == f::atan || function == f::asinh);
    }
  }

  [[nodiscard]] bool is_square(const scalar_parts& product) const {
    const scalar_parts &a = decompose(product.operands[0]), &b = decompose(product.operands[1]);
    return &a == &b || (a.kind == scalar_kind::load && b.kind == scalar_kind::load && source_.are_same_loads(a, b));
  }

  [[nodiscard]] number_range of_pair(const scalar_parts& parts) {
    const number_range a = of(parts.operands[0]), b = of(parts.operands[1]);
    const bool is_wild = a.is_wild || b.is_wild;
    const f function = parts.function;
    if (function == f::subtract && is_below_largest(scalar(parts)))
      return {a.is_ordinary() ? -number_range::ordinary : -HUGE_VAL, 0,
              is_wild || std::isinf(a.lo) || std::isinf(a.hi)};
    if (function == f::power && b.lo == b.hi && a.is_ordinary() &&
        (a.lo > 0 || (b.lo >= 0 && (a.lo >= 0 || b.lo == std::floor(b.lo)))))
      return {a.lo >= 0 || std::fmod(b.lo, 2) == 0 ? 0 : -number_range::ordinary, number_range::ordinary, is_wild};
    const bool is_monotonic = function == f::min || function == f::max || (function >= f::add && function <= f::divide);
    if (!is_monotonic || (function == f::divide && b.tamed().has_zero()))
      return {.is_wild = is_wild || is_floating(parts.type)};
    number_range out{HUGE_VAL, -HUGE_VAL,
                     is_wild || (function == f::multiply && ((a.has_zero() && std::isinf(b.hi - b.lo)) ||
                                                             (b.has_zero() && std::isinf(a.hi - a.lo))))};
    for (const double x : {a.lo, a.hi})
      for (const double y : {b.lo, b.hi})
        out = out.covering(
            number_range::only(compute_number(function, dtype::float64, {x}, {y}).value_or(any_number{}).real));
    if (function == f::multiply && is_square(parts)) out.lo = std::max(out.lo, 0.0);
    return a.is_ordinary() && b.is_ordinary() ? clipped(out) : out;
  }

  source source_;
  std::unordered_map<const scalar_parts*, number_range> found_;
};

}  // namespace graft::detail
