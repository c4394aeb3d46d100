#pragma once

#include <graft/driver/detail/output.hpp>
#include <graft/driver/pad.hpp>
#include <graft/expr/parse.hpp>

namespace graft::driver {

namespace detail {
struct pad_gear {
  bindings to;
  std::string suffix;  // such as `.batch4.seq64`
};

inline result<std::vector<pad_gear>> gears_of(const pad_request& asked) {
  std::vector<pad_gear> out(1);
  for (const auto& [name, listed] : asked.to) {
    const std::set<std::int64_t> sizes(listed.begin(), listed.end());
    if (sizes.empty() || out[0].to.contains(name))
      return failure(error_kind::request, {"expected one list of sizes for ", quote(name)});
    if (out.size() * sizes.size() > limits::padded_models)
      return failure(error_kind::request, {"expected at most ", limits::padded_models, " combinations of sizes"});
    std::vector<pad_gear> longer;
    for (const pad_gear& gear : out) {
      for (const std::int64_t size : sizes) {
        longer.push_back(gear);
        longer.back().to.emplace(name, size);
        if (sizes.size() > 1) longer.back().suffix += concat({".", to_identifier(name), size});
      }
    }
    out = std::move(longer);
  }
  return out;
}
}  // namespace detail

GRAFT_INLINE result<pad_report> pad(const toolchain& tools, const pad_request& asked) {
  const result<std::vector<detail::pad_gear>> gears = detail::gears_of(asked);
  if (!gears) return gears.error();
  const result<model> source = asked.source.load();
  if (!source) return source.error();
  pad_report report;
  std::set<std::string> unchecked;
  for (const detail::pad_gear& gear : *gears) {
    result<padded> out =
        graft::pad(*source, {*tools.rules, *tools.inferers, *tools.paddings, *tools.contracts, tools.rewrites},
                   {asked.sizes, gear.to, asked.opset, asked.checks});
    if (!out) return out.error();
    report.models.push_back(std::move(out->model));
    report.layouts.push_back(std::move(out->layout));
    report.outputs.push_back(asked.output);
    if (!asked.output.empty())
      report.outputs.back().replace_extension(graft::detail::path_of(gear.suffix + asked.output.extension().string()));
    unchecked.insert(out->unchecked.begin(), out->unchecked.end());
    report.warnings = std::move(out->warnings);
  }
  report.unchecked.assign(unchecked.begin(), unchecked.end());
  detail::destination output(tools, asked, *source);
  const result<> saved = gears->size() == 1 ? output.save(report.models[0], report.warnings)
                                            : output.save_all(report.models, report.outputs,
                                                              detail::destination::weights::shared, report.warnings);
  if (!saved) return saved.error();
  return report;
}

GRAFT_INLINE std::string to_text(const pad_report& report) {
  constexpr std::size_t longest_shown = 100;
  const graph& largest = report.models.back().main;
  const auto rows_of = [&](const std::vector<declaration>& ports,
                           const std::vector<pad_layout::tensor_port>& described) {
    detail::text_rows rows = detail::port_rows(largest, ports);
    for (std::size_t k = 0; k < described.size(); ++k)
      if (const std::string dims = concat({"[", join(described[k].dims), "]"}); dims != rows[k].back())
        rows[k].push_back(dims.size() <= longest_shown ? "holds " + dims : "holds what --json says");
    return detail::columns(rows);
  };
  std::string out = concat({"inputs\n", rows_of(largest.inputs, report.layouts.back().inputs), "outputs\n",
                            rows_of(largest.outputs, report.layouts.back().outputs)});
  for (std::size_t k = 0; k < report.models.size(); ++k)
    out +=
        concat({detail::wrote(report.outputs[k]), ", with ", report.models[k].main.nodes.size(), " nodes",
                detail::where_it_holds(report.models[k],
                                       k + 1 == report.models.size() ? report.unchecked : std::vector<std::string>())});
  return out;
}

GRAFT_INLINE std::string to_json(const pad_report& report) {
  json models = json::array();
  for (std::size_t k = 0; k < report.models.size(); ++k) {
    json one = json::parse(to_json(report.layouts[k]));
    one.update({{"output", report.outputs[k].string()}, {"nodes", report.models[k].main.nodes.size()}});
    models.push_back(std::move(one));
  }
  return detail::one_line(
      {{"models", models}, {"assumes", detail::assumes(report.models.back())}, {"unchecked", report.unchecked}});
}

}  // namespace graft::driver
