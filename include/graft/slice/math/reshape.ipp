#pragma once

#include <graft/define/math/movement.hpp>
#include <graft/slice/math/reshape.hpp>
#include <numeric>

namespace graft::math {

namespace detail {

/// The box around the elements from flat position `first` to `last` of a tensor of these dims.
[[nodiscard]] inline region box_of_run(const shape& dims, expr first, expr last) {
  region out;
  condition same_row = true;
  for (std::size_t k = 0; k < dims.size(); ++k) {
    const expr stride = product(part_of(dims, k + 1));
    const expr a = floor_div(first, stride), b = floor_div(last, stride);
    out.push_back(k == 0 ? range{a, b + 1}
                         : range{select(same_row, floor_mod(a, dims[k]), 0),
                                 select(same_row, floor_mod(b, dims[k]) + 1, dims[k])});
    same_row = equal(a, b);
  }
  return out;
}

/// The box in `from` around `wanted`, a box in `to`. A box is a set of runs; a few of them are taken one by one.
[[nodiscard]] inline region reshaped_box(const shape& from, const shape& to, const region& wanted) {
  constexpr std::int64_t most_runs = 256;
  const auto flat = [&](const shape& at) { return flat_position(at, to); };
  shape first, last;
  integer_list rows;
  for (const range part : wanted) {
    first.push_back(part.begin);
    last.push_back(part.end - 1);
    if (rows.size() + 1 < to.size()) rows.push_back(part.size().constant().value_or(int64_max));
  }
  if (const std::int64_t runs = checked_product(rows).value_or(0);
      runs < 1 || runs > most_runs || !flat(last).is_constant())
    return box_of_run(from, flat(first), flat(last));
  region out;
  position row = position::filled(rows.size(), 0);
  do {
    shape start = first;
    for (std::size_t k = 0; k < row.size(); ++k) start[k] += row[k];
    const region box = box_of_run(from, flat(start), flat(with(start, row.size(), last.back())));
    if (out.empty()) out = box;
    for (std::size_t k = 0; k < box.size(); ++k) out[k] = hull(out[k], box[k]);
  } while (advance(row, rows));
  return out;
}

/// The outermost dims of a group form an axis, if the numbers of elements inside each are in a fixed ratio.
inline void declare_outermost(region_context c, cut from, std::size_t to, expr inside_from, expr inside_to) {
  std::optional<std::int64_t> grow = floor_div(inside_from, inside_to).constant(), shrink = 1;
  if (inside_from.constant() > 0 && inside_to.constant() > 0) {
    const std::int64_t common = std::gcd(inside_from.offset(), inside_to.offset());
    grow = inside_from.offset() / common;
    shrink = inside_to.offset() / common;
  } else if (!(grow > 0)) {
    grow = 1;
    shrink = floor_div(inside_to, inside_from).constant();
  }
  if (shrink > 0 && identical(inside_to * *grow, inside_from * *shrink))
    c.along<axis::elementwise_with_factor>({from}, to, {.grow = *grow, .shrink = *shrink});
}

}  // namespace detail

GRAFT_INLINE void reshape_inferer::apply(region_context c) {
  const shape from = c.dims(0), to = c.output_dims();
  std::size_t i = 0, o = 0;
  while (true) {
    while (identical(from[i], 1) && !identical(to[o], 1)) ++i;
    while (identical(to[o], 1) && !identical(from[i], 1)) ++o;
    if (i >= from.size() || o >= to.size()) return;
    const auto [inputs, outputs] = equal_groups(part_of(from, i), part_of(to, o));
    if (inputs == 1 && outputs == 1) {
      c.pass(0, i, o);
    } else {
      detail::declare_outermost(c, {0, i}, o, product(part_of(from, i + 1, i + inputs)),
                                product(part_of(to, o + 1, o + outputs)));
      const region box = detail::reshaped_box(part_of(from, i, i + inputs), part_of(to, o, o + outputs),
                                              std::span(c.wanted().begin() + o, outputs));
      for (std::size_t k = 0; k < box.size(); ++k) c.need(0, i + k, box[k]);
    }
    i += inputs;
    o += outputs;
  }
}

}  // namespace graft::math
