#pragma once

#include <graft/define/define.hpp>
#include <graft/define/formulas.hpp>
#include <graft/define/print.hpp>
#include <graft/driver/axes.hpp>
#include <graft/driver/detail/output.hpp>
#include <graft/slice/slice.hpp>

namespace graft::driver {

namespace detail {

inline result<axes_report> with_definitions(axes_report report) {
  constexpr std::size_t most_outputs = 64;
  const analysis& known = report.subject.known();
  const node& op = *report.node;
  const auto name = [&](value_id id) { return id != value_id::none ? printable(report.subject.name(id)) : ""; };
  std::vector<std::string> inputs;
  for (const value_id input : op.inputs) inputs.push_back(name(input));
  index_formulas formulas(known);
  for (std::size_t port = 0; port < std::min(op.outputs.size(), most_outputs); ++port) {
    if (op.outputs[port] == value_id::none) continue;
    const result<defined_tensor> defined = definition_of(known, op, port);
    if (!defined && defined.error().kind == error_kind::rule) return defined.error();
    if (defined) report.definitions.push_back(to_string(*defined, name(op.outputs[port]), inputs));
    if (const defined_tensor* formula = formulas.of(op.outputs[port]))
      report.formulas.push_back(to_string(*formula, name(op.outputs[port])));
  }
  return report;
}

}  // namespace detail

GRAFT_INLINE result<axes_report> axes(const toolchain& tools, const axes_request& asked) {
  const result<analysed_model> subject = analyse(asked.source, *tools.rules, asked.sizes);
  if (!subject) return subject.error();
  const analysis& known = subject->known();
  for (const node& op : subject->model().main.nodes)
    if (node_name(subject->model().main, op) == asked.node)
      return detail::with_definitions({*subject, &op, axes_of(known, *tools.inferers, op), known.warnings()});
  return failure(error_kind::request, {"the model has no node ", quote(asked.node)});
}

GRAFT_INLINE std::string to_text(const axes_report& report) {
  const auto list = [&](const std::vector<cut>& cuts, const value_list& values) {
    std::vector<std::string> names;
    names.reserve(cuts.size());
    for (const cut at : cuts) names.push_back(concat({report.subject.name(values[at.port]), "[", at.dim, "]"}));
    return join(names);
  };
  detail::text_rows rows{{"kind", "inputs", "outputs", "pieces"}};
  for (const axis_description& along : report.axes) {
    std::vector<cut> inputs = along.inputs;
    inputs.insert(inputs.end(), along.beside.begin(), along.beside.end());
    std::string pieces(to_string(along.kind.pieces));
    for (const std::size_t port : along.once)
      pieces += concat({", then ", report.subject.name(report.node->inputs[port])});
    rows.push_back({std::string(along.kind.name), list(inputs, report.node->inputs),
                    list(along.outputs, report.node->outputs), pieces});
  }
  std::string out = describe(report.subject.model().main, *report.node) + "\n";
  for (const std::string& line : report.definitions) out += line + "\n";
  for (const std::string& line : report.formulas) out += "It depends on no data: " + line + "\n";
  return out + (report.axes.empty() ? "It has no axis along which it can be cut.\n" : detail::columns(rows));
}

GRAFT_INLINE std::string to_json(const axes_report& report) {
  const auto list = [](const std::vector<cut>& cuts) {
    json out = json::array();
    for (const cut at : cuts) out.push_back({{"port", at.port}, {"dim", at.dim}});
    return out;
  };
  json listed = json::array();
  for (const axis_description& along : report.axes)
    listed.push_back({{"kind", along.kind.name},
                      {"inputs", list(along.inputs)},
                      {"outputs", list(along.outputs)},
                      {"pieces", to_string(along.kind.pieces)},
                      {"beside", list(along.beside)},
                      {"once", along.once}});
  return detail::one_line({{"axes", listed}, {"definitions", report.definitions}, {"formulas", report.formulas}});
}

}  // namespace graft::driver
