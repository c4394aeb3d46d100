// Compiles an ONNX model of float32 matrices, with one input and one output, to C on standard output.
#include <cstdio>
#include <graft/formats/model_file.hpp>
#include <graft/lower/lower.hpp>
#include "dialect.hpp"

namespace {
using graft::result;

result<host::program> import(const graft::analysis& known) {
  const graft::graph& source = known.source().main;
  if (source.inputs.size() != 1 || source.outputs.size() != 1)
    return graft::failure({"expected one input and one output"});
  host::program out{.sizes = {},
                    .guards = {},
                    .buffers = {},
                    .steps = {},
                    .input = to_index(source.inputs[0].value),
                    .output = to_index(source.outputs[0].value)};
  for (const graft::expr dim : known[source.inputs[0].value].dims)
    if (!dim.is_constant()) out.sizes.emplace_back(symbol_name(dim));
  for (const graft::guard& needed : known.guards()) out.guards.push_back(needed.holds);
  for (std::size_t k = 0; k < source.values.size(); ++k) {
    const graft::fact& value = known[static_cast<graft::value_id>(k)];
    if (!is_exact(value) || value.type != graft::dtype::float32 || value.dims.empty() || value.dims.size() > 2)
      return graft::failure({"expected float32 matrices, found ", value});
    const result<std::vector<float>> data =
        value.constant != nullptr ? graft::elements_of<float>(*value.constant) : std::vector<float>();
    if (!data) return data.error();
    out.buffers.push_back({value.dims.size() == 2 ? value.dims[0] : 1, value.dims.back(), *data});
  }
  for (const graft::node_id id : known.order()) {
    const graft::node& op = source.nodes[to_index(id)];
    const auto generator = host::generators().find(op.domain, op.type, host::target::opset);
    if (!generator) return graft::failure({"no code for ", describe(source, op)});
    host::site here{op.attributes, {}, {}, out.buffers[to_index(op.outputs[0])]};
    for (const graft::value_id input : op.inputs) {
      here.inputs.push_back(out.buffers[to_index(input)]);
      here.names.push_back(graft::concat({"b", to_index(input)}));
    }
    out.steps.push_back({to_index(op.outputs[0]), generator.entry->element(here)});
    out.work += generator.entry->cost(here) * here.output.rows * here.output.columns;
  }
  return out;
}

result<std::string> compile(const char* path) {
  // [pipeline]
  const result<graft::model> source = graft::load_model(path);
  if (!source) return source.error();
  const result<graft::lowered> own = graft::lower(*source, host::rules(), host::lowerings());
  if (!own) return own.error();
  const result<graft::analysis> known = graft::infer(own->model, host::rules());
  if (!known) return known.error();
  // [end]
  const result<host::program> compiled = import(*known);
  if (!compiled) return compiled.error();
  return to_c(*compiled);
}
}  // namespace

int main(int count, char** words) {
  const result<std::string> code = count == 2 ? compile(words[1]) : graft::failure({"usage: host_compiler MODEL.onnx"});
  (void)std::fputs(code ? code->c_str() : (code.error().message + "\n").c_str(), code ? stdout : stderr);
  return code ? 0 : 1;
}
