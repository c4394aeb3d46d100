#pragma once

#include <graft/driver/check.hpp>
#include <graft/driver/detail/output.hpp>
#include <graft/ir/splice.hpp>
#include <graft/rewrite/pieces.hpp>
#include <graft/slice/independent.hpp>

namespace graft::driver {

namespace detail {
inline result<> find_mixed_rows(const toolchain& tools, model source, const check_request& asked, findings& found) {
  if (result<> inlined = inline_functions(source); !inlined) return inlined;
  // A branch that the sizes or the constants decide has to stand in the main graph.
  if (std::ranges::any_of(source.main.nodes, [](const node& op) { return has_subgraphs(op); }))
    if (result<model> plain =
            graft::simplify(source, *tools.rules, tools.rewrites, {.sizes = asked.sizes, .checks = checking::none}))
      source = std::move(*plain);
  const result<analysis> known = graft::infer(source, *tools.rules, asked.sizes);
  if (!known) return known.error();
  const result<std::vector<value_dim>> named = graft::detail::dims_named(*known, asked.independent);
  if (!named) return named.error();
  const expr rows = (*known)[named->front().value].dims[named->front().dim];
  if (symbol_name(simplified(rows)).empty())
    return failure(error_kind::request,
                   {"the dim ", quote(asked.independent), " is ", simplified(rows), ", so it has no rows to follow"});
  for (const node_id id : nodes_that_mix(*known, *tools.inferers, simplified(rows)))
    found.faults.emplace_back(
        failure_at(source.main, source.main.nodes[to_index(id)],
                   {" may let the rows of ", printable(asked.independent), " affect each other"}));
  return {};
}
}  // namespace detail

GRAFT_INLINE result<check_report> check(const toolchain& tools, const check_request& asked) {
  const result<model> source = asked.source.load();
  if (!source) return source.error();
  result<findings> found = graft::check(*source, *tools.rules, *tools.contracts, asked.sizes);
  if (!found) return found.error();
  if (!asked.independent.empty() && found->faults.empty())
    if (const result<> followed = detail::find_mixed_rows(tools, *source, asked, *found); !followed)
      return followed.error();
  return check_report{*std::move(found), asked.independent};
}

GRAFT_INLINE std::string to_text(const check_report& report) {
  if (report.faults.empty() && report.independent.empty()) return "the model is valid\n";
  if (report.faults.empty())
    return concat(
        {"the model is valid, and the rows of ", printable(report.independent), " do not affect each other\n"});
  std::string out;
  for (const error& fault : report.faults) out += fault.message + "\n";
  std::vector<std::string> sizes;
  for (const auto& [name, size] : report.nearest.value_or(bindings()))
    sizes.push_back(concat({printable(name), "=", size}));
  if (report.nearest) out += concat({"the nearest sizes that work are ", join(sizes, ","), "\n"});
  return concat({out, report.faults.size(), report.faults.size() == 1 ? " fault\n" : " faults\n"});
}

GRAFT_INLINE std::string to_json(const check_report& report) {
  json faults = json::array(), nearest;
  for (const finding& fault : report.faults)
    faults.push_back({{"node", fault.node.empty() ? json() : json(fault.node)},
                      {"message", fault.message},
                      {"topic", to_string(fault.topic)}});
  for (const auto& [name, size] : report.nearest.value_or(bindings())) nearest[name] = size;
  return detail::one_line(
      {{"valid", report.faults.empty()}, {"faults", faults}, {"nearest", nearest}, {"warnings", report.warnings}});
}

}  // namespace graft::driver
