// What a host is told has to be whole, and a mistake of its own has to show.
#include <doctest/doctest.h>
#include <graft/cost/peak.hpp>
#include <graft/driver/builtin_rules.hpp>
#include <graft/expr/prove.hpp>
#include <graft/infer/infer.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/slice/check.hpp>
#include "support/text_graph.hpp"

using namespace graft;
using namespace graft::test;

namespace host_test {
struct Doubled : category::same_shape {
  static constexpr schema decl{"acme", "Doubled", {1}, {"x"}, {"y"}};
};
struct Astray : category::same_shape {
  static constexpr schema decl{"acme", "Astray", {1}, {"x"}, {"y"}};
};
}  // namespace host_test

template <> struct graft::reference_kernel<host_test::Doubled> {
  static void apply(node_context c) {
    math::map_elements(c, [](element x) { return element::real(3 * x.literal().value_or(0)); });
  }
};
template <> struct graft::slice_inferer<host_test::Astray> {
  static void apply(region_context c) { c.along<axis::elementwise>({{1, 0}}, 0); }
};

TEST_CASE("the guards and the lower bounds are all that a run needs") {
  const model source = parse_model(
      "p: float32[past, 4]; x: float32[n, 4]; c = Concat(p, x) {axis=0}; f = Gather(p, [0]); y = Add(c, f)");
  const analysis known = *infer(source, driver::builtin_rules(), {.assumptions = {"n % 2 == 0"}});
  CHECK(known.check({{"past", 1}, {"n", 2}}));
  for (const bindings& sizes : {bindings{{"past", 0}}, bindings{{"n", -4}}, bindings{{"n", 3}}})
    CHECK(!known.check(sizes));
  CHECK(contains(outcome(source), "past >= 1"));
}

TEST_CASE("a size that the data decides keeps its bound") {
  const model source = parse_model("x: float32[n, 4]; y = NonZero(x)");
  const analysis known = *infer(source, driver::builtin_rules());
  const expr count = known["y"].dims[1], n = known["x"].dims[0];
  CHECK(to_string(data_bound(count)) == "4*n");
  CHECK(provable(count <= 4 * n));
  CHECK(at_most(2 * count, {{"n", 5}}) == 40);
}

TEST_CASE("the range of a symbol that exists is narrowed or refused") {
  arena symbols;
  const expr n = symbols.symbol("n");
  CHECK(symbols.symbol("n", {4, 8}).is_same_formula(n));
  CHECK(proved(n <= 8));
  CHECK(symbols.symbol("n").is_same_formula(n));
  CHECK(!symbols.symbol("n", {0, 8}).known());
}

TEST_CASE("slicing one operator") {
  workspace space;
  const expr n = space.symbols.symbol("n"), m = space.symbols.symbol("m");
  const operator_call sum{{space.tensor_of(dtype::float32, {n}), space.tensor_of(dtype::float32, {m})}};
  SUBCASE("leaves no guard behind if it fails") {
    CHECK(!slice_operator<onnx::Add>(space, sum, {{-1, 1}}));
    CHECK(space.guards.empty());
  }
  SUBCASE("lists the inputs that may broadcast on their axis") {
    const slice_answer answer = *slice_operator<onnx::Add>(space, sum, {{2, 3}});
    CHECK(answer.axes.at(0).inputs.size() == 2);
    CHECK(evaluate(answer.inputs[0].part[0].begin, {{"n", 1}, {"m", 5}}) == 0);
    CHECK(evaluate(answer.inputs[1].part[0].begin, {{"n", 1}, {"m", 5}}) == 2);
  }
  SUBCASE("blames an inferer for a port that does not exist") {
    const result<slice_answer> answer = slice_operator<host_test::Astray>(space, {{sum.inputs[0]}}, {{0, 1}});
    CHECK(answer.error().kind == error_kind::rule);
  }
  SUBCASE("is refused for an attribute that no rule accounts for") {
    CHECK(
        contains(slice_operator<onnx::Add>(space, {sum.inputs, {{"shift", 1}}}, {{0, 1}}).error().message, "'shift'"));
  }
}

TEST_CASE("check_operator tries the reference kernel") {
  const auto verdict = check_operator<host_test::Doubled>(
      [](draw between) { return trial{{{{between(1, 4)}}}}; },
      [](const trial& t) {
        return sample::of(t.inputs[0].dims, [&](const math::position& at) { return 2 * t.inputs[0].at(at); });
      });
  CHECK(contains(verdict.error().message, "the reference kernel and the reference differ"));
}

TEST_CASE("a list of inputs has no gap") {
  for (const char* text : {"x: float32[n]; y = Concat(x, _) {axis=0}", "x: float32[n]; y = Sum(x, _, x)"})
    CHECK(contains(outcome(text), "expected input 1, found none"));
}
