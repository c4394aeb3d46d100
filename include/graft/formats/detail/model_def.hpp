// GE's ModelDef, which `.air` and `.om` files share.
#pragma once

#include <graft/serial/attributes.hpp>

namespace graft::detail {

namespace air_field {
enum : std::uint32_t { name = 1, graph = 7, attributes = 11 };
}

template <std::invocable<node&> Visit> void for_each_ge_node(model& target, Visit visit) {
  for (node& op : target.main.nodes) visit(op);
  for (graph& part : target.subgraphs)
    for (node& op : part.nodes) visit(op);
}

[[nodiscard]] inline const tensor* const_value(const node& op) {
  return op.type == "Const" || op.type == "Constant" ? op.attributes.get<tensor>("value") : nullptr;
}

/// A Const with `location` and `length` has its data in a file of its own.
inline void attach_weight_file(node& op, const std::shared_ptr<const tensor_source>& source) {
  const auto* location = op.attributes.get<std::string>("location");
  const auto* length = op.attributes.get<std::int64_t>("length");
  if (const_value(op) == nullptr || location == nullptr || length == nullptr) return;
  tensor data = *const_value(op);
  data.storage = tensor_storage::external;
  data.external = {{"location", *location}, {"length", std::to_string(*length)}};
  data.source = source;
  op.attributes.set("value", std::move(data));
  op.attributes.remove("location");
  op.attributes.remove("length");
}

[[nodiscard]] inline model read_model_def(wire_reader in) {
  model out{.dialect = dialect::ge, .ir_version = 0};
  bool has_graph = false;
  while (in.next()) {
    if (in.field() == air_field::name)
      out.name = in.text();
    else if (in.field() == air_field::graph)
      (std::exchange(has_graph, true) ? out.subgraphs.emplace_back() : out.main) = read_ge_graph(in.message());
    else if (in.field() == air_field::attributes)
      read_attribute_entry(in.nested(), out.attributes);
    else
      out.rest += in.skip();
  }
  if (!has_graph) in.fail({"the file ends without a graph"});
  settle_map(out.attributes);
  return out;
}

}  // namespace graft::detail
