// How large a formula can get while no input has more than a given number of elements.
//
// The formula is first bounded by one that only adds, multiplies and takes maxima of powers of the symbols. Such a
// bound is convex in the logarithms of the symbols, and the limit on each input is linear in them. So the bound is
// largest at a corner, where one dim of each input takes all of that input's elements, or none does. That is how
// `batch*seq` is found to be no larger than one input, and `h*(96 / h)` to be about 96.
#pragma once

#include <algorithm>
#include <cmath>
#include <graft/expr/float32.hpp>
#include <graft/expr/walk.hpp>

namespace graft::detail {

class magnitude_bound {
 public:
  magnitude_bound(const arena& symbols, double elements) : book_(symbols.presumed), elements_(elements) {}

  /// No less than `|e|` at any such size. It lets all symbols be at their largest together, which is quick.
  [[nodiscard]] double roughly(expr e) { return of(e, nullptr); }

  [[nodiscard]] double closely(expr e) {
    const std::pair key(e.node(), e.offset());
    if (const auto known = bounded_.find(key); known != bounded_.end()) return known->second;
    const std::vector<corner> all = corners(e);
    double largest = all.empty() ? roughly(e) : 0;
    for (const corner& at : all) largest = std::max(largest, of(e, &at));
    return bounded_[key] = largest;
  }

 private:
  /// The symbols that are at their largest. All others are 1.
  using corner = std::vector<const expr_node*>;
  static constexpr std::size_t most_corners = 256;

  [[nodiscard]] const input_share* share_of(const expr_node* symbol) const {
    const auto found = std::partition_point(book_.shares.begin(), book_.shares.end(),
                                            [&](const input_share& share) { return share.symbol->id < symbol->id; });
    return found != book_.shares.end() && found->symbol == symbol ? &*found : nullptr;
  }

  /// None if there are too many.
  [[nodiscard]] std::vector<corner> corners(expr e) const {
    std::map<std::uint64_t, corner> by_input;
    for (const expr symbol : symbols_of(e)) {
      // A size that the data decides counts as an input of its own.
      const input_share* share = share_of(symbol.node());
      by_input[share != nullptr ? share->input : std::uint64_t{book_.inputs} + symbol.node()->id].push_back(
          symbol.node());
    }
    std::vector<corner> out(1);
    for (const auto& [input, dims] : by_input) {
      const std::size_t before = out.size();
      if (before * (dims.size() + 1) > most_corners) return {};
      for (const expr_node* dim : dims)
        for (std::size_t k = 0; k < before; ++k) out.emplace_back(corner(out[k])).push_back(dim);
    }
    return out;
  }

  [[nodiscard]] double of_symbol(const expr_node* symbol, const corner* at) const {
    if (at != nullptr && std::ranges::find(*at, symbol) == at->end()) return 1;
    const input_share* share = share_of(symbol);
    if (share == nullptr) return elements_;
    const double room = std::max(1.0, elements_ / share->factor);
    return share->power == 1 ? room : std::pow(room, 1.0 / share->power);
  }

  [[nodiscard]] double of(expr e, const corner* at) {
    double sum = std::abs(static_cast<double>(e.offset()));
    for (const summand part : terms_of(e))
      sum += std::abs(static_cast<double>(part.coefficient)) * of(*part.factor, at);
    return sum;
  }

  [[nodiscard]] double of(const expr_node& node, const corner* at) {
    const interval range = bounds(whole(&node));
    const double fixed = std::max(-static_cast<double>(range.lo), static_cast<double>(range.hi));
    if (fixed <= (node.kind == expr_kind::symbol ? of_symbol(&node, nullptr) : elements_)) return fixed;
    const std::span<const expr> operands = node.operands;
    double out = 1;
    switch (node.kind) {
      case expr_kind::symbol: return of_symbol(&node, at);
      case expr_kind::product:
        for (const expr factor : operands) out *= of(factor, at);
        return out;
      case expr_kind::floor_div: return of(operands[0], at) / least_divisor(operands[1], at) + 1;
      case expr_kind::mod: return of(operands[1], at);
      case expr_kind::float_floor:
      case expr_kind::float_ceil: return most_real(float32(operands[0]), at) * (1 + 0x1p-20) + 1;
      default: break;
    }
    if (node.kind == expr_kind::min && range.lo >= 0) {
      // A minimum is not convex, so it counts as a constant.
      out = HUGE_VAL;
      for (const expr operand : operands) out = std::min(out, at != nullptr ? closely(operand) : roughly(operand));
      return out;
    }
    for (const expr operand : operands) out = std::max(out, of(operand, at));
    return out;
  }

  [[nodiscard]] double least_divisor(expr size, const corner* at) const {
    const expr_node* symbol = match(size, expr_kind::symbol);
    if (symbol != nullptr && at != nullptr) return of_symbol(symbol, at);
    return static_cast<double>(std::max<std::int64_t>(bounds(size).lo, 1));
  }

  [[nodiscard]] double most_real(float32 x, const corner* at) {
    if (x.operation() == expr_kind::unknown) return x.literal() ? static_cast<double>(*x.literal()) : of(x.form(), at);
    const double left = most_real(x.left(), at);
    return x.operation() == expr_kind::float_quotient ? left / least_real(x.right(), at)
                                                      : left * most_real(x.right(), at);
  }

  [[nodiscard]] double least_real(float32 x, const corner* at) {
    if (x.operation() == expr_kind::unknown)
      return x.literal() ? static_cast<double>(*x.literal()) : least_divisor(x.form(), at);
    const double left = least_real(x.left(), at);
    return x.operation() == expr_kind::float_quotient ? left / most_real(x.right(), at)
                                                      : left * least_real(x.right(), at);
  }

  const presumption_book& book_;
  double elements_;
  std::map<std::pair<const expr_node*, std::int64_t>, double> bounded_;
};

}  // namespace graft::detail
