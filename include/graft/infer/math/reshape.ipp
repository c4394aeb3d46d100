#pragma once

#include <graft/infer/math/reshape.hpp>

namespace graft::math {

namespace detail {

/// What is left of `dims` for one more dim beside `others`.
[[nodiscard]] inline expr missing_size(node_context c, const shape& dims, const shape& others) {
  const expr total = product(dims), rest = product(others);
  if (identical(rest, 0)) return {};
  const expr size = floor_div(total, rest);
  if (!identical(size * rest, total))
    c.require(rest > 0 && equal(floor_mod(total, rest), 0),
              {"expected the elements of ", dims, " to divide by ", rest});
  return simplified(size);
}

}  // namespace detail

GRAFT_INLINE void reshape(node_context c, const expr_list& target, bool literal_zero) {
  const bool ranked = c.input(0).ranked;
  const shape dims = c.input(0).dims;
  const bool has_wildcard = target.contains(-1);
  shape out;
  std::optional<std::size_t> open;  // the one entry that is, or may be, -1
  for (expr size : target) {
    const std::size_t k = out.size();
    if (!identical(size, -1))
      c.require(size >= (has_wildcard ? 0 : -1), {"expected a size in the target shape, found ", size});
    if (size.known() && !proved(simplified(size) >= 0)) {
      if (open && identical(size, -1)) c.invalid({"expected at most one -1 in the target shape, found ", join(target)});
      if (open) c.unsupported({"several entries of the target shape may be -1"});
      open = k;
    }
    if (!literal_zero && !refuted(equal(size, 0))) {
      if (ranked && k >= dims.size())
        c.require(not_equal(size, 0),
                  {"expected a 0 in the target shape to copy a dim of ", dims, ", found it at ", k});
      else if (!identical(size, dims[k]))
        size = identical(size, 0) ? dims[k] : select(equal(size, 0), dims[k], size);
    }
    out.push_back(size);
  }
  if (open) {
    shape others = out;
    others.erase(*open);
    const expr size = out[*open];
    // Beside a 0, any size would fit, so runtimes refuse a -1 there. Other analyses know that from the probe.
    if (identical(size, -1) && c.space().purpose() == analysis_purpose::probe)
      for (const expr other : others) c.require(other > 0, {"expected no size of 0 beside a -1, found ", others});
    else if (identical(size, -1) && c.space().purpose() == analysis_purpose::rewrite)
      for (const expr other : others) c.space().has_spared_guard |= other.known() && !proved(other > 0);
    if (identical(size, -1))
      out[*open] = ranked ? detail::missing_size(c, dims, others) : expr();
    else
      out[*open] = select(equal(size, -1), ranked ? floor_div(product(dims), product(others)) : expr(), size);
  } else if (ranked) {
    // One entry whose value is unknown is what remains, whatever it says.
    if (std::ranges::count_if(out, [](expr size) { return !size.known(); }) == 1) {
      const std::size_t k = to_index(std::ranges::find_if(out, [](expr size) { return !size.known(); }) - out.begin());
      const shape others = with(out, k, 1);
      if (proved(product(others) > 0)) out[k] = detail::missing_size(c, dims, others);
    } else {
      c.require(equal(product(dims), product(out)),
                {"expected the ", product(dims), " elements of ", dims, " to fill ", out});
    }
  }
  rearrange(c, out);
}

[[gnu::flatten]] GRAFT_INLINE void flatten(node_context c, std::int64_t axis) {
  const shape dims = c.dims(0);
  const std::size_t split = axis == to_signed(dims.size()) ? dims.size() : c.axis(axis, dims.size());
  rearrange(c, {product(part_of(dims, 0, split)), product(part_of(dims, split))});
}

GRAFT_INLINE void squeeze(node_context c, const integer_list& axes) {
  const shape dims = c.dims(0);
  integer_list dropped;
  for (const std::int64_t axis : axes) dropped.push_back(to_signed(c.axis(axis, dims.size())));
  shape out;
  for (std::size_t k = 0; k < dims.size(); ++k) {
    const condition unit = equal(dims[k], 1);
    if (axes.empty() && !proved(unit) && !refuted(unit))
      c.unsupported({"the rank depends on whether ", dims[k], " is 1"});
    if (dropped.contains(to_signed(k)))
      c.require(unit, {"expected dim ", k, " to be 1, found ", dims});
    else if (!axes.empty() || !proved(unit))
      out.push_back(dims[k]);
  }
  rearrange(c, out);
}

GRAFT_INLINE void unsqueeze(node_context c, const integer_list& axes) {
  const shape dims = c.dims(0);
  const integer_list added = c.axes(axes, dims.size() + axes.size());
  shape out;
  for (std::size_t k = 0, next = 0; k < dims.size() + axes.size(); ++k)
    out.push_back(added.contains(to_signed(k)) ? 1 : dims[next++]);
  rearrange(c, out);
}

GRAFT_INLINE integer_list permutation(node_context c, const integer_list& given) {
  const std::size_t rank = c.rank(0);
  integer_list out = given.empty() ? count_up(0, rank) : c.axes(given, rank);
  if (given.empty()) std::ranges::reverse(out);
  c.check(out.size() == rank, {"expected a permutation of ", rank, " dims, found ", given});
  return out;
}

GRAFT_INLINE void transpose_shape(node_context c, const integer_list& given) {
  const shape dims = c.dims(0);
  shape out;
  for (const std::int64_t axis : permutation(c, given)) out.push_back(dims[to_index(axis)]);
  rearrange(c, out);
}

GRAFT_INLINE void transpose_elements(node_context c, const integer_list& given) {
  transpose_shape(c, given);
  const integer_list order = permutation(c, given);
  const dense in(c, 0);
  fill(c, 0, [&](const position& at) {
    position source = at;
    for (std::size_t k = 0; k < at.size(); ++k) source[to_index(order[k])] = at[k];
    return in(source);
  });
}

GRAFT_INLINE void space_to_depth(node_context c, std::int64_t block) {
  const shape x = c.dims(0, 4, 4);
  c.check(block > 0, {"expected a positive block size, found ", block});
  for (const expr size : {x[2], x[3]})
    c.require(equal(floor_mod(size, block), 0), {"expected a multiple of ", block, ", found ", size});
  c.set(0, {x[0], x[1] * block * block, floor_div(x[2], block), floor_div(x[3], block)});
}

GRAFT_INLINE void depth_to_space(node_context c, std::int64_t block) {
  const shape x = c.dims(0, 4, 4);
  c.check(block > 0, {"expected a positive block size, found ", block});
  const expr cells = expr(block) * block;
  c.require(equal(floor_mod(x[1], cells), 0), {"expected the channels to be a multiple of ", cells, ", found ", x[1]});
  c.set(0, {x[0], floor_div(x[1], cells), x[2] * block, x[3] * block});
}

}  // namespace graft::math
