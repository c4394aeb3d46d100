// GE's conventions. Constants, inputs and outputs are nodes, subgraphs belong to the model, and every port of every
// node has a name and a descriptor.
#pragma once

#include <graft/infer/rules.hpp>
#include <graft/infer/source_dialect.hpp>
#include <graft/lower/detail/descriptors.hpp>
#include <graft/lower/detail/dialect.hpp>
#include <graft/lower/detail/port_names.hpp>

namespace graft::detail {

class ge_dialect final : public dialect_policy {
 public:
  /// The subgraphs of a source that is partly lowered already go on being used.
  ge_dialect(drafts& all, workspace& space, const model& source) : drafts_(all), space_(space) {
    out_.subgraphs = source.subgraphs;
    for (const graph& part : source.subgraphs) drafts_.graph_names.reserve(part.name);
    for (const node& op : source.main.nodes)
      if (is_ge_input(op)) source_inputs_[source.main.values.name(op.outputs[0])] = &op;
  }

  [[nodiscard]] foreign_operators foreigners() const override { return foreign_operators::are_lowered; }
  result<> check_type(dtype type) const override {
    if (info(type).ge_stored < 0) return failure({"GE has no type ", type});
    return {};
  }
  std::int64_t import(std::string_view /*domain*/, std::int64_t opset) override { return opset; }

  term constant(tensor data, std::string_view name) override {
    data = bare(data);
    const term value = drafts_.make_constant(space_, data);
    node& op = add(constant_ports, {}, {value}, {{"value", std::move(data)}});
    drafts_.name(value, name);
    if (!name.empty()) op.name = drafts_.node_names.unique(name);
    return value;
  }

  term input(const fact& inferred, std::string_view name, std::optional<std::int64_t> caller_port) override {
    fact named = inferred;
    name_unknown_dims(space_, named);  // only a dim with a formula can get narrower bounds
    const term value = drafts_.make_input(named, name);
    // An input of a GE source stays what it is: writable or not, and with its attributes.
    const auto found = caller_port ? source_inputs_.end() : source_inputs_.find(name);
    const node* before = found != source_inputs_.end() ? found->second : nullptr;
    const bool is_writable = before != nullptr && before->type == writable_data_ports.name;
    attribute_list attributes = before != nullptr ? before->attributes : attribute_list();
    attributes.set("index", to_signed(drafts_.current->inputs.size() - 1));
    node& op = add(is_writable ? writable_data_ports : data_ports, {term::none}, {value}, std::move(attributes));
    op.name = drafts_.node_names.unique(name);
    if (caller_port) op.attributes.set(parent_index_attribute, *caller_port);
    return value;
  }

  term copy(term value) override {
    const term made = drafts_.make(drafts_.about(value));
    add(identity_ports, {value}, {made}, {});
    return made;
  }

  void complete(node& op, const schema& decl) override {
    for (const attribute& entry : op.attributes)
      if (const auto* part = entry.value.get<graph>()) op.ge.ensure().subgraphs.push_back(part->name);
    std::erase_if(op.attributes, [](const attribute& entry) { return entry.value.kind() == attribute_kind::graph; });
    port_names_.add_to(op, decl);
    meeting_finder(drafts_, op, decl).run();
  }

  void inherit(node& copy, const node& original) const override { copy.ge = original.ge; }
  [[nodiscard]] bool needs_every_output() const override { return true; }

  [[nodiscard]] bool has_calls() const override { return true; }
  void add_call(std::string_view original, const terms& inputs, const terms& outputs,
                const attribute_list& attributes) override {
    attribute_list all = attributes;
    all.set(original_type_attribute, std::string(original));
    add(call_ports, inputs, outputs, std::move(all));
  }

  [[nodiscard]] graph finish_subgraph(std::string_view title, terms results, subgraph_role role) override {
    graph done = finish(title, results);
    std::vector<shared_descriptor>& ports = done.nodes.back().ge->inputs;
    // The result of a While's condition gets no parent index, or GE would take it for a second source of output 0.
    for (std::size_t k = 0; k < ports.size() && role == subgraph_role::body; ++k)
      edit(ports[k]).attributes.set(parent_index_attribute, to_signed(k));
    out_.subgraphs.push_back(std::move(done));
    return {.name = std::string(title)};
  }

  [[nodiscard]] model finish_model(std::string_view title, const terms& results) override {
    out_.name = title;
    out_.main = finish(title, results);
    node& sink = out_.main.nodes.back();
    for (std::size_t k = 0; k < sink.inputs.size(); ++k)
      edit(sink.ge->inputs[k])
          .attributes.set(output_name_attribute, std::string(out_.main.values.name(sink.inputs[k])));
    return std::move(out_);
  }

 private:
  node& add(const schema& decl, const terms& inputs, const terms& outputs, attribute_list attributes) {
    node& op = drafts_.append(ge_domain, decl.name, inputs, outputs, std::move(attributes));
    port_names_.add_to(op, decl);
    return op;
  }

  /// The last node of the result is its NetOutput.
  [[nodiscard]] graph finish(std::string_view title, const terms& results) {
    add(sink_ports, results, {}, {}).name = drafts_.node_names.unique("Node_Output");
    const fitted_bounds fitted(drafts_.current->meetings);
    for (node& op : drafts_.current->nodes)
      if (!op.ge || op.ge->outputs.empty()) descriptors_.add_to(op, fitted);
    graph done = drafts_.to_graph(std::move(*drafts_.current), title);
    for (const node& op : done.nodes)
      if (is_ge_input(op)) done.listed_inputs.push_back(op.name + ":0");
    declare_ge_boundary(done);
    return done;
  }

  drafts& drafts_;
  workspace& space_;
  std::map<std::string_view, const node*> source_inputs_;
  port_namer port_names_;
  port_describer descriptors_{drafts_};
  model out_{.dialect = dialect::ge, .ir_version = 0};
};

}  // namespace graft::detail
