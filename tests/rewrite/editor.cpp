#include <doctest/doctest.h>
#include <graft/driver/builtin_rules.hpp>
#include <graft/driver/check.hpp>
#include <graft/infer/infer.hpp>
#include <graft/infer/rewriting.hpp>
#include <graft/ops/onnx/reshaping.hpp>
#include <graft/rewrite/editor.hpp>
#include <graft/rewrite/emit.hpp>
#include <graft/rewrite/writer.hpp>
#include "support/text_graph.hpp"

using namespace graft;
using namespace graft::test;

TEST_CASE("a list is emitted as the opset spells it") {
  for (const std::int64_t opset : {12, 13}) {
    graph_builder g("main", opset);
    const value_id x = g.input("x", dtype::float32, {"n"});
    g.output(emit<onnx::Unsqueeze>(g, {emit<onnx::Unsqueeze>(g, {x}, {{"axes", integer_list{0}}})},
                                   {{"axes", integer_list{0}}}));
    const model made = std::move(g).finish(opset);
    CHECK(made.main.nodes[0].inputs.size() == (opset < 13 ? 1 : 2));
    CHECK(made.main.initializers.size() == (opset < 13 ? 0 : 1));
    CHECK(driver::check(tools(), {made})->faults.empty());
    const analysis known = *infer(made, driver::builtin_rules());
    CHECK(show(known[made.main.outputs[0].value]) == "float32[1, 1, n]");
  }
}

TEST_CASE("a writer adds nothing that the opset lacks, and no Reshape that is wrong for an empty input") {
  for (const std::int64_t opset : {13, 14}) {
    const model source = parse_model(concat({"opset ", opset, "; x: float32[n, m]; y = Relu(x)"}));
    const prepared_model prepared = *prepare(source, driver::builtin_rules());
    const value_id x = source.main.inputs[0].value;
    graph_writer out(*prepared.known);
    CHECK((out.reshape(x, (*prepared.known)[x].dims) != value_id::none) == (opset == 14));
    emit_into<onnx::Reshape>(out, source.main.nodes[0].outputs, {x, out.integers({-1})}, {{"allowzero", 1}});
    CHECK(std::move(out).finish().error().message ==
          (opset == 14 ? "" : "opset 13 has no Reshape with the attribute 'allowzero'"));
  }
}

TEST_CASE("an editor infers new nodes, keeps the names of outputs and drops what nothing reads") {
  const model source = parse_model("x: float32[n, 2]; a = Neg(x); y = Relu(a)");
  const analysis known = *infer(source, driver::builtin_rules());
  graph_editor editor(known, driver::builtin_rules());
  editor.sweep([&](node& op) {
    if (op.type != "Relu") return;
    const value_id turned = editor.add("Transpose", {source.main.inputs[0].value});
    CHECK(show(editor.about(turned)) == "float32[2, n]");
    editor.replace(op.outputs[0], turned);
  });
  const model edited = std::move(editor).finish();
  REQUIRE(types_of(edited.main) == "Transpose");
  CHECK(edited.main.values.name(edited.main.nodes[0].outputs[0]) == "y");
  CHECK(types_of(source.main) == "Neg Relu");
}
