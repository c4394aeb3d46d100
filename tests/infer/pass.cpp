#include <doctest/doctest.h>
#include <graft/driver/builtin_rules.hpp>
#include <graft/infer/annotate.hpp>
#include <graft/infer/explain.hpp>
#include <graft/infer/infer.hpp>
#include <graft/ir/builder.hpp>
#include "support/text_graph.hpp"

using namespace graft;
using namespace graft::test;

namespace {
std::string why(std::string_view text, std::string_view value) {
  const model source = parse_model(text);
  return explain(*infer(source, driver::builtin_rules()), source.main.values.find(value));
}

std::string warnings_of(const model& source) { return join(infer(source, driver::builtin_rules())->warnings(), "\n"); }
}  // namespace

TEST_CASE("dims without a usable name each get their own symbol") {
  CHECK(outcome("x: float32[-1, ?, ?, seq len, class]; y = Relu(x)") == "float32[x_0, x_1, x_2, seq_len, class_]");
  CHECK(outcome("x: float32[a b, a_b]; y = Relu(x)") == "float32[a_b_2, a_b]");
  CHECK(outcome("x: float32[a b]; y = Relu(x)", {.sizes = {{"a b", 3}}}) == "float32[3]");
}

TEST_CASE("an input that is concatenated may be empty, and others only on request") {
  CHECK(outcome("x: float32[p]; n: float32[1]; i = Identity(x); c = Concat(i, n) {axis=0}; y = Slice(x, [0], [1])") ==
        "float32[min(p, 1)]");
  CHECK(outcome("x: float32[p]; y = Slice(x, [0], [1])") == "float32[1]");
  CHECK(outcome("x: float32[p]; y = Slice(x, [0], [1])", {.assumptions = {"p >= 0"}}) == "float32[min(p, 1)]");
  CHECK(outcome("x: float32[p]; y = Slice(x, [0], [9])", {.assumptions = {"p <= 4"}}) == "float32[p]");
}

TEST_CASE("options that do not fit the model are refused") {
  const std::string_view text = "x: float32[n]; y = Relu(x)";
  CHECK(outcome(text, {.inputs = {{"z", {1}}}}) == "error: the model has no input 'z'");
  CHECK(outcome(text, {.inputs = {{"x", {1, 2}}}}) == "error: input 'x' has 1 dims, but 2 were given");
  CHECK(outcome(text, {.sizes = {{"m", 1}}}) == "error: no input has a dim named 'm'; there are n");
  CHECK(outcome(text, {.inputs = {{"x", {2}}}, .assumptions = {"n >= 0"}}) == "float32[2]");
  CHECK(contains(outcome(text, {.inputs = {{"x", {2}}}, .sizes = {{"n", 5}}}), "make it 2"));
  CHECK(contains(outcome(text, {.assumptions = {"n <"}}), "in the assumption 'n <'"));
  CHECK(contains(outcome(text, {.assumptions = {"n > 4", "n < 3"}}), "cannot hold"));
}

TEST_CASE("guards that others imply are dropped, and a broken one is named") {
  const std::string_view text = "x: float32[n]; a = Gather(x, 3); b = Gather(x, 9); c = Gather(x, 5)";
  CHECK(outcome(text) == "float32[] if n >= 10");
  CHECK(outcome(text, {.inputs = {{"x", {7}}}}) == "error: the node of 'b' (Gather) needs n >= 10, but n = 7");
}

TEST_CASE("an initializer that a caller may override proves nothing") {
  model source = parse_model("x: float32[6]; y = Reshape(x, [2, 3])");
  source.main.inputs.push_back({source.main.initializers[0].value, tensor_type(dtype::int64, {2})});
  CHECK(outcome(source) == "float32[unknown0, unknown1]");
  source.ir_version = 3;
  CHECK(outcome(source) == "float32[2, 3]");
}

TEST_CASE("a stored shape never overrides what is proved, and is trusted only after an unknown operator") {
  model source = parse_model("x: float32[n]; a = Relu(x); b = acme::Mystery(a); y = Neg(b)");
  CHECK(outcome(source) == "?[...]");
  source.main.value_info = {{source.main.values.find("a"), tensor_type(dtype::float32, {5})},
                            {source.main.values.find("b"), tensor_type(dtype::int32, {"2*n", "m"})}};
  CHECK(outcome(source) == "int32[2*n, unknown0]");
  const analysis inferred = *infer(source, driver::builtin_rules());
  CHECK(inferred["y"].trusted);
  CHECK(warnings_of(source) == "the file stores 'a' as float32[5], but it is float32[n]");
}

TEST_CASE("a shape that is taken on trust proves nothing about other values") {
  model source = parse_model("x: float32[n, n]; t = Mystery(x); m = MatMul(t, x); y = Shape(x)");
  source.main.value_info = {{source.main.values.find("t"), tensor_type(dtype::float32, {2, 2})}};
  CHECK(outcome(source) == "int64[2] = n, n");
}

TEST_CASE("where onnxruntime departs from the specification, there is a warning") {
  for (const std::string_view text :
       {"x: float32[1, 1, n]; y = MaxPool(x) {kernel_shape=[2], dilations=[2], auto_pad=SAME_UPPER}",
        "x: float32[1, 1, n]; y = MaxPool(x) {kernel_shape=[3], strides=[2], ceil_mode=1, auto_pad=VALID}",
        "x: float32[h]; y = Resize(x, [0.0, 0.5], [2.0]) {coordinate_transformation_mode=tf_crop_and_resize}",
        "x: float32[h]; y = Resize(x, _, _, [6]) {axes=[-1], keep_aspect_ratio_policy=not_larger}",
        "x: float32[n]; y = Slice(x, [-1], [9223372036854775807], [0], [-1])"})
    CHECK(contains(warnings_of(parse_model(text)), "onnxruntime differs"));
  CHECK(warnings_of(parse_model("opset 99; x: float32[n]; y = Relu(x)")) ==
        "opset 99 is newer than 29, whose rules are used");
}

TEST_CASE("explain names the first node at which knowledge was lost") {
  CHECK(why("x: float32[n]; a = Mystery(x); y = Neg(a)", "y") ==
        "'y' is ?[...]; knowledge was lost at the node of 'a' (Mystery): graft does not know the operator Mystery at "
        "opset 26");
  CHECK(why("x: float32[6]; t: int64[2]; u = Abs(t); y = Reshape(x, u)", "y")
            .ends_with("it needs the value of 'u', and its elements depend on the data of input 't'"));
  CHECK(why("f = Sin([1.0]); t = Cast(f) {to=7}; y = ConstantOfShape(t)", "y")
            .ends_with("not followed through the node of 'f' (Sin)"));
  CHECK(why("x: float32; y = Neg(x)", "y").ends_with("does not declare the whole type of input 'x'"));
}

TEST_CASE("annotating writes formulas as dim names") {
  const model source = parse_model("x: float32[n]; a = Concat(x, x) {axis=0}; y = Shape(a)");
  const model out = annotated(*infer(source, driver::builtin_rules()));
  CHECK(out.main.value_info.at(0).type.dims->at(0).name == "2*n");
  CHECK(out.main.outputs.at(0).type.dims->at(0).size == 1);
}

TEST_CASE("the size of values can be set") {
  CHECK(outcome("y = Tile([1], [3])", {.limits = {.elements = 2}}) == "int64[3]");
}

TEST_CASE("a long chain of broadcasts stays a small formula") {
  std::string text = "v0: float32[a]; w: float32[b]";
  for (int k = 1; k <= 200; ++k) text += concat({"; v", k, " = Add(v", k - 1, ", w)"});
  CHECK(outcome(text).starts_with("float32[max(a, b)] if"));
}

TEST_CASE("a host infers an operator by name, without a graph") {
  workspace space;
  const fact a = space.tensor_of(dtype::float32, {space.symbols.symbol("m"), space.symbols.symbol("k")}),
             b = space.tensor_of(dtype::float32, {4, 5});
  CHECK(to_string(infer_operator(space, driver::builtin_rules(), "", "MatMul", {{a, b}})->front()) == "float32[m, 5]");
  CHECK(evaluate(space.guards.at(0).holds, {{"k", 3}}) == false);
  CHECK(infer_operator(space, driver::builtin_rules(), "", "MatMul", {{b, b}}).error().message ==
        "MatMul: expected equal inner dims, found 5 and 4");
  CHECK(!infer_operator(space, driver::builtin_rules(), "", "Mystery", {{b}}));
}

TEST_CASE("a short loop is followed iteration by iteration") {
  CHECK(outcome("r: float32[1]; y, s = Loop(3, _, r) {body={i: int64[]; c: bool[]; v: float32; "
                "g = Concat(v, v) {axis=0}; return c, g, g}}") == "float32[8]; float32[3, unknown0]");
}

TEST_CASE("nodes may fall out of order anywhere, and a guard improves the values before it") {
  model source =
      parse_model("x: float32[n, m]; w: float32[4, 2]; a = Neg(x); b = Abs(a); c = MatMul(b, w); return a, c");
  std::swap(source.main.nodes[1], source.main.nodes[2]);
  CHECK(outcome(source) == "float32[n, 4]; float32[n, 2] if m == 4");
}

TEST_CASE("the analysis counts what it knows") {
  const model source = parse_model("x: float32[n]; t: int64[1]; a = Neg(x); b = Expand(a, t); c = Abs(b)");
  const result<analysis> known = infer(source, driver::builtin_rules());
  CHECK(known->coverage().computed == 3);
  CHECK(known->coverage().vague == std::vector{source.main.values.find("b"), source.main.values.find("c")});
}

TEST_CASE("a guard that rests on a size which the options replace is not held against them") {
  constexpr std::string_view with_a_warning = "opset 99; a: float32[2, n]; b: float32[4, 3]; y = MatMul(a, b)";
  CHECK(outcome(with_a_warning, {.inputs = {{"a", {2, 5}}, {"b", {5, 3}}}}) == "float32[2, 3]");
  CHECK(contains(outcome(with_a_warning, {.inputs = {{"a", {2, 5}}}}), "needs n == 4"));
}
