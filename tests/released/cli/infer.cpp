#include <graft/infer/annotate.hpp>
#include <graft/infer/explain.hpp>
#include <graft/ir/ge.hpp>
#include <nlohmann/json.hpp>
#include "commands.hpp"

namespace cli {
namespace {
using namespace graft;

std::vector<value_id> node_outputs(const analysis& known) {
  std::vector<value_id> out;
  for (const node_id id : known.order()) {
    const node& op = known.source().main.nodes[to_index(id)];
    if (!is_ge_input(op) && !is_ge_output(op))
      std::copy_if(op.outputs.begin(), op.outputs.end(), std::back_inserter(out),
                   [](value_id value) { return value != value_id::none; });
  }
  return out;
}

std::vector<value_id> values_of(const std::vector<declaration>& ports) {
  std::vector<value_id> out(ports.size());
  std::transform(ports.begin(), ports.end(), out.begin(), [](const declaration& port) { return port.value; });
  return out;
}

bool has_integers(const fact& known) {
  return known.has_value && std::all_of(known.value.begin(), known.value.end(),
                                        [](element item) { return origin_of(item.integer()) != symbol_origin::lost; });
}

json describe_fact(const fact& known) {
  const bool is_tensor = known.kind == value_kind::tensor || known.kind == value_kind::unknown;
  json out{{"dtype", is_tensor && known.type != dtype::undefined ? json(to_string(known.type)) : json()},
           {"shape", known.ranked ? json::array() : json()}};
  for (const expr dim : known.dims) out["shape"].push_back(to_json(dim));
  if (has_integers(known)) {
    json& value = out["value"] = json::array();
    for (const element item : known.value) value.push_back(to_json(item.integer()));
  }
  if (!is_tensor) {
    out["kind"] = to_string(known.kind);
    out["length"] = to_json(known.length);
    for (const fact& item : known.items) out["items"].push_back(describe_fact(item));
  }
  if (known.trusted) out["trusted"] = true;
  return out;
}

std::string as_json(const analysis& known, const std::string& why) {
  const graph& main = known.source().main;
  json values = json::object(), guards = json::array(), guard_nodes = json::array();
  std::vector<value_id> listed = values_of(main.inputs);
  for (const value_id id : node_outputs(known)) listed.push_back(id);
  values.get_ref<json::object_t&>().reserve(listed.size());
  for (const value_id id : listed) append_member(values, main.values.name(id), describe_fact(known[id]));
  for (const guard& needed : known.guards()) {
    guards.push_back(to_python(needed.holds));
    guard_nodes.push_back(needed.node);
  }
  json out{{"values", nullptr},
           {"guards", guards},
           {"guard_nodes", guard_nodes},
           {"warnings", known.warnings()},
           {"why", why.empty() ? json() : json(why)}};
  out["values"] = std::move(values);
  return to_text(out);
}

std::string section(const analysis& known, const char* title, const std::vector<value_id>& values, bool everything) {
  constexpr std::size_t most_rows = 24, most_elements = 8;
  std::vector<std::vector<std::string>> rows;
  for (const value_id id : std::span(values).first(everything ? values.size() : std::min(values.size(), most_rows))) {
    const fact& about = known[id];
    const std::string text = to_string(about);
    const std::size_t bracket = about.items.empty() ? std::min(text.find('['), text.size()) : text.find(' ');
    std::vector<std::string>& row = rows.emplace_back(std::vector<std::string>{
        std::string(known.source().main.values.name(id)), text.substr(0, bracket), text.substr(bracket)});
    if (has_integers(about) && about.value.size() <= most_elements) {
      expr_list elements;
      for (const element item : about.value) elements.push_back(item.integer());
      row.back() += about.dims.empty() ? " = " + join(elements) : " = [" + join(elements) + "]";
    }
    if (about.trusted) row.back() += " (on trust)";
  }
  return rows.empty() ? ""
                      : concat({title, "\n", columns(rows),
                                rows.size() < values.size()
                                    ? concat({"  and ", values.size() - rows.size(), " more; --all lists them\n"})
                                    : ""});
}

std::string as_text(const analysis& known, bool everything) {
  const graph& main = known.source().main;
  std::string out = section(known, "inputs", values_of(main.inputs), everything) +
                    section(known, "values", everything ? node_outputs(known) : std::vector<value_id>(), true) +
                    section(known, "outputs", values_of(main.outputs), everything);
  std::vector<std::vector<std::string>> guards;
  for (const guard& needed : known.guards()) guards.push_back({to_string(needed.holds), needed.node});
  if (!guards.empty()) out += "guards\n" + columns(guards);
  const coverage& tally = known.coverage();
  out += concat({tally.computed - tally.vague.size(), " of ", tally.computed, " values known exactly"});
  if (tally.trusted > 0) out += concat({"; ", tally.trusted, " rest on stored shapes"});
  return out + (tally.vague.empty() ? "\n" : "\n" + explain(known, tally.vague[0]) + "\n");
}
}  // namespace

report infer(const request& asked) {
  const result<subject> found = analyse(asked);
  if (!found) return found.error();
  std::string why;
  if (!asked.why.empty()) {
    const result<value_id> value = find_value(found->source, asked.why);
    if (!value) return value.error();
    why = explain(found->known, *value);
  }
  if (!asked.output.empty())
    if (const result<> saved = save(annotated(found->known), asked, &found->known); !saved) return saved.error();
  if (asked.as_json) return as_json(found->known, why);
  return why.empty() ? as_text(found->known, asked.all) : why + "\n";
}
}  // namespace cli
