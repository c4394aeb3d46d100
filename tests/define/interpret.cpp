// Runs models whose inputs are all initializers, by the definitions of their nodes. usage: graft-interpret MODEL...
//
// The outputs go to MODEL.out.onnx as initializers. It prints one line for each model: "ok", "lacks OPERATOR", or what
// went wrong.
#include <cstdio>
#include <graft/define/interpret.hpp>
#include <graft/driver/builtin_rules.hpp>
#include <graft/formats/model_file.hpp>
#include <graft/infer/source_dialect.hpp>
#include <graft/ir/builder.hpp>
#include <graft/registry/resolve.hpp>

using namespace graft;

namespace {

using tensors = std::unordered_map<value_id, tensor>;

result<> run_node(const model& source, const node& op, tensors& values) {
  const resolution<inference_entry> found = operator_resolver(source).resolve(op, driver::builtin_rules());
  if (!found.row || (found.row.entry->define == nullptr && op.attributes.find("value") == nullptr))
    return failure({"lacks ", op.type});
  workspace space;
  std::vector<fact> inputs, outputs;
  std::vector<const tensor*> data;
  for (const value_id id : op.inputs) {
    data.push_back(values.contains(id) ? &values.at(id) : nullptr);
    inputs.push_back(data.back() != nullptr ? space.constant_of(*data.back()) : fact{.kind = value_kind::absent});
  }
  for (const value_id id : op.outputs)
    outputs.push_back(id != value_id::none ? fact{} : fact{.kind = value_kind::absent});
  call state{&space, found.row.decl, found.opset(), &op.attributes, inputs, outputs};
  attribute_list adapted;
  detail::adapt_call(state, op, adapted);
  apply_rules(*found.row.entry, state);
  if (state.state != status::answered) return failure({op.type, ": ", state.reason});

  for (std::size_t port = 0; port < outputs.size(); ++port) {
    if (!outputs[port].present()) continue;
    if (op.inputs.empty() && outputs[port].constant != nullptr) {
      values[op.outputs[port]] = *outputs[port].constant;
      continue;
    }
    if (found.row.entry->define == nullptr) return failure({"lacks ", op.type});
    const result<defined_tensor> defined = detail::define(found.row.entry->define, state, port);
    const result<interpreted> made = defined ? interpret(*defined, data, {.most_terms = 1 << 28}) : defined.error();
    if (!made) return failure({op.type, ": ", made.error().message});
    values[op.outputs[port]] = made->data;
  }
  return {};
}

result<> run(const std::string& path) {
  const result<model> source = load_model(path);
  if (!source) return source.error();
  tensors values;
  value_list results;
  for (const initializer& weight : source->main.initializers) values[weight.value] = weight.data;
  for (const declaration& output : source->main.outputs) results.push_back(output.value);
  for (const node& op : source->main.nodes)
    if (result<> ran = detail::is_boundary(op) ? result<>() : run_node(*source, op, values); !ran) return ran;

  model out = graph_builder().finish(21);
  for (const value_id id : results) {
    if (!values.contains(id)) return failure({"an output has no value"});
    tensor data = values.at(id);
    data.storage = tensor_storage::raw;
    data.ge = nullptr;
    out.main.initializers.push_back({out.main.values[concat({"y", out.main.initializers.size()})], data});
  }
  const auto saved = save_model(out, path + ".out.onnx");
  return saved ? result<>() : saved.error();
}

}  // namespace

int main(int count, char** words) {
  for (const char* path : std::span(words, to_index(count)).subspan(1)) {
    const result<> verdict = run(path);
    std::puts(verdict ? "ok" : printable(verdict.error().message).c_str());
  }
}
