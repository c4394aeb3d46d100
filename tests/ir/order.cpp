#include <doctest/doctest.h>
#include <graft/ir/builder.hpp>
#include <graft/ir/splice.hpp>
#include "support/text_graph.hpp"

using namespace graft;
using namespace graft::test;

TEST_CASE("nodes are sorted after what they read, from inside subgraphs too") {
  model source = parse_model(
      "c: bool[]; y = If(c) {then_branch={t = Neg(b)}, else_branch={e = Neg(c)}}; b = Abs(a); a = Relu(c); return y");
  REQUIRE(verify(source.main));
  REQUIRE(sort_nodes(source.main));
  CHECK(types_of(source.main) == "Relu Abs If");
}

TEST_CASE("the verifier names cycles, and values that are defined twice or never") {
  CHECK(contains(verify(parse_model("a = Neg(b); b = Neg(a)").main).error().message, "depends on its own output"));
  CHECK(contains(verify(parse_model("x: bool[]; a = Not(x); a = Not(x)").main).error().message,
                 "'a', which is already defined"));
  CHECK(verify(parse_model("a = Neg(x)").main).error().message == "'x' is read, but nothing defines it");
  CHECK(contains(outcome("c: bool[]; y = If(c) {then_branch={t = Neg(z)}, else_branch={e = Not(c)}}"), "'z' is read"));
}

TEST_CASE("a chain of 100,000 nodes in reverse order is sorted without recursion") {
  graph_builder g;
  value_id x = g.input("x", dtype::float32, {1});
  for (int k = 0; k < 100'000; ++k) x = g.add("Neg", {x});
  graph chain = std::move(g).finish();
  std::reverse(chain.nodes.begin(), chain.nodes.end());
  CHECK(to_index(topological_order(chain)->front()) == 99'999);
}

TEST_CASE("a function takes its caller's attribute, or else its default, both when inferred and when inlined") {
  model source = parse_model("x: float32[a, b, c]; y = local::Fold(x) {at=2}; z = local::Fold(x); return y, z");
  function& fold = source.functions.emplace_back();
  fold.domain = "local";
  fold.name = "Fold";
  fold.body = parse_model("v: float32; w = Flatten(v) {axis=@at}").main;
  fold.defaults.set("at", 0);
  CHECK(outcome(source) == "float32[a*b, c]; float32[1, a*b*c]");
  model inlined = source;
  REQUIRE(inline_functions(inlined));
  CHECK(outcome(inlined) == outcome(source));

  fold.body = parse_model("v: float32; w = local::Fold(v); u = local::Fold(w)").main;
  CHECK(outcome(source) == "?[...]; ?[...]");
  CHECK(!inline_functions(source));
}

TEST_CASE("copies of a table of names go their own ways, and outlive the original") {
  auto first = std::make_unique<value_table>();
  const value_id shared = (*first)["shared"];
  value_table second = *first;
  const value_id own = second["second"];
  CHECK((*first)["first"] == own);
  CHECK(first->name(own) == "first");
  first.reset();
  CHECK(second.name(shared) == "shared");
  CHECK(second.name(own) == "second");
}

TEST_CASE("a changed copy of a subgraph does not keep the captures of the original") {
  graph_builder inner;
  inner.output(inner.value("a"));
  node op{"If", {}, {}, {{"then_branch", std::move(inner).finish()}}};
  CHECK(captures(op) == std::vector<std::string_view>{"a"});
  graph changed = *op.attributes.get<graph>("then_branch");
  changed.outputs[0].value = changed.values["b"];
  op.attributes.set("then_branch", std::move(changed));
  CHECK(captures(op) == std::vector<std::string_view>{"b"});
}
