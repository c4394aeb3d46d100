#pragma once

#include <graft/expr/detail/magnitude.hpp>
#include <graft/expr/presume.hpp>
#include <graft/expr/walk.hpp>

namespace graft {

namespace detail {
[[nodiscard]] inline bool stays_within(expr e, double elements, std::int64_t most) {
  magnitude_bound bound(*e.node()->owner, elements);
  return bound.roughly(e) <= static_cast<double>(most) || bound.closely(e) <= static_cast<double>(most);
}

GRAFT_INLINE bool fits_small_inputs(expr e, std::int64_t most) {
  return e.node()->owner->presumed.inputs == 0 || stays_within(e, limits::small_input, most);
}
}  // namespace detail

GRAFT_INLINE bool presume(expr e, interval range, presumption_kind kind) {
  constexpr double most_addressable = 0x1p48;  // no machine holds a tensor of more elements
  if (e.node() == nullptr) return e.known() && range.contains(e.offset());
  const interval reach = bounds(e);
  if (reach.lo >= range.lo && reach.hi <= range.hi) return true;
  const std::int64_t most = reach.lo >= range.lo ? range.hi : std::min(range.hi, -range.lo);
  if (detail::stays_within(e, most_addressable, most)) return true;
  detail::presumption_book& book = e.node()->owner->presumed;
  if (!(kind == presumption_kind::no_rounding ? book.allows_rounding : book.allows_wrapping)) return false;
  if (book.must_be_computable && !is_computable(e)) return false;
  const std::array needs{e >= range.lo, e <= range.hi};
  if (!detail::fits_small_inputs(e, most) || !needs[0].known() || !needs[1].known()) return false;
  for (const condition needed : needs)
    if (needed.form().node() != nullptr && !std::exchange(needed.form().node()->presumed, true))
      book.taken.push_back(needed);
  return !refuted(needs[0]) && !refuted(needs[1]);
}

GRAFT_INLINE void declare_input(arena& symbols, std::span<const expr> dims) {
  detail::presumption_book& book = symbols.presumed;
  double factor = 1;
  for (const expr dim : dims) factor *= static_cast<double>(std::max<std::int64_t>(dim.constant().value_or(1), 1));
  for (const expr dim : dims) {
    const detail::expr_node* symbol = detail::match(dim, expr_kind::symbol);
    if (symbol != nullptr && (book.shares.empty() || book.shares.back().symbol->id < symbol->id))
      book.shares.push_back(
          {symbol, book.inputs, static_cast<int>(std::ranges::count_if(dims, is_formula(dim))), factor});
  }
  ++book.inputs;
}

}  // namespace graft
