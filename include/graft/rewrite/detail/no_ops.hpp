// Rewrites that remove what provably does nothing, and give Reshape a constant target.
#pragma once

#include <graft/ops/onnx/activations.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/control.hpp>
#include <graft/ops/onnx/pieces.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/rewrite.hpp>

namespace graft {

namespace detail {
[[nodiscard]] inline bool same_dims(const fact& a, const fact& b) {
  return a.ranked && b.ranked && std::equal(a.dims.begin(), a.dims.end(), b.dims.begin(), b.dims.end());
}

struct drop_if_same_dims {
  static void apply(rewrite_site c) {
    if (same_dims(c.input(0), c.output(0))) c.replace_with(c.in(0));
  }
};

[[nodiscard]] inline bool all_are(rewrite_site c, std::size_t port, std::int64_t number) {
  return c.has_value(port) &&
         std::all_of(c.value(port).begin(), c.value(port).end(), [&](element item) { return item == number; });
}

/// Drops an operation with its neutral element, which may stand on either side if `commutes`.
inline void drop_neutral(rewrite_site c, std::int64_t neutral, bool commutes) {
  for (std::size_t kept = 0; kept < (commutes ? 2U : 1U); ++kept)
    if (same_dims(c.input(kept), c.output(0)) && all_are(c, 1 - kept, neutral)) return c.replace_with(c.in(kept));
}

/// Adding a real 0 turns -0 into 0, so it stays. But the sign of a matrix product's zero depends on the order of its
/// sum, like its last bit.
inline void drop_zero_bias(rewrite_site c) {
  for (std::size_t kept = 0; kept < 2 && !c.editor().exact; ++kept)
    if (same_dims(c.input(kept), c.output(0)) && all_are(c, 1 - kept, 0) && c.editor().match(c.in(kept), {"MatMul"}))
      return c.replace_with(c.in(kept));
}

/// A target for Reshape that turns `from` into `to` at every size: numbers, 0 for a copied dim, and at most one -1.
[[nodiscard]] inline std::optional<integer_list> constant_target(graph_editor& editor, const fact& from,
                                                                 const fact& to) {
  if (!from.ranked || !to.ranked) return std::nullopt;
  integer_list target;
  shape settled;
  for (const expr dim : to.dims) {
    const std::size_t k = target.size();
    target.push_back(dim.constant() > 0 ? dim.offset() : k < from.dims.size() && from.dims[k] == dim ? 0 : -1);
    if (target.back() != -1) settled.push_back(dim);
  }
  const std::size_t open = target.size() - settled.size();
  if (open == 0 || (open == 1 && proved(product(settled) > 0))) return target;
  // A -1 beside a size of 0 fails. The next analysis has to find the same dims, so the division must be plain.
  if (open == 1 && product(from.dims) == product(to.dims) && editor.may_need_positive(product(settled))) return target;
  return std::nullopt;
}

/// The value before the change of shape that made `value`, or none.
[[nodiscard]] inline value_id before_reshaping(graph_editor& editor, value_id value) {
  for (const std::string_view type : {"Reshape", "Flatten", "Squeeze", "Unsqueeze"})
    if (const auto found = editor.match(value, {type})) return found->front().inputs[0];
  return value_id::none;
}

inline void simplify_reshaping(rewrite_site c) {
  graph_editor& editor = c.editor();
  if (same_dims(c.input(0), c.output(0))) return c.replace_with(c.in(0));
  const value_id earlier = before_reshaping(editor, c.in(0));
  if (same_dims(editor.about(earlier), c.output(0))) return c.replace_with(earlier);
  const bool computed = c.self().type == "Reshape" && c.input(1).constant == nullptr;
  if (c.opset() < 5) return;
  if (const auto target = constant_target(editor, editor.about(earlier), c.output(0)))
    c.become("Reshape", {earlier, editor.integers(*target)});
  else if (const auto own = computed ? constant_target(editor, c.input(0), c.output(0)) : std::nullopt)
    c.become("Reshape", {c.in(0), editor.integers(*own)});
}

}  // namespace detail

template <std::derived_from<category::reshaping> Op> struct rewrite_rule<Op, simplification> {
  static void apply(rewrite_site c) { detail::simplify_reshaping(c); }
};

template <> struct rewrite_rule<onnx::Tile, simplification> : detail::drop_if_same_dims {};

template <> struct rewrite_rule<onnx::Identity, simplification> {
  static void apply(rewrite_context<onnx::Identity> c) { c.replace_with(c.in(0)); }
};

template <> struct rewrite_rule<onnx::Dropout, simplification> {
  static void apply(rewrite_context<onnx::Dropout> c) {
    if (!c.output(1).present() && c.opset() >= 7 && (!c.has(2) || c.scalar(2) == 0)) c.replace_with(c.in(0));
  }
};

template <> struct rewrite_rule<onnx::Cast, simplification> {
  static void apply(rewrite_context<onnx::Cast> c) {
    if (c.type(0) == c.output(0).type) c.replace_with(c.in(0));
  }
};

template <> struct rewrite_rule<onnx::CastLike, simplification> {
  static void apply(rewrite_context<onnx::CastLike> c) {
    if (c.type(1) == dtype::undefined) return;
    attribute_list attributes = c.self().attributes;
    attributes.set("to", static_cast<std::int64_t>(c.type(1)));
    c.become("Cast", {c.in(0)}, attributes);
  }
};

template <> struct rewrite_rule<onnx::Expand, simplification> {
  static void apply(rewrite_context<onnx::Expand> c) {
    if (detail::same_dims(c.input(0), c.output(0))) return c.replace_with(c.in(0));
    const shape from = c.dims(0), to = c.output(0).dims;
    integer_list target;
    for (std::size_t k = 0; k < to.size(); ++k)
      target.push_back(to[k] == from[k + from.size() - to.size()] ? 1 : to[k].constant().value_or(-1));
    if (c.output(0).ranked && c.input(1).constant == nullptr && !target.contains(-1))
      c.become("Expand", {c.in(0), c.editor().integers(target)});
  }
};

template <> struct rewrite_rule<onnx::Slice, simplification> {
  static void apply(rewrite_context<onnx::Slice> c) {
    const math::progressions plan = onnx::slices_of(c);
    if (std::all_of(plan.begin(), plan.end(), [](const math::progression& along) { return along.step == 1; }))
      detail::drop_if_same_dims::apply(c);
  }
};

template <> struct rewrite_rule<onnx::Pad, simplification> {
  static void apply(rewrite_context<onnx::Pad> c) {
    const math::padding pads = onnx::padding_of(c);
    if (std::all_of(pads.before.begin(), pads.before.end(), [](expr amount) { return amount == 0; }))
      detail::drop_if_same_dims::apply(c);
  }
};

template <> struct rewrite_rule<onnx::Concat, simplification> {
  static void apply(rewrite_context<onnx::Concat> c) {
    value_list filled;
    for (std::size_t k = 0; k < c.input_count(); ++k)
      if (c.dims(k)[c.axis(c.integer("axis"), c.rank(k))] != 0) filled.push_back(c.in(k));
    if (filled.size() == 1)
      c.replace_with(filled[0]);
    else if (!filled.empty() && filled.size() < c.input_count())
      c.become("Concat", filled, c.self().attributes);
  }
};

template <> struct rewrite_rule<onnx::Transpose, simplification> {
  static void apply(rewrite_context<onnx::Transpose> c) {
    integer_list order = math::permutation(c, c.list("perm"));
    value_id source = c.in(0);
    if (const auto inner = c.editor().match(source, {"Transpose"})) {
      const auto* given = inner->front().attributes.get<std::vector<std::int64_t>>("perm");
      const integer_list first =
          math::permutation(c, given != nullptr ? std::span(*given) : std::span<const std::int64_t>());
      for (std::int64_t& axis : order) axis = first[to_index(axis)];
      source = inner->front().inputs[0];
    }
    if (std::is_sorted(order.begin(), order.end()))
      c.replace_with(source);
    else if (source != c.in(0))
      c.become("Transpose", {source}, {{"perm", std::vector<std::int64_t>(order.begin(), order.end())}});
  }
};

template <> struct rewrite_rule<onnx::And, simplification> {
  static void apply(rewrite_context<onnx::And> c) { detail::drop_neutral(c, 1, true); }
};
template <> struct rewrite_rule<onnx::Or, simplification> {
  static void apply(rewrite_context<onnx::Or> c) { detail::drop_neutral(c, 0, true); }
};
template <> struct rewrite_rule<onnx::Sub, simplification> {
  static void apply(rewrite_context<onnx::Sub> c) { detail::drop_neutral(c, 0, false); }
};

template <> struct rewrite_rule<onnx::Where, simplification> {
  static void apply(rewrite_context<onnx::Where> c) {
    for (const std::size_t port : {1U, 2U})
      if (detail::same_dims(c.input(port), c.output(0)) && detail::all_are(c, 0, port == 1 ? 1 : 0))
        return c.replace_with(c.in(port));
  }
};

template <> struct rewrite_rule<onnx::If, simplification> {
  static void apply(rewrite_context<onnx::If> c) {
    const graph &if_true = *c.find<graph>("then_branch"), &if_false = *c.find<graph>("else_branch");
    // The analysis keeps no facts for a branch that is never taken, or that fails wherever it is.
    const auto can_run = [&](const graph& body) { return !c.editor().known().facts_in(body).empty(); };
    condition when = math::truth(c.single(0));
    if (can_run(if_true) != can_run(if_false)) when = can_run(if_true);
    if ((proved(when) || refuted(when)) && c.editor().can_replace_outputs(c.self()))
      c.editor().inline_graph(c.self(), proved(when) ? if_true : if_false);
  }
};

}  // namespace graft
