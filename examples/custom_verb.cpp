// A rewriting verb of your own.
//
// It writes each ReduceMean as a sum and a division, for a runtime that has no mean. The divisor is a formula, so the
// result holds at every size.
#include <cstdio>
#include <graft/driver/builtin_rules.hpp>
#include <graft/formats/model_file.hpp>

#include <graft/infer/node_call.hpp>
#include <graft/ir/assumptions.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/reductions.hpp>
#include <graft/rewrite/checks.hpp>
#include <graft/rewrite/emit.hpp>
#include <graft/rewrite/rounding.hpp>
#include <graft/rewrite/writer.hpp>

namespace acme {
using namespace graft;

/// False if the node stays as it is.
bool write_as_sum(graph_writer& out, const analysis& known, const node& op) {
  // This gives the node the context of a rule, unless it has an attribute that no rule accounts for. Afterwards, `ok()`
  // is false if something was not known. Helpers such as `reduction_of` read a node at any opset.
  node_call asked(known, op);
  const auto mean = asked.as<onnx::ReduceMean>();
  if (!mean || mean->type(0) != dtype::float32) return false;
  const integer_list axes = onnx::reduction_of(*mean).axes;
  expr count = 1;
  for (const std::int64_t axis : axes) count *= mean->dims(0)[to_index(axis)];
  if (!mean->ok() || axes.empty() || !out.can_compute(count)) return false;

  // `emit` gives a new value, and `emit_into` defines existing ones. `axes` becomes an input at the opsets that want
  // one. For a Reshape call `out.reshape`, since to a plain one a 0 means the old dim.
  const value_id sum =
      emit<onnx::ReduceSum>(out, {op.inputs[0]}, {{"axes", axes}, {"keepdims", mean->integer("keepdims")}});
  emit_into<onnx::Div>(out, op.outputs, {sum, out.scalar(max(count, 1), dtype::float32)});
  return true;
}

result<model> without_means(model source, const inference_table& rules) {
  // Unlike that of `infer`, this analysis holds wherever the model runs, on empty inputs too.
  const result<prepared_model> prepared = prepare(std::move(source), rules);
  if (!prepared) return prepared.error();
  // A sum and a division round otherwise than a mean. This marks where that would matter, as before a quantization.
  const std::vector<bool> magnified = magnified_values(*prepared->known);
  graph_writer out(*prepared->known);
  for (const node_id id : prepared->known->order()) {
    const node& op = prepared->source().main.nodes[to_index(id)];
    if (makes_any(op, magnified) || !write_as_sum(out, *prepared->known, op)) out.insert(op);
  }
  // This drops what no output needs, and fails if the model's opset lacks something that was emitted.
  result<model> made = std::move(out).finish();
  if (!made) return made;
  set_assumptions(*made, prepared->assumptions);
  if (const auto checked = finish_rewrite(*made, *prepared, checking::by_nodes); !checked) return checked.error();
  return made;
}
}  // namespace acme

int main(int count, char** words) {
  if (count < 2) return 2;
  graft::result<graft::model> model = graft::load_model(words[1]);
  if (model) model = acme::without_means(std::move(*model), graft::driver::builtin_rules());
  if (!model || (count > 2 && !graft::save_model(*model, words[2]))) return 1;
  const auto number_of = [&](const char* type) {
    return std::ranges::count(model->main.nodes, type, &graft::node::type);
  };
  std::printf("%td sums, %td means\n", number_of("ReduceSum"), number_of("ReduceMean"));
  return number_of("ReduceSum") > 0 ? 0 : 1;
}
