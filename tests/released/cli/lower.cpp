#include <graft/lower/lower.hpp>
#include <nlohmann/json.hpp>
#include "commands.hpp"
#include "tables.hpp"

namespace cli {
report lower(const request& asked) {
  result<graft::model> source = load(asked);
  if (!source) return source.error();
  const std::size_t before = source->main.nodes.size();
  const graft::lowering_options options{asked.sizes, asked.keep_calls};
  const result<graft::lowered>& out =
      kept(asked.target == "ge" ? graft::lower(std::move(*source), rules(), lowerings(), options)
                                : graft::lower(std::move(*source), rules(), raisings(), options));
  if (!out) return out.error();
  warn(out->warnings);
  if (const result<> saved = save(out->model, asked); !saved) return saved.error();
  const std::size_t after = out->model.main.nodes.size();
  if (asked.as_json) return to_text({{"output", asked.output}, {"nodes_before", before}, {"nodes_after", after}});
  return graft::concat({"wrote ", asked.output, "; nodes: ", before, " before, ", after, " after", "\n"});
}
}  // namespace cli
