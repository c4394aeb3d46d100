#pragma once

#include <graft/driver/detail/output.hpp>
#include <graft/driver/extract.hpp>
#include <graft/infer/rewriting.hpp>
#include <graft/rewrite/extract.hpp>

namespace graft::driver {

namespace detail {
inline result<std::vector<value_id>> find_all(const analysed_model& subject, const std::vector<std::string>& names) {
  std::vector<value_id> out;
  for (const std::string& name : names) {
    const result<value_id> found = subject.find(name);
    if (!found) return found.error();
    out.push_back(*found);
  }
  return out;
}
}  // namespace detail

GRAFT_INLINE result<extract_report> extract(const toolchain& tools, const extract_request& asked) {
  if (asked.from.empty() && asked.to.empty())
    return failure(error_kind::request, {"expected a value to cut from, or one to cut to"});
  const result<analysed_model> subject = analyse(asked.source, *tools.rules, asked.sizes);
  if (!subject) return subject.error();
  const result<std::vector<value_id>> from = detail::find_all(*subject, asked.from),
                                      to = detail::find_all(*subject, asked.to);
  if (!from || !to) return (from ? to : from).error();
  result<model> part = graft::extract(subject->known(), *from, *to);
  if (!part) return part.error();
  std::vector<std::string> assumed = subject->known().bound_inputs().assumptions;
  assumed.insert(assumed.end(), asked.sizes.assumptions.begin(), asked.sizes.assumptions.end());
  set_assumptions(*part, assumed);
  extract_report report{std::move(*part), asked.output, subject->known().warnings()};
  if (const result<> converted =
          detail::retarget(tools, report.model, asked.opset, asked.sizes.monitor, report.warnings);
      !converted)
    return converted.error();
  if (const result<> saved = detail::destination(tools, asked, subject->model()).save(report.model, report.warnings);
      !saved)
    return saved.error();
  return report;
}

GRAFT_INLINE std::string to_text(const extract_report& report) {
  const graph& part = report.model.main;
  return concat({"inputs\n", detail::columns(detail::port_rows(part, part.inputs)), "outputs\n",
                 detail::columns(detail::port_rows(part, part.outputs)), detail::wrote(report.output), ", with ",
                 part.nodes.size(), " nodes", detail::only_where(detail::assumes(report.model)), "\n"});
}

GRAFT_INLINE std::string to_json(const extract_report& report) {
  const graph& part = report.model.main;
  const auto ports = [&](const std::vector<declaration>& listed) {
    json out = json::object();
    for (const declaration& port : listed) {
      json dims = port.type.dims ? json::array() : json();
      for (const dimension& dim : port.type.dims.value_or(std::vector<dimension>()))
        dims.push_back(dim.size ? json(*dim.size) : dim.name ? json(*dim.name) : json());
      detail::append_member(out, part.values.name(port.value), {{"dtype", to_string(port.type.type)}, {"shape", dims}});
    }
    return out;
  };
  return detail::one_line({{"output", report.output.string()},
                           {"inputs", ports(part.inputs)},
                           {"outputs", ports(part.outputs)},
                           {"nodes", part.nodes.size()},
                           {"assumes", detail::assumes(report.model)}});
}

}  // namespace graft::driver
