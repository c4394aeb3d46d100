#include <graft/infer/infer.hpp>
#include "commands.hpp"
#include "tables.hpp"

namespace cli {
result<subject> analyse(const request& asked) {
  const result<graft::model>& source = kept(load(asked));
  if (!source) return source.error();
  const result<graft::analysis>& known = kept(graft::infer(*source, rules(), asked.sizes));
  if (!known) return known.error();
  warn(known->warnings());
  return subject{*source, *known};
}

result<graft::value_id> find_value(const graft::model& source, const std::string& name) {
  const graft::value_id found = source.main.values.find(name);
  if (found == graft::value_id::none)
    return graft::failure({"the model has no value ", graft::quote(name), "; 'graft infer --all' lists them"});
  return found;
}
}  // namespace cli
