// Sizes that pass a model's guards.
#pragma once

#include <graft/infer/analysis.hpp>

namespace graft {

/// Moves one size at a time by the least step that breaks fewer guards, upwards where both ways are as near. Nothing if
/// that does not mend them all within 4,096 steps of each size.
[[nodiscard]] inline std::optional<bindings> nearest_sizes(const std::vector<guard>& guards, bindings sizes) {
  constexpr std::int64_t farthest = 4096;
  const auto broken = [&] {
    return std::ranges::count_if(guards, [&](const guard& needed) { return evaluate(needed.holds, sizes) == false; });
  };
  for (auto& [name, size] : sizes) {
    const auto is_in = [&, &own = name](const guard& needed) {
      return evaluate(needed.holds, sizes) == false &&
             any_symbol(needed.holds.form(), [&](expr symbol) { return symbol_name(symbol) == own; });
    };
    const std::int64_t given = size;
    std::pair best(broken(), given);
    for (std::int64_t step = 1;
         step <= 2 * farthest && given < int64_max - farthest && std::ranges::any_of(guards, is_in); ++step) {
      size = std::max<std::int64_t>(step % 2 == 1 ? given + (step + 1) / 2 : given - step / 2, 1);
      if (const auto count = broken(); count < best.first) best = {count, size};
    }
    size = best.second;
  }
  return broken() == 0 ? std::optional(std::move(sizes)) : std::nullopt;
}

}  // namespace graft
