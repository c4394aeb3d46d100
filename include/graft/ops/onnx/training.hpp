// The domain ai.onnx.preview.training.
#pragma once

#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
/// After a rate and a step come tensors, their gradients and their states; the outputs are new tensors and states.
struct optimizes {};

inline constexpr std::string_view training_domain = "ai.onnx.preview.training";

[[nodiscard]] constexpr schema optimizer(std::string_view name, const attribute_specs& attributes) {
  return {training_domain, name, {1}, {"R", "T", "inputs..."}, {{"outputs...", like{2}}}, attributes};
}

struct Adagrad : optimizes {
  static constexpr schema decl =
      optimizer("Adagrad", {{"decay_factor", 0.0}, {"epsilon", 1e-6}, {"norm_coefficient", 0.0}});
};
struct Adam : optimizes {
  static constexpr schema decl = optimizer(
      "Adam",
      {{"alpha", 0.9}, {"beta", 0.999}, {"epsilon", 1e-6}, {"norm_coefficient", 0.0}, {"norm_coefficient_post", 0.0}});
};
struct Gradient {
  static constexpr schema decl{training_domain,
                               "Gradient",
                               {1},
                               {"Inputs..."},
                               {{"Outputs...", dtype::undefined}},
                               {required("xs", attribute_kind::strings),
                                required("y", attribute_kind::string),
                                {"zs", attribute_kind::strings}}};
};
struct Momentum : optimizes {
  static constexpr schema decl = optimizer(
      "Momentum", {required("alpha", attribute_kind::real), required("beta", attribute_kind::real),
                   required("mode", attribute_kind::string), required("norm_coefficient", attribute_kind::real)});
};
}  // namespace onnx

template <> struct contract<onnx::Adagrad> : clauses {
  static constexpr auto all =
      std::array{takes("R", float32 | float64), takes("T", int64), takes("inputs outputs", float32 | float64).apart()};
};
template <> struct contract<onnx::Adam> : contract<onnx::Adagrad> {};
template <> struct contract<onnx::Momentum> : contract<onnx::Adagrad> {};

template <std::derived_from<onnx::optimizes> Op> struct shape_rule<Op> {
  static void apply(context<Op> c) {
    if (c.input_count() <= c.output_count() + 2)
      return c.invalid({"expected a gradient for each tensor, found ", c.input_count(), " inputs for ",
                        c.output_count(), " outputs"});
    const std::size_t tensors = c.input_count() - 2 - c.output_count();
    for (std::size_t k = 0; k < c.output_count(); ++k) c.set(k, c.dims(2 + k + (k < tensors ? 0 : tensors)));
  }
};

template <> struct contract<onnx::Gradient> : clauses {
  static constexpr auto all = std::array{takes("Inputs", classic).apart(), takes("Outputs", reals).apart()};
};
template <> struct shape_rule<onnx::Gradient> {
  static void apply(context<onnx::Gradient> c) {
    for (std::size_t k = 0; k < c.output_count(); ++k) c.set(k, c.space().tensor_of(c.type(k), c.dims(k)));
  }
};

template <> struct cost_rule<onnx::Gradient> : math::unknown_cost {};

namespace onnx {
struct training_family : family<Adagrad, Adam, Gradient, Momentum> {};
}  // namespace onnx

}  // namespace graft
