// Operators that left the standard, or never joined it. onnxruntime still runs them in the default domain.
#pragma once

#include <graft/ops/onnx/movement.hpp>

namespace graft {

namespace onnx {
/// onnxruntime has it only below opset 10.
struct withdrawn {};

struct Affine : withdrawn, category::pointwise {
  static constexpr schema decl = standard("Affine", {1}, {"X"}, {"Y"}, {{"alpha", 1.0}, {"beta", 0.0}});
};
struct Crop : withdrawn {
  static constexpr schema decl = standard("Crop", {1}, {"input"}, {"output"},
                                          {{"border", attribute_kind::integers}, {"scale", attribute_kind::integers}});
};
struct DynamicSlice : withdrawn {
  static constexpr schema decl = standard("DynamicSlice", {1}, {"data", "starts", "ends", "axes?"}, {"output"});
};
struct ImageScaler : withdrawn, category::same_shape {
  static constexpr schema decl =
      standard("ImageScaler", {1}, {"input"}, {"output"}, {{"scale", 1.0}, {"bias", attribute_kind::reals}});
};
struct MemcpyFromHost : category::pointwise {
  static constexpr schema decl = standard("MemcpyFromHost", {1}, {"X"}, {"Y"});
};
struct MemcpyToHost : category::pointwise {
  static constexpr schema decl = standard("MemcpyToHost", {1}, {"X"}, {"Y"});
};
struct ParametricSoftplus : withdrawn, category::pointwise {
  static constexpr schema decl = standard("ParametricSoftplus", {1}, {"X"}, {"Y"},
                                          {{"alpha", attribute_kind::real}, {"beta", attribute_kind::real}});
};
struct Scale : withdrawn, category::pointwise {
  static constexpr schema decl = standard("Scale", {1}, {"input"}, {"output"}, {{"scale", 1.0}});
};
struct ScaledTanh : withdrawn, category::pointwise {
  static constexpr schema decl = standard("ScaledTanh", {1}, {"input"}, {"output"},
                                          {{"alpha", attribute_kind::real}, {"beta", attribute_kind::real}});
};

/// The border is left, top, right, bottom. A scale gives the height and the width in place of the last two.
[[nodiscard]] math::progressions cropped(any_context auto c) {
  const shape x = c.dims(0, 4, 4);
  const integer_list border = c.list("border"), size = c.list("scale");
  c.check(border.size() == 4 && (size.empty() || size.size() == 2), {"expected four borders, and two sizes or none"});
  math::progressions out{{0, 1, x[0]}, {0, 1, x[1]}};
  for (std::size_t k = 0; k < 2; ++k) {
    const expr first = border[1 - k], count = size.empty() ? x[2 + k] - first - border[3 - k] : size[k];
    c.require(first >= 0 && count >= 0 && first + count <= x[2 + k], {"expected a crop inside ", x});
    out.push_back({first, 1, count});
  }
  return out;
}
}  // namespace onnx

template <std::derived_from<onnx::withdrawn> Op> struct contract<Op> : clauses {
  static constexpr auto all = std::array{has_any_attribute()};
  static void apply(contract_context<Op> c) {
    c.check(c.opset() < 10, {"ONNX has no such operator at opset ", c.opset()});
  }
};

template <> struct shape_rule<onnx::Crop> {
  static void apply(context<onnx::Crop> c) { math::slice_shape(c, onnx::cropped(c)); }
};
template <> struct definition<onnx::Crop> {
  static scalar apply(definition_context<onnx::Crop> c) { return math::strided(c, onnx::cropped(c)); }
};

template <> struct definition<onnx::ImageScaler> {
  static scalar apply(definition_context<onnx::ImageScaler> c) {
    const auto* bias = c.find<std::vector<float>>("bias");
    const scalar scaled = c.real("scale") * c.load(0);
    if (bias == nullptr) return scaled;
    std::vector<scalar> numbers;
    for (const float number : *bias) numbers.emplace_back(static_cast<double>(number));
    return scaled + item_at(c.index()[c.axis(1, c.rank(0))], numbers);
  }
};

template <> struct shape_rule<onnx::DynamicSlice> {
  static void apply(context<onnx::DynamicSlice> c) { math::slice_shape(c, math::slice_plan(c)); }
};
template <> struct definition<onnx::DynamicSlice> {
  static scalar apply(definition_context<onnx::DynamicSlice> c) {
    const integer_list axes = c.has("axes") ? c.axes(c.constants("axes"), c.rank(0)) : math::count_up(0, c.rank(0));
    return math::sliced(c, math::slice_plan(c), axes);
  }
};

template <> struct definition<onnx::Affine> {
  static scalar apply(definition_context<onnx::Affine> c) { return c.real("alpha") * c.load(0) + c.real("beta"); }
};
template <> struct definition<onnx::Scale> {
  static scalar apply(definition_context<onnx::Scale> c) { return c.real("scale") * c.load(0); }
};
template <> struct definition<onnx::ScaledTanh> {
  static scalar apply(definition_context<onnx::ScaledTanh> c) {
    return c.real("alpha") * tanh(c.real("beta") * c.load(0));
  }
};
template <> struct definition<onnx::ParametricSoftplus> {
  static scalar apply(definition_context<onnx::ParametricSoftplus> c) {
    return c.real("alpha") * math::soft_plus(c.real("beta") * c.load(0));
  }
};
template <> struct definition<onnx::MemcpyFromHost> : math::copies {};
template <> struct definition<onnx::MemcpyToHost> : math::copies {};

namespace onnx {
struct experimental_family : family<Affine, Crop, DynamicSlice, ImageScaler, MemcpyFromHost, MemcpyToHost,
                                    ParametricSoftplus, Scale, ScaledTanh> {};
}  // namespace onnx

}  // namespace graft
