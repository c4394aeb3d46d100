#pragma once

#include <graft/driver/detail/output.hpp>
#include <graft/driver/simplify.hpp>

namespace graft::driver {

GRAFT_INLINE result<simplify_report> simplify(const toolchain& tools, const simplify_request& asked) {
  result<model> source = asked.source.load();
  if (!source) return source.error();
  detail::destination output(tools, asked, *source);
  simplify_report report{.output = asked.output, .nodes = {.before = source->main.nodes.size()}};
  report.bytes_before = detail::bytes_on_disk(graft::detail::path_of(asked.source.file()));
  for (const node& op : source->main.nodes) ++report.operators[op.type].before;
  std::vector<std::string> warnings;
  if (const result<> converted = detail::retarget(tools, *source, asked.opset, asked.sizes.monitor, warnings);
      !converted)
    return converted.error();
  result<simplified_model> out = simplify_with_report(std::move(*source), *tools.rules, tools.rewrites,
                                                      {.sizes = asked.sizes,
                                                       .weights = asked.weights,
                                                       .skip = asked.skip,
                                                       .checks = asked.checks,
                                                       .spares_fusions = asked.spares_fusions});
  if (!out) return out.error();
  out->warnings.insert(out->warnings.begin(), warnings.begin(), warnings.end());
  if (const result<> saved = output.save(out->model, out->warnings); !saved) return saved.error();
  report.model = std::move(out->model);
  report.rewrites = std::move(out->applied);
  report.bytes_after = detail::bytes_on_disk(asked.output);
  report.nodes.after = report.model.main.nodes.size();
  for (const node& op : report.model.main.nodes) ++report.operators[op.type].after;
  report.assumes = detail::assumes(report.model);
  report.warnings = std::move(out->warnings);
  report.unchecked = std::move(out->unchecked);
  report.unasked = std::move(out->unasked);
  if (asked.weights == weight_folding::unless_magnified && out->withheld_folds > 0)
    report.warnings.emplace_back(
        "roundings were kept in front of a discontinuous node or a Sigmoid or Exp output, which would magnify a "
        "change; --fold-weights=always folds there too");
  return report;
}

GRAFT_INLINE std::string to_text(const simplify_report& report) {
  detail::text_rows rows{{"operator", "before", "after"}};
  const auto add_row = [&](const std::string& title, node_counts count) {
    rows.push_back({title, std::to_string(count.before), std::to_string(count.after)});
  };
  for (const auto& [type, count] : report.operators) add_row(type, count);
  add_row("total", report.nodes);
  if (report.bytes_before && report.bytes_after)
    rows.push_back({"bytes of the file", std::to_string(*report.bytes_before), std::to_string(*report.bytes_after)});
  detail::text_rows applied{{"rewrite", "times"}};
  for (const auto& [name, times] : report.rewrites) applied.push_back({name, std::to_string(times)});
  return concat({report.rewrites.empty() ? "" : detail::columns(applied) + "\n", detail::columns(rows),
                 detail::wrote(report.output), detail::where_it_holds(report.model, report.unchecked)});
}

GRAFT_INLINE std::string to_json(const simplify_report& report) {
  json operators = json::object();
  for (const auto& [type, count] : report.operators)
    detail::append_member(operators, type, {{"before", count.before}, {"after", count.after}});
  return detail::one_line({{"output", report.output.string()},
                           {"nodes_before", report.nodes.before},
                           {"nodes_after", report.nodes.after},
                           {"operators", operators},
                           {"rewrites", report.rewrites},
                           {"bytes_before", report.bytes_before ? json(*report.bytes_before) : json()},
                           {"bytes_after", report.bytes_after ? json(*report.bytes_after) : json()},
                           {"assumes", report.assumes},
                           {"unasked", report.unasked},
                           {"unchecked", report.unchecked}});
}

GRAFT_INLINE result<rewrites_report> list_rewrites(const toolchain& tools) {
  return rewrites_report{rewrites_of(tools.rewrites)};
}

GRAFT_INLINE std::string to_text(const rewrites_report& report) {
  detail::text_rows rows;
  for (const named_rewrite& row : report.rewrites) rows.push_back({std::string(row.name), std::string(row.summary)});
  return detail::columns(rows);
}

GRAFT_INLINE std::string to_json(const rewrites_report& report) {
  json listed = json::array();
  for (const named_rewrite& row : report.rewrites) listed.push_back({{"name", row.name}, {"summary", row.summary}});
  return detail::one_line({{"rewrites", listed}});
}

}  // namespace graft::driver
