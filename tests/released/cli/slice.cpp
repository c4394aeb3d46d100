#include <graft/expr/parse.hpp>
#include <graft/slice/slice.hpp>
#include <nlohmann/json.hpp>
#include "commands.hpp"
#include "tables.hpp"

namespace cli {
namespace {
using namespace graft;

/// A name that the model does not have is a position, which may be 0.
result<range> parse_range(const std::string& text, expr extent, arena& symbols, const bindings& sizes) {
  const std::size_t colon = text.find(':');
  const auto end_at = [&](std::string_view part, expr otherwise) {
    const auto lookup = [&](std::string_view name) {
      return sizes.contains(name) ? expr(sizes.find(name)->second) : symbols.symbol(name, {0, int64_max});
    };
    return part.empty() ? otherwise : parse_expr(part, lookup);
  };
  const result<expr> begin = end_at(std::string_view(text).substr(0, colon), 0),
                     end = end_at(std::string_view(text).substr(colon + 1), extent);
  if (!begin || !end) return failure({"in the range ", quote(text), ": ", (begin ? end : begin).error().message});
  return range{*begin, *end};
}

report list_axes(const subject& model, const request& asked) {
  const graph& main = model.source.main;
  const auto named = [&](const node& op) {
    return op.name == asked.node ||
           (op.name.empty() && !op.outputs.empty() && main.values.name(op.outputs[0]) == asked.node);
  };
  const auto op = std::find_if(main.nodes.begin(), main.nodes.end(), named);
  if (op == main.nodes.end()) return failure({"the model has no node ", quote(asked.node)});
  json axes = json::array();
  std::vector<std::vector<std::string>> rows{{"kind", "inputs", "outputs", "pieces"}};
  for (const axis_description& along : axes_of(model.known, inferers(), *op)) {
    json entry{{"kind", along.kind.name},
               {"inputs", json::array()},
               {"outputs", json::array()},
               {"pieces", to_string(along.kind.pieces)}};
    const auto list = [&](const char* side, const std::vector<cut>& cuts, const value_list& values) {
      std::vector<std::string> names;
      for (const cut at : cuts) {
        entry[side].push_back({{"port", at.port}, {"dim", at.dim}});
        names.push_back(concat({main.values.name(values[at.port]), "[", at.dim, "]"}));
      }
      return join(names);
    };
    rows.push_back({std::string(along.kind.name), list("inputs", along.inputs, op->inputs),
                    list("outputs", along.outputs, op->outputs), std::string(to_string(along.kind.pieces))});
    axes.push_back(std::move(entry));
  }
  if (asked.as_json) return to_text({{"axes", axes}});
  return describe(main, *op) + (axes.empty() ? " has no axis along which it can be cut\n" : "\n" + columns(rows));
}
}  // namespace

report slice(const request& asked) {
  const result<subject> model = analyse(asked);
  if (!model) return model.error();
  if (!asked.node.empty()) return list_axes(*model, asked);
  const result<value_id> value = find_value(model->source, asked.value);
  if (!value) return value.error();
  const fact& target = model->known[*value];
  const std::int64_t rank = to_signed(target.dims.size()), axis = *asked.axis < 0 ? *asked.axis + rank : *asked.axis;
  if (axis < 0 || axis >= rank)
    return failure({quote(asked.value), " is ", target, ", which has no axis ", *asked.axis});
  region wanted = whole(target.dims);
  const result<range> part =
      parse_range(asked.range, target.dims[to_index(axis)], model->known.space().symbols, asked.sizes.sizes);
  if (!part) return part.error();
  wanted[to_index(axis)] = *part;
  const result<needs> needed = graft::slice(model->known, inferers(), *value, wanted);
  if (!needed) return needed.error();
  json inputs = json::object();
  std::vector<std::vector<std::string>> rows;
  for (const declaration& input : model->source.main.inputs) {
    const std::optional<region> box = (*needed)[input.value];
    const bool ranked = model->known[input.value].ranked;
    json ranges = !box ? json() : ranked ? json::array() : json("all");
    for (const range dim : box.value_or(region()))
      ranges.push_back(json::array({to_json(dim.begin), to_json(dim.end)}));
    append_member(inputs, model->source.main.values.name(input.value), std::move(ranges));
    rows.push_back({std::string(model->source.main.values.name(input.value)), !box     ? "not needed"
                                                                              : ranked ? to_string(*box)
                                                                                       : "all"});
  }
  return asked.as_json ? to_text({{"inputs", inputs}})
                       : concat({printable(asked.value), wanted, " needs\n", columns(rows)});
}
}  // namespace cli
