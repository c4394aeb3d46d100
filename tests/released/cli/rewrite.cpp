// The commands simplify and tile.
#include <graft/rewrite/tile.hpp>
#include <nlohmann/json.hpp>
#include "commands.hpp"
#include "tables.hpp"

namespace cli {
using namespace graft;

namespace {
weight_folding folding_of(const request& asked) {
  return asked.fold_weights == "auto"    ? weight_folding::unless_magnified
         : asked.fold_weights == "never" ? weight_folding::never
                                         : weight_folding::always;
}

/// Whether the default has kept a convolution from being folded into.
bool spares_weights(const model& simple) {
  const auto convolves = [](const node& op) { return op.type == "Conv" || op.type == "ConvTranspose"; };
  if (std::none_of(simple.main.nodes.begin(), simple.main.nodes.end(), convolves)) return false;
  const result<analysis> known = graft::infer(simple, rules());
  const std::vector<bool> magnified = known ? magnified_values(*known) : std::vector<bool>();
  return known && std::any_of(simple.main.nodes.begin(), simple.main.nodes.end(), [&](const node& op) {
           return convolves(op) && !op.outputs.empty() && op.outputs[0] != value_id::none &&
                  magnified[to_index(op.outputs[0])];
         });
}
}  // namespace

report simplify(const request& asked) {
  result<model> source = load(asked);
  if (!source) return source.error();
  std::map<std::string, std::array<std::size_t, 2>> counts;
  for (const node& op : source->main.nodes) ++counts[op.type][0];
  const std::size_t before = source->main.nodes.size();
  const result<model>& out = kept(graft::simplify(std::move(*source), rules(), simplifications(),
                                                  {.sizes = asked.sizes, .weights = folding_of(asked)}));
  if (const result<> saved = out ? save(*out, asked) : out.error(); !saved) return saved.error();
  if (folding_of(asked) == weight_folding::unless_magnified && spares_weights(*out))
    warn(
        {"nothing was folded into the weights that feed a Sigmoid or Exp output, which would magnify the change in "
         "rounding; --fold-weights=always folds there too"});
  for (const node& op : out->main.nodes) ++counts[op.type][1];
  std::string assumed;
  for (const auto& [key, text] : out->metadata)
    if (key == assumptions_key) assumed = text;
  json operators = json::object();
  std::vector<std::vector<std::string>> rows{{"operator", "before", "after"}};
  for (const auto& [type, count] : counts) {
    append_member(operators, type, {{"before", count[0]}, {"after", count[1]}});
    rows.push_back({type, std::to_string(count[0]), std::to_string(count[1])});
  }
  rows.push_back({"total", std::to_string(before), std::to_string(out->main.nodes.size())});
  if (asked.as_json)
    return to_text({{"output", asked.output},
                    {"nodes_before", before},
                    {"nodes_after", out->main.nodes.size()},
                    {"operators", operators},
                    {"assumes", assumed}});
  return concat({columns(rows), "wrote ", asked.output, assumed.empty() ? "" : ", which holds only where ",
                 printable(assumed), "\n"});
}

report tile(const request& asked) {
  const result<model>& source = kept(load(asked));
  const result<tiled>& out = kept(source ? graft::tile(*source, rules(), inferers(), simplifications(),
                                                       {asked.sizes, asked.max_memory, asked.tiles})
                                         : source.error());
  if (const result<> saved = out ? save(out->model, asked) : out.error(); !saved) return saved.error();
  json stretches = json::array();
  std::vector<std::vector<std::string>> rows;
  for (const tiled_stretch& part : out->stretches) {
    stretches.push_back({{"first", part.first}, {"last", part.last}, {"rows", part.rows}, {"columns", part.columns}});
    rows.push_back({concat({part.rows, "x", part.columns}), concat({"from ", part.first, " to ", part.last})});
  }
  const auto figures = [](const run_cost& cost) {
    return json{{"peak_bytes", cost.peak_bytes}, {"multiply_adds", cost.multiply_adds}};
  };
  if (asked.as_json)
    return to_text({{"output", asked.output},
                    {"before", figures(out->before)},
                    {"after", figures(out->after)},
                    {"stretches", stretches}});
  const auto row = [&](const char* title, std::int64_t run_cost::* figure) {
    return std::vector<std::string>{title, std::to_string(out->before.*figure), std::to_string(out->after.*figure)};
  };
  return concat({rows.empty() ? "nothing was tiled\n" : "tiles\n" + columns(rows), "cost\n",
                 columns({{"", "before", "after"},
                          row("peak bytes", &run_cost::peak_bytes),
                          row("multiply-adds", &run_cost::multiply_adds)}),
                 "wrote ", asked.output, "\n"});
}
}  // namespace cli
