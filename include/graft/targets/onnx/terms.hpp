// Short words for the ONNX operators that many raisings use, and the raising of every operator that mirrors one.
#pragma once

#include <graft/ir/ge.hpp>
#include <graft/lower/lowering.hpp>
#include <graft/ops/ge/all.hpp>
#include <graft/ops/onnx/all.hpp>

namespace graft {

namespace onnx {
[[nodiscard]] inline term cast(builder c, term x, dtype to) {
  if (to == dtype::undefined || to >= dtype::dual_sub_int8) c.unsupported({"ONNX has no type ", to});
  return c.about(x).type == to ? x : emit<Cast>(c, {x}, {{"to", static_cast<std::int64_t>(to)}});
}

/// GE takes sizes and axes of any integer type, and ONNX of int64.
[[nodiscard]] inline term index_input(builder c, std::size_t port) {
  return c.has(port) ? cast(c, c.in(port), dtype::int64) : term::none;
}
[[nodiscard]] inline term list_input(builder c, std::size_t port) {
  return c.rank(port) == 1 ? index_input(c, port) : emit<Reshape>(c, {index_input(c, port), c.constant({-1})});
}

[[nodiscard]] inline term number(builder c, float value, term like) {
  return emit<CastLike>(c, {c.constant(make_scalar(value)), like});
}
[[nodiscard]] inline term unsqueeze(builder c, term x, const integer_list& axes) {
  return axes.empty() ? x : emit<Unsqueeze>(c, {x, c.constant(axes)});
}
[[nodiscard]] inline term slice(builder c, term x, std::int64_t axis, std::int64_t begin, std::int64_t end) {
  return emit<Slice>(c, {x, c.constant({begin}), c.constant({end}), c.constant({axis})});
}

/// Output `k` of the node is `values[k]`, in the type that the node gives it.
inline void typed_results(builder c, const terms& values) {
  for (std::size_t k = 0; k < values.size(); ++k)
    if (c.output(k).present()) c.result(k, cast(c, values[k], c.output(k).type));
}
}  // namespace onnx

template <ge::mirror Op> struct lowering<Op, onnx::target> : becomes<typename Op::twin> {};

}  // namespace graft
