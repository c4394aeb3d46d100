// Short words for the ONNX operators that many raisings use, and the raising of every operator that mirrors one.
#pragma once

#include <graft/ir/ge.hpp>
#include <graft/lower/lowering.hpp>
#include <graft/ops/ge/all.hpp>
#include <graft/targets/standard/terms.hpp>

namespace graft {

namespace onnx {
/// GE takes sizes and axes of any integer type, and ONNX of int64.
[[nodiscard]] inline term index_input(builder c, std::size_t port) {
  return c.has(port) ? cast(c, c.in(port), dtype::int64) : term::none;
}
[[nodiscard]] inline term list_input(builder c, std::size_t port) {
  return c.rank(port) == 1 ? index_input(c, port) : emit<Reshape>(c, {index_input(c, port), c.constant({-1})});
}

[[nodiscard]] inline term scalar(builder c, term x) {
  return c.about(x).ranked && c.about(x).dims.empty() ? x : reshape(c, x, {});
}

/// A raising to one operator with the same ports, of which `First` to `Last` hold sizes or indices.
template <operator_type To, std::size_t First, std::size_t Last = First> struct becomes_with_indices {
  static void apply(builder c) {
    terms inputs = c.all_inputs();
    for (std::size_t port = First; port <= Last && port < inputs.size(); ++port) inputs[port] = index_input(c, port);
    c.become(To::decl, inputs);
  }
};
}  // namespace onnx

template <ge::mirror Op> struct lowering<Op, onnx::target> {
  static void apply(builder c) {
    // Some of GE's kernels promote mixed types. ONNX has none but Pow, and Where's condition.
    using twin = typename Op::twin;
    if (std::derived_from<twin, category::elementwise> && !std::same_as<twin, onnx::Pow>)
      for (std::size_t port = std::same_as<twin, onnx::Where> ? 2 : 1; port < c.input_count(); ++port)
        if (c.type(port) != c.type(port - 1) && c.type(port) != dtype::undefined &&
            c.type(port - 1) != dtype::undefined)
          c.unsupported({"it mixes ", c.type(port - 1), " and ", c.type(port)});
    c.become(twin::decl);
  }
};

}  // namespace graft
