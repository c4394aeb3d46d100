#include <doctest/doctest.h>
#include <graft/driver/check.hpp>
#include "support/text_graph.hpp"
#include "support/tools.hpp"

using namespace graft;
using namespace graft::test;

namespace {
std::string checked(const model& source, const inference_options& sizes = {}) {
  const result<driver::check_report> report = driver::check(tools(), {source, sizes});
  return report ? to_text(*report) : "error: " + report.error().message;
}
std::string checked(std::string_view text) { return checked(parse_model(text)); }
}  // namespace

TEST_CASE("check lists every fault with its node") {
  CHECK(checked("x: float32[n, 3]; y = Relu(x)") == "the model is valid\n");
  const std::string found = checked(
      "x: float32[2, 3]; i: int32[3]; a = MatMul(x, x); b = Add(x, i); c = Sqrt(i); d = Relu(x) {alpha=1.0}; e = "
      "Concat(x, i) {axis=0}");
  for (const char* fault :
       {"'a' (MatMul): expected", "'b' (Add): expected one type for A and B, found float32 and int32",
        "'c' (Sqrt): X cannot be int32", "'d' (Relu): it has no attribute 'alpha'", "'e' (Concat): expected"})
    CHECK_MESSAGE(contains(found, fault), found);
}

TEST_CASE("check knows what each opset allows") {
  CHECK(contains(checked("opset 18; x: float32[n]; y = ReduceMean(x) {axes=[0]}"), "no attribute 'axes' at opset 18"));
  CHECK(contains(checked("opset 17; x: float32[n]; y = ReduceMean(x, [0])"), "no input 1 (axes) at opset 17"));
  CHECK(contains(checked("opset 13; x: float32[n]; y = Unsqueeze(x)"), "expected input 1 (axes)"));
  CHECK(contains(checked("opset 13; x: int8[n]; y = Relu(x)"), "cannot be int8 at opset 13"));
  CHECK(checked("opset 14; x: int8[n]; y = Relu(x)") == "the model is valid\n");
  CHECK(contains(checked("opset 18; x: float32[3]; y = Pad(x, [1, 1]) {mode=mirror}"),
                 "one of constant, reflect, edge, wrap; found 'mirror'"));
  CHECK(contains(checked("opset 13; x: float32[n]; y = Mish(x)"), "ONNX has no such operator at opset 13"));
}

TEST_CASE("check finds faults in weights, names and stored types, also inside subgraphs") {
  const model valid = parse_model("x: float32[2]; a = Add(x, [1.0, 2.0]); y = Neg(a)");
  const auto spoilt = [&](auto change) {
    model copy = valid;
    change(copy.main);
    return checked(copy);
  };
  CHECK(contains(spoilt([](graph& g) { g.initializers[0].data.data = blob(std::string(4, 0)); }),
                 "has 4 bytes, but its type and dims call for 8"));
  CHECK(contains(spoilt([](graph& g) { g.nodes[0].name = g.nodes[1].name = "twin"; }), "another node has its name"));
  CHECK(contains(spoilt([](graph& g) { g.inputs.push_back(g.inputs[0]); }), "'x' is listed twice"));
  CHECK(contains(spoilt([](graph& g) { g.outputs[0].type = {value_kind::tensor, dtype::int64}; }),
                 "stores 'y' as int64[...], but it is float32[2]"));
  CHECK(contains(checked("c: bool[]; i: int32[2]; y = If(c) {then_branch={a = Sqrt(i)}, else_branch={b = Neg(i)}}"),
                 "'a' (Sqrt): X cannot be int32"));
}

TEST_CASE("check names the nearest sizes that work") {
  const model source = parse_model("x: float32[1, 1, h, w]; y = SpaceToDepth(x) {blocksize=8}");
  const std::string found = checked(source, {.sizes = {{"h", 100}, {"w", 17}}});
  CHECK_MESSAGE(contains(found, "the nearest sizes that work are h=104,w=16\n2 faults"), found);
  CHECK(checked(source, {.sizes = {{"h", 104}, {"w", 16}}}) == "the model is valid\n");
  CHECK(contains(checked(source, {.sizes = {{"width", 8}}}), "error: no input has a dim named 'width'"));
}

TEST_CASE("check blames only the guard that sizes really break, and keeps to what is assumed") {
  const model source = parse_model("x: float32[m]; z: float32[k]; y = Add(x, z); u = Reshape(z, [5, -1])");
  const std::string found = checked(source, {.sizes = {{"m", 7}, {"k", 7}}});
  CHECK_MESSAGE((contains(found, "(Reshape) needs k % 5 == 0") && !contains(found, "(Add)")), found);
  CHECK(contains(checked(source, {.sizes = {{"m", 1}, {"k", 7}}, .assumptions = {"k % 7 == 0"}}), "k=35,m=1"));
}
