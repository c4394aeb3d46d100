#pragma once

#include <graft/infer/math/dense.hpp>

namespace graft::math {

GRAFT_INLINE dense::dense(node_context c, std::size_t port)
    : elements_(c.has_value(port) ? c.value(port) : std::span<const element>()) {
  for (const expr dim : c.dims(port)) {
    if (!dim.is_constant()) c.unsupported({"input ", port, " is not a small tensor"});
    dims_.push_back(dim.constant().value_or(0));
  }
  if (!checked_product(dims_)) c.unsupported({"input ", port, " is not a small tensor"});
}

[[gnu::noinline]] GRAFT_INLINE element dense::operator()(const position& at) const {
  if (elements_.empty()) return {};
  std::int64_t flat = 0;
  for (std::size_t k = 0; k < dims_.size(); ++k) {
    const std::int64_t index = dims_[k] == 1 ? 0 : at[at.size() - dims_.size() + k];
    if (index < 0 || index >= dims_[k]) return {};
    flat = flat * dims_[k] + index;
  }
  return elements_[to_index(flat)];
}

GRAFT_INLINE bool advance(position& at, const integer_list& dims) {
  for (std::size_t k = at.size(); k-- > 0;) {
    if (++at[k] < dims[k]) return true;
    at[k] = 0;
  }
  return false;
}

[[gnu::noinline]] GRAFT_INLINE void fill(node_context c, std::size_t port,
                                         function_ref<element(const position&)> compute) {
  if (!c.output(port).present()) return;
  if (!c.output(port).ranked) return c.unsupported({"the rank of the result is not known"});
  const shape dims = c.output(port).dims;
  integer_list extents;
  for (const expr dim : dims) extents.push_back(dim.constant().value_or(0));
  position at = position::filled(dims.size(), 0);
  for (element& out : c.set_value(port, dims)) {
    out = compute(at);
    advance(at, extents);
  }
}

GRAFT_INLINE void keep_elements(node_context c) {
  const std::span<const element> in = c.value(0);
  std::size_t next = 0;
  fill(c, 0, [&](const position&) { return next < in.size() ? in[next++] : element(); });
}

GRAFT_INLINE std::pair<expr, expr> extremes(node_context c, std::size_t port) {
  const fact& in = c.input(port);
  if (!is_integer(in.type) || !c.has_value(port) || in.value.empty()) return {in.least(), in.most()};
  std::pair out{in.value[0].integer(), in.value[0].integer()};
  for (const element item : in.value.subspan(1))
    out = {min(out.first, item.integer()), max(out.second, item.integer())};
  return out;
}

GRAFT_INLINE void rearrange(node_context c, const shape& dims) {
  c.set(0, dims);
  const auto [least, most] =
      c.input(0).has_value && !c.output(0).count() ? extremes(c, 0) : std::pair(c.input(0).least(), c.input(0).most());
  c.set_extremes(0, least, most);
  c.set_ceiling(0, ceiling_of_all(c.input(0)));
}

GRAFT_INLINE shape part_of(const shape& dims, std::size_t first, std::size_t last) {
  last = std::min(last, dims.size());
  return std::span(dims.begin() + std::min(first, last), dims.begin() + last);
}

GRAFT_INLINE shape joined(shape first, const shape& second) {
  first.append(second);
  return first;
}

GRAFT_INLINE shape with(shape dims, std::size_t axis, expr size) {
  dims[axis] = size;
  return dims;
}

GRAFT_INLINE integer_list count_up(std::size_t first, std::size_t last) {
  integer_list out;
  for (std::size_t k = first; k < last && !out.overflowed(); ++k) out.push_back(to_signed(k));
  return out;
}

GRAFT_INLINE expr_list as_exprs(const integer_list& numbers) {
  expr_list out;
  for (const std::int64_t number : numbers) out.push_back(number);
  return out;
}

GRAFT_INLINE shape as_dims(node_context c, const expr_list& sizes) {
  for (const expr size : sizes) c.require(size >= 0, {"expected a size, found ", size});
  return std::span<const expr>(sizes);
}

GRAFT_INLINE shape listed_dims(node_context c, std::size_t port) {
  shape dims = as_dims(c, c.integers(port));
  if (const expr most = c.input(port).ceiling; most.known())
    for (expr& dim : dims)
      if (!dim.known()) dim = c.data_size("size", most);
  return dims;
}

}  // namespace graft::math
