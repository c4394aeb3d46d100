// The memory that a process of onnxruntime needs, with its default settings and on a processor.
#pragma once

#include <graft/cost/estimate.hpp>
#include <graft/ir/tensors.hpp>

namespace graft {

/// Those of the weights of convolutions, by their rank.
[[nodiscard]] inline std::int64_t filter_bytes_of(const model& source) {
  std::int64_t bytes = 0;
  for_each_tensor(source, [&](const tensor& data) {
    if (data.dims.size() > 2 && is_floating(data.type))
      bytes += checked_product(data.dims).value_or(0) * info(data.type).bits / 8;
  });
  return bytes;
}

/// How much a session and its runs add to the resident memory. It is an estimate from above, whose shares are measured.
/// Nothing if a size is open.
[[nodiscard]] inline std::optional<std::int64_t> bytes_in_onnxruntime(const cost_estimate& cost,
                                                                      std::int64_t filter_bytes,
                                                                      const bindings& sizes) {
  // Loading packs each matrix and reorders each filter, and the heap keeps a part of the old copies. From the second
  // run on, one block holds all intermediates, beside the arena that the first run has grown.
  constexpr double session = 28 << 20, per_weight = 1.5, per_filter = 0.75, per_intermediate = 2.4;
  const std::optional<std::int64_t> weights = at_most(cost.weight_bytes, sizes),
                                    inner = cost.intermediates.at_most(sizes),
                                    ports = at_most(cost.input_bytes + cost.output_bytes, sizes);
  if (!weights || !inner || !ports || !cost.knows_memory()) return std::nullopt;
  const double bytes = session + per_weight * static_cast<double>(*weights) +
                       per_filter * static_cast<double>(filter_bytes) + per_intermediate * static_cast<double>(*inner) +
                       static_cast<double>(*ports);
  return bytes < 0x1p62 ? std::optional(static_cast<std::int64_t>(bytes)) : std::nullopt;
}

}  // namespace graft
