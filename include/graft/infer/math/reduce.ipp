#pragma once

#include <graft/infer/math/reduce.hpp>

namespace graft::math {

GRAFT_INLINE reduction reduction_of(node_context c, const integer_list& given, reduced_dims dims, bool empty_is_noop) {
  reduction out{given.empty() && !empty_is_noop ? count_up(0, c.rank(0)) : integer_list(), dims == reduced_dims::kept};
  for (const std::int64_t axis : given) out.axes.push_back(to_signed(c.axis(axis, c.rank(0))));
  return out;
}

GRAFT_INLINE void reduce_shape(node_context c, const reduction& how) {
  const shape dims = c.dims(0);
  shape out;
  for (std::size_t k = 0; k < dims.size(); ++k) {
    if (!how.axes.contains(to_signed(k)))
      out.push_back(dims[k]);
    else if (how.keep_dims)
      out.push_back(1);
  }
  c.set(0, out);
}

GRAFT_INLINE bool reduces_unknown_axes(node_context c, bool keep_dims) {
  if (!c.has(1) || c.is_constant(1) || c.input(1).count() == 0) return false;
  shape out = c.dims(0);
  const std::size_t count = keep_dims && !c.input(1).count() ? 0 : c.integers(1).size();
  for (expr& dim : out)
    if (!identical(dim, 1)) dim = {};
  c.set(0, keep_dims ? out : shape::filled(out.size() - std::min(count, out.size()), expr()));
  return true;
}

GRAFT_INLINE void reduce_elements(node_context c, const reduction& how, binary_function combine, element identity) {
  reduce_shape(c, how);
  const std::span<const element> elements = c.value(0);
  const dense in(c, 0);
  const bool ordered = is_real(c.type(0)) && (combine == add || combine == multiply);
  if (ordered && !std::ranges::all_of(elements, [](element item) {
        return item.integer().known() && std::abs(item.literal().value_or(0)) < 4096;
      }))
    c.unsupported({"the result depends on rounding"});
  const std::span<element> out = c.set_value(0, c.output(0).dims);
  if (out.empty()) return;
  std::fill(out.begin(), out.end(), identity);
  position at = position::filled(in.dims().size(), 0);
  for (const element item : elements) {
    std::int64_t flat = 0;
    bool first = true;
    for (std::size_t k = 0; k < at.size(); ++k) {
      if (how.axes.contains(to_signed(k)))
        first = first && at[k] == 0;
      else
        flat = flat * in.dims()[k] + at[k];
    }
    out[to_index(flat)] = first ? item : combine(out[to_index(flat)], item, c.type(0));
    advance(at, in.dims());
  }
}

GRAFT_INLINE void bound_sum(node_context c, const reduction& how) {
  expr most = is_integer(c.type(0)) ? ceiling_of_all(c.input(0)) : expr();
  if (!most.known()) return;
  for (const std::int64_t axis : how.axes) most *= c.dims(0)[to_index(axis)];
  c.set_ceiling(0, most);
}

GRAFT_INLINE void accumulate_elements(node_context c, binary_function combine, element identity, bool exclusive,
                                      bool reverse) {
  const dense in(c, 0);
  const std::size_t axis = c.axis(c.constants(1)[0], in.dims().size());
  c.set(0, c.dims(0));
  const std::span<element> out = c.set_value(0, c.dims(0));
  if (out.empty() || !c.has_value(0)) return;
  const std::size_t length = to_index(in.dims()[axis]),
                    stride = to_index(product(part_of(c.dims(0), axis + 1)).offset());
  const std::span<const element> given = c.value(0);
  for (std::size_t step = 0; step < out.size(); ++step) {
    const std::size_t at = reverse ? out.size() - 1 - step : step, earlier = reverse ? at + stride : at - stride;
    const bool first = step / stride % length == 0;
    out[at] = exclusive ? (first ? identity : combine(out[earlier], given[earlier], c.type(0)))
                        : combine(first ? identity : out[earlier], given[at], c.type(0));
  }
}

GRAFT_INLINE void top_k_shape(node_context c, std::int64_t given_axis, expr k) {
  const shape dims = c.dims(0);
  const std::size_t axis = c.axis(given_axis, dims.size());
  if (!k.known())
    k = c.data_size("top", dims[axis]);
  else
    c.require(k >= 0 && k <= dims[axis], {"expected k to be at most ", dims[axis], ", found ", k});
  c.set(0, with(dims, axis, k));
  c.set(1, with(dims, axis, k));
}

}  // namespace graft::math
