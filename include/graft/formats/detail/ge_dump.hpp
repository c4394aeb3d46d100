// GE dumps a graph as an ONNX model, for viewers: its types are `ge:Type`, and its descriptors are spread over
// attributes such as `output_desc_shape:0`. This puts them together again.
#pragma once

#include <graft/formats/detail/model_def.hpp>
#include <graft/formats/detail/text_form.hpp>
#include <graft/ir/ge_ports.hpp>

namespace graft::detail {

[[nodiscard]] inline bool is_ge_dump(const model& read) {
  return !read.main.nodes.empty() &&
         std::ranges::all_of(read.main.nodes, [](const node& op) { return op.type.starts_with("ge:"); });
}

class ge_dump_reader {
 public:
  explicit ge_dump_reader(const text_schema& ge_fields) : ge_fields_(ge_fields) {}

  /// Throws an `error`.
  [[nodiscard]] model read(const graph& dumped) const {
    model out{.dialect = dialect::ge, .ir_version = 0};
    out.main.name = dumped.name;
    for (const node& op : dumped.nodes) out.main.nodes.push_back(restored(op, dumped.values, out.main.values));
    connect_edges(out.main);
    return out;
  }

 private:
  [[nodiscard]] node restored(const node& dumped, const value_table& edges, value_table& values) const {
    node op{.type = dumped.type.substr(3), .name = dumped.name, .domain = std::string(ge_domain)};
    ge_details& ports = op.ge.ensure();
    const auto is_data_edge = [&](value_id id) { return !edges.name(id).ends_with(":-1"); };
    for (const value_id id : dumped.inputs) ports.edge_spelling.emplace_back(edges.name(id));
    const auto blank = std::make_shared<const descriptor>();
    ports.inputs.assign(to_index(std::ranges::count_if(dumped.inputs, is_data_edge)), blank);
    ports.outputs.assign(to_index(std::ranges::count_if(dumped.outputs, is_data_edge)), blank);
    for (std::size_t k = 0; k < ports.outputs.size(); ++k)
      op.outputs.push_back(values.add_unique(concat({op.name, ":", k})));

    descriptor held{.dims = std::vector<std::int64_t>()};
    for (const attribute& entry : dumped.attributes) {
      const std::string_view name = entry.name;
      if (name.starts_with("input_desc_"))
        describe_one(ports.inputs, name.substr(11), entry.value);
      else if (name.starts_with("output_desc_"))
        describe_one(ports.outputs, name.substr(12), entry.value);
      else if (name.starts_with("value_desc_"))
        describe(held, name.substr(11), entry.value);
      else if (!is_bookkeeping(name))
        op.attributes.push_back(entry);
    }
    settle_map(op.attributes);
    if (held.type != dtype::undefined) {
      const auto* bytes = dumped.attributes.get<std::string>("value_data");
      op.attributes.set("value", tensor{held.type, *held.dims, blob(bytes != nullptr ? *bytes : std::string())});
    }
    return op;
  }

  /// Fields of an operator that a compiler fills in.
  [[nodiscard]] static bool is_bookkeeping(std::string_view name) {
    constexpr auto names = std::to_array<std::string_view>({"dst_index", "dst_name", "id", "input_i", "input_name",
                                                            "is_input_const", "output_i", "src_index", "src_name",
                                                            "stream_id", "value_data", "workspace", "workspace_bytes"});
    return std::ranges::find(names, name) != names.end();
  }

  /// `key` is such as `shape:0`.
  void describe_one(std::vector<shared_descriptor>& ports, std::string_view key, const attribute_value& value) const {
    const ge_edge place(key);
    if (place.index && to_index(*place.index) < ports.size())
      describe(edit(ports[to_index(*place.index)]), place.source, value);
  }

  void describe(descriptor& port, std::string_view part, const attribute_value& value) const {
    const auto* text = value.get<std::string>();
    const auto* dims = value.get<std::vector<std::int64_t>>();
    const auto* number = value.get<std::int64_t>();
    if (part == "dtype" && text != nullptr && ge_fields_.find("DataType", *text) != nullptr)
      port.type = from_ge_stored(ge_fields_.find("DataType", *text)->number);
    if (part == "shape" && dims != nullptr) port.dims = *dims;
    if (part == "layout" && text != nullptr) port.layout = *text;
    if (part == "origin_layout" && text != nullptr) port.attributes.set(origin_format_attribute, *text);
    if (part == "origin_shape" && dims != nullptr) port.attributes.set(origin_dims_attribute, *dims);
    if (part == "attr_origin_shape_initialized" && number != nullptr)
      port.attributes.set(origin_known_attribute, *number != 0);
    if (part == "attr_graft_dims") port.attributes.set(dim_names_attribute, value);
  }

  const text_schema& ge_fields_;
};

}  // namespace graft::detail
