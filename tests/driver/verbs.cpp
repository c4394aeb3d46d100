#include <doctest/doctest.h>
#include <graft/driver/verbs.hpp>
#include <graft/formats/onnx_writer.hpp>
#include <graft/infer/infer.hpp>
#include <graft/ops/ge/unary.hpp>
#include "support/scratch.hpp"
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {
struct Flip : category::pointwise {
  static constexpr schema decl{"acme", "Flip", {1}, {"x"}, {"y"}};
};
struct Twice {
  static constexpr schema decl{"acme", "Twice", {1}, {"x"}, {"y"}};
};
}  // namespace

template <> struct graft::lowering<Flip, ge::target> : becomes<ge::Neg> {};
template <> struct graft::shape_rule<Twice> {
  static void apply(context<Twice> c) { c.set(0, {2 * c.dims(0, 1, 1)[0]}); }
};

namespace {
struct drop_flips {
  static constexpr std::string_view name = "drop-flips", summary = "Drops two Flips";
  static constexpr auto matcher = matchers::op<Flip>(matchers::op<Flip>(matchers::any("x")));
  static void apply(matched<drop_flips> m) { m.replace_with(m["x"]); }
};

template <class Op> driver::toolchain only() { return driver::toolchain_of<registry<family<Op>>>(); }
}  // namespace

TEST_CASE("a user's operator takes part in every verb") {
  const driver::toolchain mine =
      *driver::toolchain_of<registry<family<Flip>>, rewrite_list<drop_flips>>().over(tools());
  const model source =
      parse_model("x: float32[1, 1, 8]; a = acme::Flip(x); b = acme::Flip(a); y = MaxPool(b) {kernel_shape=[3]}");
  CHECK(show(driver::infer(mine, {source})->subject["y"]) == "float32[1, 1, 6]");
  CHECK(to_text(*driver::slice(mine, {.source = source, .value = "y", .axis = -1, .begin = "1", .end = "2"})) ==
        "y[0:1, 0:1, 1:2] needs\n  x  [0:1, 0:1, 1:4]\n");
  CHECK(driver::axes(mine, {.source = source, .node = "a"})->axes.size() == 3);
  CHECK(types_of(driver::simplify(mine, {source})->model.main) == "MaxPool");
  CHECK(contains(types_of(driver::lower(mine, {source})->model.main), "Neg Neg"));
  CHECK(driver::tile(mine, {.source = source, .grid = {{2, 1}}})->stretches.size() == 1);
  CHECK(
      contains(to_json(*driver::ops(mine)),
               R"("name":"Flip","first_opset":1,"last_opset":null,"traits":["shape","slice","piece","cost","to-ge"])"));
  CHECK(!driver::lower(tools(), {source}));
}

TEST_CASE("toolchains stack in any number, own their layers and refuse a clash") {
  const driver::toolchain stacked = *only<Twice>().over(only<Flip>())->over(tools());
  const model source = parse_model("x: float32[n]; a = acme::Flip(x); b = acme::Twice(a); y = Relu(b)");
  CHECK(show(driver::infer(stacked, {source})->subject["y"]) == "float32[2*n]");
  CHECK(contains(only<Flip>().over(stacked).error().message, "acme::Flip is already registered"));
}

TEST_CASE("an operator that only one table has is listed with that trait") {
  driver::toolchain partial = tools();
  partial.rules = only<Twice>().rules;
  CHECK(driver::ops(partial)->operators.at(0).traits == std::vector<std::string>{"shape"});
}

TEST_CASE("an analysed model outlives its source, from a file as from bytes") {
  const blob bytes(*write_onnx(parse_model("x: float32[n, 3]; y = Transpose(x)")));
  const scratch folder;
  folder.write("m.onnx", bytes.view());
  const driver::analysed_model from_file = *driver::analyse(folder / "m.onnx", driver::builtin_rules());
  const driver::analysed_model from_bytes = *driver::analyse(driver::model_source(bytes), driver::builtin_rules());
  CHECK(show(from_file["y"]) == "float32[3, n]");
  CHECK(from_bytes.name(from_bytes.outputs().at(0)) == "y");
}

TEST_CASE("an error says whether the file, the model or the request is at fault, and names its node") {
  CHECK(driver::infer(tools(), {"missing.onnx"}).error().kind == error_kind::file);
  CHECK(driver::infer(tools(), {driver::model_source(blob("no model"))}).error().kind == error_kind::file);
  const error invalid = driver::infer(tools(), {parse_model("a: float32[2]; b: float32[3]; y = Add(a, b)")}).error();
  CHECK(invalid.kind == error_kind::model);
  CHECK(invalid.node == "y");
  const model guarded = parse_model("a: float32[n]; b: float32[3]; y = MatMul(a, b)");
  const error broken = driver::infer(tools(), {guarded, {.sizes = {{"n", 2}}}}).error();
  CHECK(broken.kind == error_kind::request);
  CHECK(broken.node == "y");
  CHECK(driver::infer(tools(), {guarded, {.sizes = {{"m", 2}}}}).error().kind == error_kind::request);
  CHECK(driver::infer(tools(), {.source = guarded, .why = "z"}).error().kind == error_kind::request);
}

TEST_CASE("a model's function hides an operator of another domain in every pass") {
  model source = parse_model("x: float32[6]; y = acme::Flip(x)");
  source.functions.push_back({"acme", "Flip", "", parse_model("x: float32[6]; y = Softmax(x)").main, {}, {}, {}, {}});
  const driver::toolchain mine = *only<Flip>().over(tools());
  CHECK(to_string(*driver::slice(mine, {.source = source, .value = "y", .end = "2"})->inputs.at(0).part) == "[0:6]");
  CHECK(contains(types_of(driver::lower(mine, {source})->model.main), "Softmax"));
}

TEST_CASE("a trial scope undoes guards, warnings and assumptions") {
  workspace space;
  const expr n = space.symbols.symbol("n");
  {
    const trial_scope trying(space);
    const operator_call given{{space.tensor_of(dtype::float32, {n}), space.tensor_of(dtype::float32, {3})}};
    REQUIRE(infer_operator(space, driver::builtin_rules(), "", "MatMul", given));
    space.warnings.emplace_back("tried");
    REQUIRE(space.guards.size() == 1);
    REQUIRE(identical(simplified(n), 3));
  }
  CHECK(space.guards.empty());
  CHECK(space.warnings.empty());
  CHECK(identical(simplified(n), n));
}
