#include <nlohmann/json.hpp>
#include "commands.hpp"
#include "tables.hpp"

namespace cli {
report ops(const request& asked) {
  using namespace graft;
  std::vector<inference_table::row> all = rules().rows();
  std::sort(all.begin(), all.end(), [](const auto& a, const auto& b) {
    return std::tie(a.decl->domain, a.decl->name, a.decl->opsets.first) <
           std::tie(b.decl->domain, b.decl->name, b.decl->opsets.first);
  });
  json listed = json::array();
  std::vector<std::vector<std::string>> rows{{"domain", "operator", "opsets", "traits"}};
  for (const auto& [decl, entry] : all) {
    std::vector<std::string> traits;
    if (entry->rule != nullptr) traits.emplace_back("shape");
    if (entry->kernel != nullptr) traits.emplace_back("kernel");
    if (inferers().find(decl->domain, decl->name, decl->opsets.first).entry->inferer != nullptr)
      traits.emplace_back("slice");
    if (lowerings().find(decl->domain, decl->name, decl->opsets.first).entry->apply != nullptr)
      traits.emplace_back("to-ge");
    if (const auto raising = raisings().find(decl->domain, decl->name, decl->opsets.first);
        raising && raising.entry->apply != nullptr)
      traits.emplace_back("to-onnx");
    const std::string domain(decl->domain.empty() ? "ai.onnx" : decl->domain);
    rows.push_back({domain, std::string(decl->name), to_string(decl->opsets), join(traits, " ")});
    listed.push_back({{"domain", domain},
                      {"name", decl->name},
                      {"first_opset", decl->opsets.first},
                      {"last_opset", decl->opsets.last == opset_range::open ? json() : json(decl->opsets.last)},
                      {"traits", traits}});
  }
  return asked.as_json ? to_text({{"operators", listed}}) : columns(rows);
}
}  // namespace cli
