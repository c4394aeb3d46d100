// The part of a cost report that `--fused` adds.
#pragma once

#include <graft/driver/cost.hpp>
#include <graft/driver/detail/output.hpp>
#include <graft/driver/units.hpp>

namespace graft::driver::detail {

[[nodiscard]] inline fused_cost fused_cost_of(const analysis& known) {
  fused_program nests = fuse(known);
  result<buffer_plan> plan = plan_buffers(nests);
  return {std::move(nests), std::move(plan)};
}

[[nodiscard]] inline std::string fused_text(const fused_cost& cost, const graph& source, abbreviator& brief) {
  constexpr std::size_t listed = 10;
  const std::vector<loop_nest>& nests = cost.nests.nests;
  const auto kernels = std::ranges::count_if(nests, &loop_nest::is_kernel);
  std::string arena = "unknown: " + cost.plan.error().message;
  if (cost.plan && cost.plan->arena_bytes.is_constant())
    arena = human_bytes(cost.plan->arena_bytes.offset());
  else if (cost.plan)
    arena = brief(cost.plan->bytes_at_large_sizes) +
            (identical(cost.plan->bytes_at_large_sizes, cost.plan->arena_bytes) ? " bytes" : " bytes, at large sizes");
  text_rows totals{{"loop nests", concat({nests.size(), ", for ", source.nodes.size(), " nodes"})}};
  if (kernels > 0) totals.push_back({"of them left to a kernel", std::to_string(kernels)});
  totals.push_back({"arena", arena});

  std::map<std::string, int> counts;
  for (const loop_nest& nest : nests) {
    std::vector<std::string_view> types;
    types.reserve(nest.nodes.size());
    for (const node_id id : nest.nodes) types.emplace_back(source.nodes[to_index(id)].type);
    ++counts[types.empty() ? "a copy" : join(types, " ")];
  }
  std::vector<std::pair<int, std::string>> ranked;
  ranked.reserve(counts.size());
  for (const auto& [types, count] : counts) ranked.emplace_back(-count, types);
  std::ranges::sort(ranked);
  text_rows rows;
  for (const auto& [count, types] : std::span(ranked).first(std::min(ranked.size(), listed)))
    rows.push_back({std::to_string(-count), types});
  return "fused\n" + columns(totals) + (rows.empty() ? "" : "most frequent nests\n" + columns(rows));
}

[[nodiscard]] inline json fused_json(const fused_cost& cost, const graph& source) {
  const loop_program& program = cost.nests.program;
  json nests = json::array(), names = json::object();
  for (const loop_nest& nest : cost.nests.nests) {
    json nodes = json::array(), results = json::array();
    for (const node_id id : nest.nodes) nodes.push_back(node_name(source, source.nodes[to_index(id)]));
    for (const buffer_id id : nest.writes)
      if (id != buffer_id::none)
        results.push_back(
            {{"name", program[id].name}, {"offset", formula_to_json(cost.plan ? (*cost.plan)[id].offset : expr())}});
    nests.push_back({{"nodes", nodes},
                     {"results", results},
                     {"loops", nest.is_kernel() ? json() : json(to_string(program, nest))}});
  }
  if (cost.plan)
    for (const named_size& named : cost.plan->names)
      append_member(names, symbol_name(named.symbol), formula_to_json(named.formula));
  return {{"nests", nests},
          {"arena_bytes", formula_to_json(cost.plan ? cost.plan->arena_bytes : expr())},
          {"where", names}};
}

}  // namespace graft::driver::detail
