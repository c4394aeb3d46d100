#pragma once

#include <graft/cost/liveness.hpp>
#include <graft/cost/peak.hpp>
#include <graft/expr/print.hpp>
#include <graft/expr/prove.hpp>
#include <graft/infer/infer.hpp>
#include <graft/ir/assumptions.hpp>
#include <graft/ir/references.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/generators.hpp>
#include <graft/ops/onnx/indexing.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/checks.hpp>
#include <graft/rewrite/emit.hpp>
#include <graft/rewrite/writer.hpp>

namespace graft {

namespace detail {
/// The value whose shape takes the checks' zero: the smallest of those between which no runtime fuses anything.
[[nodiscard]] inline value_id carrier_of_checks(const analysis& known) {
  const graph& main = known.source().main;
  value_list candidates;
  for (const node& op : main.nodes)
    if (has_subgraphs(op) && !op.inputs.empty()) candidates.push_back(op.inputs[0]);
  for (const declaration& output : main.outputs) candidates.push_back(output.value);
  const std::vector<node_id> made_by = producers(main);
  std::optional<std::pair<std::int64_t, value_id>> best;
  for (const value_id id : candidates) {
    if (known[id].kind != value_kind::tensor || !is_portable(known[id].type) || made_by[to_index(id)] == node_id::none)
      continue;
    const std::int64_t bytes = bytes_of(known[id]).known() ? at_large_sizes(bytes_of(known[id])) : int64_max;
    if (!best || bytes < best->first) best = {bytes, id};
  }
  return best ? best->second : value_id::none;
}

[[nodiscard]] inline bool is_enforced(condition holds) {
  return provable(simplified(holds), limits::proof_steps / 100);
}

/// The guards of a source, in the symbols of `known`, that some input with elements could break unnoticed. A guard on a
/// size that the data decides stays with its node.
[[nodiscard]] inline std::vector<assumption> lost_guards(const analysis& known, std::span<const guard> enforced) {
  arena& symbols = known.space().symbols;
  std::vector<assumption> out;
  for (const guard& needed : enforced) {
    const condition holds(
        substitute(needed.holds.form(), [&](expr size) { return symbols.find_symbol(symbol_name(size)); }));
    if (is_computable(holds.form()) && !proved(simplified(holds))) out.push_back({holds, to_string(needed.holds)});
  }
  const arena::scope supposed(symbols);
  for (const expr size : out.empty() ? std::vector<expr>() : known.input_sizes()) (void)assume(size >= 1);
  for (const guard& own : out.empty() ? std::span<const guard>() : known.guards())
    (void)assume(condition(substitute(own.holds.form(), [](expr size) { return simplified(size); })));
  std::erase_if(out, [](const assumption& stated) { return is_enforced(stated.holds); });
  return out;
}

/// Makes `carrier` a copy of `unchecked` that cannot be computed without `zero`, the result of the checks.
inline void pass_on(graph_writer& out, value_id unchecked, value_id carrier, bool is_scalar, value_id zero) {
  if (is_scalar) {
    // onnxruntime 1.23 takes a sum with the empty shape of a scalar for a sum with 0, and drops it.
    const value_id listed = emit<onnx::Gather>(out, {out.unsqueeze(unchecked, 0), zero});
    emit_into<onnx::Reshape>(out, {carrier}, {listed, out.integers({})});
  } else {
    const value_id dims = emit<onnx::Add>(out, {emit<onnx::Shape>(out, {unchecked}), zero});
    emit_into<onnx::Reshape>(out, {carrier}, {unchecked, dims});
  }
}

[[nodiscard]] inline result<model> with_checks(const analysis& known, graph_writer out, value_id zero) {
  const value_id carrier = carrier_of_checks(known);
  for (const node_id id : known.order()) {
    node op = known.source().main.nodes[to_index(id)];
    const auto port = carrier != value_id::none ? std::ranges::find(op.outputs, carrier) : op.outputs.end();
    const value_id unchecked = port != op.outputs.end() ? * port = out.fresh("unchecked") : value_id::none;
    out.insert(std::move(op));
    if (unchecked != value_id::none)
      pass_on(out, unchecked, carrier, known[carrier].ranked && known[carrier].dims.empty(), zero);
  }
  return std::move(out).finish(graph_writer::unread_nodes::kept);
}
}  // namespace detail

GRAFT_INLINE result<std::vector<std::string>> add_checks(model& made, const inference_table& rules, checking how,
                                                         std::span<const guard> enforced,
                                                         const inference_options& sizes) {
  constexpr std::int64_t first_to_broadcast = 7;
  std::vector<std::string> unchecked;
  if (enforced.empty() && sizes.assumptions.empty() && assumptions_of(made).empty()) return unchecked;
  inference_options bare = sizes;
  bare.mode = {.purpose = analysis_purpose::rewrite, .assumes = false};
  const result<analysis> known = infer(made, rules, bare);
  if (!known) return failure(known.error().kind, {"the result is not valid: ", known.error().message});
  const bool can_check =
      how == checking::by_nodes && made.dialect == dialect::onnx && opset_of(made.opsets, "") >= first_to_broadcast;
  graph_writer out(*known);
  value_id zero = value_id::none;
  const auto check = [&](const assumption& stated) {
    const condition holds = simplified(stated.holds);
    if (holds.form().node() == nullptr || detail::is_enforced(holds)) return;
    if (can_check && out.can_compute(holds.form()))
      zero = out.check(holds, stated.text, zero);
    else
      unchecked.push_back(stated.text);
    (void)assume(holds);
  };
  std::ranges::for_each(known->bound_inputs().conditions, check);
  std::ranges::for_each(detail::lost_guards(*known, enforced), check);
  if (zero == value_id::none) return unchecked;
  result<model> checked = detail::with_checks(*known, std::move(out), zero);
  if (!checked) return checked.error();
  made = std::move(*checked);
  return unchecked;
}

GRAFT_INLINE result<std::vector<std::string>> finish_rewrite(model& made, const prepared_model& origin, checking how) {
  result<std::vector<std::string>> unchecked = std::vector<std::string>();
  if (!origin.probe->input_sizes().empty())
    unchecked = add_checks(made, origin.known->rules(), how, origin.known->guards(),
                           {.may_be_zero = origin.options.may_be_zero,
                            .limits = origin.options.limits,
                            .monitor = origin.options.monitor});
  mend_references(made, origin.source());
  return unchecked;
}

}  // namespace graft
