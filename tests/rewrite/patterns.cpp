// Named rewrites: what matchers match, how lists are changed, and what the built-in ones leave.
#include <doctest/doctest.h>
#include <graft/infer/infer.hpp>
#include <graft/ops/onnx/activations.hpp>
#include <graft/ops/onnx/binary.hpp>
#include <graft/ops/onnx/unary.hpp>
#include <graft/rewrite/extract.hpp>
#include <graft/rewrite/simplify.hpp>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {
using matchers::any, matchers::op;

struct add_of_neg {
  static constexpr std::string_view name = "add-of-neg", summary = "x + -y is x - y";
  static constexpr auto matcher = op<onnx::Add>(any("x"), op<onnx::Neg>(any("y")).once());
  static void apply(matched<add_of_neg> m) { m.become<onnx::Sub>({m["x"], m["y"]}); }
};

struct square {
  static constexpr std::string_view name = "square", summary = "abs(x) * abs(x) is x * x";
  static constexpr auto matcher = op<onnx::Mul>(op<onnx::Abs>(any("x")).as("size"), any("size"));
  static void apply(matched<square> m) { m.become<onnx::Mul>({m["x"], m["x"]}); }
};

struct endless {
  static constexpr std::string_view name = "endless", summary = "Never settles";
  static constexpr auto matcher = op<onnx::Softmax>(any("x")).with("axis", 0);
  static void apply(matched<endless> m) { m.become<onnx::Softmax>({m["x"]}, {{"axis", 0}}); }
};

using mine = rewrite_list<add_of_neg>::with<square, endless>;

simplified_model simplified_by(const rewrite_set& rewrites, const model& source, const simplify_options& options = {}) {
  const result<simplified_model> out = simplify_with_report(source, *tools().rules, rewrites, options);
  REQUIRE_MESSAGE(out, out.error().message);
  REQUIRE(verify(out->model.main));
  return *out;
}

std::string after(const rewrite_set& rewrites, std::string_view text, const simplify_options& options = {}) {
  return types_of(simplified_by(rewrites, parse_model(text), options).model.main);
}
std::string after(std::string_view text, const simplify_options& options = {}) {
  return after(tools().rewrites, text, options);
}
}  // namespace

TEST_CASE("a matcher swaps commutative operands, counts readers and holds a name to one value") {
  CHECK(after(mine{}, "x: float32[n]; y: float32[n]; a = Neg(y); z = Add(a, x)") == "Sub");
  CHECK(after(mine{}, "x: float32[n]; y: float32[n]; a = Neg(y); z = Add(a, x); return a, z") == "Neg Add");
  CHECK(after(mine{}, "x: float32[n]; a = Abs(x); z = Mul(a, a)") == "Mul");
  CHECK(after(mine{}, "x: float32[n]; a = Abs(x); z = Mul(a, x)") == "Abs Mul");
}

TEST_CASE("a list is trimmed while compiling, or by name, and each rewrite is counted") {
  const std::string_view text = "x: float32[n]; a = Neg(x); b = Add(x, a); c = Neg(b); z = Add(c, x)";
  CHECK(simplified_by(mine{}, parse_model(text)).applied.at("add-of-neg") == 2);
  CHECK(after(mine::without<add_of_neg>{}, text) == "Neg Add Neg Add");
  CHECK(after(mine{}, text, {.skip = {"add-of-neg"}}) == "Neg Add Neg Add");
  CHECK(contains(simplify(parse_model(text), *tools().rules, mine{}, {.skip = {"other"}}).error().message,
                 "no rewrite 'other'"));
  const model source = parse_model(text);
  CHECK(types_of(rewrite(*infer(source, *tools().rules), *tools().rules, mine::checked()).main) == "Sub Sub");
}

TEST_CASE("a table of the built-in rules still makes one sweep") {
  const model source = parse_model("x: float32[n]; a = Mul(x, 1.0); y = Relu(a)");
  CHECK(types_of(rewrite(*infer(source, *tools().rules), *tools().rules, tools().rewrites).main) == "Relu");
}

TEST_CASE("rewrites that never end are stopped, with a warning") {
  CHECK(simplified_by(mine{}, parse_model("x: float32[n, 2]; y = Softmax(x) {axis=1}")).warnings.empty());
  CHECK(contains(simplified_by(mine{}, parse_model("x: float32[n, 2]; y = Softmax(x) {axis=0}")).warnings.at(0),
                 "did not come to an end"));
}

TEST_CASE("subgraphs and the bodies of functions are simplified") {
  const model out = simplified_by(tools().rewrites, parse_model(R"(
      x: float32[n]; c: bool[];
      y = If(c) {then_branch={k = Less(0, 1); t = If(k) {then_branch={a = Mul(x, 1.0); b = Abs(a)}, else_branch={d = Neg(x)}}},
                 else_branch={e = Neg(x); f = Neg(e)}})"))
                        .model;
  CHECK(types_of(*out.main.nodes.at(0).attributes.get<graph>("then_branch")) == "Abs");
  CHECK(types_of(*out.main.nodes.at(0).attributes.get<graph>("else_branch")) == "Identity");

  model caller = parse_model("x: float32[n]; y = local::Twice(x) {slope=0.5}");
  const model body = parse_model(
      "x: float32[n]; a = Neg(x); b = Neg(a); c = Elu(b) {alpha=@slope}; d = Elu(b) {alpha=@slope}; y = Add(c, d)");
  caller.functions.push_back({"local", "Twice", "", body.main, {"slope"}, {}, body.opsets, {}});
  CHECK(types_of(simplified_by(tools().rewrites, caller).model.functions.at(0).body) == "Elu Elu Add");
}

TEST_CASE("reference kernels fold, unless bits are to stay or a whole number hangs on the last one") {
  const std::string_view table =
      "x: float32[2]; p = MatMul([0.5, 2.0], [1.0, 2.0, 3.0, 4.0]as[2, 2]); s = Sin(p); y = Add(x, s)";
  CHECK(after(table) == "Add");
  CHECK(after(table, {.weights = weight_folding::never}) == "MatMul Sin Add");
  CHECK(after("l = Log([3.0, 5.0]); y = Ceil(l)") == "Constant");
  CHECK(after("l = Log([4.0, 5.0]); q = Div(l, 0.693147182); y = Ceil(q)") == "Log Div Ceil");
}

TEST_CASE("constants are judged by what is left of them, not by the steps between") {
  CHECK(after("x: float32[n]; c = ConstantOfShape([20000]) {value=tensor[2.0]}; m = ReduceMax(c); y = Add(x, m)") ==
        "Add");
}

TEST_CASE("chains of changes of shape and of Slices become one node") {
  CHECK(after("x: float32[a, b]; u = Unsqueeze(x, [0]); y = Unsqueeze(u, [2])") == "Unsqueeze");
  CHECK(after("x: float32[2, 1, 3]; t = Transpose(x) {perm=[1, 0, 2]}; y = Reshape(t, [6])") == "Reshape");
  CHECK(after("x: float32[a, b]; s = Slice(x, [1], [9], [0]); y = Slice(s, [0], [-1], [1])") == "Slice");
  CHECK(after("x: float32[n, 6]; a = Slice(x, [0], [2], [1]); b = Slice(x, [2], [6], [1]); return a, b") == "Split");
  CHECK(after("x: float32[n, 6]; a = Slice(x, [0], [2], [1]); b = Slice(x, [3], [6], [1]); return a, b") ==
        "Slice Slice");
}

TEST_CASE("a formula becomes its operator only where the opset has it") {
  const std::string gelu =
      "x: float32[n]; d = Div(x, 1.41421356); e = Erf(d); a = Add(e, 1.0); m = Mul(x, a); y = Mul(m, 0.5)";
  CHECK(after("opset 20; " + gelu) == "Gelu");
  CHECK(after("opset 17; " + gelu) == "Div Erf Add Mul Mul");
  const auto swish = [](const char* clip) {
    return concat({"x: float32[n]; a = Add(x, 3.0); c = ", clip, "; m = Mul(x, c); y = Div(m, 6.0)"});
  };
  CHECK(after("opset 14; " + swish("Clip(a, 0.0, 6.0)")) == "HardSwish");
  CHECK(after("opset 10; " + swish("Clip(a) {min=0.0, max=6.0}")) == "HardSigmoid Mul");
  CHECK(after("opset 10; " + swish("Clip(a) {min=0.0, max=5.0}")) == "Add Clip Mul Div");
  CHECK(after("opset 14; " + swish("Clip(a, 0.0)")) == "Add Clip Mul Div");
}

TEST_CASE("what onnxruntime's tools know a model by stays") {
  const std::string root =
      "opset 18; x: float32[n, 2]; p = Mul(x, x); m = ReduceMean(p, [-1]); a = Add(m, 0.1); s = Sqrt(a); ";
  CHECK(after(root + "r = Reciprocal(s); u = Mul(x, r); y = Mul(u, [1.0, 1.0])") == "Mul ReduceMean Add Sqrt Div Mul");
  const model sized =
      simplified_by(
          tools().rewrites,
          parse_model(
              "x: float32[a, b]; s = Shape(x); g = Gather(s, 1); u = Unsqueeze(g, [0]); y = ConstantOfShape(u)"))
          .model;
  CHECK(types_of(sized.main) == "Shape Gather ConstantOfShape");
  CHECK(sized.main.nodes[0].attributes.empty());
}

TEST_CASE("a part has the formulas of its cuts, and only the inputs and weights that it needs") {
  const model source = parse_model(
      "x: float32[n]; z: float32[m]; a = Concat(x, [1.0]) {axis=0}; b = Mul(a, 2.0); c = Neg(z); return b, c");
  const analysis known = *infer(source, *tools().rules);
  const auto id = [&](std::string_view name) { return std::array{source.main.values.find(name)}; };
  const model part = *extract(known, id("a"), {});
  CHECK(types_of(part.main) == "Mul");
  CHECK(part.main.initializers.size() == 1);
  REQUIRE(part.main.inputs.size() == 1);
  CHECK(part.main.inputs[0].type.dims->at(0).name == "n + 1");
  CHECK(types_of(extract(known, {}, id("a"))->main) == "Concat");
  CHECK(contains(extract(known, id("a"), id("c")).error().message, "depends on 'a'"));
}
