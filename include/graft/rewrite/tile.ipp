#pragma once

#include <graft/rewrite/detail/tile_writer.hpp>
#include <graft/rewrite/tile.hpp>

namespace graft {

namespace detail {

inline result<tiled> write_tiles(const analysis& known, const inference_table& rules, const schedule& plan,
                                 const tile_analysis& tiling, const std::vector<stretch>& parts) {
  const graph& source = known.source().main;
  tiled out{};
  graph_editor editor(known, rules);
  std::size_t step = 0, next = 0;
  editor.sweep([&](node& op) {
    if (step == plan.steps.size() || op.outputs != plan.steps[step]->outputs) return;  // it depends on no input
    ++step;
    if (next == parts.size() || step <= parts[next].first) return;
    editor.erase();
    if (step < parts[next].last) return;
    const stretch& part = parts[next++];
    tile_writer(editor, plan, tiling, part).write();
    out.stretches.push_back(
        {describe(source, *plan.steps[part.first]), describe(source, op), part.tiles[0], part.tiles[1]});
  });
  out.model = std::move(editor).finish();
  const result<analysis> checked = infer(out.model, rules);
  const result<run_cost> cost = checked ? cost_of(*checked) : checked.error();
  if (!cost) return failure(error_kind::request, {"the model cannot be tiled on this grid: ", cost.error().message});
  out.after = *cost;
  return out;
}

}  // namespace detail

GRAFT_INLINE result<tiled> tile(const model& source, const inference_table& rules, const slicing_table& inferers,
                                const rewrite_set& rewrites, const tile_options& options) {
  if (!options.max_memory && !options.grid) return failure(error_kind::request, {"expected a memory budget or a grid"});
  if (options.grid && !(std::min((*options.grid)[0], (*options.grid)[1]) >= 1 &&
                        checked_product(*options.grid).value_or(int64_max) <= limits::tiles))
    return failure(error_kind::request, {"expected a grid of 1 to ", limits::tiles, " tiles"});
  const result<analysis> original = infer(source, rules, options.sizes);
  if (!original) return original.error();
  const result<run_cost> before = cost_of(*original);
  if (!before) return before.error();
  // Simplifying turns the nodes that compute sizes into constants, so that they do not stand between the others.
  const result<model> plain =
      simplify(source, rules, rewrites, {.sizes = options.sizes, .weights = weight_folding::never});
  if (!plain) return plain.error();
  const result<analysis> known =
      infer(*plain, rules, {.purpose = analysis_purpose::rewrite, .monitor = options.sizes.monitor});
  if (!known) return known.error();
  const result<detail::schedule> plan = detail::schedule::of(*known);
  if (!plan) return plan.error();

  const detail::tile_analysis tiling(*known, inferers, *plan);
  detail::tile_planner planner(*plan, tiling, options.grid, options.sizes.monitor);
  const auto write = [&](const std::vector<detail::stretch>& parts) {
    return planner.outcome() ? detail::write_tiles(*known, rules, *plan, tiling, parts) : planner.outcome().error();
  };
  const auto fits = [&](const result<tiled>& out) {
    return out && out->after.peak_bytes <= options.max_memory.value_or(int64_max);
  };
  const std::optional<std::vector<detail::stretch>> cheapest =
      options.max_memory ? planner.choose(options.max_memory) : planner.everything();
  result<tiled> out = cheapest ? write(*cheapest) : error{};
  if (!fits(out) && options.max_memory) out = write(*planner.choose(std::nullopt));
  if (out && !fits(out))
    return failure(error_kind::request, {"a budget of ", *options.max_memory,
                                         " cannot be met; in bytes, the smallest that can is ", out->after.peak_bytes});
  if (out) out->before = *before;
  return out;
}

}  // namespace graft
