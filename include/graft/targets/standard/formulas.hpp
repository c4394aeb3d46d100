// Operators of the default domain that are a short formula in others.
#pragma once

#include <graft/targets/standard/terms.hpp>

namespace graft {

template <> struct expansion<onnx::Affine> {
  static void apply(lowering_context<onnx::Affine> c) {
    c.result(onnx::shifted(c, onnx::scaled(c, c.in(0), c.attr<float>("alpha")), c.attr<float>("beta")));
  }
};

template <> struct expansion<onnx::Scale> {
  static void apply(lowering_context<onnx::Scale> c) { c.result(onnx::scaled(c, c.in(0), c.attr<float>("scale"))); }
};

template <> struct expansion<onnx::ImageScaler> {
  static void apply(lowering_context<onnx::ImageScaler> c) {
    const auto bias = c.attr<std::vector<float>>("bias");
    const term offsets =
        bias.empty() ? term::none : onnx::unsqueeze(c, onnx::cast(c, c.constant(make_vector(bias)), c.type(0)), {1, 2});
    c.result(onnx::add(c, onnx::scaled(c, c.in(0), c.attr<float>("scale")), offsets));
  }
};

template <> struct expansion<onnx::GeGLU> {
  static void apply(lowering_context<onnx::GeGLU> c) {
    c.result(onnx::multiply(c, emit<onnx::Gelu>(c, {c.in(0)}, {{"approximate", c.text("approximate")}}), c.in(1)));
  }
};

template <> struct expansion<onnx::SwiGLU> {
  static void apply(lowering_context<onnx::SwiGLU> c) {
    c.result(onnx::multiply(c, emit<onnx::Swish>(c, {c.in(0)}, {{"alpha", c.attr<float>("alpha")}}), c.in(1)));
  }
};

}  // namespace graft
