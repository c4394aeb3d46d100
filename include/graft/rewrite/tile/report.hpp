// What there is to say about a plan.
#pragma once

#include <graft/infer/namesakes.hpp>
#include <graft/rewrite/tile.hpp>
#include <graft/rewrite/tile/search.hpp>

namespace graft::detail::tiling {

/// Those that hold the most memory come first.
[[nodiscard]] inline std::vector<tile_obstacle> obstacles_in(const step_graph& steps) {
  std::multimap<std::int64_t, tile_obstacle, std::greater<>> by_bytes;
  for (std::size_t index = 0; index < steps.steps().size(); ++index) {
    std::string reason = steps.obstacle(index);
    if (reason.empty()) continue;
    const step& one = steps.steps()[index];
    std::int64_t bytes = 0;
    for (const value_list* values : {&one.reads, &one.outputs})
      for (const value_id id : *values)
        if (id != value_id::none) bytes = std::max(bytes, at_large_sizes(steps.lives()[id].bytes));
    by_bytes.emplace(bytes, tile_obstacle{describe(steps.source(), *one.op), std::move(reason)});
  }
  std::vector<tile_obstacle> out;
  for (auto& [bytes, obstacle] : by_bytes) out.push_back(std::move(obstacle));
  return out;
}

/// `readers` are the steps that read the last result of the stretch.
[[nodiscard]] inline std::string end_of(const step_graph& steps, const stretch& part,
                                        std::span<const std::size_t> readers) {
  if (part.members.back().any_axis().reduces()) return "it reduces the dims that are cut";
  if (steps.lives()[steps.steps()[part.members.back().index].outputs[0]].role == value_role::output)
    return "its result is an output";
  for (const std::size_t reader : readers)
    if (const std::string reason = steps.obstacle(reader); !reason.empty())
      return concat({describe(steps.source(), *steps.steps()[reader].op), " runs whole: ", reason});
  return readers.empty() ? "nothing reads its result"
                         : concat({describe(steps.source(), *steps.steps()[readers[0]].op), " takes its result whole"});
}

[[nodiscard]] inline std::vector<tiled_stretch> stretches_of(const candidate& chosen) {
  const step_graph& steps = *chosen.steps;
  std::vector<std::vector<std::size_t>> readers(steps.steps().size());
  for (std::size_t index = 0; index < readers.size(); ++index)
    for (const value_id input : steps.steps()[index].reads)
      if (steps.producer(input)) readers[*steps.producer(input)].push_back(index);
  std::vector<tiled_stretch> out;
  for (const unit& next : chosen.planned->order) {
    if (!next.is_stretch || chosen.divisions[next.index].is_whole()) continue;
    const stretch& part = chosen.planned->stretches[next.index];
    const division& how = chosen.divisions[next.index];
    const auto name = [&](const member& one) { return describe(steps.source(), *steps.steps()[one.index].op); };
    const auto count = [&](std::size_t d) {
      return how.lengths[d] > 0 ? ceil_div(*part.extents[d], how.lengths[d]).constant().value_or(0) : how.counts[d];
    };
    out.push_back({name(part.members.front()), name(part.members.back()), count(0), count(1), how.lengths,
                   end_of(steps, part, readers[part.members.back().index])});
  }
  return out;
}

[[nodiscard]] inline peak_formula spelled(const peak& general, const analysis& known) {
  peak bytes;
  for (const expr one : general.cases()) bytes.add(joining_namesakes(known, one));
  return {to_python(bytes), to_string(bytes.at_large_sizes())};
}

[[nodiscard]] inline peak peak_of(const candidate& chosen) {
  const estimator costs(*chosen.steps, *chosen.planned, nullptr);
  peak out = costs.of_whole_steps().memory;
  for (std::size_t k = 0; k < chosen.divisions.size(); ++k) {
    const stretch_cost cost = costs.of_stretch(k, chosen.divisions[k]);
    for (const expr one : cost.memory.cases()) out.add(one);
  }
  return out;
}

/// The multiply-adds of a plan with Loops, taking every piece to be as large as one in the middle.
[[nodiscard]] inline std::int64_t multiply_adds_of(const candidate& chosen, const bindings& sizes) {
  const auto number = [&](expr e) { return static_cast<double>(at_most(e, sizes).value_or(0)); };
  double out = 0;
  for (const unit& next : chosen.planned->order) {
    if (!next.is_stretch) {
      out += number(chosen.steps->steps()[next.index].work);
      continue;
    }
    const stretch& part = chosen.planned->stretches[next.index];
    const division& how = chosen.divisions[next.index];
    std::vector<double> work;
    for (const member& one : part.members) work.push_back(number(chosen.steps->steps()[one.index].work));
    const auto share = [&](range piece, expr extent) {
      return std::min(number(piece.size()) / std::max(number(extent), 1.0), 1.0);
    };
    by_direction<direction_layout> layout;
    for (std::size_t d = 0; d < directions; ++d) {
      if (how.lengths[d] == 0) continue;
      layout[d] = lay_out(part, how, d, {0, how.lengths[d]});
      const double trips = std::max(number(*part.extents[d]) / static_cast<double>(how.lengths[d]), 1.0);
      for (std::size_t k = 0; k < work.size(); ++k)
        work[k] *= layout[d][k] ? trips * share(layout[d][k]->made, part.members[k].axes[d]->output_extent) : trips;
    }
    const key_layout keys = lay_out_keys(*chosen.steps, part, layout);
    for (std::size_t k = 0; k < work.size(); ++k)
      if (const std::optional<key_step>& own = keys[k]) work[k] *= share(own->keys, own->dims.extent);
    out += std::accumulate(work.begin(), work.end(), 0.0);
  }
  return std::llround(std::min(out, 9e18));
}

}  // namespace graft::detail::tiling
