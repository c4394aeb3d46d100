#include <doctest/doctest.h>
#include <graft/driver/builtin_rules.hpp>
#include <graft/infer/infer.hpp>
#include <graft/rewrite/editor.hpp>
#include "support/text_graph.hpp"

using namespace graft;
using namespace graft::test;

TEST_CASE("a pattern matches a tree of operators, outermost first") {
  const model source = parse_model("x: float32[n]; a = Neg(x); b = Add(a, x); y = Relu(b)");
  const analysis known = *infer(source, driver::builtin_rules());
  graph_editor editor(known, driver::builtin_rules());
  editor.sweep([](node&) {});
  const value_id y = source.main.values.find("y");
  const auto found = editor.match(y, {"Relu", {{"Add", {{"Neg"}, {}}}}});
  REQUIRE(found);
  CHECK(types_of({.name = "", .nodes = *found}) == "Relu Add Neg");
  CHECK(!editor.match(y, {"Relu", {{"Add", {{}, {"Neg"}}}}}));
  CHECK(editor.uses(source.main.values.find("x")) == 2);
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
