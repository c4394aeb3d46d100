#include "commands.hpp"
#include "tables.hpp"
#include <graft/infer/infer.hpp>

namespace cli {
result<subject> analyse(const request& asked, bool keep_subgraphs) {
  // They live until the process ends, which is quicker than taking them apart.
  static const result<graft::model>* source = nullptr;
  static const result<graft::analysis>* known = nullptr;
  source = new result<graft::model>(load(asked));
  if (!*source) return source->error();
  graft::inference_options options = asked.sizes;
  options.keep_subgraphs = keep_subgraphs;
  known = new result<graft::analysis>(graft::infer(**source, rules(), options));
  if (!*known) return known->error();
  constexpr std::size_t most_shown = 20;
  const std::vector<std::string>& warnings = (*known)->warnings();
  for (std::size_t k = 0; k < std::min(warnings.size(), most_shown); ++k) warn(warnings[k]);
  if (warnings.size() > most_shown) warn(graft::concat({"and ", warnings.size() - most_shown, " more"}));
  return subject{**source, **known};
}

result<graft::value_id> find_value(const graft::model& source, const std::string& name) {
  const graft::value_id found = source.main.values.find(name);
  if (found == graft::value_id::none) return graft::failure({"the model has no value ", graft::quote(name), "; 'graft infer --all' lists them"});
  return found;
}
}  // namespace cli
