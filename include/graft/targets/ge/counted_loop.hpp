#pragma once

#include <graft/targets/ge/movement.hpp>

namespace graft::ge {

/// A While that counts its iterations, carries values, and stacks the items that each iteration adds.
class counted_loop {
 public:
  /// The variables: what the body is given, and what it returns for the next iteration.
  struct state {
    term index, goes_on;
    terms carried, fixed;
  };
  /// Updates the state, apart from its index, and returns an item for each stack.
  using iteration = function_ref<terms(state&)>;

  /// `limit` is a scalar, or `none`. `inside` has the facts of the carried values in any iteration.
  counted_loop(builder c, term limit, const state& first, std::span<const fact> inside)
      : c_(c), limited_(limit != term::none), carried_(first.carried.size()), fixed_(first.fixed.size()) {
    declare(first.index, c.space().tensor_of(dtype::int64, {}));
    declare(first.goes_on, c.space().tensor_of(dtype::boolean, {}));
    declare(limited_ ? limit : c.index(int64_max), c.space().tensor_of(dtype::int64, {}));
    for (std::size_t k = 0; k < carried_; ++k) declare(first.carried[k], inside[k]);
    for (const term value : first.fixed) declare(value, c.about(value));
  }

  /// A stack starts with no items, each of the dims that they will have. Where those cannot be read off the variables,
  /// it is gathered flat, and the dims are carried along.
  void add_stack(dtype type, const shape& item) {
    std::vector<std::int64_t> empty{0};
    for (const expr dim : item) empty.push_back(dim.constant().value_or(1));
    const bool flat = !std::ranges::all_of(item, [&](expr dim) { return dim.is_constant() || carrier_of(dim); });
    stacks_.push_back({initial_.size(), flat});
    term first = c_.constant(tensor{type, flat ? std::vector<std::int64_t>{0} : empty});
    if (!flat && !product(item).is_constant()) {
      terms dims{c_.constant({0})};
      for (const expr dim : item) {
        const auto carrier = dim.is_constant() ? std::nullopt : carrier_of(dim);
        dims.push_back(carrier ? dim_of(c_, carrier->first, carrier->second) : c_.constant({dim.offset()}));
      }
      first = reshape_exactly(c_, first, concat(c_, dims, 0));
    }
    declare(first, c_.space().tensor_of(type, flat ? shape{expr()} : math::joined({expr()}, item)));
    if (flat)
      declare(c_.constant(integer_list::filled(item.size(), 0)), c_.space().tensor_of(dtype::int64, {item.size()}));
  }

  /// The carried values at the end, and then the stacks.
  [[nodiscard]] terms run(iteration iterate) const {
    graph test = c_.sink().nest(loop_test_role, facts_, 0, [&](const terms& v) {
      return terms{limited_ ? emit<LogicalAnd>(c_, {emit<Less>(c_, {v[0], v[2]}), v[1]}) : v[1]};
    });
    graph body = c_.sink().nest("body", facts_, 0, [&](const terms& v) { return advanced(v, iterate); });
    const terms last =
        emit<While>(c_, initial_, {{"cond", std::move(test)}, {"body", std::move(body)}}, initial_.size()).all;
    terms out = part(last, first_carried, carried_);
    for (const auto& [at, flat] : stacks_) {
      const term dims = flat ? concat(c_, {unsqueeze(c_, last[0], {0}), last[at + 1]}, 0) : term::none;
      out.push_back(flat ? reshape_exactly(c_, last[at], dims) : last[at]);
    }
    return out;
  }

 private:
  static constexpr std::size_t first_carried = 3;  // after the index, the condition and the limit

  struct stack {
    std::size_t variable;
    bool flat;
  };

  [[nodiscard]] static terms part(const terms& all, std::size_t first, std::size_t count) {
    return {all.begin() + to_signed(first), all.begin() + to_signed(first + count)};
  }

  /// A variable that starts with this size as a dim, and which dim.
  [[nodiscard]] std::optional<std::pair<term, std::size_t>> carrier_of(expr size) const {
    for (const term value : initial_) {
      const std::span<const expr> dims = c_.about(value).dims;
      if (const auto found = std::ranges::find_if(dims, is_formula(size)); found != dims.end())
        return std::pair(value, to_index(found - dims.begin()));
    }
    return std::nullopt;
  }

  void declare(term first, const fact& any) {
    initial_.push_back(first);
    facts_.push_back(any);
  }

  [[nodiscard]] terms advanced(terms v, iteration iterate) const {
    state now{v[0], v[1], part(v, first_carried, carried_), part(v, first_carried + carried_, fixed_)};
    const terms items = iterate(now);
    v[0] = add(c_, v[0], c_.index(1));
    v[1] = now.goes_on;
    std::copy(now.carried.begin(), now.carried.end(), v.begin() + first_carried);
    for (std::size_t k = 0; k < std::min(stacks_.size(), items.size()); ++k) {
      const auto [at, flat] = stacks_[k];
      v[at] = concat(c_, {v[at], flat ? flattened(c_, items[k]) : unsqueeze(c_, items[k], {0})}, 0);
      if (flat) v[at + 1] = shape_of(c_, items[k]);
    }
    return v;
  }

  builder c_;
  bool limited_;
  std::size_t carried_, fixed_;
  terms initial_;
  std::vector<fact> facts_;
  std::vector<stack> stacks_;
};

}  // namespace graft::ge
