// The memory of a plan with Loops, from the nodes that it writes.
//
// The sizes in a Loop's body differ from one iteration to the next, so no analysis of the whole model has them. But the
// ends of a tensor only ever shorten a piece. So each body is written once more, for a tile that no end cuts short, and
// that graph is measured like any other.
#pragma once

#include <graft/infer/annotate.hpp>
#include <graft/infer/infer.hpp>
#include <graft/infer/join.hpp>
#include <graft/rewrite/tile/write.hpp>

namespace graft::detail::tiling {

/// The most bytes that one tile of a stretch holds, its pieces of the results included.
inline result<std::int64_t> measured_tile(const candidate& chosen, const unit& stretch_unit,
                                          const inference_options& options, const bindings& sizes) {
  const analysis& known = chosen.steps->known();
  graph_writer out(known);
  const value_list pieces = stretch_writer(out, *chosen.steps, chosen.planned->stretches[stretch_unit.index],
                                           chosen.divisions[stretch_unit.index])
                                .write_widest_tile();
  graph& tile = out.target();
  tile.value_info.clear();
  tile.outputs.clear();
  for (const value_id piece : pieces) tile.outputs.push_back({piece});
  // All that is computed before the stretch is given, at the sizes that are measured.
  for (const node& op : known.source().main.nodes) {
    for (const value_id id : op.outputs) {
      if (id == value_id::none) continue;
      const fact given =
          transformed(known.space(), known[id], [&](expr e) { return expr(at_most(e, sizes).value_or(0)); });
      if (std::optional<tensor> data = known[id].has_value && is_integer(given.type) && constant_dims(given)
                                           ? encode_elements(given.type, *constant_dims(given), given.value)
                                           : std::nullopt)
        tile.initializers.push_back({id, std::move(*data)});
      else
        tile.inputs.push_back({id, to_value_type(given)});
    }
  }
  result<model> made = std::move(out).finish();
  if (!made) return made.error();
  const result<analysis> measured = infer(*made, known.rules(), options);
  if (!measured) return failure(measured.error().kind, {"a tile is not valid: ", measured.error().message});
  return estimate_cost(*measured).memory.at_most(sizes).value_or(0);
}

inline result<std::int64_t> measured_peak(const candidate& chosen, const inference_options& options,
                                          const bindings& sizes) {
  const estimator costs(*chosen.steps, *chosen.planned, &sizes);
  std::int64_t most = chosen.peak_bytes;
  for (const unit& next : chosen.planned->order) {
    if (!next.is_stretch || !chosen.divisions[next.index].loops()) continue;
    const result<std::int64_t> tile = measured_tile(chosen, next, options, sizes);
    if (!tile) return tile.error();
    most = std::max(most, (costs.of_stretch(next.index, chosen.divisions[next.index]).beside_tile + *tile)
                              .constant()
                              .value_or(int64_max));
  }
  return most;
}

}  // namespace graft::detail::tiling
