// Prints every built-in schema, with its contract, as JSON for compare.py.
#include <cstdio>
#include <graft/driver/builtin_toolchain.hpp>
#include <nlohmann/json.hpp>

using namespace graft;
using nlohmann::json;

namespace {
json described(const port& one) { return {{"name", one.name}, {"optional", one.optional}, {"variadic", one.variadic}}; }

json described(const attribute_spec& one) {
  const json value = one.kind == attribute_kind::string ? json(one.text) : json(one.number);
  return {{"name", one.name},
          {"kind", to_string(one.kind)},
          {"required", one.required},
          {"default", one.has_default ? value : json()}};
}

json described(const clause& one) {
  constexpr std::array subjects{"types", "input", "output", "attribute", "words"};
  json types = json::array();
  for (const dtype_info& row : dtypes)
    if (one.types.contains(row.type)) types.push_back(row.name);
  return {{"about", subjects.at(static_cast<std::size_t>(one.about))},
          {"names", one.names},
          {"types", types},
          {"kind", one.kind != attribute_kind::none ? json(to_string(one.kind)) : json()},
          {"first", one.opsets.first},
          {"last", one.opsets.last},
          {"needed", one.is_needed}};
}

/// A clause that waits for its types becomes one clause for each of them, and one about several names one for each.
std::vector<clause> spelled_out(std::span<const clause> all) {
  std::vector<clause> out;
  for (const clause& one : all) {
    if (one.about != clause::subject::types)
      (void)detail::any_word(one.names, [&](std::string_view name) {
        out.emplace_back(one).names = name;
        return false;
      });
    else if (!one.waits_for_types)
      out.push_back(one);
    for (const dtype_info& row : dtypes)
      if (one.waits_for_types && one.types.contains(row.type))
        out.push_back(clauses::takes(one.names, {row.type}).since(arrival_of(row.type).opset));
  }
  return out;
}

json listed(const auto& items) {
  json out = json::array();
  for (const auto& item : items) out.push_back(described(item));
  return out;
}
}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): the test then fails
  const driver::toolchain tools = driver::builtin_toolchain();
  json all = json::array();
  for (const inference_table::row op : tools.rules->rows()) {
    const schema& decl = *op.decl;
    const contract_table::row stated = tools.contracts->find(decl.domain, decl.name, decl.opsets.first);
    all.push_back({{"domain", decl.domain},
                   {"name", decl.name},
                   {"first", decl.opsets.first},
                   {"last", decl.opsets.last},
                   {"inputs", listed(decl.inputs)},
                   {"outputs", listed(decl.outputs)},
                   {"attributes", listed(decl.attributes)},
                   {"clauses", listed(spelled_out(stated ? stated.entry->all : std::span<const clause>()))}});
  }
  std::puts(all.dump().c_str());
}
