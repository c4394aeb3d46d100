#pragma once

#include <graft/driver/check.hpp>
#include <graft/driver/detail/output.hpp>

namespace graft::driver {

GRAFT_INLINE result<check_report> check(const toolchain& tools, const check_request& asked) {
  const result<model> source = asked.source.load();
  if (!source) return source.error();
  result<findings> found = graft::check(*source, *tools.rules, *tools.contracts, asked.sizes);
  if (!found) return found.error();
  return check_report{*std::move(found)};
}

GRAFT_INLINE std::string to_text(const check_report& report) {
  if (report.faults.empty()) return "the model is valid\n";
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
