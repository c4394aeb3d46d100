// Branches and loops, for every dialect.
#pragma once

#include <graft/expr/walk.hpp>
#include <graft/infer/join.hpp>
#include <graft/infer/math/arithmetic.hpp>
#include <graft/infer/rules.hpp>

namespace graft::math {

/// The facts that `body` returns, or none after a fault.
[[nodiscard]] inline std::span<const fact> run(node_context c, const graph* body, std::span<const fact> inputs,
                                               condition when) {
  if (c.subgraphs() == nullptr) c.unsupported({"there is no graph to look into"});
  if (body == nullptr) c.invalid({"expected a subgraph, found none"});
  if (!c.ok()) return {};
  const result<std::span<const fact>> out = c.subgraphs()->run(*body, inputs, when);
  if (out) return *out;
  // A body that cannot run is a fault only where it has to.
  if (when.known()) c.require(!when, {out.error().message});
  c.unsupported({out.error().message});
  return {};
}

inline void set_all(node_context c, std::span<const fact> results) {
  c.check(results.size() >= c.output_count(),
          {"expected ", c.output_count(), " results from the subgraph, found ", results.size()});
  for (std::size_t k = 0; k < c.output_count() && c.ok(); ++k) c.set(k, results[k].present() ? results[k] : fact{});
}

/// A size that the data decides inside one branch does not exist where the other runs. So each formula in such a size,
/// which is one born after `first_inner`, gives way to a symbol of the node's own.
inline void rename_inner_sizes(node_context c, std::span<fact> results, std::size_t first_inner) {
  const auto inner = [&](expr symbol) { return symbol.node()->id >= first_inner; };
  std::map<std::pair<const void*, std::int64_t>, expr> renamed;
  const auto rename = [&](expr e) {
    if (origin_of(e) != symbol_origin::data || !any_symbol(e, inner)) return e;
    const auto [entry, added] = renamed.try_emplace({e.node(), e.offset()});
    if (added) entry->second = c.space().fresh("chosen", symbol_origin::data, bounds(e));
    return entry->second;
  };
  for (fact& known : results) known = transformed(c.space(), known, rename);
}

/// Input 0 is the condition; both branches are given `inputs`.
inline void branch(node_context c, const graph* if_true, const graph* if_false, std::span<const fact> inputs) {
  const condition when = simplified(truth(c.single(0)));
  if (proved(when) || refuted(when)) return set_all(c, run(c, proved(when) ? if_true : if_false, inputs, true));
  if (c.subgraphs() == nullptr || if_true == nullptr || if_false == nullptr)
    return c.unsupported({"there is no graph to look into"});
  const std::size_t first_inner = c.space().symbols.size();
  result<std::span<const fact>> a = c.subgraphs()->run(*if_true, inputs, when);
  result<std::span<const fact>> b = c.subgraphs()->run(*if_false, inputs, !when);
  const auto same_rank = [](const fact& x, const fact& y) {
    return !x.ranked || !y.ranked || x.dims.size() == y.dims.size();
  };
  // No formula joins two ranks. But exporters write `squeeze` as such a branch, and what follows takes only one of
  // them.
  if (a && b && when.known() && !std::equal(a->begin(), a->end(), b->begin(), b->end(), same_rank)) {
    if (const result<> later = c.subgraphs()->look_ahead(when); !later) a = later.error();
    if (const result<> later = c.subgraphs()->look_ahead(!when); !later) b = later.error();
  }
  if (!a && !b) return c.invalid({a.error().message});
  if (!a || !b) {
    c.require(a ? when : !when, {(a ? b : a).error().message});
    return set_all(c, a ? *a : *b);
  }
  std::vector<fact> out;
  for (std::size_t k = 0; k < std::min(a->size(), b->size()); ++k)
    out.push_back(either(c.space(), when, (*a)[k], (*b)[k]));
  rename_inner_sizes(c, out, first_inner);
  set_all(c, out);
}

/// The values that a loop carries, as formulas in the number of the iteration.
class loop_analysis {
 public:
  /// One iteration: from the carried values to the next ones, and then whatever else the body returns.
  using iteration = function_ref<std::span<const fact>(expr index, std::span<const fact> carried, condition when)>;

  /// `entered` says where the body runs at least once.
  loop_analysis(node_context c, std::span<const fact> initial, condition entered, iteration iterate)
      : c_(c), index_(c.space().fresh("iteration", symbol_origin::lost)), carried_(initial.begin(), initial.end()) {
    results_ = iterate(0, initial, entered);
    if (!has_results()) return;
    for (std::size_t k = 0; k < carried_.size(); ++k) carried_[k] = extrapolated(initial[k], outside(results_[k]));
    // Each round either confirms the guess by induction, or gives up a part of it; and it has few parts.
    for (std::size_t round = 0; round < limits::nesting; ++round) {
      std::vector<fact> named = carried_;
      for (fact& known : named) graft::detail::name_unknown_dims(c.space(), known);
      results_ = iterate(index_, named, condition());
      if (!has_results() || confirm()) return;
    }
    c.unsupported({"the carried values do not settle"});
  }

  /// A carried value after `trips` iterations, which may be unknown.
  [[nodiscard]] fact carried(std::size_t k, expr trips) const { return at(carried_[k], trips); }
  /// Result `k` of the body, as far as it is the same in every iteration.
  [[nodiscard]] fact invariant(std::size_t k) const {
    return k < results_.size() ? at(outside(results_[k]), expr()) : fact{};
  }
  /// Result `k` of the body as a formula in `index()`.
  [[nodiscard]] fact varying(std::size_t k) const { return k < results_.size() ? outside(results_[k]) : fact{}; }
  [[nodiscard]] expr index() const { return index_; }

 private:
  [[nodiscard]] bool has_results() const {
    c_.check(results_.size() >= carried_.size(),
             {"expected the body to return ", carried_.size(), " carried values, found ", results_.size()});
    return c_.ok();
  }

  [[nodiscard]] fact at(const fact& known, expr trips) const {
    return transformed(c_.space(), known,
                       [&](expr e) { return mentions(e, index_) ? substitute(e, index_, trips) : e; });
  }

  /// Without the symbols that were born inside the body, which stand for another size in each iteration.
  [[nodiscard]] fact outside(const fact& known) const {
    const auto local = [&](expr symbol) { return symbol.node()->id > index_.node()->id; };
    return transformed(c_.space(), known, [&](expr e) { return any_symbol(e, local) ? expr() : e; });
  }

  /// Guesses that every size goes on changing as it did in the first iteration.
  [[nodiscard]] fact extrapolated(const fact& before, const fact& after) const {
    const auto line = [&](expr a, expr b) { return simplified(a + (b - a) * index_); };
    fact out = either(c_.space(), {}, before, after);
    out.length = line(before.length, after.length);
    if (before.length != after.length && !out.items.empty()) {
      const fact item = summary(c_.space(), out.items);
      out.items = c_.space().keep(std::span(&item, 1));
    }
    if (!out.ranked) return out;
    shape dims = out.dims;
    for (std::size_t k = 0; k < dims.size(); ++k) dims[k] = line(before.dims[k], after.dims[k]);
    out.dims = c_.space().keep<expr>(dims);
    if (before.has_value && after.has_value && out.count() && is_integer(out.type)) {
      const std::span<element> value = c_.space().keep(before.value);
      for (std::size_t k = 0; k < value.size(); ++k)
        value[k] = line(before.value[k].integer(), after.value[k].integer());
      out.value = value;
      out.has_value = true;
    }
    return out;
  }

  /// Keeps of each guess what the body turns into the guess for the next iteration. True if that is all of it.
  bool confirm() {
    bool settled = true;
    for (std::size_t k = 0; k < carried_.size(); ++k) {
      const fact expected = transformed(c_.space(), at(carried_[k], index_ + 1), [](expr e) { return simplified(e); });
      const fact kept = either(c_.space(), {}, expected, outside(results_[k]));
      if (keeps_all(expected, kept)) continue;
      settled = false;
      carried_[k] = at(kept, index_ - 1);
    }
    return settled;
  }

  /// Whether `kept`, which is `guess` joined with something else, has given up nothing of it.
  [[nodiscard]] static bool keeps_all(const fact& guess, const fact& kept) {
    const auto known = [](const auto& items) {
      return std::count_if(items.begin(), items.end(), [](auto item) { return item.known(); });
    };
    return guess.kind == kept.kind && guess.type == kept.type && guess.ranked == kept.ranked &&
           guess.constant == kept.constant && guess.length.known() == kept.length.known() &&
           known(guess.dims) == known(kept.dims) && known(guess.value) == known(kept.value) &&
           (guess.length == 0 ||
            std::equal(guess.items.begin(), guess.items.end(), kept.items.begin(), kept.items.end(), keeps_all));
  }

  node_context c_;
  expr index_;
  std::vector<fact> carried_;
  std::span<const fact> results_;
};

/// `count` tensors like `item`, stacked along a new dim at `given_axis`.
[[nodiscard]] inline fact stacked(node_context c, const fact& item, expr count, std::int64_t given_axis = 0) {
  if (!item.ranked) return {.kind = value_kind::tensor, .type = item.type};
  shape dims = item.dims;
  dims.insert(c.axis(given_axis, dims.size() + 1), count);
  return c.space().tensor_of(item.type, dims);
}

[[nodiscard]] inline fact scalar_of(node_context c, dtype type, element value) {
  return c.space().tensor_of(type, {}, std::span(&value, 1));
}
[[nodiscard]] inline condition truth(const fact& known) {
  return known.value.size() == 1 ? truth(known.value[0]) : condition();
}

/// The first `index` from 0 on at which `goes_on` fails, if it is a bound that `index` runs into; otherwise unknown.
[[nodiscard]] inline expr first_failure(condition goes_on, expr index) {
  if (proved(goes_on)) return {};
  if (refuted(goes_on)) return 0;
  const expr_parts parts = decompose(goes_on.form());
  if (parts.kind != expr_kind::non_negative) return {};
  const expr start = substitute(parts.operands[0], index, 0);
  const expr fall = start - substitute(parts.operands[0], index, 1);
  return proved(fall > 0) && start - fall * index == parts.operands[0] ? max(floor_div(start, fall) + 1, 0) : expr();
}

}  // namespace graft::math
