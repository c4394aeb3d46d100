// Rewrites of the operators that give a tensor other dims.
#pragma once

#include <graft/ops/onnx/binary.hpp>
#include <graft/rewrite/patterns/common.hpp>

namespace graft::rewrites {

namespace detail {
[[nodiscard]] inline integer_list permutation_of(rewrite_context<onnx::Transpose> c) {
  return math::permutation(c, c.list("perm"));
}

/// Makes the root a Transpose of `source`, or `source` itself.
inline void transpose_from(match_site m, value_id source, const integer_list& order) {
  if (std::ranges::is_sorted(order))
    m.replace_with(source);
  else
    m.become<onnx::Transpose>({source}, {{"perm", order}});
}

[[nodiscard]] inline integer_list composed(const integer_list& first, integer_list second) {
  for (std::int64_t& axis : second) axis = first[to_index(axis)];
  return second;
}

/// Whether a pointwise node can move past a change of dims: its other inputs are single numbers.
[[nodiscard]] inline bool can_move(match_site m, const node& op) {
  const auto is_scalar = [&](value_id id) {
    return id == value_id::none || (m.about(id).ranked && m.about(id).dims.empty());
  };
  return op.outputs.size() == 1 && std::all_of(op.inputs.begin() + 1, op.inputs.end(), is_scalar);
}

/// A copy of a pointwise node that reads `source`.
[[nodiscard]] inline value_id applied_to(match_site m, node op, value_id source) {
  op.inputs[0] = source;
  const value_id out = op.outputs[0] = m.editor().new_value(m.editor().name(op.outputs[0]));
  m.editor().insert(std::move(op));
  return out;
}

/// The operators that broadcast each of their inputs, whichever it is.
template <class Operand> [[nodiscard]] constexpr auto broadcasting(const Operand& operand) {
  return one_of(having(&operator_properties::commutative, operand, any()), op<onnx::Sub>(operand),
                op<onnx::Sub>(any(), operand), op<onnx::Div>(operand), op<onnx::Div>(any(), operand),
                op<onnx::Where>(operand));
}
}  // namespace detail

struct drop_reshape {
  static constexpr std::string_view name = "drop-reshape";
  static constexpr std::string_view summary = "Drops a change of shape, an Expand or a Tile that keeps the dims";
  static constexpr auto matcher = one_of(having(detail::reshaping), op<onnx::Expand>(), op<onnx::Tile>());

  static void apply(match_site m) { detail::keep_only(m, m.in(0)); }
};

struct merge_reshapes {
  static constexpr std::string_view name = "merge-reshapes";
  static constexpr std::string_view summary = "Makes one node of two changes of shape";
  static constexpr auto matcher = having(detail::reshaping, having(detail::reshaping, any("x")));

  static void apply(matched<merge_reshapes> m) { detail::reshape_from(m, m["x"]); }
};

struct constant_reshape {
  static constexpr std::string_view name = "constant-reshape";
  static constexpr std::string_view summary = "Gives a Reshape a constant target that is right at every size";
  static constexpr auto matcher = op<onnx::Reshape>(any("x"), any());

  static void apply(matched<constant_reshape> m) {
    if (m.input("shape").constant == nullptr) detail::reshape_from(m, m["x"]);
  }
};

struct reshapes_around_pointwise {
  static constexpr std::string_view name = "reshapes-around-pointwise";
  static constexpr std::string_view summary =
      "Makes one node of two changes of shape with a pointwise node between them";
  static constexpr auto matcher =
      having(detail::reshaping,
             having(&operator_properties::pointwise, having(detail::reshaping, any("x")).once()).as("middle").once());

  static void apply(matched<reshapes_around_pointwise> m) {
    const node& middle = *m.editor().producer(m["middle"]);
    if (detail::can_move(m, middle)) detail::reshape_from(m, detail::applied_to(m, middle, m["x"]));
  }
};

struct merge_transposes {
  static constexpr std::string_view name = "merge-transposes";
  static constexpr std::string_view summary = "Makes one Transpose of two, or none";
  static constexpr auto matcher = op<onnx::Transpose>(op<onnx::Transpose>(any("x")).as("first"));

  static void apply(matched<merge_transposes> m) {
    const integer_list first = detail::permutation_of(m.at<onnx::Transpose>("first"));
    detail::transpose_from(m, m["x"], detail::composed(first, math::permutation(m, m.list("perm"))));
  }
};

struct transposes_around_pointwise {
  static constexpr std::string_view name = "transposes-around-pointwise";
  static constexpr std::string_view summary = "Makes one Transpose of two with a pointwise node between them, or none";
  static constexpr auto matcher = op<onnx::Transpose>(
      having(&operator_properties::pointwise, op<onnx::Transpose>(any("x")).as("first").once()).as("middle").once());

  static void apply(matched<transposes_around_pointwise> m) {
    const node& middle = *m.editor().producer(m["middle"]);
    const integer_list order =
        detail::composed(detail::permutation_of(m.at<onnx::Transpose>("first")), math::permutation(m, m.list("perm")));
    if (detail::can_move(m, middle)) detail::transpose_from(m, detail::applied_to(m, middle, m["x"]), order);
  }
};

struct transpose_of_ones {
  static constexpr std::string_view name = "transpose-of-ones";
  static constexpr std::string_view summary =
      "Makes a change of shape of a Transpose that moves only dims of 1, or drops it";
  static constexpr auto matcher = op<onnx::Transpose>(any("x"));

  static void apply(matched<transpose_of_ones> m) {
    integer_list moved;
    for (const std::int64_t axis : math::permutation(m, m.list("perm")))
      if (!identical(m.dims(0)[to_index(axis)], 1)) moved.push_back(axis);
    // The optimizers of quantized models know a Transpose better than a Reshape.
    if (m.editor().properties_of(m.editor().producer_id(m["x"])).dequantizing && moved.size() < m.rank(0)) return;
    if (std::ranges::is_sorted(moved)) detail::reshape_from(m, m["x"]);
  }
};

struct constant_expand {
  static constexpr std::string_view name = "constant-expand";
  static constexpr std::string_view summary = "Gives an Expand a constant target that is right at every size";
  static constexpr auto matcher = op<onnx::Expand>(any("x"), any());

  static void apply(matched<constant_expand> m) {
    const shape from = m.dims(0), to = m.output(0).dims;
    integer_list target;
    for (std::size_t k = 0; k < to.size(); ++k)
      target.push_back(identical(to[k], from[k + from.size() - to.size()]) ? 1 : to[k].constant().value_or(-1));
    if (m.output(0).ranked && m.input("shape").constant == nullptr && !target.contains(-1))
      m.become<onnx::Expand>({m["x"], m.editor().integers(target)});
  }
};

struct expand_before_broadcast {
  static constexpr std::string_view name = "expand-before-broadcast";
  static constexpr std::string_view summary = "Drops an Expand whose reader broadcasts anyway";
  static constexpr auto matcher = detail::broadcasting(op<onnx::Expand>(any("x")).as("expanded"));

  static void apply(matched<expand_before_broadcast> m) {
    value_list inputs = m.self().inputs;
    std::ranges::replace(inputs, m["expanded"], m["x"]);
    const std::span<const expr> wanted = m.output(0).dims;
    if (!m.output(0).ranked || std::ranges::any_of(inputs, [&](value_id id) { return !m.about(id).ranked; })) return;
    for (std::size_t from_end = 1; from_end <= wanted.size(); ++from_end) {
      const auto supplies = [&](value_id id) {
        const std::span<const expr> dims = m.about(id).dims;
        return from_end <= dims.size() && identical(dims[dims.size() - from_end], wanted[wanted.size() - from_end]);
      };
      if (std::ranges::none_of(inputs, supplies)) return;
    }
    m.change(inputs, m.self().attributes);
  }
};

}  // namespace graft::rewrites
