// Rewrites that remove what provably does nothing, and a branch that is never taken.
#pragma once

#include <graft/ops/onnx/activations.hpp>
#include <graft/ops/onnx/casts.hpp>
#include <graft/ops/onnx/control.hpp>
#include <graft/ops/onnx/windows.hpp>
#include <graft/rewrite/patterns/common.hpp>

namespace graft::rewrites {

namespace detail {
/// Whether every value of `from` is one of `to`.
[[nodiscard]] constexpr bool widens(dtype from, dtype to) {
  if (from == dtype::boolean) return is_integer(to) || is_real(to) || is_half(to);
  if (is_integer(from) && is_integer(to))
    return info(to).bits > info(from).bits && (is_unsigned(from) || !is_unsigned(to));
  return (is_half(from) && is_real(to)) || (from == dtype::float32 && to == dtype::float64);
}

/// With `ceil_mode`, a pool leaves out a last window that starts in the padding. onnxruntime does so when it runs the
/// pool, but not when it plans the memory for fixed sizes, and may then fail.
template <class Pool> void round_pool_down(rewrite_context<Pool> pool, const match_site& m) {
  if (!pool.flag("ceil_mode") || pool.text("auto_pad") != "NOTSET") return;
  bool may_pad_more = true;
  if constexpr (std::same_as<Pool, onnx::AveragePool>) may_pad_more = !pool.flag("count_include_pad");
  const math::windows sweep = math::pool_windows(pool, onnx::window_of(pool), math::channels::first);
  std::vector<std::int64_t> pads(2 * sweep.size());
  bool leaves_one_out = false;
  for (std::size_t k = 0; k < sweep.size(); ++k) {
    const window& w = sweep[k];
    const expr overhang = (w.steps - 1) * w.stride + w.reach() - w.before - pool.dims(0)[k + 2];
    if (!pool.dims(0)[k + 2].is_constant() || !overhang.is_constant()) return;
    if (proved(overhang > w.after) && !(may_pad_more && proved(overhang < w.size))) return;
    leaves_one_out = leaves_one_out || proved(overhang < w.after);
    pads[k] = w.before.offset();
    pads[k + sweep.size()] = clamp(w.after, overhang, max(overhang + w.stride - 1, 0)).offset();
  }
  attribute_list attributes = m.self().attributes;
  attributes.remove("ceil_mode");
  attributes.set("pads", pads);
  if (leaves_one_out) m.change(m.self().inputs, attributes);
}
}  // namespace detail

struct drop_identity {
  static constexpr std::string_view name = "drop-identity";
  static constexpr std::string_view summary = "Drops an Identity";
  static constexpr auto matcher = having(&operator_properties::identity);

  static void apply(match_site m) { m.replace_with(m.in(0)); }
};

struct drop_dropout {
  static constexpr std::string_view name = "drop-dropout";
  static constexpr std::string_view summary = "Drops a Dropout that is not in training";
  static constexpr auto matcher = op<onnx::Dropout>(any("x"));

  static void apply(matched<drop_dropout> m) {
    const bool has_mask = m.output("mask").present() && m.editor().uses(m.self().outputs[1]) > 0;
    if (has_mask || m.opset() < 7 || (m.has("training_mode") && !identical(m.scalar("training_mode"), 0)) ||
        !m.is_sound())
      return;
    m.replace_with(m["x"]);
    m.editor().erase();
  }
};

struct drop_cast {
  static constexpr std::string_view name = "drop-cast";
  static constexpr std::string_view summary = "Drops a Cast to the same type, and a Cast back from a wider one";
  static constexpr auto matcher = op<onnx::Cast>(one_of(op<onnx::Cast>(any("x")), any("x")));

  static void apply(matched<drop_cast> m) {
    const dtype own = m.about(m["x"]).type;
    if (own != dtype::undefined && own == m.output(0).type && (own == m.type(0) || detail::widens(own, m.type(0))))
      m.replace_with(m["x"]);
  }
};

struct cast_like_to_cast {
  static constexpr std::string_view name = "cast-like-to-cast";
  static constexpr std::string_view summary = "Makes a Cast of a CastLike";
  static constexpr auto matcher = op<onnx::CastLike>(any("x"));

  static void apply(matched<cast_like_to_cast> m) {
    if (m.type("target_type") == dtype::undefined) return;
    attribute_list attributes = m.self().attributes;
    attributes.set("to", static_cast<std::int64_t>(m.type("target_type")));
    m.become(onnx::Cast::decl.name, {m["x"]}, attributes);
  }
};

struct drop_ceil_mode {
  static constexpr std::string_view name = "drop-ceil-mode";
  static constexpr std::string_view summary =
      "Pads a pool of fixed size in place of a ceil_mode that onnxruntime plans wrongly";
  static constexpr auto matcher = one_of(op<onnx::MaxPool>(), op<onnx::AveragePool>());

  static void apply(match_site m) {
    if (m.output_count() != 1) return;
    if (const auto pool = m.node_as<onnx::MaxPool>(m.editor().visited())) return detail::round_pool_down(*pool, m);
    if (const auto pool = m.node_as<onnx::AveragePool>(m.editor().visited())) detail::round_pool_down(*pool, m);
  }
};

struct inline_if {
  static constexpr std::string_view name = "inline-if";
  static constexpr std::string_view summary = "Puts in place of an If the only branch that can run";
  static constexpr auto matcher = op<onnx::If>();

  static void apply(matched<inline_if> m) {
    const auto *if_true = m.find<graph>("then_branch"), *if_false = m.find<graph>("else_branch");
    if (if_true == nullptr || if_false == nullptr) return;
    // The analysis keeps no facts for a branch that is never taken, or that fails wherever it is.
    const auto can_run = [&](const graph& body) { return !m.editor().known().facts_in(body).empty(); };
    condition when = math::truth(m.single(0));
    if (can_run(*if_true) != can_run(*if_false)) when = can_run(*if_true);
    if ((proved(when) || refuted(when)) && m.editor().can_replace_outputs(m.self()))
      m.editor().inline_graph(m.self(), proved(when) ? *if_true : *if_false);
  }
};

}  // namespace graft::rewrites
