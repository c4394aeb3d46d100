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
                   {"clauses", listed(stated ? stated.entry->all : std::span<const clause>())}});
  }
  std::puts(all.dump().c_str());
}
