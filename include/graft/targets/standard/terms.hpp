// Short words for the ONNX operators that many raisings and expansions use.
#pragma once

#include <graft/lower/lowering.hpp>
#include <graft/ops/onnx/all.hpp>

namespace graft::onnx {

[[nodiscard]] inline term cast(builder c, term x, dtype to) {
  if (to == dtype::undefined || to >= dtype::dual_sub_int8) c.unsupported({"ONNX has no type ", to});
  return c.about(x).type == to ? x : emit<Cast>(c, {x}, {{"to", static_cast<std::int64_t>(to)}});
}
[[nodiscard]] inline term as_float(builder c, term x) { return cast(c, x, dtype::float32); }

/// A scalar of the type of `like`.
[[nodiscard]] inline term number(builder c, float value, term like) {
  const element literal = element::real(static_cast<double>(value));
  const std::optional<tensor> direct = encode_elements(c.about(like).type, {}, std::span(&literal, 1));
  if (direct) return c.constant(*direct);
  const term real = c.constant(make_scalar(value));
  return c.about(like).type != dtype::undefined ? cast(c, real, c.about(like).type) : emit<CastLike>(c, {real, like});
}

[[nodiscard]] inline term unsqueeze(builder c, term x, const integer_list& axes) {
  return axes.empty() ? x : emit<Unsqueeze>(c, {x, c.constant(axes)});
}
[[nodiscard]] inline term slice(builder c, term x, std::int64_t axis, std::int64_t begin, std::int64_t end) {
  return emit<Slice>(c, {x, c.constant({begin}), c.constant({end}), c.constant({axis})});
}

// GE's lowerings have words of the same names, so argument-dependent lookup must not find these.
namespace words {
/// These two leave `a` as it is if `b` is `none`.
[[nodiscard]] inline term add(builder c, term a, term b) { return b == term::none ? a : emit<Add>(c, {a, b}); }
[[nodiscard]] inline term subtract(builder c, term a, term b) { return b == term::none ? a : emit<Sub>(c, {a, b}); }
[[nodiscard]] inline term multiply(builder c, term a, term b) { return emit<Mul>(c, {a, b}); }
[[nodiscard]] inline term divide(builder c, term a, term b) { return emit<Div>(c, {a, b}); }
[[nodiscard]] inline term scaled(builder c, term x, float factor) {
  return factor == 1 ? x : multiply(c, x, number(c, factor, x));
}
[[nodiscard]] inline term shifted(builder c, term x, float amount) {
  return amount == 0 ? x : add(c, x, number(c, amount, x));
}

[[nodiscard]] inline term reshape(builder c, term x, const integer_list& dims) {
  return emit<Reshape>(c, {x, c.constant(dims)});
}
[[nodiscard]] inline term transpose(builder c, term x, const integer_list& order) {
  return std::ranges::is_sorted(order) ? x : emit<Transpose>(c, {x}, {{"perm", order}});
}
/// One dim of `x`, as a scalar.
[[nodiscard]] inline term dim_of(builder c, term x, std::int64_t axis) {
  return emit<Gather>(c, {emit<Shape>(c, {x}), c.index(axis)});
}

/// An image of `rank` with its channels moved from the end to the second place, and back.
[[nodiscard]] inline term channels_first(builder c, term x, std::size_t rank) {
  integer_list order = math::count_up(0, std::max<std::size_t>(rank, 2));
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return transpose(c, x, order);
}
[[nodiscard]] inline term channels_last(builder c, term x, std::size_t rank) {
  integer_list order = math::count_up(0, std::max<std::size_t>(rank, 2));
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return transpose(c, x, order);
}
}  // namespace words
using namespace words;

/// Output `k` of the node is `values[k]`, in the type that the node gives it.
inline void typed_results(builder c, const terms& values) {
  for (std::size_t k = 0; k < values.size(); ++k)
    if (c.output(k).present()) c.result(k, cast(c, values[k], c.output(k).type));
}

}  // namespace graft::onnx
