#include <doctest/doctest.h>
#include <graft/rewrite/simplify.hpp>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {
model simple(const model& source, const simplify_options& options = {}) {
  const result<model> out = simplify(source, driver::builtin_rules(), tools().rewrites, options);
  REQUIRE_MESSAGE(out, out.error().message);
  REQUIRE(verify(out->main));
  for (std::size_t k = 0; k < source.main.outputs.size(); ++k)
    CHECK(out->main.values.name(out->main.outputs.at(k).value) ==
          source.main.values.name(source.main.outputs[k].value));
  return *out;
}

std::string left_of(std::string_view text, const simplify_options& options = {}) {
  return types_of(simple(parse_model(text), options).main);
}

template <class T> std::vector<T> operand_of(const model& source, std::size_t port) {
  for (const initializer& weight : source.main.initializers)
    if (weight.value == source.main.nodes.back().inputs.at(port)) return *elements_of<T>(weight.data);
  return {};
}
}  // namespace

TEST_CASE("an inlined branch is sorted") {
  CHECK(left_of("x: float32[n]; c = Less(0, 1); y = If(c) {then_branch={t = Neg(r); r = Relu(x); return t}, "
                "else_branch={e = Abs(x)}}") == "Relu Neg");
}

TEST_CASE("what provably does nothing goes") {
  for (const std::string_view no_op :
       {"Identity(r)", "Cast(r) {to=1}", "CastLike(r, x)", "Slice(r, [0], [9223372036854775807])", "Expand(r, [1, 4])",
        "Reshape(r, [-1, 4])", "Mul(r, 1.0)", "Pad(r, [0, 0, 0, 0])", "Concat(r) {axis=0}", "Dropout(r)",
        "Tile(r, [1, 1])"})
    CHECK(left_of(concat({"x: float32[n, 4]; r = Relu(x); y = ", no_op})) == "Relu");
  CHECK(left_of(
            "x: float32[a, b, c]; t = Transpose(x) {perm=[1, 2, 0]}; u = Transpose(t) {perm=[2, 0, 1]}; y = Relu(u)") ==
        "Relu");
  CHECK(left_of("x: float32[n]; y = Identity(x)") == "Identity");
}

TEST_CASE("what only looks like nothing stays") {
  CHECK(left_of("x: float32[n]; y = Slice(x, [-1], [-9223372036854775807], [0], [-1])") == "Slice");
  CHECK(left_of("x: float32[n]; y = Slice(x, [0], [512])") == "Slice");
  CHECK(left_of("x: float32[4]; y = Pad(x, [1, -1])") == "Pad");
  CHECK(left_of("x: float32[n]; y = Add(x, 0.0)") == "Add");
}

TEST_CASE("a Reshape gets a constant target only where that is the same for an empty cache too") {
  const std::string start =
      "x: float32[b, p, 6]; s = Shape(x) {end=2}; t = Concat(s, [2, 3]) {axis=0}; y = Reshape(x, t)";
  CHECK(operand_of<std::int64_t>(simple(parse_model(start)), 1) == std::vector<std::int64_t>{0, 0, 2, 3});
  const std::string_view swapped =
      "x: float32[p, n]; s = Shape(x); t = Gather(s, [0, 1]); u = Concat(t, [1]) {axis=0}; v = Gather(u, [0, 2, 1]); y "
      "= Reshape(x, v) {allowzero=1}";
  CHECK(left_of(swapped) == "Unsqueeze");
}

TEST_CASE("a size is computed once, and not at all where it is fixed") {
  const std::string_view text =
      "x: float32[a, b]; r = Relu(x); s = Shape(r); g = Gather(s, 1); h = Shape(x); i = Gather(h, -1); p = Range(0, g, "
      "1); q = Range(1, i, 1); return p, q";
  CHECK(left_of(text) == "Shape Gather Range Range");
  const model bound = simple(parse_model(text), {.sizes = {.sizes = {{"b", 3}}}});
  CHECK(types_of(bound.main) == "Constant Constant");
  CHECK(bound.metadata == text_pairs{{"graft.assumes", "b == 3"}});
}

TEST_CASE("constants fold unless they would make the file much larger") {
  CHECK(left_of(
            "x: float32[n]; c = ConstantOfShape([2000]) {value=tensor[2.0]}; d = Neg(c); y = Concat(x, d) {axis=0}") ==
        "Concat");
  CHECK(left_of("x: float32[n]; c = ConstantOfShape([20000]); y = Concat(x, c) {axis=0}") == "ConstantOfShape Concat");
}

TEST_CASE("equal nodes merge and dead ones go, but not random or unknown ones") {
  CHECK(left_of("x: float32[n]; d = Sin(x); a = Add(x, 2.0); b = Add(x, 2.0); y = Mul(a, b)") == "Add Mul");
  CHECK(left_of("x: float32[n]; a = Elu(x) {alpha=1.0}; b = Elu(x) {alpha=2.0}; y = Mul(a, b)") == "Elu Elu Mul");
  CHECK(left_of("x: float32[n]; d = Mystery(x); a = RandomNormalLike(x); b = RandomNormalLike(x); y = Mul(a, b)") ==
        "Mystery RandomNormalLike RandomNormalLike Mul");
}

TEST_CASE("an initializer that a caller may override is not folded") {
  model source = parse_model("y = Neg([2.0])");
  source.main.inputs.push_back({source.main.initializers[0].value, tensor_type(dtype::float32, {1})});
  CHECK(types_of(simple(source).main) == "Neg");
}

TEST_CASE("a fresh name is not one that a subgraph uses, and old opsets get no Identity of a sequence") {
  const model out =
      simple(parse_model("x: float32[3]; c: bool[]; k = Neg([1.0, 2.0, 3.0]); a = Add(x, k); y = If(c) "
                         "{then_branch={k_1 = Abs(a); k_2 = Abs(k_1); k_3 = Abs(k_2)}, else_branch={e = Neg(a)}}"));
  for (const std::string_view inner : {"k_1", "k_2", "k_3"}) CHECK(out.main.values.find(inner) == value_id::none);
  CHECK(left_of("opset 13; x: float32[n]; a = SequenceConstruct(x); b = SequenceConstruct(x); return a, b") ==
        "SequenceConstruct SequenceConstruct");
}

TEST_CASE("a decided If is inlined, and values that a subgraph reads keep their names") {
  CHECK(left_of("x: float32[n]; s = Size(x); c = Greater(s, -1); y = If(c) {then_branch={t = Add(x, 2.0)}, "
                "else_branch={e = Neg(x)}}") == "Add");
  CHECK(left_of("x: float32[n]; c: bool[]; r = Relu(x); i = Identity(r); y = If(c) {then_branch={t = Abs(i)}, "
                "else_branch={e = Neg(i)}}") == "Relu If");
}

TEST_CASE("padding, normalization and scales fold into a convolution") {
  const model source = parse_model(
      "x: float32[1, 1, n]; p = Pad(x, [0, 0, 1, 0, 0, 2]); c = Conv(p, [1.0, 2.0]as[2, 1, 1]);"
      "b = BatchNormalization(c, [4.0, 6.0], [1.0, 0.0], [0.0, 1.0], [4.0, 4.0]) {epsilon=0.0}; y = Mul(b, [1.0, "
      "10.0]as[2, 1])");
  const model folded = simple(source);
  REQUIRE(types_of(folded.main) == "Conv");
  CHECK(*folded.main.nodes[0].attributes.get<std::vector<std::int64_t>>("pads") == std::vector<std::int64_t>{1, 2});
  CHECK(operand_of<float>(folded, 1) == std::vector<float>{2, 60});
  CHECK(operand_of<float>(folded, 2) == std::vector<float>{1, -30});
  CHECK(types_of(simple(source, {.weights = weight_folding::never}).main) == "Conv BatchNormalization Mul");
  CHECK(left_of("x: float32[1, 1, n]; c = Conv(x, [1.0]as[1, 1, 1]); m = Mul(c, 2.0); return c, m") == "Conv Mul");
}

TEST_CASE("by default weights stay as they are where an exponential output would magnify the change") {
  const std::string scaled = "x: float32[1, 1, n]; c = Conv(x, [3.0]as[1, 1, 1]); m = Mul(c, 0.1); s = Sigmoid(m); ";
  CHECK(left_of(scaled + "y = Flatten(s)") == "Conv Mul Sigmoid Flatten");
  CHECK(left_of(scaled + "y = Mul(s, m)") == "Conv Sigmoid Mul");
  CHECK(types_of(simple(parse_model(scaled + "y = Flatten(s)"), {.weights = weight_folding::always}).main) ==
        "Conv Sigmoid Flatten");
}

TEST_CASE("an If loses a branch that fails wherever it is taken") {
  CHECK(
      left_of("x: float32[3]; c: bool[]; y = If(c) {then_branch={t = Reshape(x, [2, 2])}, else_branch={e = Neg(x)}}") ==
      "Neg");
}
