#pragma once

#include <graft/driver/detail/output.hpp>
#include <graft/driver/ops.hpp>

namespace graft::driver {

namespace detail {
[[nodiscard]] inline std::vector<std::string> traits_of(const toolchain& tools, inference_table::row op) {
  const auto has = [&](const auto& pass, auto trait) {
    const auto row = pass->find(op.decl->domain, op.decl->name, op.decl->opsets.first);
    return row && row.entry->*trait != nullptr;
  };
  std::vector<std::string> out;
  if (op.entry->rule != nullptr) out.emplace_back("shape");
  if (op.entry->kernel != nullptr) out.emplace_back("kernel");
  const bool is_defined = op.entry->define != nullptr;
  if (is_defined) out.emplace_back("definition");
  if (is_defined || op.entry->reference != nullptr) out.emplace_back("reference");
  if (has(tools.inferers, &slicing_entry::inferer)) out.emplace_back("slice");
  if (has(tools.inferers, &slicing_entry::piece)) out.emplace_back("piece");
  if (has(tools.streams, &streaming_entry::rule)) out.emplace_back("stream");
  if (has(tools.paddings, &padding_entry::rule)) out.emplace_back("pad");
  if (is_defined || op.entry->work != nullptr) out.emplace_back("cost");
  if (op.decl->domain != ge::target::domain && has(tools.lowerings, &lowering_entry<ge::target>::apply))
    out.emplace_back("to-ge");
  if (op.decl->domain != onnx::target::domain && has(tools.raisings, &lowering_entry<onnx::target>::apply))
    out.emplace_back("to-onnx");
  return out;
}
}  // namespace detail

GRAFT_INLINE result<ops_report> ops(const toolchain& tools, const ops_request& /*asked*/) {
  // A replacement comes after what it replaces, and takes its place if both start at one opset.
  std::map<std::tuple<std::string_view, std::string_view, int>, inference_table::row> sorted;
  for (const inference_table::row op : tools.rules->rows())
    sorted[{op.decl->domain, op.decl->name, op.decl->opsets.first}] = op;
  ops_report report;
  for (const auto& [key, op] : sorted)
    report.operators.push_back({std::string(op.decl->domain.empty() ? "ai.onnx" : op.decl->domain),
                                std::string(op.decl->name), op.decl->opsets, detail::traits_of(tools, op)});
  return report;
}

GRAFT_INLINE std::string to_text(const ops_report& report) {
  detail::text_rows rows{{"domain", "operator", "opsets", "traits"}};
  for (const ops_report::entry& op : report.operators)
    rows.push_back({op.domain, op.name, to_string(op.opsets), join(op.traits, " ")});
  return detail::columns(rows);
}

GRAFT_INLINE std::string to_json(const ops_report& report) {
  json listed = json::array();
  for (const ops_report::entry& op : report.operators)
    listed.push_back({{"domain", op.domain},
                      {"name", op.name},
                      {"first_opset", op.opsets.first},
                      {"last_opset", op.opsets.last == opset_range::open ? json() : json(op.opsets.last)},
                      {"traits", op.traits}});
  return detail::one_line({{"operators", listed}});
}

}  // namespace graft::driver
