#pragma once

#include <graft/driver/detail/output.hpp>
#include <graft/driver/tile.hpp>

namespace graft::driver {

GRAFT_INLINE result<tile_report> tile(const toolchain& tools, const tile_request& asked) {
  const result<model> source = asked.source.load();
  if (!source) return source.error();
  result<tiled> out = graft::tile(*source, *tools.rules, *tools.inferers, tools.all_rewrites(),
                                  {asked.sizes, asked.max_memory, asked.grid});
  if (!out) return out.error();
  if (const result<> saved = detail::destination(asked, *source).save(out->model); !saved) return saved.error();
  return tile_report{std::move(*out), asked.output};
}

GRAFT_INLINE std::string to_text(const tile_report& report) {
  detail::text_rows rows;
  for (const tiled_stretch& part : report.stretches)
    rows.push_back({concat({part.rows, "x", part.columns}), concat({"from ", part.first, " to ", part.last})});
  const auto row = [&](const char* title, std::int64_t run_cost::*figure) {
    return std::vector<std::string>{title, std::to_string(report.before.*figure), std::to_string(report.after.*figure)};
  };
  return concat({rows.empty() ? "nothing was tiled\n" : "tiles\n" + detail::columns(rows), "cost\n",
                 detail::columns({{"", "before", "after"},
                                  row("peak bytes", &run_cost::peak_bytes),
                                  row("multiply-adds", &run_cost::multiply_adds)}),
                 detail::wrote(report.output), detail::only_where(detail::assumes(report.model)), "\n"});
}

GRAFT_INLINE std::string to_json(const tile_report& report) {
  json stretches = json::array();
  for (const tiled_stretch& part : report.stretches)
    stretches.push_back({{"first", part.first}, {"last", part.last}, {"rows", part.rows}, {"columns", part.columns}});
  const auto figures = [](const run_cost& cost) {
    return json{{"peak_bytes", cost.peak_bytes}, {"multiply_adds", cost.multiply_adds}};
  };
  return detail::one_line({{"output", report.output.string()},
                           {"before", figures(report.before)},
                           {"after", figures(report.after)},
                           {"stretches", stretches},
                           {"assumes", detail::assumes(report.model)}});
}

}  // namespace graft::driver
