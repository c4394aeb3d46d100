#include <cstdio>
#include <nlohmann/json.hpp>
#include "commands.hpp"

namespace cli {
void warn(const std::vector<std::string>& messages) {
  constexpr std::size_t most_shown = 20;
  for (std::size_t k = 0; k < std::min(messages.size(), most_shown + 1); ++k)
    (void)std::fputs(
        graft::concat({"graft: warning: ",
                       k < most_shown ? messages[k] : graft::concat({"and ", messages.size() - k, " more"}), "\n"})
            .c_str(),
        stderr);
}

std::string to_text(const json& document) {
  return document.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

void append_member(json& object, std::string_view key, json value) {
  object.get_ref<json::object_t&>().emplace_back(key, std::move(value));
}

json to_json(graft::expr formula) {
  return formula.is_constant() ? json(formula.offset()) : formula.known() ? json(to_python(formula)) : json();
}

std::string columns(const std::vector<std::vector<std::string>>& rows) {
  constexpr std::size_t widest = 48;  // one long cell must not push a whole column off the screen
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t k = 0; k < row.size(); ++k)
      if (row[k].size() <= widest) widths[k] = std::max(widths[k], row[k].size());
  }
  std::string out;
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k)
      out.append("  ").append(graft::printable(row[k])).append(widths[k] - std::min(widths[k], row[k].size()), ' ');
    out.erase(out.find_last_not_of(' ') + 1).append("\n");
  }
  return out;
}
}  // namespace cli
