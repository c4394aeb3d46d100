// What a rewrite must not change: numbers at any size, bits, and the model's interface.
#include <doctest/doctest.h>
#include <graft/infer/infer.hpp>
#include <graft/ir/tensors.hpp>
#include <graft/lower/lower.hpp>
#include <graft/rewrite/simplify.hpp>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {

model rewritten(const model& source, const inference_options& sizes = {}) {
  const result<model> out =
      simplify(source, *tools().rules, tools().rewrites, {.sizes = sizes, .checks = checking::none});
  REQUIRE_MESSAGE(out, out.error().message);
  return *out;
}

std::string kept(std::string_view text) { return types_of(rewritten(parse_model(text)).main); }
std::string assumed_by(const model& made) { return join(assumptions_of(made), "; "); }

std::string declared_dims(const declaration& port) {
  std::vector<std::string> dims;
  for (const dimension& dim : port.type.dims.value())
    dims.push_back(dim.size ? std::to_string(*dim.size) : dim.name.value_or("?"));
  return join(dims);
}

std::size_t tensor_bytes(const model& source) {
  std::size_t total = 0;
  for_each_tensor(source, [&](const tensor& data) { total += data.data.size(); });
  return total;
}

constexpr std::string_view split_rows =
    "x: float32[n, m, 4]; s = Shape(x) {end=1}; t = Shape(x) {start=1, end=2}; d = Mul(t, 2); "
    "u = Concat(s, d, [2]) {axis=0}; y = Reshape(x, u) {allowzero=1}";

}  // namespace

TEST_CASE("what a model does about a size of 0 stays, in every rewrite") {
  const model guarded = parse_model(
      "x: float32[n]; s = Size(x); c = Equal(s, 0); y = If(c) {then_branch={t = Abs(x)}, else_branch={e = Neg(x)}}");
  CHECK(types_of(rewritten(guarded).main) == "Size Equal If");
  CHECK(contains(types_of(lower(guarded, *tools().rules, *tools().lowerings)->model.main), "If"));
  CHECK(types_of(rewritten(guarded, {.assumptions = {"n >= 1"}}).main) == "Neg");
  model noted = guarded;
  set_assumptions(noted, std::vector<std::string>{"n >= 1"});
  CHECK(types_of(rewritten(noted).main) == "Neg");
  CHECK(contains(kept("x: float32[n]; s = Shape(x); m = Max(s, [1]); y = ConstantOfShape(m)"), "Max"));
  CHECK(kept("p: float32[n, 4]; k: float32[1, 4]; e = Slice(p, [-1], [9223372036854775807]); c = Concat(e, k) "
             "{axis=0}; y = Shape(c)") != "Constant");
}

TEST_CASE("a size that the model itself keeps from 0 needs no assumption") {
  const model out = rewritten(
      parse_model("x: float32[n, m]; r = Reshape(x, [0, -1, 1]); s = Shape(x) {end=1}; y = Min(s, [1]); return r, y"));
  CHECK(types_of(out.main) == "Reshape Constant");
  CHECK(assumed_by(out).empty());
}

TEST_CASE("a target of -1 needs an empty input to be assumed away, which is read back") {
  CHECK(types_of(rewritten(parse_model(split_rows)).main) == "Shape Shape Mul Concat Reshape");
  const model out = rewritten(parse_model(split_rows), {.assumptions = {"n >= 1"}});
  CHECK(types_of(out.main) == "Reshape");
  CHECK(assumed_by(out) == "n >= 1");
  CHECK(contains(outcome(out, {.sizes = {{"n", 0}}}), "holds only where n >= 1"));
  const model lowered = lower(out, *tools().rules, *tools().lowerings)->model;
  CHECK(assumed_by(lower(lowered, *tools().rules, *tools().raisings)->model) == "n >= 1");
}

TEST_CASE("stored assumptions follow a renamed dim, and protect the sizes that a model was fixed to") {
  const model even = rewritten(parse_model("x: float32[n]; y = Relu(x)"), {.assumptions = {"n % 2 == 0"}});
  CHECK(assumed_by(rewritten(even, {.inputs = {{"x", {"m"}}}})) == "m % 2 == 0; x is [m]");
  const model nameless = rewritten(parse_model("x: float32[None, q]; y = Relu(x)"), {.assumptions = {"x_0 % 2 == 0"}});
  CHECK(contains(outcome(nameless, {.inputs = {{"x", {3, 2}}}}), "holds only where x_0 % 2 == 0"));
  CHECK(assumed_by(rewritten(nameless, {.inputs = {{"x", {"q", "x_0"}}}})) == "q % 2 == 0; x is [q, x_0]");
  const model square = rewritten(parse_model("x: float32[p, q]; y = Relu(x)"), {.inputs = {{"x", {"p", "p"}}}});
  CHECK(contains(outcome(square, {.inputs = {{"x", {3, 2}}}}), "was rewritten for"));
  CHECK(outcome(square, {.inputs = {{"x", {3, 3}}}}) == "float32[3, 3]");
  CHECK(outcome("x: float32[p, q]; z: float32[p]; y = Relu(z)", {.inputs = {{"x", {"q", "p"}}}}) == "float32[q]");
  const model fixed = rewritten(parse_model("x: float32[n]; y = Shape(x)"), {.sizes = {{"n", 3}}});
  CHECK(contains(outcome(fixed, {.inputs = {{"x", {5}}}}), "was rewritten for the sizes that it declares"));
}

TEST_CASE("a rewrite relies on no rounding in float32, and owns up to an integer that must not wrap") {
  CHECK(kept("x: float32[n]; s = Shape(x); f = Cast(s) {to=1}; y = Cast(f) {to=7}") == "Shape Cast Cast");
  const model out = rewritten(
      parse_model("x: float32[n]; s = Shape(x); i = Cast(s) {to=6}; j = Cast(i) {to=7}; y = ConstantOfShape(j)"));
  CHECK(types_of(out.main) == "Shape ConstantOfShape");
  CHECK(assumed_by(out) == "n <= 2147483647");
}

TEST_CASE("only equal bits are merged, and nothing that runtimes dispute is folded") {
  CHECK(kept("x: float32[n]; a = Div(x, 0.0); b = Div(x, -0.0); return a, b") == "Div Div");
  CHECK(kept("x: float32[n]; a = Elu(x) {alpha=0.0}; b = Elu(x) {alpha=-0.0}; return a, b") == "Elu Elu");
  model undecoded = parse_model("x: float32[2]; a = Add(x, [1.0, 2.0]); b = Add(x, [3.0, 4.0]); return a, b");
  for (initializer& weight : undecoded.main.initializers) weight.data.data = {};
  CHECK(types_of(rewritten(undecoded).main) == "Add Add");
  CHECK(kept("y = Max(-0.0, 0.0)") == "Max");
  CHECK(kept("y = Slice([1, 2, 3], [-1], [9223372036854775807], [0], [-1])") == "Slice");
}

TEST_CASE("a Clip without a bound stays finite when it is lowered") {
  const model lowered =
      lower(parse_model("x: float32[n]; y = Clip(x, 0.0)"), *tools().rules, *tools().lowerings)->model;
  CHECK(contains(types_of(lowered.main), "ClipByValue"));
}

TEST_CASE("a zero bias goes only behind a matrix product") {
  CHECK(kept("x: float32[n, 2]; w: float32[2, 2]; p = MatMul(x, w); y = Add([0.0, 0.0], p)") == "MatMul");
  CHECK(kept("x: float32[n, 2]; p = Neg(x); y = Add([0.0, 0.0], p)") == "Neg Add");
}

TEST_CASE("inputs and outputs stay as they are declared") {
  model source = parse_model("x: float32[a, b, c]; y = Relu(x)");
  source.main.inputs[0].type = tensor_type(dtype::float32, {"p.0", "None", 3});
  source.main.inputs[0].type.dims->at(0).rest = residue("\x1a\x01N");  // a denotation
  source.main.outputs[0].type = tensor_type(dtype::float32, {{}, "rows", "columns"});
  const model out = rewritten(source);
  CHECK(declared_dims(out.main.inputs[0]) == "p.0, None, 3");
  CHECK(std::string_view(out.main.inputs[0].type.dims->at(0).rest) == "\x1a\x01N");
  CHECK(declared_dims(out.main.outputs[0]) == "p.0, rows, 3");
  CHECK(outcome("x: float32[None, None]; y = Relu(x)") == "float32[x_0, x_1]");
}

TEST_CASE("stale shapes go, in subgraphs too") {
  model source = parse_model(
      "x: float32[2]; c: bool[]; u = Mystery(x); y = If(c) {then_branch={t = Abs(x)}, else_branch={e = Neg(x)}}; "
      "return u, y");
  source.main.outputs[0].type = tensor_type(dtype::float32, {2});
  graph branch = *source.main.nodes[1].attributes.get<graph>("then_branch");
  branch.outputs[0].type = tensor_type(dtype::float32, {2});
  source.main.nodes[1].attributes.set("then_branch", branch);
  CHECK(declared_dims(rewritten(source).main.outputs[0]) == "2");
  const model resized = rewritten(source, {.inputs = {{"x", {5}}}});
  CHECK(!resized.main.outputs[0].type.dims);
  CHECK(declared_dims(resized.main.nodes[1].attributes.get<graph>("then_branch")->outputs[0]) == "5");
}

TEST_CASE("an old model gets only what its opset has, and loses its dead weights") {
  model source =
      parse_model("opset 8; x: float32[2, 3]; w = Neg([1.0, 2.0, 3.0]); a = Add(x, w); s = Shape(x); return a, s");
  source.ir_version = 3;
  source.main.inputs.push_back({source.main.initializers[0].value, tensor_type(dtype::float32, {3})});
  const model out = rewritten(source);
  CHECK(types_of(out.main) == "Constant Add Identity");
  REQUIRE(out.main.inputs.size() == 2);
  CHECK(out.main.inputs[1].type.type == dtype::int64);
}

TEST_CASE("the higher of two imports counts") {
  model source = parse_model("opset 9; x: float32[n, 6]; y = Slice(x, [0], [2], [1])");
  source.opsets.push_back({"ai.onnx", 13});
  CHECK(outcome(source) == "float32[n, 2]");
}

TEST_CASE("all folds share one limit on growth, and a shared weight is not copied") {
  CHECK(
      kept("x: float32[n]; a = ConstantOfShape([10000]); b = ConstantOfShape([10001]); y = Concat(x, a, b) {axis=0}") ==
      "ConstantOfShape Concat");
  model tied = parse_model("x: float32[n, 20]; t = Transpose([1.0]); a = MatMul(x, t); y = MatMul(a, t)");
  tied.main.initializers[0].data = make_tensor({20, 20}, std::vector<float>(400, 2));
  tied.main.nodes[2].inputs[1] = tied.main.initializers[0].value;
  CHECK(tensor_bytes(rewritten(tied)) == tensor_bytes(tied));
}

TEST_CASE("an inlined node gets a name that is free") {
  model source = parse_model(
      "x: float32[n]; c = Less(0, 1); i = If(c) {then_branch={t = Abs(x)}, else_branch={e = Neg(x)}}; y = Relu(i)");
  graph branch = *source.main.nodes[1].attributes.get<graph>("then_branch");
  branch.nodes[0].name = "n";
  source.main.nodes[1].attributes.set("then_branch", branch);
  source.main.nodes[2].name = "i/n";
  const model out = rewritten(source);
  CHECK(out.main.nodes.at(0).name != "i/n");
  CHECK(out.main.nodes.at(1).name == "i/n");
}

TEST_CASE("a rewrite lets every size be 0 that the model itself does not need to be positive") {
  const auto may_be_zero = [](std::string_view text) {
    const model source = parse_model(text);
    const inference_table& rules = driver::builtin_rules();
    const analysis usual = *infer(source, rules);
    const inference_options options = basis_for_rewriting(usual, rules, {})->options;
    const prepared_model in_one_step = *prepare(source, rules);
    CHECK(in_one_step.options.may_be_zero == options.may_be_zero);
    const analysis inferred = *infer(source, rules, options);
    CHECK(to_string((*in_one_step.known)["y"]) == to_string(inferred["y"]));
    return join(std::vector<std::string>(options.may_be_zero.begin(), options.may_be_zero.end()));
  };
  CHECK(may_be_zero("x: float32[a, b]; y = Concat(x, x) {axis=1}") == "a, b");
  CHECK(may_be_zero("x: float32[a, b]; y = Gather(x, 0) {axis=1}") == "a");
  CHECK(may_be_zero("x: float32[2, 3]; y = Relu(x)").empty());

  // Of a long model only the start is probed at first.
  std::string layers = "x: float32[a, b, c]; v0 = Gather(x, 0) {axis=0}; ";
  const std::size_t count = 4 * limits::probed_nodes;
  for (std::size_t k = 0; k < count; ++k) layers += concat({"v", k + 1, " = Relu(v", k, "); "});
  CHECK(may_be_zero(concat({layers, "y = Abs(v", count, ")"})) == "b, c");
  CHECK(may_be_zero(concat({layers, "y = Gather(v", count, ", 0) {axis=1}"})) == "b");
  CHECK(may_be_zero(concat({layers, "y = Reshape(v", count, ", [0, -1])"})) == "c");
  const model late_count = parse_model(concat({layers, "y = NonZero(v", count, ")"}));
  CHECK(prepare(late_count, driver::builtin_rules(), {.assumptions = {"nonzero0 <= 10"}}));
  CHECK_FALSE(prepare(late_count, driver::builtin_rules(), {.assumptions = {"nonzero7 <= 10"}}));
}
