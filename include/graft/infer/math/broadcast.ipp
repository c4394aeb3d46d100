#pragma once

#include <graft/infer/math/broadcast.hpp>

namespace graft::math {

GRAFT_INLINE void stretch(node_context c, expr size, expr target) {
  if (identical(size, target) || identical(size, 1)) return;
  c.require(equal(size, target) || equal(size, 1), {"expected sizes that broadcast, found ", size, " and ", target});
}

namespace detail {
/// The sizes that were broadcast to make `e`, which is the first of them that is not 1.
inline void list_broadcast_sizes(expr e, std::vector<expr>& sizes) {
  if (const graft::detail::expr_node* choice = graft::detail::match(e, expr_kind::select)) {
    const condition when(choice->operands[0]);
    const expr if_true = choice->operands[1], if_false = choice->operands[2];
    if (when == equal(if_false, 1) || when == not_equal(if_true, 1)) {
      list_broadcast_sizes(if_true, sizes);
      return list_broadcast_sizes(if_false, sizes);
    }
  }
  sizes.push_back(e);
}

/// Whether `whole` is 1 only where `part` is, and so stays as it is when the two are broadcast. Without this, the same
/// two sizes would nest more deeply in each layer of a model.
[[nodiscard]] inline bool has_absorbed(expr whole, expr part) {
  std::vector<expr> own, other;
  list_broadcast_sizes(whole, own);
  list_broadcast_sizes(part, other);
  return std::ranges::all_of(
      other, [&](expr size) { return std::ranges::any_of(own, [&](expr one) { return one.is_same_formula(size); }); });
}
}  // namespace detail

GRAFT_INLINE expr broadcast(node_context c, expr a, expr b) {
  if (identical(a, b) || identical(b, 1)) return a;
  if (identical(a, 1)) return b;
  const bool a_wins = refuted(equal(a, 1));
  if (a_wins || refuted(equal(b, 1))) {
    c.require(equal(a, b) || equal(a_wins ? b : a, 1), {"expected sizes that broadcast, found ", a, " and ", b});
    return simplified(a_wins ? a : b);
  }
  c.require(equal(a, b) || equal(a, 1) || equal(b, 1), {"expected sizes that broadcast, found ", a, " and ", b});
  a = simplified(a);
  b = simplified(b);
  if (bounds(a).lo >= 1 && bounds(b).lo >= 1) return max(a, b);
  if (graft::detail::created_before(b, a)) std::swap(a, b);
  return detail::has_absorbed(a, b) ? a : detail::has_absorbed(b, a) ? b : select(equal(a, 1), b, a);
}

[[gnu::noinline]] GRAFT_INLINE shape broadcast(node_context c, const shape& a, const shape& b) {
  shape out = a.size() >= b.size() ? a : b;
  for (std::size_t k = 1; k <= std::min(a.size(), b.size()); ++k)
    out[out.size() - k] = broadcast(c, a[a.size() - k], b[b.size() - k]);
  return out;
}

GRAFT_INLINE void stretch(node_context c, std::size_t port, const shape& target) {
  if (!c.input(port).ranked) return;
  const shape dims = c.dims(port);
  for (std::size_t k = 1; k <= dims.size(); ++k)
    stretch(c, dims[dims.size() - k], k <= target.size() ? target[target.size() - k] : 1);
}

GRAFT_INLINE void broadcast_inputs(node_context c) {
  shape out;
  for (std::size_t k = 0; k < c.input_count(); ++k) out = broadcast(c, out, c.dims(k));
  c.set(0, out);
}

GRAFT_INLINE shape same(node_context c, shape a, const shape& b) {
  c.check(a.size() == b.size(), {"expected equal ranks, found ", a, " and ", b});
  for (std::size_t k = 0; k < a.size(); ++k) a[k] = c.same(a[k], b[k], "dims");
  return a;
}

GRAFT_INLINE void expect_dims(node_context c, std::size_t port, const shape& dims) {
  if (c.input(port).ranked) same(c, dims, c.dims(port));
}

GRAFT_INLINE void map_elements(node_context c, function_ref<element(element)> compute) {
  const dense in(c, 0);
  c.set(0, c.dims(0));
  fill(c, 0, [&](const position& at) { return compute(in(at)); });
}

GRAFT_INLINE void fold_elements(node_context c, binary_function combine) {
  broadcast_inputs(c);
  std::vector<dense> inputs;
  for (std::size_t k = 0; k < c.input_count(); ++k) inputs.emplace_back(c, k);
  fill(c, 0, [&](const position& at) {
    element out = inputs[0](at);
    for (std::size_t k = 1; k < inputs.size(); ++k) out = combine(out, inputs[k](at), c.type(0));
    return out;
  });
}

GRAFT_INLINE void where_kernel::apply(node_context c) {
  broadcast_inputs(c);
  const dense when(c, 0), a(c, 1), b(c, 2);
  fill(c, 0, [&](const position& at) { return choose(truth(when(at)), a(at), b(at)); });
}

GRAFT_INLINE void clip_kernel::apply(node_context c) {
  map_elements(c, [&](element a) {
    if (std::isinf(a.literal().value_or(0))) return element();  // a bound that is left out is still finite
    if (c.has(1)) a = larger(a, c.single(1), c.type(0));
    return c.has(2) ? smaller(a, c.single(2), c.type(0)) : a;
  });
}

GRAFT_INLINE void cast_shape(node_context c, dtype to) {
  c.set_type(0, to);
  fact out = c.space().tensor_of(to, c.dims(0));
  out.input_dims = c.input(0).input_dims;
  c.set(0, out);
  const bool holds_sizes = to == dtype::int64 || to == dtype::int32;
  if (holds_sizes) c.set_extremes(0, c.input(0).least(), c.input(0).most());
  if (holds_sizes && c.type(0) == dtype::boolean)
    c.set_ceiling(0, 1);
  else if ((holds_sizes || is_real(to)) && c.type(0) == dtype::float16 && !c.input(0).from_data)
    c.set_ceiling(0, static_cast<std::int64_t>(largest_finite(dtype::float16)));
  else if (holds_sizes)
    c.set_ceiling(0, ceiling_of_all(c.input(0)));
}

GRAFT_INLINE void cast_elements(node_context c, dtype to) {
  c.set_type(0, to);
  if (!c.has_value(0)) return c.unsupported({"the input has no value"});
  cast_shape(c, to);
  const expr ceiling = c.output(0).ceiling;
  map_elements(c, [&](element a) { return cast(a, c.type(0), to); });
  c.set_ceiling(0, ceiling);
}

}  // namespace graft::math
