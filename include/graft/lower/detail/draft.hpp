// The graphs of a lowered model while they grow. Terms are numbered across all of them and named late, so that the one
// which turns out to be a node's output can take that output's name.
#pragma once

#include <deque>
#include <graft/infer/annotate.hpp>
#include <graft/ir/ge.hpp>
#include <graft/ir/ge_ports.hpp>
#include <graft/lower/builder.hpp>
#include <graft/lower/detail/port_names.hpp>

namespace graft::detail {

class name_pool {
 public:
  void reserve(std::string_view name) { taken_[name]; }
  void make_room(std::size_t count) { taken_.reserve(count); }
  [[nodiscard]] std::string unique(const std::string& wanted) {
    return std::string(taken_.name(taken_.add_unique(wanted)));
  }

 private:
  value_table taken_;
};

/// Its nodes hold terms in place of value ids.
struct draft {
  std::vector<node> nodes{};
  std::vector<initializer> weights{};
  terms inputs{};
};

[[nodiscard]] constexpr value_id as_id(term value) { return static_cast<value_id>(value); }
[[nodiscard]] constexpr term as_term(value_id id) { return static_cast<term>(id); }

/// What a graph is to its model. The result of a loop's test is no output of the loop.
enum class graph_role : std::uint8_t { main, subgraph, loop_test };

class drafts {
 public:
  explicit drafts(bool ge) : ge_(ge) {}

  name_pool value_names, node_names;
  draft* current = nullptr;

  [[nodiscard]] const fact& about(term value) const {
    return value == term::none ? absent : values_[static_cast<std::size_t>(value)].known;
  }
  void learn(term value, const fact& known) { values_[static_cast<std::size_t>(value)].known = known; }
  /// `usual` holds at the sizes that a report covers. A descriptor shows its formulas, which nothing computes with.
  void describe_as(term value, const fact& usual) { values_[static_cast<std::size_t>(value)].usual = &usual; }
  [[nodiscard]] bool is_named(term value) const { return !values_[static_cast<std::size_t>(value)].name.empty(); }
  void name(term value, std::string text) { values_[static_cast<std::size_t>(value)].name = std::move(text); }
  [[nodiscard]] std::size_t term_count() const { return values_.size(); }

  term make(const fact& known) {
    values_.push_back({known, {}});
    return static_cast<term>(values_.size() - 1);
  }

  node& append(std::string_view domain, std::string_view type, const terms& inputs, const terms& outputs,
               attribute_list attributes) {
    node& op =
        current->nodes.emplace_back(node{std::string(type), {}, {}, std::move(attributes), {}, std::string(domain)});
    for (const term value : inputs) op.inputs.push_back(as_id(value));
    for (const term value : outputs) op.outputs.push_back(as_id(value));
    return op;
  }

  term constant(workspace& space, tensor data) {
    if (ge_ || data.ge)
      data = {data.type,
              data.dims,
              data.data,
              data.strings,
              data.source ? tensor_storage::external : tensor_storage::raw,
              data.external,
              data.source};
    const term value = make(space.constant_of(tensors_.emplace_back(data)));
    if (ge_)
      name_ports(append(ge_domain, "Const", {}, {value}, {{"value", std::move(data)}}), constant_ports);
    else
      current->weights.push_back({as_id(value), std::move(data)});
    return value;
  }

  /// `parent_port` is set for a subgraph.
  term input(const fact& known, const std::string& text, std::optional<std::int64_t> parent_port) {
    const term value = current->inputs.emplace_back(make(known));
    name(value, text);
    if (!ge_) return value;
    node& op = append(ge_domain, "Data", {term::none}, {value}, {{"index", to_signed(current->inputs.size() - 1)}});
    op.name = node_names.unique(text);
    name_ports(op, data_ports);
    if (parent_port) op.attributes.set(parent_index_attribute, *parent_port);
    return value;
  }

  [[nodiscard]] graph finish(draft done, const std::string& title, const terms& results, graph_role role) {
    const bool nested = role != graph_role::main;
    graph out{.name = title, .nodes = std::move(done.nodes), .initializers = std::move(done.weights)};
    if (ge_) {
      node& sink = out.nodes.emplace_back(
          node{"NetOutput", {}, {}, {}, node_names.unique("Node_Output"), std::string(ge_domain)});
      for (const term value : results) sink.inputs.push_back(as_id(value));
      name_ports(sink, sink_ports);
    }
    out.values.reserve(out.nodes.size() + out.initializers.size());
    for (node& op : out.nodes) {
      if (op.name.empty()) op.name = node_names.unique(concat({title, "/", op.type}));
      if (ge_ && (!op.ge || op.ge->outputs.empty())) describe_ports(op);
      for (std::size_t k = 0; k < op.outputs.size(); ++k)
        if (op.outputs[k] != value_id::none && !is_named(as_term(op.outputs[k])))
          name(as_term(op.outputs[k]), value_names.unique(concat({op.name, ":", k})));
      for (value_list* ports : {&op.inputs, &op.outputs})
        for (value_id& id : *ports) id = place(out, as_term(id));
    }
    for (initializer& weight : out.initializers) weight.value = place(out, as_term(weight.value));
    if (ge_) return with_ge_boundary(std::move(out), role);
    for (const term value : done.inputs) out.inputs.push_back({place(out, value), declared(value, nested)});
    for (const term value : results) out.outputs.push_back({place(out, value), declared(value, nested)});
    return out;
  }

 private:
  struct entry {
    fact known;
    std::string name;
    const fact* usual = nullptr;
  };

  value_id place(graph& owner, term value) {
    if (value == term::none) return value_id::none;
    if (!is_named(value)) name(value, value_names.unique("constant"));
    return owner.values[values_[static_cast<std::size_t>(value)].name];
  }

  [[nodiscard]] value_type declared(term value, bool nested) const {
    value_type type = to_value_type(about(value));
    if (nested && type.dims && !type.dims->empty()) type.dims.reset();  // they may differ from run to run
    return type;
  }

  void describe_ports(node& op) const {
    const auto* image_format = op.attributes.get<std::string>("data_format");
    const auto port_of = [&](value_id id) {
      descriptor port{.layout = "FORMAT_RESERVED"};  // with no type, GE's mark of a port that is not fed
      const fact& known = about(as_term(id));
      if (!known.present()) return port;
      describe_port(port, known);
      if (const fact* usual = values_[to_index(id)].usual;
          usual != nullptr && known.ranked && port.symbolic_shape.empty() && !constant_dims(known)) {
        descriptor described;
        describe_port(described, *usual);
        port.symbolic_shape = std::move(described.symbolic_shape);
      }
      if (known.kind != value_kind::tensor && known.kind != value_kind::unknown) port.type = dtype::resource;
      port.layout = image_format != nullptr && image_format->size() == known.dims.size() ? *image_format : "ND";
      if (port.layout != "ND") port.attributes.set(origin_format_attribute, port.layout);
      return port;
    };
    const auto ports_of = [&](const value_list& values) {
      std::vector<descriptor> ports(values.size());
      std::transform(values.begin(), values.end(), ports.begin(), port_of);
      return ports;
    };
    ge_details& details = op.ge.ensure();
    details.inputs = ports_of(op.type == "Data" ? op.outputs : op.inputs);
    details.outputs = ports_of(op.outputs);
    if (is_ge_input(op)) name_input_dims(details.outputs[0], about(as_term(op.outputs[0])));
  }

  [[nodiscard]] static graph with_ge_boundary(graph out, graph_role role) {
    std::vector<descriptor>& results = out.nodes.back().ge->inputs;
    for (std::size_t k = 0; k < results.size(); ++k) {
      if (role == graph_role::subgraph) results[k].attributes.set(parent_index_attribute, to_signed(k));
      if (role == graph_role::main)
        results[k].attributes.set(output_name_attribute, std::string(out.values.name(out.nodes.back().inputs[k])));
    }
    for (const node& op : out.nodes)
      if (is_ge_input(op)) out.listed_inputs.push_back(op.name + ":0");
    declare_ge_boundary(out);
    return out;
  }

  static constexpr fact absent{.kind = value_kind::absent};
  bool ge_;
  std::deque<entry> values_;
  std::deque<tensor> tensors_;  // which facts point to
};

}  // namespace graft::detail
