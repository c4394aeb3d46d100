#pragma once

#include <graft/driver/detail/output.hpp>
#include <graft/driver/tile.hpp>
#include <graft/driver/units.hpp>

namespace graft::driver {

GRAFT_INLINE result<tile_report> tile(const toolchain& tools, const tile_request& asked) {
  result<model> source = asked.source.load();
  if (!source) return source.error();
  detail::destination output(tools, asked, *source);
  if (const result<> raised = detail::modernize(tools, *source, asked.opset, asked.sizes.monitor); !raised)
    return raised.error();
  result<tiled> out =
      graft::tile(*source, *tools.rules, *tools.inferers, tools.rewrites,
                  {asked.sizes, asked.max_memory, asked.grid, asked.along, asked.piece, asked.loop, asked.checks});
  if (!out) return out.error();
  if (const result<> converted = detail::retarget(tools, out->model, asked.opset, asked.sizes.monitor, out->warnings);
      !converted)
    return converted.error();
  if (const result<> saved = output.save(out->model, out->warnings); !saved) return saved.error();
  tile_report report{std::move(*out), asked.output};
  if (!report.before.knows_memory)
    report.warnings.emplace_back("the peaks leave out memory that is not known; 'graft cost' says which");
  else if (!report.after.knows_memory)
    report.warnings.emplace_back("some sizes of the tiled model have no formula; --bind or --assume may give them one");
  if (report.after.peak_bytes > report.before.peak_bytes)
    report.warnings.emplace_back("the tiles need more memory than the whole did");
  else if (!report.stretches.empty() && report.after.with_outputs >= report.before.with_outputs)
    report.warnings.emplace_back(
        "with the outputs, the tiles save no memory; 'graft extract' can compute a part of one");
  return report;
}

GRAFT_INLINE std::string to_text(const tile_report& report) {
  constexpr std::size_t most_obstacles = 8, longest_formula = 300;  // the JSON has all
  detail::text_rows rows, obstacles;
  for (const tiled_stretch& part : report.stretches) {
    const auto [height, width] = part.piece;
    rows.push_back({height + width == 0       ? concat({part.rows, "x", part.columns})
                    : height > 0 && width > 0 ? concat({"pieces of ", height, "x", width})
                                              : concat({"pieces of ", height + width}),
                    concat({"from ", part.first, " to ", part.last})});
    rows.push_back({"", "which ends because " + part.end});
  }
  for (const tile_obstacle& one : std::span(report.obstacles).first(std::min(report.obstacles.size(), most_obstacles)))
    obstacles.push_back({one.node, one.reason});
  if (report.obstacles.size() > most_obstacles)
    obstacles.push_back({concat({"and ", report.obstacles.size() - most_obstacles, " more"})});
  const auto row = [&](const char* title, std::int64_t run_cost::* figure, bool run_cost::* is_whole) {
    const auto cell = [&](const run_cost& cost) { return concat({cost.*is_whole ? "" : "at least ", cost.*figure}); };
    return std::vector<std::string>{title, cell(report.before), cell(report.after)};
  };
  std::vector<std::string> sizes;
  for (const auto& [name, size] : report.sizes) sizes.push_back(concat({name, " = ", size}));
  std::string out =
      !rows.empty() ? "tiles\n" + detail::columns(rows)
      : !report.before.knows_memory
          ? "nothing was tiled\n"
          : "nothing was tiled: the model fits as it is, or no plan saves enough memory for the work that it repeats\n";
  if (!obstacles.empty()) out += "cannot run on a tile\n" + detail::columns(obstacles);
  out += concat({"cost", sizes.empty() ? "" : " at " + join(sizes), "\n",
                 detail::columns({{"", "before", "after"},
                                  row("peak bytes", &run_cost::peak_bytes, &run_cost::knows_memory),
                                  row("with the outputs", &run_cost::with_outputs, &run_cost::knows_memory),
                                  row("multiply-adds", &run_cost::multiply_adds, &run_cost::knows_work)})});
  if (!sizes.empty() && report.before.knows_memory && report.after.knows_memory &&
      report.peak_after.at_large_sizes.size() <= longest_formula)
    out += "peak bytes at large sizes\n" + detail::columns({{"before", report.peak_before.at_large_sizes},
                                                            {"after", report.peak_after.at_large_sizes}});
  return out + concat({detail::wrote(report.output), detail::where_it_holds(report.model, report.unchecked)});
}

GRAFT_INLINE std::string to_json(const tile_report& report) {
  json stretches = json::array(), obstacles = json::array();
  for (const tiled_stretch& part : report.stretches)
    stretches.push_back({{"first", part.first},
                         {"last", part.last},
                         {"rows", part.rows},
                         {"columns", part.columns},
                         {"piece", part.piece},
                         {"end", part.end}});
  for (const tile_obstacle& one : report.obstacles) obstacles.push_back({{"node", one.node}, {"reason", one.reason}});
  const auto figures = [&](const run_cost& cost, const peak_formula& formula) {
    return json{{"peak_bytes", cost.peak_bytes},
                {"with_outputs", cost.with_outputs},
                {"multiply_adds", cost.multiply_adds},
                {"peak_formula", report.sizes.empty() ? json(cost.peak_bytes) : json(formula.everywhere)},
                {"knows_memory", cost.knows_memory},
                {"knows_work", cost.knows_work}};
  };
  return detail::one_line({{"output", report.output.string()},
                           {"before", figures(report.before, report.peak_before)},
                           {"after", figures(report.after, report.peak_after)},
                           {"sizes", report.sizes},
                           {"stretches", stretches},
                           {"obstacles", obstacles},
                           {"assumes", detail::assumes(report.model)},
                           {"unchecked", report.unchecked}});
}

}  // namespace graft::driver
