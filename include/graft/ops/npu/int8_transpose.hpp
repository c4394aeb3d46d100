// Caffe2's transposition of a quantized tensor. targets/ge/int8_transpose.hpp lowers it.
#pragma once

#include <graft/define/math/movement.hpp>
#include <graft/slice/math/elementwise.hpp>

namespace graft {

namespace npu {
/// Without `axes` the dims are reversed.
struct Int8Transpose {
  static constexpr schema decl{"", "Int8Transpose", {8, 16}, {"X"}, {"Y"}, {{"axes", attribute_kind::integers}}};
};
}  // namespace npu

template <> struct shape_rule<npu::Int8Transpose> {
  static void apply(context<npu::Int8Transpose> c) { math::transpose_shape(c, c.list("axes")); }
};

template <> struct definition<npu::Int8Transpose> {
  static scalar apply(definition_context<npu::Int8Transpose> c) { return math::transposed(c, c.list("axes")); }
};

}  // namespace graft
