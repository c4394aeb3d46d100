// A formula in indices as a sum of multiples, which shows how an address moves with each loop.
#pragma once

#include <graft/fuse/nest.hpp>

namespace host {

class linear_form {
 public:
  struct term {
    graft::expr part;    // an index, or some other formula in indices
    graft::expr factor;  // without any index
  };

  linear_form() = default;
  explicit linear_form(graft::expr formula) { add(formula, 1); }
  /// The number of an element in the memory of its buffer.
  linear_form(const graft::buffer& owner, const std::vector<graft::expr>& position) {
    const std::vector<graft::expr> strides = owner.strides();
    for (std::size_t dim = 0; dim < strides.size(); ++dim) add(position[dim], strides[dim]);
    while (rejoin_division()) continue;
  }

  [[nodiscard]] const std::vector<term>& terms() const { return terms_; }
  [[nodiscard]] graft::expr rest() const { return rest_; }

  /// By how much it grows with an index. Unknown unless that is always the same.
  [[nodiscard]] graft::expr slope(graft::expr index) const {
    graft::expr out = 0;
    for (const term& one : terms_)
      if (mentions(one.part, index)) out += identical(one.part, index) ? one.factor : graft::expr();
    return out;
  }

  /// Its value where these indices, each of which has a slope, are 0.
  [[nodiscard]] linear_form without(std::span<const graft::expr> indices) const {
    linear_form out = *this;
    std::erase_if(out.terms_, [&](const term& one) { return is_among(one.part, indices); });
    return out;
  }

 private:
  void add(graft::expr formula, graft::expr factor) {
    if (!has_index(formula)) {
      rest_ += formula * factor;
      return;
    }
    const graft::expr_parts parts = decompose(formula);
    if (parts.kind == graft::expr_kind::sum) {
      for (const graft::expr operand : parts.operands) add(operand, factor);
    } else if (parts.kind == graft::expr_kind::select && !has_index(parts.operands[0])) {
      add(parts.operands[1], select(graft::condition(parts.operands[0]), factor, 0));
      add(parts.operands[2], select(graft::condition(parts.operands[0]), 0, factor));
    } else if (parts.kind == graft::expr_kind::product && !std::ranges::all_of(parts.operands, graft::has_index)) {
      graft::expr moving = 1;
      for (const graft::expr operand : parts.operands) (has_index(operand) ? moving : factor) *= operand;
      add(moving, factor);
    } else if (const auto same = find(formula); same == terms_.end()) {
      terms_.push_back({formula, factor});
    } else if (identical(same->factor += factor, 0)) {
      terms_.erase(same);
    }
  }

  [[nodiscard]] std::vector<term>::iterator find(graft::expr part) {
    return std::ranges::find_if(terms_, graft::is_formula(part), &term::part);
  }

  /// `d*(x // d) + x % d` is `x`.
  bool rejoin_division() {
    for (const term remainder : terms_) {
      const graft::expr_parts parts = decompose(remainder.part);
      if (parts.kind != graft::expr_kind::mod || has_index(parts.operands[1])) continue;
      const graft::expr quotient = floor_div(parts.operands[0], parts.operands[1]);
      const auto found = find(quotient);
      if (found == terms_.end() || !identical(found->factor, remainder.factor * parts.operands[1])) continue;
      terms_.erase(found);
      terms_.erase(find(remainder.part));
      add(parts.operands[0], remainder.factor);
      return true;
    }
    return false;
  }

  std::vector<term> terms_;
  graft::expr rest_ = 0;
};

}  // namespace host
