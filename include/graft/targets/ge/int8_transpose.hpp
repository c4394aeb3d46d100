// Int8Transpose(x) becomes Transpose(x, Const perm).
#pragma once

#include <graft/lower/lowering.hpp>
#include <graft/ops/ge/reshaping.hpp>
#include <graft/ops/npu/int8_transpose.hpp>

namespace graft {

template <> struct lowering<npu::Int8Transpose, ge::target> {
  static constexpr std::string_view original_type = "ai.onnx::11::Int8Transpose";

  static integer_list read(context<npu::Int8Transpose> c) {
    return c.given("axes") && !c.input(0).ranked ? c.axes(c.list("axes"), c.list("axes").size())
                                                 : math::permutation(c, c.list("axes"));
  }

  static void build(builder c, const integer_list& order) {
    c.result(emit<ge::Transpose>(c, {c.in(0), c.constant(order)}));
  }
};

}  // namespace graft
