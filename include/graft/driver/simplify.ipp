#pragma once

#include <graft/driver/detail/output.hpp>
#include <graft/driver/simplify.hpp>

namespace graft::driver {

GRAFT_INLINE result<simplify_report> simplify(const toolchain& tools, const simplify_request& asked) {
  result<model> source = asked.source.load();
  if (!source) return source.error();
  detail::destination output(asked, *source);
  simplify_report report{.output = asked.output, .nodes = {.before = source->main.nodes.size()}};
  for (const node& op : source->main.nodes) ++report.operators[op.type].before;
  result<simplified_model> out = simplify_with_report(std::move(*source), *tools.rules, *tools.simplifications,
                                                      {.sizes = asked.sizes, .weights = asked.weights});
  if (!out) return out.error();
  if (const result<> judged = asked.judge ? asked.judge(out->model) : result<>(); !judged) return judged.error();
  if (const result<> saved = output.save(out->model); !saved) return saved.error();
  report.model = std::move(out->model);
  report.nodes.after = report.model.main.nodes.size();
  for (const node& op : report.model.main.nodes) ++report.operators[op.type].after;
  report.assumes = detail::assumes(report.model);
  report.warnings = std::move(out->warnings);
  if (asked.weights == weight_folding::unless_magnified && out->withheld_folds > 0)
    report.warnings.emplace_back(
        "nothing was folded into the weights that feed a Sigmoid or Exp output, which would magnify the change in "
        "rounding; --fold-weights=always folds there too");
  return report;
}

GRAFT_INLINE std::string to_text(const simplify_report& report) {
  detail::text_rows rows{{"operator", "before", "after"}};
  const auto add_row = [&](const std::string& title, node_counts count) {
    rows.push_back({title, std::to_string(count.before), std::to_string(count.after)});
  };
  for (const auto& [type, count] : report.operators) add_row(type, count);
  add_row("total", report.nodes);
  return concat({detail::columns(rows), detail::wrote(report.output), detail::only_where(report.assumes), "\n"});
}

GRAFT_INLINE std::string to_json(const simplify_report& report) {
  json operators = json::object();
  for (const auto& [type, count] : report.operators)
    detail::append_member(operators, type, {{"before", count.before}, {"after", count.after}});
  return detail::one_line({{"output", report.output.string()},
                           {"nodes_before", report.nodes.before},
                           {"nodes_after", report.nodes.after},
                           {"operators", operators},
                           {"assumes", report.assumes}});
}

}  // namespace graft::driver
