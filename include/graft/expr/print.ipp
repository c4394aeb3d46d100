#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <graft/expr/detail/float_spelling.hpp>
#include <graft/expr/print.hpp>
#include <vector>

namespace graft {

namespace detail {

GRAFT_INLINE std::string printed::within(binding needed) const { return strength < needed ? "(" + text + ")" : text; }

[[nodiscard]] inline bool factor_before(const std::string& a, const std::string& b) {
  return (a[0] == '(') == (b[0] == '(') ? a < b : b[0] == '(';
}

struct printed_term {
  std::int64_t coefficient;
  std::vector<printed> factors;

  /// The term without its sign.
  [[nodiscard]] printed magnitude() const {
    if (std::abs(coefficient) == 1 && factors.size() == 1) return factors[0];
    std::vector<std::string> words;
    words.reserve(factors.size() + 1);
    for (const printed& factor : factors) words.push_back(factor.within(binding::product));
    std::sort(words.begin(), words.end(), factor_before);
    if (std::abs(coefficient) != 1) words.insert(words.begin(), std::to_string(std::abs(coefficient)));
    return {join(words, "*"), binding::product};
  }
};

[[nodiscard]] inline printed print_division(expr a, std::string_view sign, expr b, print_style style) {
  return {concat({print(a, style).within(binding::product), sign, print(b, style).within(binding::atom)}),
          binding::quotient};
}

[[nodiscard]] inline printed_term print_term(summand part, print_style style) {
  printed_term out{part.coefficient, {}};
  for (const expr factor : factors_of(part.factor)) {
    // With `h` a multiple of 32, `2*(h // 32)` reads better as `h // 16`.
    const std::int64_t divisor = factor.node()->exact ? constant_divisor(factor.node()) : 1;
    const std::int64_t common = std::gcd(out.coefficient, divisor);
    out.coefficient /= common;
    if (common == 1) {
      out.factors.push_back(print(factor, style));
    } else {
      const expr numerator = factor.node()->operands[0];
      out.factors.push_back(common == divisor ? print(numerator, style)
                                              : print_division(numerator, " // ", divisor / common, style));
    }
  }
  return out;
}

/// The terms of `e`, with each `x - c*(x // c)` put back together as `x % c`. Leaves the constant in `e`.
[[nodiscard]] inline std::vector<printed_term> take_terms(expr& e, print_style style) {
  std::vector<printed_term> out;
  for (bool found = true; found;) {
    found = false;
    for (const summand part : terms_of(e)) {
      const std::int64_t divisor = constant_divisor(part.factor);
      if (divisor == 0 || part.coefficient % divisor != 0) continue;
      const expr numerator = part.factor->operands[0];
      const std::int64_t multiple = -part.coefficient / divisor;
      const expr rest = add_multiple(without(e, part), -multiple, numerator);
      if (!rest.known() || terms_of(rest).size() + terms_of(numerator).size() + 1 != terms_of(e).size()) continue;
      // (x + c - 1) % c is c - 1 - (-x % c), and the second is how padding is written.
      const bool padding = numerator.offset() == divisor - 1 && (rest + expr(multiple) * (divisor - 1)).offset() == 0;
      out.push_back({padding ? -multiple : multiple,
                     {print_division(padding ? divisor - 1 - numerator : numerator, " % ", divisor, style)}});
      e = padding ? rest + expr(multiple) * (divisor - 1) : rest;
      found = true;
      break;
    }
  }
  for (const summand part : terms_of(e)) out.push_back(print_term(part, style));
  e = e.offset();
  return out;
}

[[nodiscard]] inline printed print_sum(const std::vector<printed_term>& terms, std::int64_t constant) {
  if (terms.empty()) return {std::to_string(constant), constant < 0 ? binding::sum : binding::atom};
  if (terms.size() == 1 && constant == 0 && terms[0].coefficient > 0) return terms[0].magnitude();
  std::vector<std::string> added;
  std::vector<std::string> subtracted;
  for (const printed_term& part : terms)
    (part.coefficient > 0 ? added : subtracted).push_back(part.magnitude().within(binding::quotient));
  std::sort(added.begin(), added.end());
  std::sort(subtracted.begin(), subtracted.end());
  if (added.empty() && constant <= 0) {
    // Unary minus binds tighter than `//` and `%`.
    const auto first = std::ranges::find_if(
        terms, [&](const printed_term& part) { return part.magnitude().within(binding::quotient) == subtracted[0]; });
    added.push_back("-" + first->magnitude().within(binding::product));
    subtracted.erase(subtracted.begin());
  }
  const bool constant_leads = added.empty();
  std::string text = constant_leads ? std::to_string(constant) : join(added, " + ");
  for (const std::string& word : subtracted) text += " - " + word;
  if (constant != 0 && !constant_leads)
    text += constant > 0 ? " + " + std::to_string(constant) : " - " + std::to_string(constant).substr(1);
  return {text, terms.size() == 1 && constant == 0 ? binding::product : binding::sum};
}

/// `q == m*((q + j) // m)` says that `q` is a multiple of `m`. With `q = x // c` that is `x % (c*m) < c`.
[[nodiscard]] inline std::optional<printed> print_multiple(expr e, print_style style) {
  const std::span<const summand> terms = terms_of(e);
  for (std::size_t k = 0; terms.size() == 2 && e.offset() == 0 && k < 2; ++k) {
    const summand fine = terms[k], coarse = terms[1 - k];
    if (std::abs(fine.coefficient) != 1) continue;
    const std::int64_t step = constant_divisor(fine.factor), count = -coarse.coefficient * fine.coefficient;
    if (step == 0 || count < 2 || !identical(expr(step) * count, constant_divisor(coarse.factor))) continue;
    const expr x = fine.factor->operands[0], lead = coarse.factor->operands[0] - x;
    if (lead.is_constant() && lead.offset() >= 0 && lead.offset() % step == 0)
      return printed{concat({print_division(x, " % ", step * count, style).text, " < ", step}), binding::comparison};
  }
  return std::nullopt;
}

/// Moves the subtracted terms to the other side, and puts the side with fewer terms on the left.
/// The level of the latest index in a node, plus 1; 0 if it has none.
[[nodiscard]] inline std::size_t latest_index(const expr_node* node) {
  if (node == nullptr || !node->indexed) return 0;
  if (node->kind == expr_kind::symbol) return node->level + 1U;
  std::size_t latest = 0;
  for (const expr operand : node->operands) latest = std::max(latest, latest_index(operand.node()));
  for (const summand part : node->terms) latest = std::max(latest, latest_index(part.factor));
  return latest;
}

/// `e >= 0` as a bound on its latest index, such as `j <= i` or `i < n`.
[[nodiscard]] inline printed print_bound(expr e, print_style style) {
  const summand subject = std::ranges::max(terms_of(e), {}, [](summand part) { return latest_index(part.factor); });
  const expr side = std::abs(subject.coefficient) * whole(subject.factor),
             rest = e - subject.coefficient * whole(subject.factor);
  const bool is_strict = rest.offset() == -1 && !rest.is_constant();
  const expr limit = subject.coefficient > 0 ? -rest - (is_strict ? 1 : 0) : rest + (is_strict ? 1 : 0);
  return {concat({print(side, style).within(binding::sum), subject.coefficient > 0 ? " >" : " <",
                  is_strict ? " " : "= ", print(limit, style).within(binding::sum)}),
          binding::comparison};
}

[[nodiscard]] inline printed print_comparison(const expr_node& node, print_style style) {
  if (node.indexed && node.kind == expr_kind::non_negative) return print_bound(node.operands[0], style);
  expr constant = node.operands[0];
  if (const std::optional<printed> multiple =
          node.kind == expr_kind::zero ? print_multiple(constant, style) : std::nullopt)
    return *multiple;
  // `seq <= 1` for a size that is at least 1 reads better as `seq == 1`.
  const summand first = terms_of(constant).front();
  const bool at_floor =
      terms_of(constant).size() == 1 && first.coefficient == -1 &&
      (first.factor->kind == expr_kind::symbol
           ? first.factor->declared.lo == constant.offset()
           : first.factor->kind == expr_kind::mod && constant.offset() == 0 && bounds(whole(first.factor)).lo >= 0);
  // With `h` a multiple of 4, `h // 4 <= 8` reads better as `h <= 32`.
  if (const expr scaled = constant * constant_divisor(first.factor);
      terms_of(constant).size() == 1 && first.factor->exact && node.kind == expr_kind::non_negative && scaled.known())
    constant = scaled;
  std::vector<printed_term> left;
  std::vector<printed_term> right;
  for (printed_term& part : take_terms(constant, style)) {
    const bool added = part.coefficient > 0;
    part.coefficient = std::abs(part.coefficient);
    (added ? left : right).push_back(std::move(part));
  }
  if (identical(constant, int64_min))
    return {print(node.operands[0], style).text + (node.kind == expr_kind::zero       ? " == 0"
                                                   : node.kind == expr_kind::non_zero ? " != 0"
                                                                                      : " >= 0"),
            binding::comparison};
  const bool swapped = left.empty() || (!right.empty() && right.size() < left.size());
  if (swapped) std::swap(left, right);
  const std::string_view sign = node.kind == expr_kind::non_zero           ? " != "
                                : node.kind == expr_kind::zero || at_floor ? " == "
                                : swapped                                  ? " <= "
                                                                           : " >= ";
  return {concat({print_sum(left, 0).within(binding::sum), sign,
                  print_sum(right, swapped ? constant.offset() : -constant.offset()).within(binding::sum)}),
          binding::comparison};
}

[[nodiscard]] inline std::string print_operands(const expr_node& node, binding needed, std::string_view separator,
                                                print_style style) {
  std::vector<std::string> words;
  words.reserve(node.operands.size());
  for (const expr operand : node.operands) words.push_back(print(operand, style).within(needed));
  // A constant is the last operand, and stays so; conditions that may divide by zero keep their order.
  if (!node.partial) std::sort(words.begin(), words.end() - (node.operands.back().is_constant() ? 1 : 0));
  return join(words, separator);
}

GRAFT_INLINE printed print(float32 x) {
  if (const std::optional<float> number = x.literal()) {
    std::array<char, 32> digits{};
    return {{digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), *number).ptr}};
  }
  if (x.operation() == expr_kind::unknown) return print(x.form(), floats::named);
  // A product in parentheses is one of integers unless a point or a slash in it shows otherwise, so that the text can
  // be read back.
  const auto operand = [](float32 part) {
    printed inner = print(part);
    const auto shows_real = [](float32 side) {
      return side.operation() != expr_kind::unknown ||
             (side.literal() && print(side).text.find('.') != std::string::npos);
    };
    if (part.operation() == expr_kind::float_product && !shows_real(part.left()) && !shows_real(part.right()))
      inner.text += "*1.0";
    return inner.within(binding::atom);
  };
  std::array words{operand(x.left()), operand(x.right())};
  if (x.operation() == expr_kind::float_quotient) return {join(words, " / "), binding::quotient};
  std::sort(words.begin(), words.end(), factor_before);
  return {join(words, "*"), binding::product};
}

[[nodiscard]] inline printed print_rounded(const expr_node& node, print_style style) {
  if (style.rounding == floats::named)
    return {concat(
        {node.kind == expr_kind::float_floor ? "floor32(" : "ceil32(", print(float32(node.operands[0])).text, ")"})};
  const auto spell_size = [](expr size) { return print(size, floats::spelled_out).within(binding::atom); };
  return {float_speller(spell_size).rounded(node)};
}

GRAFT_INLINE printed print(expr e, print_style style) {
  if (!e.known()) return {"?"};
  const expr_node* node = e.node();
  const bool is_named = style.names != nullptr && style.names->contains(node);
  if (is_named && e.offset() == 0) return {style.names->at(node)};
  if (node != nullptr && !is_named && constant_divisor(node) != 0 && node->operands[0].offset() != 0 &&
      e.offset() != 0) {
    const expr numerator = node->operands[0] + expr(e.offset()) * constant_divisor(node);
    if (numerator.known()) return print_division(numerator, " // ", node->operands[1], style);
  }
  if (node == nullptr || e.offset() != 0 || node->kind == expr_kind::sum || node->kind == expr_kind::product) {
    const std::vector<printed_term> terms = take_terms(e, style);
    return print_sum(terms, e.offset());
  }
  const std::span<const expr> operands = node->operands;
  switch (node->kind) {
    case expr_kind::symbol: return {std::string(node->name)};
    case expr_kind::floor_div: return print_division(operands[0], " // ", operands[1], style);
    case expr_kind::mod: return print_division(operands[0], " % ", operands[1], style);
    case expr_kind::min: return {"min(" + print_operands(*node, binding::choice, ", ", style) + ")"};
    case expr_kind::max: return {"max(" + print_operands(*node, binding::choice, ", ", style) + ")"};
    case expr_kind::all: return {print_operands(*node, binding::comparison, " and ", style), binding::all};
    case expr_kind::any: return {print_operands(*node, binding::comparison, " or ", style), binding::any};
    case expr_kind::select:
      return {concat({print(operands[1], style).within(binding::any), " if ", print(operands[0], style).text, " else ",
                      print(operands[2], style).text}),
              binding::choice};
    case expr_kind::float_floor:
    case expr_kind::float_ceil: return print_rounded(*node, style);
    default: return print_comparison(*node, style);
  }
}

}  // namespace detail

GRAFT_INLINE std::string to_string(expr e) { return detail::print(e, detail::floats::named).text; }

GRAFT_INLINE std::string to_string(condition c) {
  return proved(c) ? "True" : refuted(c) ? "False" : to_string(c.form());
}

GRAFT_INLINE std::string to_python(expr e) { return detail::print(e, detail::floats::spelled_out).text; }

GRAFT_INLINE std::string to_python(condition c) { return c.form().is_constant() ? to_string(c) : to_python(c.form()); }

}  // namespace graft
