// Rewrites of arithmetic and logic.
#pragma once

#include <graft/ops/onnx/activations.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/linear.hpp>
#include <graft/ops/onnx/normalization.hpp>
#include <graft/ops/onnx/unary.hpp>
#include <graft/rewrite/detail/evaluate.hpp>
#include <graft/rewrite/patterns/common.hpp>

namespace graft::rewrites {

namespace detail {
inline constexpr auto inverse_root =
    one_of(op<onnx::Reciprocal>(op<onnx::Sqrt>().as("root")), op<onnx::Div>(number(1), op<onnx::Sqrt>().as("root")));

/// The result of a normalization that is written out, before its scale.
inline constexpr auto normalized = one_of(op<onnx::Div>(any(), op<onnx::Sqrt>()), op<onnx::Mul>(any(), inverse_root),
                                          op<onnx::Reshape>(op<onnx::InstanceNormalization>()));

/// One constant for what `Op` makes of two, if it is no larger than they are.
template <operator_type Op>
[[nodiscard]] std::optional<tensor> combined(match_site m, value_id first, value_id second) {
  const fact &a = m.about(first), &b = m.about(second);
  const inference_table::row op = m.editor().rules().find("", Op::decl.name, m.editor().opset());
  if (!op || (a.count() != 1 && b.count() != 1 && !same_dims(a, b))) return std::nullopt;
  for (const value_id id : {first, second})
    if (m.about(id).count() != 1 && m.editor().uses(id) > 1) return std::nullopt;
  graft::detail::evaluation out = graft::detail::evaluate_node(
      op, m.editor().opset(), {}, std::array{a.constant, b.constant}, 1, graft::detail::kernel_choice::exact);
  return out.outputs.empty() ? std::nullopt : std::optional(std::move(out.outputs[0]));
}

/// Whether each element of a float32 constant is 0, or far from the ends of the type's range.
[[nodiscard]] inline bool is_moderate(const fact& inferred) {
  constexpr float largest = 0x1p20F;
  const std::optional<std::vector<float>> numbers = floats_of(inferred);
  return numbers && std::ranges::all_of(*numbers, [](float x) {
           return x == 0 || (std::abs(x) < largest && std::abs(x) > 1 / largest);
         });
}
}  // namespace detail

struct drop_neutral {
  static constexpr std::string_view name = "drop-neutral";
  static constexpr std::string_view summary = "Drops an operation with its neutral element";
  static constexpr auto matcher =
      one_of(op<onnx::Mul>(any("x"), number(1).as("ones")), op<onnx::Div>(any("x"), number(1)),
             op<onnx::Pow>(any("x"), number(1)), op<onnx::Sub>(any("x"), number(0)), op<onnx::Add>(any("x"), number(0)),
             op<onnx::And>(any("x"), number(1)), op<onnx::Or>(any("x"), number(0)));

  static void apply(matched<drop_neutral> m) {
    // Adding a real 0 turns -0 into 0.
    if (m.is<onnx::Add>() && !is_integer(m.output(0).type)) return;
    // onnxruntime knows a normalization by its scale, and runs it as one node.
    static constexpr auto unscaled = one_of(detail::normalized, op<onnx::Cast>(detail::normalized));
    if (m.about(m["ones"]).count() > 1 && m.fits(m["x"], unscaled)) return;
    detail::keep_only(m, m["x"]);
  }
};

struct merge_factors {
  static constexpr std::string_view name = "merge-factors";
  static constexpr std::string_view summary = "Makes one Mul of two by constants";
  static constexpr auto matcher = op<onnx::Mul>(op<onnx::Mul>(any("x"), constant("first")).once(), constant("second"));

  static void apply(matched<merge_factors> m) {
    const bool is_exact = is_integer(m.output(0).type);
    if (!is_exact && !(detail::is_moderate(m.about(m["first"])) && detail::is_moderate(m.about(m["second"])))) return;
    std::optional<tensor> factor = detail::combined<onnx::Mul>(m, m["first"], m["second"]);
    if (factor && (is_exact || m.may_round())) m.become<onnx::Mul>({m["x"], m.editor().constant(std::move(*factor))});
  }
};

struct merge_terms {
  static constexpr std::string_view name = "merge-terms";
  static constexpr std::string_view summary = "Makes one Add of two with constants";
  static constexpr auto matcher = op<onnx::Add>(op<onnx::Add>(any("x"), constant("first")).once(), constant("second"));

  static void apply(matched<merge_terms> m) {
    const bool is_exact = is_integer(m.output(0).type);
    if (!is_exact && !add_harmlessly(m.about(m["first"]), m.about(m["second"]))) return;
    std::optional<tensor> term = detail::combined<onnx::Add>(m, m["first"], m["second"]);
    if (term && (is_exact || m.may_round())) m.become<onnx::Add>({m["x"], m.editor().constant(std::move(*term))});
  }

  /// Adding a number and taking it away again is a way to round, so the terms must be small, and must not cancel.
  [[nodiscard]] static bool add_harmlessly(const fact& first, const fact& second) {
    constexpr double largest = 16, least_share_left = 0.25;
    const std::optional<std::vector<float>> a = detail::floats_of(first), b = detail::floats_of(second);
    if (!a || !b || a->empty() || b->empty()) return false;
    for (std::size_t k = 0; k < std::max(a->size(), b->size()); ++k) {
      const auto x = static_cast<double>((*a)[k % a->size()]), y = static_cast<double>((*b)[k % b->size()]);
      const double larger = std::max(std::abs(x), std::abs(y));
      if (larger > largest || std::abs(x + y) < least_share_left * larger ||
          detail::absorbs(x, y, detail::negligible_share))
        return false;
    }
    return true;
  }
};

struct divide_by_root {
  static constexpr std::string_view name = "divide-by-root";
  static constexpr std::string_view summary = "Makes a Div of a Mul by the inverse of a root";
  static constexpr auto matcher = op<onnx::Mul>(any("x"), detail::inverse_root.once());

  static void apply(matched<divide_by_root> m) {
    if (detail::same_dims(m.about(m["x"]), m.output(0)) && m.may_round()) m.become<onnx::Div>({m["x"], m["root"]});
  }
};

struct drop_double_negation {
  static constexpr std::string_view name = "drop-double-negation";
  static constexpr std::string_view summary = "Drops two Nots, or two Negs";
  static constexpr auto matcher =
      one_of(op<onnx::Not>(op<onnx::Not>(any("x"))), op<onnx::Neg>(op<onnx::Neg>(any("x"))));

  static void apply(matched<drop_double_negation> m) { m.replace_with(m["x"]); }
};

struct merge_clamps {
  static constexpr std::string_view name = "merge-clamps";
  static constexpr std::string_view summary =
      "Drops a Relu beside another, or beside a Clip that leaves nothing negative";
  static constexpr auto matcher = one_of(op<onnx::Relu>(op<onnx::Relu>().as("x")),
                                         op<onnx::Relu>(op<onnx::Clip>(any(), number(0), constant("most")).as("x")));

  static void apply(matched<merge_clamps> m) {
    const fact& most = m.about(m["most"]);
    if (!most.present() || (most.value.size() == 1 && most.value[0].literal() > 0.0)) m.replace_with(m["x"]);
  }
};

struct decided_where {
  static constexpr std::string_view name = "decided-where";
  static constexpr std::string_view summary = "Drops a Where whose condition is the same everywhere";
  static constexpr auto matcher =
      one_of(op<onnx::Where>(number(1), any("x")), op<onnx::Where>(number(0), any(), any("x")));

  static void apply(matched<decided_where> m) { detail::keep_only(m, m["x"]); }
};

struct where_of_not {
  static constexpr std::string_view name = "where-of-not";
  static constexpr std::string_view summary = "Swaps the choices of a Where in place of a Not";
  static constexpr auto matcher = op<onnx::Where>(op<onnx::Not>(any("condition")).once(), any("x"), any("y"));

  static void apply(matched<where_of_not> m) {
    // onnxruntime turns -0 into 0 in only one of the two choices.
    const bool has_signed_zeros = is_real(m.type(1)) || is_half(m.type(1));
    if (!has_signed_zeros || m.may_round()) m.become<onnx::Where>({m["condition"], m["y"], m["x"]});
  }
};

}  // namespace graft::rewrites
