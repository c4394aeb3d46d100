// The memory that a process of onnxruntime needs, with its default settings and on a processor.
#pragma once

#include <graft/cost/estimate.hpp>
#include <graft/cost/liveness.hpp>
#include <graft/ir/tensors.hpp>

namespace graft {

/// The bytes that loading a model may add to its weights. It packs each matrix and reorders each filter, and whether
/// the heap gives the old copies back differs from process to process. A table that is only looked up is held once.
[[nodiscard]] inline std::int64_t bytes_copied_by_onnxruntime(const analysis& known, const cost_estimate& cost) {
  const graph& main = known.source().main;
  std::int64_t bytes = 0;
  for_each_tensor(known.source(), [&](const tensor& data) {
    const std::int64_t own = data.byte_size().value_or(0);
    bytes += data.dims.size() > 2 && is_floating(data.type) ? own + own / 2 : own;
  });
  std::vector<bool> is_copied(main.values.size());
  for (const node_cost& each : cost.nodes) {
    const node& op = main.nodes[to_index(each.id)];
    if (has_subgraphs(op)) return bytes;  // which may read any weight
    const auto has_data = [&](value_id id) { return known[id].from_data; };
    for (const value_id id : op.inputs)
      if (id != value_id::none && (!identical(each.multiply_adds, 0) || std::ranges::none_of(op.outputs, has_data)))
        is_copied[to_index(id)] = true;
  }
  for (const initializer& weight : main.initializers)
    if (weight.value != value_id::none && !is_copied[to_index(weight.value)])
      bytes -= weight.data.byte_size().value_or(0);
  return bytes;
}

/// How much a session and its runs add to the resident memory. It is an estimate from above. Nothing if a size is open.
[[nodiscard]] inline std::optional<std::int64_t> bytes_in_onnxruntime(const cost_estimate& cost,
                                                                      std::int64_t copied_bytes,
                                                                      const bindings& sizes) {
  // From the second run on, one block holds all intermediates, beside the arena that the first run has grown. The rest
  // of the factor is for that arena's gaps, and is measured.
  constexpr double session = 16 << 20, per_intermediate = 2.4;
  const std::optional<std::int64_t> held = at_most(cost.weight_bytes + cost.input_bytes + cost.output_bytes, sizes),
                                    inner = cost.intermediates.at_most(sizes);
  if (!held || !inner || !cost.knows_memory()) return std::nullopt;
  const double bytes = session + static_cast<double>(*held) + static_cast<double>(copied_bytes) +
                       per_intermediate * static_cast<double>(*inner);
  return bytes < 0x1p62 ? std::optional(static_cast<std::int64_t>(bytes)) : std::nullopt;
}

}  // namespace graft
