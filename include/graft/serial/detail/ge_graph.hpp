// GE's GraphDef and OpDef. GE names only operators: a value is `node:index`, unless its descriptor gives it a name.
#pragma once

#include <graft/ir/ge.hpp>
#include <graft/serial/detail/ge_encodings.hpp>
#include <unordered_map>

namespace graft::detail {

namespace graph_field {
enum : std::uint32_t { name = 1, input = 4, output = 5, op = 6, attributes = 11 };
}
namespace op_field {
enum : std::uint32_t {
  name = 1,
  type = 2,
  input = 5,
  attributes = 10,
  input_descriptor = 33,
  output_descriptor = 34,
  subgraph = 35
};
}

/// An entry of `OpDef.input`. A negative index is a control edge; no index, an unconnected port.
struct ge_edge {
  std::string_view source;
  std::optional<std::int64_t> index;

  explicit ge_edge(std::string_view text) : source(text.substr(0, text.rfind(':'))) {
    if (source.size() == text.size()) return;
    std::from_chars(text.data() + source.size() + 1, text.data() + text.size(), index.emplace(0));
  }
};

/// Edges as graft writes them: one for each port, then the control edges.
[[nodiscard]] inline std::vector<std::string> canonical_edges(const std::vector<std::string>& spelled) {
  std::vector<std::string> ports, controls;
  for (const std::string& text : spelled) {
    const ge_edge edge(text);
    (edge.index && *edge.index < 0 ? controls : ports)
        .push_back(edge.index ? concat({edge.source, ":", std::max<std::int64_t>(*edge.index, -1)}) : "");
  }
  ports.insert(ports.end(), controls.begin(), controls.end());
  return ports;
}

inline void write_ge_node(wire_writer& out, const graph& owner, const node& op, const std::vector<std::string>& edge_of,
                          ge_encodings& encodings) {
  if (!op.ge) throw failure(error_kind::file, {describe(owner, op), " is not a GE operator; lower the model first"});
  out.text_if_any(op_field::name, op.name);
  out.text_if_any(op_field::type, op.type);
  boost::container::small_vector<std::string_view, 8> edges;
  for (const value_id input : op.inputs) {
    edges.push_back(input == value_id::none ? std::string_view() : edge_of[to_index(input)]);
    if (input != value_id::none && edges.back().empty())
      throw failure(error_kind::file,
                    {describe(owner, op), " reads ", quote(owner.values.name(input)), ", which no operator defines"});
  }
  std::vector<std::string> controls;
  controls.reserve(op.ge->control_inputs.size());
  for (const std::string& name : op.ge->control_inputs) edges.emplace_back(controls.emplace_back(name + ":-1"));
  if (const std::vector<std::string>& spelled = op.ge->edge_spelling;
      !spelled.empty() && std::ranges::equal(canonical_edges(spelled), edges))
    edges.assign(spelled.begin(), spelled.end());
  for (const std::string_view edge : edges) out.text(op_field::input, edge);
  encodings.write_attributes(out, op_field::attributes, op.attributes);
  out.raw(op.rest);
  static const descriptor blank;
  const auto port_at = [](const std::vector<shared_descriptor>& ports, std::size_t k) -> const descriptor& {
    return k < ports.size() ? *ports[k] : blank;
  };
  for (std::size_t k = 0; k < std::max(op.inputs.size(), op.ge->inputs.size()); ++k)
    encodings.write_port(out, op_field::input_descriptor, port_at(op.ge->inputs, k));
  for (std::size_t k = 0; k < std::max(op.outputs.size(), op.ge->outputs.size()); ++k) {
    const value_id id = k < op.outputs.size() ? op.outputs[k] : value_id::none;
    const bool has_own_name = id != value_id::none && owner.values.name(id) != edge_of[to_index(id)];
    encodings.write_port(out, op_field::output_descriptor, port_at(op.ge->outputs, k),
                         has_own_name ? owner.values.name(id) : std::string_view());
  }
  for (const std::string& name : op.ge->subgraphs) out.text(op_field::subgraph, name);
}

inline void write_ge_graph(wire_writer& out, std::uint32_t field, const graph& source) {
  std::vector<std::string> edge_of(source.values.size());
  for (const node& op : source.nodes)
    for (std::size_t k = 0; k < op.outputs.size(); ++k)
      if (op.outputs[k] != value_id::none) edge_of[to_index(op.outputs[k])] = concat({op.name, ":", k});
  out.message(field, [&] {
    out.text_if_any(graph_field::name, source.name);
    for (const std::string& edge : source.listed_inputs) out.text(graph_field::input, edge);
    for (const std::string& edge : source.listed_outputs) out.text(graph_field::output, edge);
    ge_encodings encodings;
    out.messages(graph_field::op, source.nodes,
                 [&](const node& op) { write_ge_node(out, source, op, edge_of, encodings); });
    write_attribute_map(out, graph_field::attributes, source.attributes);
    out.raw(source.rest);
  });
}

[[nodiscard]] inline node read_ge_node(wire_reader in, value_table& values) {
  node op{.type = {}, .domain = std::string(ge_domain)};
  ge_details& details = op.ge.ensure();
  std::vector<descriptor> outputs;
  while (in.next()) {
    switch (in.field()) {
      case op_field::name: op.name = in.text(); break;
      case op_field::type: op.type = in.text(); break;
      case op_field::input: details.edge_spelling.emplace_back(in.text()); break;
      case op_field::attributes: read_attribute_entry(in.nested(), op.attributes); break;
      case op_field::input_descriptor: edit(details.inputs.emplace_back()) = read_descriptor(in.message()); break;
      case op_field::output_descriptor: outputs.push_back(read_descriptor(in.message())); break;
      case op_field::subgraph: details.subgraphs.emplace_back(in.text()); break;
      default: op.rest += in.skip();
    }
  }
  settle_map(op.attributes);
  for (descriptor& port : outputs) {
    const auto* name = port.attributes.get<std::string>(value_name_attribute);
    op.outputs.push_back(values.add_unique(name != nullptr ? *name : concat({op.name, ":", op.outputs.size()})));
    if (name != nullptr) port.attributes.remove(value_name_attribute);
    edit(details.outputs.emplace_back()) = std::move(port);
  }
  return op;
}

inline void connect_edges(graph& target) {
  std::unordered_map<std::string_view, const node*> by_name;
  for (const node& op : target.nodes) by_name[op.name] = &op;
  const auto value_at = [&](const std::string& text) {
    const ge_edge edge(text);
    const auto found = by_name.find(edge.source);
    if (edge.index && (found == by_name.end() || *edge.index >= to_signed(found->second->outputs.size())))
      throw failure(error_kind::file,
                    {"graph ", quote(target.name), " has an edge from ", quote(text), ", which does not exist"});
    return edge.index >= 0 ? found->second->outputs[to_index(*edge.index)] : value_id::none;
  };
  for (node& op : target.nodes) {
    for (const std::string& text : op.ge->edge_spelling) {
      const value_id value = value_at(text);
      if (const ge_edge edge(text); edge.index && *edge.index < 0)
        op.ge->control_inputs.emplace_back(edge.source);
      else
        op.inputs.push_back(value);
    }
    if (canonical_edges(op.ge->edge_spelling) == op.ge->edge_spelling) op.ge->edge_spelling.clear();
  }
  declare_ge_boundary(target);
  if (!target.outputs.empty()) return;
  for (const std::string& text : target.listed_outputs)
    if (const value_id value = value_at(text); value != value_id::none) target.outputs.push_back({value});
}

[[nodiscard]] inline graph read_ge_graph(wire_reader in) {
  graph out;
  while (in.next()) {
    switch (in.field()) {
      case graph_field::name: out.name = in.text(); break;
      case graph_field::input: out.listed_inputs.emplace_back(in.text()); break;
      case graph_field::output: out.listed_outputs.emplace_back(in.text()); break;
      case graph_field::op: out.nodes.push_back(read_ge_node(in.message(), out.values)); break;
      case graph_field::attributes: read_attribute_entry(in.nested(), out.attributes); break;
      default: out.rest += in.skip();
    }
  }
  settle_map(out.attributes);
  connect_edges(out);
  return out;
}

}  // namespace graft::detail
