#pragma once

#include <graft/infer/math/control.hpp>

namespace graft::math {

GRAFT_INLINE std::span<const fact> run(node_context c, const graph* body, std::span<const fact> inputs,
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

GRAFT_INLINE void set_all(node_context c, std::span<const fact> results) {
  c.check(results.size() >= c.output_count(),
          {"expected ", c.output_count(), " results from the subgraph, found ", results.size()});
  for (std::size_t k = 0; k < c.output_count() && c.ok(); ++k) c.set(k, results[k].present() ? results[k] : fact{});
}

GRAFT_INLINE void rename_inner_sizes(node_context c, std::span<fact> results, std::size_t first_inner) {
  const auto inner = [&](expr symbol) { return symbol.node()->id >= first_inner; };
  std::unordered_map<expr, expr> renamed;
  const auto rename = [&](expr e) {
    if (origin_of(e) != symbol_origin::data || !any_symbol(e, inner)) return e;
    const auto [entry, added] = renamed.try_emplace(e);
    if (added) entry->second = c.space().fresh("chosen", symbol_origin::data, bounds(e));
    return entry->second;
  };
  for (fact& inferred : results) inferred = transformed(c.space(), inferred, rename);
}

GRAFT_INLINE void branch(node_context c, const graph* if_true, const graph* if_false, std::span<const fact> inputs) {
  branch(c, truth(c.single(0)), if_true, if_false, inputs);
}

GRAFT_INLINE void branch(node_context c, condition taken, const graph* if_true, const graph* if_false,
                         std::span<const fact> inputs) {
  const condition when = simplified(taken);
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

GRAFT_INLINE loop_analysis::loop_analysis(node_context c, std::span<const fact> initial, condition entered,
                                          iteration iterate)
    : c_(c), index_(c.space().fresh("iteration", symbol_origin::lost)), carried_(initial.begin(), initial.end()) {
  results_ = iterate(0, initial, entered);
  if (!has_results()) return;
  for (std::size_t k = 0; k < carried_.size(); ++k) carried_[k] = extrapolated(initial[k], outside(results_[k]));
  // Each round either confirms the guess by induction, or gives up a part of it; and it has few parts.
  for (std::size_t round = 0; round < limits::nesting; ++round) {
    std::vector<fact> named = carried_;
    for (fact& inferred : named) graft::detail::name_unknown_dims(c.space(), inferred);
    results_ = iterate(index_, named, condition());
    if (!has_results() || confirm()) return;
  }
  c.unsupported({"the carried values do not settle"});
}

GRAFT_INLINE fact loop_analysis::invariant(std::size_t k) const {
  return k < results_.size() ? at(outside(results_[k]), expr()) : fact{};
}

GRAFT_INLINE bool loop_analysis::has_results() const {
  c_.check(results_.size() >= carried_.size(),
           {"expected the body to return ", carried_.size(), " carried values, found ", results_.size()});
  return c_.ok();
}

GRAFT_INLINE fact loop_analysis::at(const fact& inferred, expr trips) const {
  const fact out =
      transformed(c_.space(), inferred, [&](expr e) { return mentions(e, index_) ? substitute(e, index_, trips) : e; });
  if (out.value.empty() || out.constant != nullptr || !is_integer(out.type) || mentions(trips, index_)) return out;
  // A value that grows with each iteration may outgrow its type.
  const std::span<element> value = c_.space().keep(out.value);
  for (element& item : value) item = fit(item.integer(), out.type);
  fact fitted = out;
  fitted.value = value;
  return fitted;
}

GRAFT_INLINE fact loop_analysis::outside(const fact& inferred) const {
  const auto local = [&](expr symbol) { return symbol.node()->id > index_.node()->id; };
  return transformed(c_.space(), inferred, [&](expr e) { return any_symbol(e, local) ? expr() : e; });
}

GRAFT_INLINE fact loop_analysis::extrapolated(const fact& before, const fact& after) const {
  const auto line = [&](expr a, expr b) { return simplified(a + (b - a) * index_); };
  fact out = either(c_.space(), {}, before, after);
  out.length = line(before.length, after.length);
  if (!identical(before.length, after.length) && !out.items.empty()) {
    const fact item = summary(c_.space(), out.items);
    out.items = c_.space().keep(std::span(&item, 1));
  }
  if (!out.ranked) return out;
  shape dims = out.dims;
  for (std::size_t k = 0; k < dims.size(); ++k) dims[k] = line(before.dims[k], after.dims[k]);
  out.dims = c_.space().keep<expr>(dims);
  if (before.has_value && after.has_value && out.count() && is_integer(out.type)) {
    const std::span<element> value = c_.space().keep(before.value);
    for (std::size_t k = 0; k < value.size(); ++k) value[k] = line(before.value[k].integer(), after.value[k].integer());
    out.value = value;
    out.has_value = true;
  }
  return out;
}

GRAFT_INLINE bool loop_analysis::confirm() {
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

GRAFT_INLINE bool loop_analysis::keeps_all(const fact& guess, const fact& kept) {
  const auto known = [](const auto& items) {
    return std::ranges::count_if(items, [](auto item) { return item.known(); });
  };
  return guess.kind == kept.kind && guess.type == kept.type && guess.ranked == kept.ranked &&
         guess.constant == kept.constant && guess.length.known() == kept.length.known() &&
         known(guess.dims) == known(kept.dims) && known(guess.value) == known(kept.value) &&
         (identical(guess.length, 0) ||
          std::equal(guess.items.begin(), guess.items.end(), kept.items.begin(), kept.items.end(), keeps_all));
}

GRAFT_INLINE fact stacked(node_context c, const fact& item, expr count, std::int64_t given_axis) {
  if (!item.ranked) return {.kind = value_kind::tensor, .type = item.type};
  shape dims = item.dims;
  dims.insert(c.axis(given_axis, dims.size() + 1), count);
  return c.space().tensor_of(item.type, dims);
}

GRAFT_INLINE fact scalar_of(node_context c, dtype type, element value) {
  return c.space().tensor_of(type, {}, std::span(&value, 1));
}

GRAFT_INLINE condition truth(const fact& inferred) {
  return inferred.value.size() == 1 ? truth(inferred.value[0]) : condition();
}

GRAFT_INLINE expr first_failure(condition goes_on, expr index) {
  if (proved(goes_on)) return {};
  if (refuted(goes_on)) return 0;
  const expr_parts parts = decompose(goes_on.form());
  if (parts.kind != expr_kind::non_negative) return {};
  const expr start = substitute(parts.operands[0], index, 0);
  const expr fall = start - substitute(parts.operands[0], index, 1);
  return proved(fall > 0) && identical(start - fall * index, parts.operands[0]) ? max(floor_div(start, fall) + 1, 0)
                                                                                : expr();
}

}  // namespace graft::math
