// Rewrites that find an activation or a normalization written out, where the opset has an operator for it.
#pragma once

#include <graft/ops/onnx/activations.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/normalization.hpp>
#include <graft/ops/onnx/reductions.hpp>
#include <graft/ops/onnx/unary.hpp>
#include <graft/rewrite/patterns/common.hpp>
#include <numbers>

namespace graft::rewrites {

namespace detail {
/// Whether the root has the dims of `x` in float32, and may become an `Op`.
template <operator_type Op> [[nodiscard]] bool may_fuse(match_site m, value_id x) {
  return m.can_add<Op>() && m.about(x).type == dtype::float32 && same_dims(m.about(x), m.output(0)) && m.may_round();
}

/// `x * gate / 2`, in any order.
template <class Gate> [[nodiscard]] constexpr auto half_gated(const Gate& gate) {
  return one_of(op<onnx::Mul>(op<onnx::Mul>(any("x"), gate).once(), number(0.5)),
                op<onnx::Mul>(op<onnx::Mul>(any("x"), number(0.5)).once(), gate),
                op<onnx::Mul>(op<onnx::Mul>(gate, number(0.5)).once(), any("x")));
}

template <class Operand> [[nodiscard]] constexpr auto over(const Operand& operand, double divisor) {
  return one_of(op<onnx::Div>(operand, number(divisor)), op<onnx::Mul>(operand, number(1 / divisor)));
}

inline constexpr auto erf_gate =
    op<onnx::Add>(op<onnx::Erf>(over(any("x"), std::numbers::sqrt2)).once(), number(1)).once();
inline constexpr auto cube =
    one_of(op<onnx::Pow>(any("x"), number(3)), op<onnx::Mul>(op<onnx::Mul>(any("x"), any("x")), any("x")));
inline constexpr auto tanh_gate =
    op<onnx::Add>(op<onnx::Tanh>(op<onnx::Mul>(op<onnx::Add>(any("x"), op<onnx::Mul>(cube, number(0.044715))),
                                               number(0.7978845608)))
                      .once(),
                  number(1))
        .once();
inline constexpr auto shifted_relu6 = op<onnx::Clip>(op<onnx::Add>(any("x"), number(3)).once()).as("clip").once();

/// Whether that Clip is to 0 and 6, which are attributes before opset 11.
[[nodiscard]] inline bool is_relu6(rewrite_context<onnx::Clip> clip) {
  const auto bound = [&](std::size_t port, const float* given) {
    return given != nullptr ? double{*given} : clip.has_value(port) ? clip.single(port).literal() : std::nullopt;
  };
  return bound(1, clip.find<float>("min")) == 0 && bound(2, clip.find<float>("max")) == 6;
}

/// `x / sqrt(mean(x * x) + epsilon)`, where `name` captures that `x`.
template <class Operand> [[nodiscard]] constexpr auto over_root_mean_square(const Operand& x, std::string_view name) {
  const auto square = one_of(op<onnx::Pow>(any(name), number(2)), op<onnx::Mul>(any(name), any(name)));
  const auto mean = op<onnx::ReduceMean>(square).with("keepdims", 1).as("mean_square").once();
  return op<onnx::Div>(x.as(name), op<onnx::Sqrt>(op<onnx::Add>(mean, constant("epsilon")).once()).once());
}

/// The first dim that a mean runs over, if it runs over all from there on and those have fixed sizes.
[[nodiscard]] inline std::optional<std::size_t> trailing_axis(rewrite_context<onnx::ReduceMean> mean) {
  const integer_list axes = onnx::reduction_of(mean).axes;
  const std::size_t first = mean.rank(0) - axes.size();
  const auto is_trailing = [&](std::int64_t axis) {
    return to_index(axis) >= first && mean.dims(0)[to_index(axis)].constant() > 0;
  };
  return !axes.empty() && std::ranges::all_of(axes, is_trailing) ? std::optional(first) : std::nullopt;
}

/// Makes the root a normalization with a scale of ones, into which `scale_into_weights` then folds the real one.
template <operator_type Op> void become_normalization(match_site m, value_id x, std::size_t axis, value_id epsilon) {
  const std::optional<std::vector<float>> added = floats_of(m.about(epsilon));
  const fact scale = m.space().tensor_of(dtype::float32, m.about(x).dims.subspan(axis));
  constexpr std::int64_t largest_scale = 1 << 16;
  if (!added || added->size() != 1 || !(scale.count() <= largest_scale) || !scale.count() || !may_fuse<Op>(m, x))
    return;
  const value_id ones =
      m.editor().constant(make_tensor(*constant_dims(scale), std::vector<float>(to_index(*scale.count()), 1)), "scale");
  m.become<Op>({x, ones}, {{"axis", to_signed(axis) - std::ssize(m.about(x).dims)}, {"epsilon", added->front()}});
}
}  // namespace detail

struct fuse_gelu {
  static constexpr std::string_view name = "fuse-gelu";
  static constexpr std::string_view summary = "Makes a Gelu of its formula, from opset 20";
  static constexpr auto matcher =
      one_of(detail::half_gated(detail::erf_gate), detail::half_gated(detail::tanh_gate).as("by_tanh"));

  static void apply(matched<fuse_gelu> m) {
    if (detail::may_fuse<onnx::Gelu>(m, m["x"]))
      m.become<onnx::Gelu>({m["x"]}, {{"approximate", m["by_tanh"] != value_id::none ? "tanh" : "none"}});
  }
};

struct fuse_hard_swish {
  static constexpr std::string_view name = "fuse-hard-swish";
  static constexpr std::string_view summary =
      "Makes a HardSwish of its formula, or before opset 14 a Mul by a HardSigmoid";
  static constexpr auto matcher = one_of(op<onnx::Mul>(any("x"), op<onnx::HardSigmoid>(any("x")).as("gate").once()),
                                         detail::over(op<onnx::Mul>(any("x"), detail::shifted_relu6).once(), 6));

  static void apply(matched<fuse_hard_swish> m) {
    if (m["gate"] == value_id::none && !detail::is_relu6(m.at<onnx::Clip>("clip"))) return;
    if (const auto gate = m.producer<onnx::HardSigmoid>(m["gate"]))
      if (std::abs(gate->attr<float>("alpha") * 6 - 1) > 1e-6F || gate->attr<float>("beta") != 0.5F) return;
    if (detail::may_fuse<onnx::HardSwish>(m, m["x"])) return m.become<onnx::HardSwish>({m["x"]});
    // Before opset 7, a Mul has attributes of its own.
    if (m["gate"] == value_id::none && m.opset() >= 7 && detail::may_fuse<onnx::HardSigmoid>(m, m["x"]))
      m.become<onnx::Mul>({m["x"], m.add<onnx::HardSigmoid>({m["x"]}, {{"alpha", 1.0F / 6}, {"beta", 0.5F}})});
  }
};

struct fuse_hard_sigmoid {
  static constexpr std::string_view name = "fuse-hard-sigmoid";
  static constexpr std::string_view summary = "Makes a HardSigmoid of its formula";
  static constexpr auto matcher = detail::over(detail::shifted_relu6, 6);

  static void apply(matched<fuse_hard_sigmoid> m) {
    if (detail::is_relu6(m.at<onnx::Clip>("clip")) && detail::may_fuse<onnx::HardSigmoid>(m, m["x"]))
      m.become<onnx::HardSigmoid>({m["x"]}, {{"alpha", 1.0F / 6}, {"beta", 0.5F}});
  }
};

struct fuse_layer_norm {
  static constexpr std::string_view name = "fuse-layer-norm";
  static constexpr std::string_view summary = "Makes a LayerNormalization of its formula, from opset 17";
  static constexpr auto matcher = detail::over_root_mean_square(
      op<onnx::Sub>(any("x"), op<onnx::ReduceMean>(any("x")).with("keepdims", 1).as("mean")), "centred");

  static void apply(matched<fuse_layer_norm> m) {
    const std::optional<std::size_t> axis = detail::trailing_axis(m.at<onnx::ReduceMean>("mean"));
    if (m.opset() >= 17 && axis && axis == detail::trailing_axis(m.at<onnx::ReduceMean>("mean_square")))
      detail::become_normalization<onnx::LayerNormalization>(m, m["x"], *axis, m["epsilon"]);
  }
};

struct fuse_rms_norm {
  static constexpr std::string_view name = "fuse-rms-norm";
  static constexpr std::string_view summary = "Makes an RMSNormalization of its formula, from opset 23";
  static constexpr auto matcher = detail::over_root_mean_square(any(), "x");

  static void apply(matched<fuse_rms_norm> m) {
    if (const std::optional<std::size_t> axis = detail::trailing_axis(m.at<onnx::ReduceMean>("mean_square")))
      detail::become_normalization<onnx::RMSNormalization>(m, m["x"], *axis, m["epsilon"]);
  }
};

}  // namespace graft::rewrites
